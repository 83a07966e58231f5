"""Models of xDSL's `llvm` dialect."""

from collections.abc import Collection, Mapping, Sequence
from typing import cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, IndexType, IntegerAttr, IntegerType, ShapedType, StringAttr, i64
from xdsl.ir import Attribute, Operation, SSAValue

from ..dialects.hoopl_llvm import EFFECTS, HAS_MUSTTAIL, REENTERED, SwitchOp
from . import llvm_folders, raw  # noqa: F401  # pyright: ignore[reportUnusedImport]
from .builder import OpBuilder, Way
from .constants import Const, fit
from .evaluate import OPERATIONS
from .llvm_layout import constant_at, element_steps, extent_of
from .memory import Data, Derive, Global, Null
from .models import (
    Access,
    Call,
    Compare,
    Compute,
    Conditional,
    Function,
    Jump,
    Literal,
    Load,
    Model,
    Plain,
    Reach,
    Return,
    Select,
    Signature,
    Slot,
    Store,
    Stride,
    Terminator,
)
from .registry import default_builder, literal, register


class LLVMBuilder(OpBuilder):
    constant_op = llvm.ConstantOp
    jump_op = llvm.BrOp
    conditional_op = llvm.CondBrOp
    select_op = llvm.SelectOp

    def constant(self, value: Const | float, value_type: Attribute) -> Operation:
        if type(value_type) is IndexType:  # Not a type of LLVM's, so it came with ops of `arith`.
            return default_builder().constant(value, value_type)
        return super().constant(value, value_type)

    def select(self, condition: SSAValue, yes: SSAValue, no: SSAValue) -> Operation | None:
        is_ours = type(yes.type) is not IndexType and not isinstance(yes.type, ShapedType)
        return super().select(condition, yes, no) if is_ours else None

    def switch(self, flag: SSAValue, default: Way, cases: Mapping[int, Way]) -> Operation | None:
        if not isinstance(of := flag.type, IntegerType) or of.bitwidth == 1:
            return None
        targets, arguments = zip(default, *cases.values())
        return SwitchOp(flag, [IntegerAttr(case, of) for case in cases], targets, arguments)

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

    def set_inputs(self, op: Operation, inputs: Sequence[Attribute]) -> None:
        old = cast(llvm.FuncOp, op).function_type
        op.properties["function_type"] = llvm.LLVMFunctionType(inputs, old.output, old.is_variadic)

    def is_private(self, op: Operation) -> bool:
        return cast(llvm.FuncOp, op).linkage.linkage.data in ("internal", "private")

    def is_plain(self, op: Operation) -> bool:
        """The linker may replace the body of a weak function, and a call makes a copy for `byval`."""
        function = cast(llvm.FuncOp, op)
        has_own_body = self.is_private(op) or function.linkage.linkage.data == "external"
        copies = any("llvm.byval" in each.data for each in function.arg_attrs or ())
        needs_frame = self.is_reentered(op) or HAS_MUSTTAIL in op.attributes
        return has_own_body and not (copies or needs_frame or function.function_type.is_variadic)

    def fits_in(self, op: Operation, caller: Operation) -> bool:
        """One may be compiled for instructions that the other is not."""
        return type(op) is type(caller) and _settings(op) == _settings(caller)

    def is_reentered(self, op: Operation) -> bool:
        return REENTERED in op.attributes

    def declared(self, op: Operation) -> Model | None:
        return _DECLARED.get(op.attributes.get(EFFECTS))

    def nonnull_parameters(self, op: Operation) -> Collection[int]:
        attributes = enumerate(cast(llvm.FuncOp, op).arg_attrs or ())
        return [index for index, each in attributes if "llvm.nonnull" in each.data]


def _settings(function: Operation) -> list[Attribute]:
    entries = function.get_attr_or_prop("passthrough")
    return [each for each in entries if each != _NO_RETURN] if isinstance(entries, ArrayAttr) else []


