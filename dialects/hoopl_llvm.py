"""What LLVM has and xDSL's `llvm` dialect lacks.

These have a prefix of their own because a plugin cannot add to a stock dialect. An op is named as its
instruction is, and leaves the finer checks of its types to LLVM's verifier.
"""

import re
from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import (
    I64,
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    SignlessIntegerConstraint,
    StringAttr,
    SymbolNameConstraint,
    UnitAttr,
    i32,
)
from xdsl.dialects.llvm import FastMathAttr, LinkageAttr, LLVMPointerType, LLVMStructType
from xdsl.ir import Attribute, Block, Dialect, ParametrizedAttribute, SSAValue
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    ParsePropInAttrDict,
    VarConstraint,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_successor_def,
)
from xdsl.traits import SymbolOpInterface
from xdsl.utils.exceptions import VerifyException

from .shapes import OpenClosed, OpenOpen

PACKED = "packed:"
"""A struct whose name starts with this has no padding. xDSL's ops accept no other type of struct."""
REENTERED = "hoopl_llvm.reentered"
"""Marks a function that calls one which returns twice, such as `setjmp`."""
HAS_MUSTTAIL = "hoopl_llvm.has_musttail"
"""Marks a function with a `musttail` call, whose signature must stay that of the callee."""
EFFECTS = "hoopl_llvm.effects"
"""On a declaration: "none" or "reads". Either way, a call is sure to return."""
ORDERINGS = {"unordered": 1, "monotonic": 2, "acquire": 4, "release": 5, "acq_rel": 6, "seq_cst": 7}
"""With MLIR's numbers."""
VISIBILITIES = {"hidden": 1, "protected": 2}
FUNCTION_KEYWORDS = {
    *("nobuiltin", "noimplicitfloat", "noredzone", "noreturn", "null_pointer_is_valid", "returns_twice"),
    *("ssp", "sspreq", "sspstrong"),
}
"""The entries of `passthrough` that LLVM has as keywords. Any other is a string."""


def is_packed(of: LLVMStructType) -> bool:
    return of.struct_name.data.startswith(PACKED)


def _check_text(text: StringAttr, pattern: str, what: str) -> None:
    if not re.fullmatch(pattern, text.data):
        raise VerifyException(f"{text} is not {what}")


@irdl_attr_definition
class SpellingAttr(ParametrizedAttribute):
    """A constant of any type that LLVM spells as one word, or the bits of a float."""

    name = "hoopl_llvm.spelling"

    text: StringAttr

    def verify(self) -> None:
        _check_text(
            self.text, "zeroinitializer|undef|poison|0x[HKLR]?[0-9A-F]+", "the spelling of a constant"
        )


ZERO, UNDEF, POISON = (SpellingAttr(StringAttr(word)) for word in ("zeroinitializer", "undef", "poison"))


@irdl_attr_definition
class ExpressionAttr(ParametrizedAttribute):
    """A constant expression. A `getelementptr` has one type more than values: the first is its element."""

    name = "hoopl_llvm.expression"

    opcode: StringAttr
    """With its flags."""
    types: ArrayAttr[Attribute]
    values: ArrayAttr[Attribute]

    def verify(self) -> None:
        _check_text(self.opcode, "[a-z]+( [a-z]+)*", "an opcode")


@irdl_op_definition
class ConstantOp(IRDLOperation):
    """Any constant that a global's value could be."""

    name = "hoopl_llvm.constant"

    value = prop_def()
    result = result_def()

    traits = traits_def(OpenOpen())
    assembly_format = "`(` $value `)` attr-dict `:` type($result)"


class _UnaryOp(IRDLOperation):
    traits = traits_def(OpenOpen())
    assembly_format = "$arg attr-dict `:` type($arg) `to` type($result)"

    arg = operand_def()
    result = result_def()

    def __init__(self, arg: SSAValue, result_type: Attribute):
        super().__init__(operands=[arg], result_types=[result_type])


@irdl_op_definition
class FPToSIOp(_UnaryOp):
    """A float as a signed integer, rounded towards zero."""

    name = "hoopl_llvm.fptosi"


@irdl_op_definition
class FPToUIOp(_UnaryOp):
    """A float as an unsigned integer, rounded towards zero."""

    name = "hoopl_llvm.fptoui"


@irdl_op_definition
class UIToFPOp(_UnaryOp):
    """An unsigned integer as the nearest float."""

    name = "hoopl_llvm.uitofp"


@irdl_op_definition
class PtrToIntOp(_UnaryOp):
    """On vectors."""

    name = "hoopl_llvm.ptrtoint"


@irdl_op_definition
class IntToPtrOp(_UnaryOp):
    """On vectors."""

    name = "hoopl_llvm.inttoptr"


@irdl_op_definition
class AddrSpaceCastOp(_UnaryOp):
    """A pointer in another address space."""

    name = "hoopl_llvm.addrspacecast"


