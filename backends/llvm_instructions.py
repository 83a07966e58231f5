"""The text of each instruction, from a table with an entry for each op class."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from xdsl.dialects import llvm
from xdsl.ir import Operation, SSAValue

from ..dialects import hoopl_llvm
from ..passes.lower.types import suffix
from ..semantics import Compare, edges_of, model_of, raw
from ..semantics.llvm_models import is_volatile
from .llvm_attributes import (
    address_flags,
    alignment,
    convention,
    flags,
    ordering,
    parameter_attributes,
    passthrough,
)
from .llvm_values import Inexpressible, inline_value, quoted, symbol, type_name, value_type_name

_Writer = TypeVar("_Writer", bound=Callable[..., str])
_EXPRESSIONS = {llvm.GEPOp, llvm.BitcastOp, llvm.IntToPtrOp, llvm.PtrToIntOp}
INSTRUCTIONS: dict[type[Operation], Callable[[Names, Any], str]] = {}


class Names:
    """What the instructions of one function need to know."""

    def __init__(self, functions: dict[str, llvm.FuncOp], intrinsics: dict[str, str]):
        self.functions = functions
        self.intrinsics = intrinsics
        """The declaration of each intrinsic that has been called."""
        self.values: dict[int, str] = {}
        self.targets: dict[int, list[str]] = {}
        """For each terminator, the label that each of its edges goes to."""

    def __getitem__(self, value: SSAValue) -> str:
        return self.values[id(value)]

    def typed(self, *values: SSAValue) -> str:
        return ", ".join([f"{value_type_name(value.type)} {self.values[id(value)]}" for value in values])


def _writes(*classes: type[Operation]) -> Callable[[_Writer], _Writer]:
    def register(writer: _Writer) -> _Writer:
        INSTRUCTIONS.update(dict.fromkeys(classes, writer))
        return writer

    return register


def _named(names: str) -> list[type[Operation]]:
    ops = [*llvm.LLVM.operations, *hoopl_llvm.HooplLLVM.operations]
    return [op for op in ops if op.name.partition(".")[2] in names.split()]


def _opcode(op: Operation) -> str:
    return op.name.partition(".")[2] + flags(op)


def _result_type(op: Operation) -> str:
    return value_type_name(raw.nth(op.results, 0).type) if op.results else "void"


@_writes(*_named("add sub mul sdiv udiv srem urem and or xor shl lshr ashr fadd fsub fmul fdiv frem"))
def _binary(names: Names, op: Operation) -> str:
    left, right = raw.operands(op)
    return f"{_opcode(op)} {names.typed(left)}, {names[right]}"


@_writes(*_named("trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp ptrtoint inttoptr bitcast"))
@_writes(hoopl_llvm.AddrSpaceCastOp)
def _cast(names: Names, op: Operation) -> str:
    return f"{_opcode(op)} {names.typed(*raw.operands(op))} to {_result_type(op)}"


@_writes(*_named("fneg select unreachable freeze extractelement insertelement"))
def _plain(names: Names, op: Operation) -> str:
    return f"{_opcode(op)} {names.typed(*raw.operands(op))}".rstrip()


@_writes(*_named("icmp fcmp"))
def _compare(names: Names, op: Operation) -> str:
    left, right = raw.operands(op)
    return f"{_opcode(op)} {cast(Compare, model_of(op)).predicate(op)} {names.typed(left)}, {names[right]}"


@_writes(llvm.ExtractValueOp, llvm.InsertValueOp)
def _aggregate(names: Names, op: llvm.ExtractValueOp | llvm.InsertValueOp) -> str:
    return ", ".join([_plain(names, op), *map(str, op.position.get_values())])


@_writes(llvm.AllocaOp)
def _alloca(names: Names, op: llvm.AllocaOp) -> str:
    return f"alloca {type_name(op.elem_type)}, {names.typed(op.size)}{alignment(op)}"


@_writes(llvm.LoadOp, llvm.StoreOp)
def _access(names: Names, op: Operation) -> str:
    order, loaded = ordering(op), f" {_result_type(op)}," if op.results else ""
    head = f"{_opcode(op)}{' atomic' * bool(order)}{_marks(op)}{loaded}"
    return f"{head} {names.typed(*raw.operands(op))}{order}{alignment(op)}"


def _marks(op: Operation) -> str:
    return " weak" * ("weak" in op.properties) + " volatile" * is_volatile(op)


@_writes(hoopl_llvm.AtomicRMWOp)
def _atomic_update(names: Names, op: hoopl_llvm.AtomicRMWOp) -> str:
    head = f"atomicrmw{_marks(op)} {op.operation.data}"
    return f"{head} {names.typed(*raw.operands(op))}{ordering(op, 'acq_rel')}{alignment(op)}"


@_writes(hoopl_llvm.CmpXchgOp)
def _compare_exchange(names: Names, op: Operation) -> str:
    orders = ordering(op, "acq_rel") + ordering(op, "acquire", "failure_ordering")
    return f"cmpxchg{_marks(op)} {names.typed(*raw.operands(op))}{orders}{alignment(op)}"


@_writes(hoopl_llvm.FenceOp)
def _fence(names: Names, op: Operation) -> str:
    return f"fence{ordering(op, 'acq_rel')}"


@_writes(hoopl_llvm.VaArgOp)
def _next_argument(names: Names, op: Operation) -> str:
    return f"{_plain(names, op)}, {_result_type(op)}"


@_writes(llvm.ShuffleVectorOp)
def _shuffle(names: Names, op: llvm.ShuffleVectorOp) -> str:
    lanes = [f"i32 {'poison' if lane < 0 else lane}" for lane in op.mask.get_values()]
    return f"{_plain(names, op)}, <{len(lanes)} x i32> <{', '.join(lanes)}>"


def _address_operands(names: Names, op: llvm.GEPOp | hoopl_llvm.GEPOp) -> str:
    if isinstance(op, hoopl_llvm.GEPOp):
        return f"{type_name(op.elem_type)}, {names.typed(*op.args)}"
    dynamic, constants = iter(op.ssa_indices), op.rawConstantIndices.get_values()
    if constants.count(llvm.GEP_USE_SSA_VAL) != len(op.ssa_indices):
        raise Inexpressible("its operands do not match its indices")
    indices = [names.typed(next(dynamic)) if at == llvm.GEP_USE_SSA_VAL else f"i32 {at}" for at in constants]
    return ", ".join([type_name(op.elem_type), names.typed(op.ptr), *indices])


@_writes(llvm.GEPOp, hoopl_llvm.GEPOp)
def _element_pointer(names: Names, op: llvm.GEPOp | hoopl_llvm.GEPOp) -> str:
    return f"getelementptr{address_flags(op)} {_address_operands(names, op)}"


def constant_text(names: Names, op: Operation) -> str | None:
    """The text of an op that LLVM has as a constant and not as an instruction."""
    if type(op) not in _EXPRESSIONS or any(names[value][0] == "%" for value in raw.operands(op)):
        return inline_value(op)
    if isinstance(op, llvm.GEPOp):
        return f"getelementptr{address_flags(op)} ({_address_operands(names, op)})"
    return f"{_opcode(op)} ({names.typed(*raw.operands(op))} to {_result_type(op)})"


def _call_text(names: Names, op: Operation, callee: str, arguments: Sequence[SSAValue], of: str = "") -> str:
    """`of` is the function's type, if it is variadic."""
    if getattr(op, "op_bundle_operands", None):
        raise Inexpressible("operand bundles are not supported")
    listed = ", ".join(
        [f"{type_name(a.type)}{parameter_attributes(op, at)} {names[a]}" for at, a in enumerate(arguments)]
    )
    head = f"call{flags(op)}{convention(op)}{parameter_attributes(op, 0, 'res_attrs')}"
    return f"{head} {of or _result_type(op)} {callee}({listed}){passthrough(op)}"


