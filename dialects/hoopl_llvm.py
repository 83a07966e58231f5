"""LLVM instructions that xDSL's `llvm` dialect lacks.

They have a prefix of their own because a plugin cannot add ops to a stock dialect.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import (
    AnyFloatConstr,
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    SignlessIntegerConstraint,
    i32,
)
from xdsl.ir import Attribute, Block, Dialect, SSAValue
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_successor_def,
)
from xdsl.utils.exceptions import VerifyException

from .shapes import OpenClosed, OpenOpen


class _CastOp(IRDLOperation):
    traits = traits_def(OpenOpen())
    assembly_format = "$arg attr-dict `:` type($arg) `to` type($result)"

    def __init__(self, arg: SSAValue, result_type: Attribute):
        super().__init__(operands=[arg], result_types=[result_type])


@irdl_op_definition
class FPToSIOp(_CastOp):
    """A float as a signed integer, rounded towards zero."""

    name = "hoopl_llvm.fptosi"

    arg = operand_def(AnyFloatConstr)
    result = result_def(SignlessIntegerConstraint)


@irdl_op_definition
class FPToUIOp(_CastOp):
    """A float as an unsigned integer, rounded towards zero."""

    name = "hoopl_llvm.fptoui"

    arg = operand_def(AnyFloatConstr)
    result = result_def(SignlessIntegerConstraint)


@irdl_op_definition
class UIToFPOp(_CastOp):
    """An unsigned integer as the nearest float."""

    name = "hoopl_llvm.uitofp"

    arg = operand_def(SignlessIntegerConstraint)
    result = result_def(AnyFloatConstr)


@irdl_op_definition
class SwitchOp(IRDLOperation):
    """Jumps to the target of the case that equals the flag. The first target is the default."""

    name = "hoopl_llvm.switch"

    flag = operand_def(SignlessIntegerConstraint)
    arguments = var_operand_def()
    cases = prop_def(ArrayAttr[IntegerAttr])
    argument_counts = prop_def(DenseArrayBase.constr(i32))
    targets = var_successor_def()

    traits = traits_def(OpenClosed())

    def __init__(
        self,
        flag: SSAValue,
        cases: Sequence[IntegerAttr],
        targets: Sequence[Block],
        arguments: Sequence[Sequence[SSAValue]],
    ):
        super().__init__(
            operands=[flag, [value for values in arguments for value in values]],
            properties={
                "cases": ArrayAttr(cases),
                "argument_counts": DenseArrayBase.from_list(i32, [len(values) for values in arguments]),
            },
            successors=[targets],
        )

    def verify_(self) -> None:
        counts = self.argument_counts.get_values()
        if not len(self.targets) == len(counts) == len(self.cases) + 1:
            raise VerifyException(
                "a switch needs a target and an argument count for its default and each case"
            )
        if sum(counts) != len(self.arguments) or min(counts) < 0:
            raise VerifyException("the argument counts do not add up to the arguments")
        if any(case.type != self.flag.type for case in self.cases):
            raise VerifyException("each case must have the type of the flag")


HooplLLVM = Dialect("hoopl_llvm", [FPToSIOp, FPToUIOp, UIToFPOp, SwitchOp])