@irdl_op_definition
class FreezeOp(_UnaryOp):
    """Its operand, or any one value if that is undefined or poison."""

    name = "hoopl_llvm.freeze"


@irdl_op_definition
class VaArgOp(_UnaryOp):
    """The next argument of a `va_list`."""

    name = "hoopl_llvm.va_arg"


class _AnyOp(IRDLOperation):
    traits = traits_def(OpenOpen())
    assembly_format = "$args attr-dict `:` functional-type($args, $result)"
    irdl_options = (ParsePropInAttrDict(),)

    args = var_operand_def()
    result = result_def()
    fastmathFlags = opt_prop_def(FastMathAttr)
    ARITY: ClassVar[int | None] = None

    def verify_(self) -> None:
        if len(self.args) != (self.ARITY or max(1, len(self.args))):
            raise VerifyException(f"it takes {self.ARITY or 'some'} operands")


@irdl_op_definition
class ICmpOp(_AnyOp):
    """On pointers, and on vectors of them."""

    name = "hoopl_llvm.icmp"
    ARITY: ClassVar = 2

    predicate = prop_def(IntegerAttr[I64])


@irdl_op_definition
class FCmpOp(_AnyOp):
    """On vectors."""

    name = "hoopl_llvm.fcmp"
    ARITY: ClassVar = 2

    predicate = prop_def(IntegerAttr[I64])


@irdl_op_definition
class SelectOp(_AnyOp):
    """With a condition for each lane."""

    name = "hoopl_llvm.select"
    ARITY: ClassVar = 3


@irdl_op_definition
class ExtractElementOp(_AnyOp):
    """One lane of a vector."""

    name = "hoopl_llvm.extractelement"
    ARITY: ClassVar = 2


@irdl_op_definition
class GEPOp(_AnyOp):
    """With vectors among its operands, or in its element. All its indices are operands."""

    name = "hoopl_llvm.getelementptr"

    elem_type = prop_def()
    noWrapFlags = prop_def(IntegerAttr)


@irdl_op_definition
class IntrinsicOp(_AnyOp):
    """An intrinsic that is a function of its operands, and is always defined."""

    name = "hoopl_llvm.intrinsic"

    intrin = prop_def(StringAttr)


class _AtomicOp(IRDLOperation):
    traits = traits_def(OpenOpen())

    ordering = opt_prop_def(IntegerAttr[I64])
    """`acq_rel` if there is none."""
    syncscope = opt_prop_def(StringAttr)


@irdl_op_definition
class FenceOp(_AtomicOp):
    """Orders the accesses round it."""

    name = "hoopl_llvm.fence"


@irdl_op_definition
class AtomicRMWOp(_AtomicOp):
    """Combines a value into memory in one step, and gives what was there."""

    name = "hoopl_llvm.atomicrmw"

    T: ClassVar = VarConstraint("T", AnyAttr())

    pointer = operand_def(LLVMPointerType)
    value = operand_def(T)
    operation = prop_def(StringAttr)
    alignment = opt_prop_def(IntegerAttr[I64])
    volatile_ = opt_prop_def(UnitAttr)
    result = result_def(T)

    def verify_(self) -> None:
        _check_text(self.operation, "[a-z_]+", "an operation of atomicrmw")


@irdl_op_definition
class CmpXchgOp(_AtomicOp):
    """Stores `new` if memory holds `expected`, atomically. Gives what was there, and whether it stored."""

    name = "hoopl_llvm.cmpxchg"

    T: ClassVar = VarConstraint("T", AnyAttr())

    pointer = operand_def(LLVMPointerType)
    expected = operand_def(T)
    new = operand_def(T)
    failure_ordering = opt_prop_def(IntegerAttr[I64])
    """`acquire` if there is none."""
    alignment = opt_prop_def(IntegerAttr[I64])
    volatile_ = opt_prop_def(UnitAttr)
    weak = opt_prop_def(UnitAttr)
    result = result_def(LLVMStructType)


@irdl_op_definition
class AliasOp(IRDLOperation):
    """Another name for a constant address."""

    name = "hoopl_llvm.alias"

    sym_name = prop_def(SymbolNameConstraint())
    linkage = prop_def(LinkageAttr)
    visibility_ = opt_prop_def(IntegerAttr[I64])
    alias_type = prop_def()
    value = prop_def()

    traits = traits_def(SymbolOpInterface())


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


HooplLLVM = Dialect(
    "hoopl_llvm",
    [
        *(FPToSIOp, FPToUIOp, UIToFPOp, PtrToIntOp, IntToPtrOp, AddrSpaceCastOp, FreezeOp, VaArgOp),
        *(ICmpOp, FCmpOp, SelectOp, ExtractElementOp, GEPOp, IntrinsicOp),
        *(FenceOp, AtomicRMWOp, CmpXchgOp, AliasOp, ConstantOp, SwitchOp),
    ],
    [SpellingAttr, ExpressionAttr],
)
