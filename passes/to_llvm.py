"""Lowers a module to xDSL's `llvm` dialect and our additions to it. It spends no fuel."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

from xdsl.context import Context
from xdsl.dialects import func, llvm, memref
from xdsl.dialects.builtin import MemRefType, ModuleOp, StringAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from ..dataflow import Graph
from ..dataflow.passes import collection_paused
from ..dialects import hoopl
from ..dialects.rules import RuleOp
from ..semantics import CompileError, Function, model_of, raw
from . import lower_arith, lower_control, lower_hoopl  # noqa: F401  # pyright: ignore[reportUnusedImport]
from .flatten import flatten
from .lower_memref import lower_global
from .lowering import LOWERINGS, Emitter, Symbols, Unsupported, lower_type, pack_types, refusal

_LIBC_NAMES = {
    *("aligned_alloc", "calloc", "free", "malloc"),
    *("bcmp", "memcmp", "memcpy", "memmove", "memset"),
    *("dprintf", "exit"),
    *("ceil", "floor", "fma", "fmax", "fmin", "fmod", "trunc"),
    *("ceilf", "floorf", "fmaf", "fmaxf", "fminf", "fmodf", "truncf"),
}
"""What our lowering or LLVM's may call, so that a procedure of the same name must step aside."""


@dataclass(frozen=True)
class ToLLVM(ModulePass):
    name = "hoopl-to-llvm"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        ops = raw.take_ops(lower(op).body.block)
        raw.take_ops(op.body.block)
        op.body.block.add_ops(ops)


def is_lowered(op: Operation) -> bool:
    return op.name.startswith(("llvm.", "hoopl_llvm."))


def lowered_name(op: Operation, function: Function) -> str:
    name = function.name(op)
    is_local = type(op) is hoopl.ProcOp or (_is_private(op) and function.body(op).first_block is not None)
    return f"hoopl.user.{name}" if is_local and name in _LIBC_NAMES else name


def lower(module: ModuleOp) -> ModuleOp:
    """A lowered copy of `module`, without its unreachable blocks."""
    ops = [op for op in raw.ops_in(module.body.block) if not isinstance(op, RuleOp)]
    names = {name.data for op in ops if isinstance(name := op.get_attr_or_prop("sym_name"), StringAttr)}
    functions = [(op, model) for op in ops if isinstance(model := model_of(op), Function)]
    renamed = {model.name(op): lowered_name(op, model) for op, model in functions}
    symbols = Symbols(names - renamed.keys() | {*renamed.values()}, renamed)
    with collection_paused():
        lowered = [_lower_top_level(op, symbols) for op in ops]
    return ModuleOp([*lowered, *symbols.added])


def _is_private(op: Operation) -> bool:
    return isinstance(op, func.FuncOp) and op.sym_visibility == StringAttr("private")


def _lower_top_level(op: Operation, symbols: Symbols) -> Operation:
    model = model_of(op)
    try:
        if isinstance(model, Function):
            lowered = op.clone_without_regions() if is_lowered(op) else _header(op, model, symbols)
            with _flattened(op) as flat:
                _lower_body(model.body(flat), lowered.regions[0], Emitter(symbols))
        elif isinstance(op, memref.GlobalOp):
            lowered = lower_global(op)
        elif isinstance(op, llvm.GlobalOp):
            lowered = op.clone()
        else:
            raise Unsupported("only functions and globals can be at the top of a module")
    except Unsupported as reason:
        raise refusal(op, reason) from None
    lowered.location = op.location
    return lowered


@contextmanager
def _flattened(function: Operation) -> Generator[Operation]:
    """The function, or a copy with no `scf`. An error at an op of the copy is moved to the original."""
    blocks = raw.blocks_in(function.regions[0])
    if not any(op.regions for block in blocks for op in raw.ops_in(block)):
        yield function
        return
    copy = function.clone()
    originals: dict[object, Operation] = dict(zip(copy.walk(), function.walk()))
    flatten(copy)
    try:
        yield copy
    except CompileError as error:
        raise CompileError(str(error), originals.get(error.at, function)) from None


def _header(op: Operation, function: Function, symbols: Symbols) -> Operation:
    inputs, outputs, is_variadic = function.signature(op)
    is_declaration = function.body(op).first_block is None
    if is_declaration and any(isinstance(part, MemRefType) for part in (*inputs, *outputs)):
        raise Unsupported("an external function cannot take or return a memref")
    signature = llvm.LLVMFunctionType(
        [*map(lower_type, inputs)], *pack_types(outputs), is_variadic=is_variadic
    )
    linkage = "internal" if _is_private(op) and not is_declaration else "external"
    return llvm.FuncOp(symbols.renamed[function.name(op)], signature, llvm.LinkageAttr(linkage))


def _lower_body(source: Region, target: Region, out: Emitter) -> None:
    # In this order, each value is lowered before its uses.
    blocks = Graph.from_region(source).reverse_postorder()
    for label in (cast(Block, block.label) for block in blocks):
        lowered = out.blocks[id(label)] = Block(
            arg_types=[lower_type(argument.type) for argument in label.args]
        )
        for old, new in zip((label, *label.args), (lowered, *lowered.args)):
            raw.copy_name(old, new)
        out.values.update(zip(map(id, label.args), lowered.args))
    target.add_block(out.blocks[id(label)] for label in source.blocks if id(label) in out.blocks)
    for block in blocks:
        out.block = out.blocks[id(block.label)]
        for op in block.ops:
            _lower_op(op, out)
    if (entry := target.first_block) is not None and entry.first_op is not None:
        entry.insert_ops_before(raw.take_ops(out.frame), entry.first_op)


def _lower_op(op: Operation, out: Emitter) -> None:
    out.location = op.location
    lowering = LOWERINGS.get(type(op), _copy if is_lowered(op) else None)
    try:
        if lowering is None:
            raise Unsupported("it has no lowering")
        lowered = lowering(out, op)
    except Unsupported as reason:
        raise refusal(op, reason) from None
    if lowered is not None:
        for old, new in zip(op.results, lowered if isinstance(lowered, tuple | list) else [lowered]):
            out.values[id(old)] = new = cast(SSAValue, new)
            if new.name_hint is None:
                raw.copy_name(old, new)


def _copy(out: Emitter, op: Operation) -> tuple[SSAValue, ...]:
    targets = [out.blocks[id(target)] for target in raw.successors(op)]
    copy = raw.create(type(op), out.all(raw.operands(op)), op.result_types, dict(op.properties), targets)
    copy.attributes.update(op.attributes)
    return out.add(copy).results
