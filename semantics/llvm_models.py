"""Models of xDSL's `llvm` dialect."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IndexType, i64
from xdsl.ir import Attribute, Operation, SSAValue

from .builder import OpBuilder
from .constants import Const, fit
from .evaluate import OPERATIONS
from .models import (
    Call,
    Compare,
    Compute,
    Conditional,
    Function,
    Jump,
    Literal,
    Load,
    Plain,
    Return,
    Select,
    Signature,
    Slot,
    Store,
    Terminator,
    default_builder,
    literal,
    register,
)


class LLVMBuilder(OpBuilder):
    constant_op = llvm.ConstantOp
    jump_op = llvm.BrOp
    conditional_op = llvm.CondBrOp

    def constant(self, value: Const | float, value_type: Attribute) -> Operation:
        if type(value_type) is IndexType:  # Not a type of LLVM's, so it came with ops of `arith`.
            return default_builder().constant(value, value_type)
        return super().constant(value, value_type)

    def variable(self, value_type: Attribute) -> Sequence[Operation]:
        one = self.constant(1, i64)
        return [one, llvm.AllocaOp(one, value_type, alignment=16)]

    def read(self, variable: SSAValue, value_type: Attribute) -> Operation:
        return llvm.LoadOp(variable, value_type)

    def write(self, variable: SSAValue, value: SSAValue) -> Operation:
        return llvm.StoreOp(value, variable)

    def undefined(self, value_type: Attribute) -> Operation:
        return llvm.UndefOp(value_type) if fit(0, value_type) is None else self.constant(0, value_type)


class _Function(Function):
    def signature(self, op: Operation) -> Signature:
        function_type = cast(llvm.FuncOp, op).function_type
        outputs = () if isinstance(function_type.output, llvm.LLVMVoidType) else (function_type.output,)
        return Signature(function_type.inputs.data, outputs, function_type.is_variadic)


def _element(op: Operation) -> Attribute | None:
    return op.properties["elem_type"] if literal(op.operands[0]) == 1 else None


def is_volatile(op: Operation) -> bool:
    return "volatile_" in op.properties or "volatile_" in op.attributes


def _is_plain(op: Operation) -> bool:
    return not is_volatile(op) and not op.properties.get("ordering")


register(_Function(LLVMBuilder()), llvm.FuncOp)
register(Call(), llvm.CallOp)
register(Return(), llvm.ReturnOp)
register(Terminator(undefined=True), llvm.UnreachableOp)
register(Jump(), llvm.BrOp)
register(Conditional(), llvm.CondBrOp)
register(Literal(), llvm.ConstantOp)
register(Slot(_element), llvm.AllocaOp)
register(Load(address=0, is_plain=_is_plain), llvm.LoadOp)
register(Store(address=1, value=0, is_plain=_is_plain), llvm.StoreOp)
register(Compare("icmp"), llvm.ICmpOp)
register(Compare("fcmp"), llvm.FCmpOp)
register(Select(), llvm.SelectOp)
register(
    Plain(),
    llvm.AddressOfOp,
    llvm.ExtractValueOp,
    llvm.GEPOp,
    llvm.InsertValueOp,
    llvm.IntToPtrOp,
    llvm.PtrToIntOp,
    llvm.UndefOp,
    llvm.ZeroOp,
)

# The evaluator's operations have LLVM's names.
for _op_class in llvm.LLVM.operations:
    _operation = _op_class.name.removeprefix("llvm.").removeprefix("intr.")
    if _operation in OPERATIONS and _op_class is not llvm.SelectOp:
        register(Compute.of(_operation), _op_class)
