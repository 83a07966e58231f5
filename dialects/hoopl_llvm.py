"""LLVM instructions that xDSL's `llvm` dialect lacks.

They have a prefix of their own because a plugin cannot add ops to a stock dialect.
"""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import (
    AnyFloatConstr,
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    SignlessIntegerConstraint,
    StringAttr,
    i32,
)
from xdsl.dialects.llvm import LLVMPointerType, LLVMStructType
from xdsl.ir import Attribute, Block, Dialect, SSAValue
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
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
class AtomicRMWOp(IRDLOperation):
    """Combines a value into memory in one step that acquires and releases, and gives what was there."""

    name = "hoopl_llvm.atomicrmw"

    T: ClassVar = VarConstraint("T", AnyFloatConstr | SignlessIntegerConstraint)
    OPERATIONS: ClassVar = (
        "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin fmaximum fminimum"
    )

    pointer = operand_def(LLVMPointerType)
    value = operand_def(T)
    operation = prop_def(StringAttr)
    result = result_def(T)

    traits = traits_def(OpenOpen())

    def verify_(self) -> None:
        if self.operation.data not in self.OPERATIONS.split():
            raise VerifyException(f"the operation must be one of: {self.OPERATIONS}")


@irdl_op_definition
class CmpXchgOp(IRDLOperation):
    """Stores `new` if memory holds `expected`, atomically. Gives what was there, and whether it stored."""

    name = "hoopl_llvm.cmpxchg"

    T: ClassVar = VarConstraint("T", SignlessIntegerConstraint)

    pointer = operand_def(LLVMPointerType)
    expected = operand_def(T)
    new = operand_def(T)
    result = result_def(LLVMStructType)

    traits = traits_def(OpenOpen())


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


HooplLLVM = Dialect("hoopl_llvm", [FPToSIOp, FPToUIOp, UIToFPOp, AtomicRMWOp, CmpXchgOp, SwitchOp])