_NO_RETURN = StringAttr("noreturn")
_DECLARED: dict[Attribute | None, Model] = {
    StringAttr("none"): Plain(),
    StringAttr("reads"): Plain(reads=True),
}


class _Bytes(Access):
    def reach(self, op: Operation) -> Reach:
        extent = extent_of(self.moved_type(op))
        return Reach((), extent and extent.size)


class _Load(_Bytes, Load):
    pass


class _Store(_Bytes, Store):
    pass


class _ElementPointer(Derive):
    def steps(self, op: Operation) -> Sequence[Stride] | None:
        gep = cast(llvm.GEPOp, op)
        dynamic, constants = iter(gep.ssa_indices), gep.rawConstantIndices.get_values()
        if constants.count(llvm.GEP_USE_SSA_VAL) != len(gep.ssa_indices):
            return None
        return element_steps(
            gep.elem_type, [next(dynamic) if at == llvm.GEP_USE_SSA_VAL else at for at in constants]
        )


class _Global(Data):
    def constant_at(self, op: Operation, offset: int, of: Attribute) -> Const | None:
        data = cast(llvm.GlobalOp, op)
        is_fixed = data.constant is not None and data.linkage.linkage.data in (
            "private",
            "internal",
            "external",
        )
        return (
            constant_at(data.value, data.global_type, offset, of)
            if is_fixed and data.value is not None
            else None
        )


def _element(op: Operation) -> Attribute | None:
    """No cell is a variable where `longjmp` may come back, since any call may then have changed it."""
    function = op.parent_op()
    is_reentered = function is not None and REENTERED in function.attributes
    return (
        op.properties["elem_type"]
        if literal(raw.nth(raw.operands(op), 0)) == 1 and not is_reentered
        else None
    )


def is_volatile(op: Operation) -> bool:
    return "volatile_" in op.properties or "volatile_" in op.attributes


def _is_plain(op: Operation) -> bool:
    return not is_volatile(op) and not op.properties.get("ordering")


register(_Function(LLVMBuilder()), llvm.FuncOp)
register(_Global(), llvm.GlobalOp)
register(Call(), llvm.CallOp)
register(Return(), llvm.ReturnOp)
register(Terminator(undefined=True), llvm.UnreachableOp)
register(Jump(), llvm.BrOp)
register(Conditional(), llvm.CondBrOp)
register(Literal(), llvm.ConstantOp)
register(Slot(_element), llvm.AllocaOp)
register(_Load(address=0, is_plain=_is_plain), llvm.LoadOp)
register(_Store(address=1, value=0, is_plain=_is_plain), llvm.StoreOp)
register(Compare("icmp"), llvm.ICmpOp)
register(Compare("fcmp"), llvm.FCmpOp)
register(Select(), llvm.SelectOp)
register(Global("global_name"), llvm.AddressOfOp)
register(_ElementPointer(), llvm.GEPOp)
register(
    Plain(),
    llvm.ExtractValueOp,
    llvm.InsertValueOp,
    llvm.IntToPtrOp,
    llvm.PtrToIntOp,
    llvm.UndefOp,
    llvm.InsertElementOp,
    llvm.ShuffleVectorOp,
)
register(Null(), llvm.ZeroOp)
# Among these are `llvm.trap` and the instructions that make system calls.
register(
    Plain(reads=True, writes=True, undefined=True, fails=lambda op, constant: True),
    *(llvm.CallIntrinsicOp, llvm.InlineAsmOp, llvm.StackSaveOp, llvm.StackRestoreOp),
)

# The evaluator's operations have LLVM's names.
for _op_class in llvm.LLVM.operations:
    _operation = _op_class.name.removeprefix("llvm.").removeprefix("intr.")
    if _operation in OPERATIONS and _op_class is not llvm.SelectOp:
        register(Compute.of(_operation), _op_class)
