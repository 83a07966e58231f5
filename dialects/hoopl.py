"""Procedures over mutable variables and word memory, with a shape on every op.

Arithmetic that cannot fail comes from `arith`. Division, load and store are ops of this dialect
because their failure is defined: a message, and exit status 1.
"""

from collections.abc import Sequence
from typing import ClassVar, Self

from xdsl.dialects.builtin import (
    ArrayAttr,
    FlatSymbolRefAttrConstr,
    Float32Type,
    Float64Type,
    FunctionType,
    IndexType,
    SignlessIntegerConstraint,
    StringAttr,
    SymbolNameConstraint,
    SymbolRefAttr,
    i1,
    i64,
)
from xdsl.dialects.utils import parse_func_op_like, print_func_op_like
from xdsl.ir import Attribute, Block, Dialect, ParametrizedAttribute, Region, SSAValue, TypeAttribute
from xdsl.irdl import (
    AnyAttr,
    AttrSizedOperandSegments,
    IRDLOperation,
    ParamAttrConstraint,
    VarConstraint,
    base,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    opt_attr_def,
    param_def,
    prop_def,
    region_def,
    result_def,
    successor_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import HasParent, IsolatedFromAbove, SymbolOpInterface
from xdsl.utils.exceptions import VerifyException

from .heap import HEAP_OPS, RefType
from .rules import GuardOp, LeftOp, RightOp, RuleOp, TypeVariable
from .shapes import ClosedOpen, OpenClosed, OpenOpen

MEMORY_WORDS = 1 << 20
"""Addresses run from 0 to one less than this."""
STACK_BYTES = "hoopl.stack_bytes"
"""The attribute of a module that asks `--run` for a stack of that size."""


@irdl_attr_definition
class VarType(ParametrizedAttribute, TypeAttribute):
    """A mutable variable that holds one integer, float or reference."""

    name = "hoopl.var"

    element: Attribute = param_def(
        SignlessIntegerConstraint | base(IndexType) | base(Float32Type) | base(Float64Type) | base(RefType)
    )


@irdl_op_definition
class ProcOp(IRDLOperation):
    """A procedure. `params` keeps the source names of its parameters."""

    name = "hoopl.proc"

    sym_name = prop_def(SymbolNameConstraint())
    function_type = prop_def(FunctionType)
    params = opt_attr_def(ArrayAttr[StringAttr])
    body = region_def()

    traits = traits_def(OpenOpen(), IsolatedFromAbove(), SymbolOpInterface())

    def __init__(self, name: str, inputs: Sequence[Attribute], outputs: Sequence[Attribute], body: Region):
        super().__init__(
            properties={
                "sym_name": StringAttr(name),
                "function_type": FunctionType.from_lists(inputs, outputs),
            },
            regions=[body],
        )

    def verify_(self) -> None:
        if self.body.first_block is None:
            raise VerifyException("a procedure needs a body")
        if self.params is not None and len(self.params) != len(self.function_type.inputs):
            raise VerifyException("'params' must name each parameter")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start = parser.pos
        name, inputs, outputs, body, attributes, argument_attributes, result_attributes = parse_func_op_like(
            parser, reserved_attr_names=("sym_name", "function_type")
        )
        if argument_attributes or result_attributes:
            parser.raise_error("a procedure's parameters and results take no attributes", start)
        proc = cls(name, inputs, outputs, body)
        if attributes is not None:
            proc.attributes |= attributes.data
        return proc

    def print(self, printer: Printer) -> None:
        print_func_op_like(
            printer, self.sym_name, self.function_type, self.body, self.attributes, reserved_attr_names=()
        )


@irdl_op_definition
class LabelOp(IRDLOperation):
    """Names the block that it starts. A block may go without one."""

    name = "hoopl.label"

    label = prop_def(StringAttr)

    traits = traits_def(ClosedOpen())
    assembly_format = "$label attr-dict"

    def __init__(self, label: str):
        super().__init__(properties={"label": StringAttr(label)})


@irdl_op_definition
class DeclareOp(IRDLOperation):
    """A variable, which is zero each time this op runs."""

    name = "hoopl.declare"

    var_name = prop_def(StringAttr)
    var = result_def(VarType)

    traits = traits_def(OpenOpen())
    assembly_format = "$var_name attr-dict `:` type($var)"

    def __init__(self, name: str, element: Attribute):
        super().__init__(properties={"var_name": StringAttr(name)}, result_types=[VarType(element)])

    def verify_(self) -> None:
        for use in self.var.uses:
            if not isinstance(use.operation, GetOp | SetOp):
                raise VerifyException(
                    f"a variable can only be read and set, but '{use.operation.name}' uses it"
                )


@irdl_op_definition
class GetOp(IRDLOperation):
    """The value of a variable."""

    name = "hoopl.get"

    T: ClassVar = VarConstraint("T", AnyAttr())

    var = operand_def(ParamAttrConstraint(VarType, (T,)))
    result = result_def(T)

    traits = traits_def(OpenOpen())
    assembly_format = "$var attr-dict `:` type($result)"

    def __init__(self, var: SSAValue):
        super().__init__(operands=[var], result_types=[SSAValue.get(var, type=VarType).type.element])


@irdl_op_definition
class SetOp(IRDLOperation):
    """Assigns a variable."""

    name = "hoopl.set"

    T: ClassVar = VarConstraint("T", AnyAttr())

    var = operand_def(ParamAttrConstraint(VarType, (T,)))
    value = operand_def(T)

    traits = traits_def(OpenOpen())
    assembly_format = "$var `,` $value attr-dict `:` type($value)"

    def __init__(self, var: SSAValue, value: SSAValue):
        super().__init__(operands=[var, value])


@irdl_op_definition
class DivOp(IRDLOperation):
    """Division that rounds down. The least integer over -1 wraps, and a zero divisor stops the run."""

    name = "hoopl.div"

    lhs = operand_def(i64)
    rhs = operand_def(i64)
    result = result_def(i64)

    traits = traits_def(OpenOpen())
    assembly_format = "$lhs `,` $rhs attr-dict"

    def __init__(self, lhs: SSAValue, rhs: SSAValue):
        super().__init__(operands=[lhs, rhs], result_types=[i64])


@irdl_op_definition
class LoadOp(IRDLOperation):
    """A word of memory, zero until written. An address outside the memory stops the run."""

    name = "hoopl.load"

    address = operand_def(i64)
    result = result_def(i64)

    traits = traits_def(OpenOpen())
    assembly_format = "$address attr-dict"

    def __init__(self, address: SSAValue):
        super().__init__(operands=[address], result_types=[i64])


@irdl_op_definition
class StoreOp(IRDLOperation):
    """Writes a word of memory. An address outside the memory stops the run."""

    name = "hoopl.store"

    address = operand_def(i64)
    value = operand_def(i64)

    traits = traits_def(OpenOpen())
    assembly_format = "$address `,` $value attr-dict"

    def __init__(self, address: SSAValue, value: SSAValue):
        super().__init__(operands=[address, value])


@irdl_op_definition
class GotoOp(IRDLOperation):
    """Jumps to a block."""

    name = "hoopl.goto"

    arguments = var_operand_def()
    target = successor_def()

    traits = traits_def(OpenClosed())
    assembly_format = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"

    def __init__(self, target: Block, *arguments: SSAValue):
        super().__init__(operands=[arguments], successors=[target])


@irdl_op_definition
class CondOp(IRDLOperation):
    """Jumps to the first block if the condition holds, and to the second if not."""

    name = "hoopl.cond"

    condition = operand_def(i1)
    then_arguments = var_operand_def()
    else_arguments = var_operand_def()
    then_block = successor_def()
    else_block = successor_def()

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    traits = traits_def(OpenClosed())
    assembly_format = (
        "$condition `,` $then_block (`(` $then_arguments^ `:` type($then_arguments) `)`)?"
        " `,` $else_block (`(` $else_arguments^ `:` type($else_arguments) `)`)? attr-dict"
    )

    def __init__(
        self,
        condition: SSAValue,
        then_block: Block,
        then_arguments: Sequence[SSAValue],
        else_block: Block,
        else_arguments: Sequence[SSAValue],
    ):
        super().__init__(
            operands=[condition, then_arguments, else_arguments], successors=[then_block, else_block]
        )


@irdl_op_definition
class CallOp(IRDLOperation):
    """Calls a function, then jumps to a block. The results are usable in the blocks that it dominates."""

    name = "hoopl.call"

    callee = prop_def(FlatSymbolRefAttrConstr)
    arguments = var_operand_def()
    target_arguments = var_operand_def()
    values = var_result_def()
    target = successor_def()

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    traits = traits_def(OpenClosed())
    assembly_format = (
        "$callee `(` $arguments `)` `goto` $target (`(` $target_arguments^ `:` type($target_arguments) `)`)?"
        " attr-dict `:` functional-type($arguments, $values)"
    )

    def __init__(
        self,
        callee: str,
        arguments: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        target: Block,
        target_arguments: Sequence[SSAValue] = (),
    ):
        super().__init__(
            operands=[arguments, target_arguments],
            result_types=[result_types],
            properties={"callee": SymbolRefAttr(callee)},
            successors=[target],
        )


@irdl_op_definition
class ReturnOp(IRDLOperation):
    """Leaves the procedure with any number of values."""

    name = "hoopl.return"

    values = var_operand_def()

    traits = traits_def(OpenClosed(), HasParent(ProcOp))
    assembly_format = "attr-dict ($values^ `:` type($values))?"

    def __init__(self, *values: SSAValue):
        super().__init__(operands=[values])


Hoopl = Dialect(
    "hoopl",
    [
        ProcOp,
        LabelOp,
        DeclareOp,
        GetOp,
        SetOp,
        DivOp,
        LoadOp,
        StoreOp,
        GotoOp,
        CondOp,
        CallOp,
        ReturnOp,
        RuleOp,
        LeftOp,
        GuardOp,
        RightOp,
        *HEAP_OPS,
    ],
    [VarType, TypeVariable, RefType],
)
