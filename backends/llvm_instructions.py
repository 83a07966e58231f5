"""The text of each instruction, from a table with an entry for each op class."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation, SSAValue

from ..dialects import hoopl_llvm
from ..passes.lower.types import suffix
from ..semantics import Compare, edges_of, model_of, raw
from ..semantics.llvm_models import is_volatile
from .llvm_values import Inexpressible, symbol, type_name

_Writer = TypeVar("_Writer", bound=Callable[..., str])
INSTRUCTIONS: dict[type[Operation], Callable[[Names, Any], str]] = {}
_ORDERINGS = {1: "unordered", 2: "monotonic", 4: "acquire", 5: "release", 6: "acq_rel", 7: "seq_cst"}
_UNIT_FLAGS = {"isExact": "exact", "isDisjoint": "disjoint", "nonNeg": "nneg"}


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
        return ", ".join([f"{type_name(value.type)} {self.values[id(value)]}" for value in values])


def _writes(*classes: type[Operation]) -> Callable[[_Writer], _Writer]:
    def register(writer: _Writer) -> _Writer:
        INSTRUCTIONS.update(dict.fromkeys(classes, writer))
        return writer

    return register


def _named(names: str) -> list[type[Operation]]:
    ops = [*llvm.LLVM.operations, *hoopl_llvm.HooplLLVM.operations]
    return [op for op in ops if op.name.partition(".")[2] in names.split()]


def _opcode(op: Operation) -> str:
    return op.name.partition(".")[2] + _flags(op)


def _flags(op: Operation) -> str:
    flags: list[str] = []
    for name, value in op.properties.items():
        if name == "overflowFlags" and isinstance(value, IntegerAttr):
            flags += [flag for bit, flag in ((1, "nsw"), (2, "nuw")) if value.value.data & bit]
        elif name in ("overflowFlags", "fastmathFlags"):
            flags += sorted(flag.value for flag in cast(Any, value).data)
        elif name in _UNIT_FLAGS:
            flags.append(_UNIT_FLAGS[name])
    return " " + " ".join(flags) if flags else ""


def _result_type(op: Operation) -> str:
    return type_name(raw.nth(op.results, 0).type) if op.results else "void"


def alignment(op: Operation) -> str:
    value = cast(IntegerAttr | None, op.properties.get("alignment"))
    return f", align {value.value.data}" if value else ""


def convention(op: Operation) -> str:
    value = op.properties.get("CConv")
    name = value.cconv_name if isinstance(value, llvm.CallingConventionAttr) else "ccc"
    return "" if name == "ccc" else f" {name.replace('cc_', 'cc ')}"


@_writes(*_named("add sub mul sdiv udiv srem urem and or xor shl lshr ashr fadd fsub fmul fdiv frem"))
def _binary(names: Names, op: Operation) -> str:
    left, right = raw.operands(op)
    return f"{_opcode(op)} {names.typed(left)}, {names[right]}"


@_writes(*_named("trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp ptrtoint inttoptr bitcast"))
def _cast(names: Names, op: Operation) -> str:
    return f"{_opcode(op)} {names.typed(*raw.operands(op))} to {_result_type(op)}"


@_writes(llvm.FNegOp, llvm.SelectOp, llvm.UnreachableOp)
def _plain(names: Names, op: Operation) -> str:
    return f"{_opcode(op)} {names.typed(*raw.operands(op))}".rstrip()


@_writes(llvm.ICmpOp, llvm.FCmpOp)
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
    number = cast(IntegerAttr | None, op.properties.get("ordering"))
    if number and number.value.data not in _ORDERINGS:
        raise Inexpressible("its atomic ordering is unknown")
    atomic, ordering = (" atomic", f" {_ORDERINGS[number.value.data]}") if number else ("", "")
    volatile = " volatile" if is_volatile(op) else ""
    loaded = f" {_result_type(op)}," if op.results else ""
    return (
        f"{_opcode(op)}{atomic}{volatile}{loaded} {names.typed(*raw.operands(op))}{ordering}{alignment(op)}"
    )


@_writes(hoopl_llvm.AtomicRMWOp)
def _atomic_update(names: Names, op: hoopl_llvm.AtomicRMWOp) -> str:
    return f"atomicrmw {op.operation.data} {names.typed(*raw.operands(op))} acq_rel"


@_writes(hoopl_llvm.CmpXchgOp)
def _compare_exchange(names: Names, op: Operation) -> str:
    return f"{_plain(names, op)} acq_rel acquire"


@_writes(llvm.GEPOp)
def _element_pointer(names: Names, op: llvm.GEPOp) -> str:
    dynamic, constants = iter(op.ssa_indices), op.rawConstantIndices.get_values()
    if constants.count(llvm.GEP_USE_SSA_VAL) != len(op.ssa_indices):
        raise Inexpressible("its operands do not match its indices")
    indices = [names.typed(next(dynamic)) if at == llvm.GEP_USE_SSA_VAL else f"i32 {at}" for at in constants]
    bits = op.noWrapFlags.value.data | (op.inbounds is not None)
    flags = (" inbounds" if bits & 1 else " nusw" if bits & 2 else "") + (" nuw" if bits & 4 else "")
    return ", ".join([f"getelementptr{flags} {type_name(op.elem_type)}", names.typed(op.ptr), *indices])


@_writes(llvm.CallOp)
def _call(names: Names, op: llvm.CallOp) -> str:
    if op.op_bundle_operands:
        raise Inexpressible("operand bundles are not supported")
    arguments, signature = list(op.args), op.var_callee_type
    if op.callee is None:
        callee = names[arguments.pop(0)]
    else:
        name = op.callee.string_value()
        callee, signature = symbol(name), names.functions[name].function_type
    result = type_name(signature) if signature is not None and signature.is_variadic else _result_type(op)
    kind = op.TailCallKind.data.value
    tail = "" if kind == "none" else f"{kind} "
    return f"{tail}call{_flags(op)}{convention(op)} {result} {callee}({names.typed(*arguments)})"


def _call_intrinsic(names: Names, op: Operation, name: str, arguments: Sequence[SSAValue]) -> str:
    head = f"{_result_type(op)} {symbol(name)}"
    if name not in names.functions:
        names.intrinsics[name] = f"declare {head}({', '.join(type_name(value.type) for value in arguments)})"
    return f"call{_flags(op)} {head}({names.typed(*arguments)})"


@_writes(llvm.CallIntrinsicOp)
def _any_intrinsic(names: Names, op: llvm.CallIntrinsicOp) -> str:
    if op.op_bundle_operands:
        raise Inexpressible("operand bundles are not supported")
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