@_writes(llvm.CallOp)
def _call(names: Names, op: llvm.CallOp) -> str:
    arguments, signature = list(op.args), op.var_callee_type
    if op.callee is None:
        callee = names[arguments.pop(0)]
    else:
        name = op.callee.string_value()
        callee, signature = symbol(name), names.functions[name].function_type
    of = type_name(signature) if signature is not None and signature.is_variadic else ""
    kind = op.TailCallKind.data.value
    return ("" if kind == "none" else f"{kind} ") + _call_text(names, op, callee, arguments, of)


@_writes(llvm.InlineAsmOp)
def _assembly(names: Names, op: llvm.InlineAsmOp) -> str:
    marks = {"sideeffect": op.has_side_effects, "alignstack": op.is_align_stack}
    words = [word for word, mark in marks.items() if mark is not None] + ["inteldialect"] * bool(
        op.asm_dialect
    )
    texts = ", ".join(quoted(each.data.encode()) for each in (op.asm_string, op.constraints))
    return _call_text(names, op, " ".join(["asm", *words, texts]), raw.operands(op))


def _call_intrinsic(names: Names, op: Operation, name: str, arguments: Sequence[SSAValue]) -> str:
    if name not in names.functions:
        inputs = ", ".join(type_name(value.type) for value in arguments)
        names.intrinsics[name] = f"declare {_result_type(op)} {symbol(name)}({inputs})"
    return _call_text(names, op, symbol(name), arguments)


@_writes(llvm.CallIntrinsicOp, hoopl_llvm.IntrinsicOp)
def _any_intrinsic(names: Names, op: llvm.CallIntrinsicOp | hoopl_llvm.IntrinsicOp) -> str:
    return _call_intrinsic(names, op, op.intrin.data, op.args)


_FLOAT_INTRINSICS = "fabs ceil floor copysign sin cos exp exp2 log log2 pow sqrt fma minnum maxnum"


@_writes(*_named(" ".join(f"intr.{name}" for name in _FLOAT_INTRINSICS.split())))
def _float_intrinsic(names: Names, op: Operation) -> str:
    name = f"{op.name.replace('.intr', '')}.{suffix(op.result_types[0])}"
    return _call_intrinsic(names, op, name, op.operands)


@_writes(llvm.StackSaveOp, llvm.StackRestoreOp)
def _stack_intrinsic(names: Names, op: Operation) -> str:
    return _call_intrinsic(names, op, f"{op.name.replace('.intr', '')}.p0", op.operands)


@_writes(llvm.ReturnOp)
def _return(names: Names, op: Operation) -> str:
    return f"ret {names.typed(*raw.operands(op)) or 'void'}"


@_writes(llvm.BrOp)
def _jump(names: Names, op: Operation) -> str:
    return f"br label {names.targets[id(op)][0]}"


@_writes(llvm.CondBrOp)
def _conditional(names: Names, op: Operation) -> str:
    yes, no = names.targets[id(op)]
    return f"br {names.typed(raw.nth(raw.operands(op), 0))}, label {yes}, label {no}"


@_writes(hoopl_llvm.SwitchOp)
def _switch(names: Names, op: hoopl_llvm.SwitchOp) -> str:
    targets: dict[int | None, str] = {}
    for edge, target in zip(edges_of(op), names.targets[id(op)]):
        targets.setdefault(edge.value, target)  # Of equal cases the first is taken.
    default, flag = targets.pop(None), type_name(op.flag.type)
    cases = "".join(f"\n    {flag} {value}, label {target}" for value, target in targets.items())
    return f"switch {names.typed(op.flag)}, label {default} [{cases}\n  ]"
