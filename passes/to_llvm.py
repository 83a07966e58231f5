"""Lowers a module to xDSL's `llvm` dialect and our additions to it. It spends no fuel."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import cast

from xdsl.context import Context
from xdsl.dialects import llvm, memref
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from ..dataflow import Graph
from ..dialects.heap import HEAP_OPS
from ..dialects.hoopl_llvm import AliasOp
from ..dialects.rules import RuleOp
from ..semantics import CompileError, Function, model_of, raw
from ..semantics.collection import collection_paused
from .flatten import flatten
from .lower import control, heap, hoopl  # noqa: F401  # pyright: ignore[reportUnusedImport]
from .lower.emitter import LOWERINGS, Emitter, Lowered, refusal
from .lower.functions import lower_header
from .lower.memref import lower_global
from .lower.ownership import count_references
from .lower.symbols import Symbols, is_declaration
from .lower.types import Descriptor, Unsupported, spread_types

_XDSL_LOWERINGS = {"linalg": "convert-linalg-to-loops", "printf": "printf-to-llvm or printf-to-putchar"}


@dataclass(frozen=True)
class ToLLVM(ModulePass):
    name = "hoopl-to-llvm"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        ops = raw.take_ops(lower(op).body.block)
        raw.take_ops(op.body.block)
        op.body.block.add_ops(ops)


def is_lowered(op: Operation) -> bool:
    return op.name.startswith(("llvm.", "hoopl_llvm."))


def lower(module: ModuleOp, is_whole_program: bool = False) -> ModuleOp:
    """A lowered copy of `module`, without its unreachable blocks."""
    ops = [op for op in raw.ops_in(module.body.block) if not isinstance(op, RuleOp)]
    symbols = Symbols(ops, is_whole_program)
    has_objects = not {*HEAP_OPS}.isdisjoint(map(type, raw.ops_under(module)))
    with collection_paused():
        lowered = [_lower_top_level(op, symbols, has_objects) for op in ops]
    return ModuleOp([*lowered, *symbols.added], module.attributes)


def _lower_top_level(op: Operation, symbols: Symbols, has_objects: bool) -> Operation:
    model = model_of(op)
    try:
        if isinstance(model, Function):
            lowered = op.clone_without_regions() if is_lowered(op) else lower_header(op, model, symbols)
            if not is_declaration(op):
                with _prepared(op, has_objects) as flat:
                    _lower_body(model.body(flat), lowered.regions[0], Emitter(symbols))
        elif isinstance(op, memref.GlobalOp):
            lowered = lower_global(op, symbols)
        elif isinstance(op, llvm.GlobalOp | AliasOp):
            lowered = op.clone()
        else:
            raise Unsupported("only functions and globals can be at the top of a module")
    except Unsupported as reason:
        raise refusal(op, reason) from None
    lowered.location = op.location
    return lowered


@contextmanager
def _prepared(function: Operation, has_objects: bool) -> Generator[Operation]:
    """The function, or a copy that counts references and has no regions or `affine`.

    An error in the copy is moved to the original.
    """
    ops = (op for block in raw.blocks_in(function.regions[0]) for op in raw.ops_in(block))
    if not has_objects and not any(op.regions or op.name.startswith("affine.") for op in ops):
        yield function
        return
    copy = function.clone()
    originals: dict[object, Operation] = dict(zip(raw.ops_under(copy), raw.ops_under(function)))
    try:
        for op in raw.ops_under(copy):
            _expand(op)
        flatten(copy)
        if has_objects:
            count_references(copy)
        yield copy
    except CompileError as error:
        raise CompileError(str(error), originals.get(error.at, function)) from None


def _expand(op: Operation) -> None:
    # Importing a dialect is slow, so each waits until one of its ops is met.
    try:
        if op.name.startswith("affine."):
            from .lower.affine import expand_affine

            expand_affine(op)
        elif isinstance(op, memref.AllocaScopeOp):
            from .lower.regions import expand_alloca_scope

            expand_alloca_scope(op)
    except Unsupported as reason:
        raise refusal(op, reason) from None


def _lower_body(source: Region, target: Region, out: Emitter) -> None:
    # In this order, each value is lowered before its uses.
    blocks = Graph.from_region(source).reverse_postorder()
    for label in (cast(Block, block.label) for block in blocks):
        out.blocks[id(label)] = Block(arg_types=spread_types(label.arg_types))
        raw.copy_name(label, out.blocks[id(label)])
    target.add_block(out.blocks[id(label)] for label in source.blocks if id(label) in out.blocks)
    for block in blocks:
        out.block = out.blocks[id(block.label)]
        parts = iter(raw.arguments(out.block))
        for argument in raw.arguments(cast(Block, block.label)):
            out.bind(argument, out.gather(argument.type, parts))
        for op in block.ops:
            _lower_op(op, out)
    if (entry := target.first_block) is not None and entry.first_op is not None:
        entry.insert_ops_before(raw.take_ops(out.frame), entry.first_op)


def _lower_op(op: Operation, out: Emitter) -> None:
    out.location = op.location
    try:
        lowered = (LOWERINGS.get(type(op)) or _other_lowering(op))(out, op)
        if isinstance(lowered, SSAValue | Descriptor):
            out.bind(raw.nth(op.results, 0), lowered)
        elif lowered is not None:
            for old, new in zip(op.results, lowered):
                out.bind(old, new)
    except Unsupported as reason:
        raise refusal(op, reason) from None


def _other_lowering(op: Operation) -> Callable[[Emitter, Operation], Lowered]:
    dialect = op.name.partition(".")[0]
    if dialect == "math":
        import_module(f"{__package__}.lower.math")
    if (lowering := _copy if is_lowered(op) else LOWERINGS.get(type(op))) is None:
        hint = f": run {_XDSL_LOWERINGS[dialect]} first" if dialect in _XDSL_LOWERINGS else ""
        raise Unsupported(f"it has no lowering{hint}")
    return lowering


def _copy(out: Emitter, op: Operation) -> tuple[SSAValue, ...]:
    targets = [out.blocks[id(target)] for target in raw.successors(op)]
    copy = raw.create(type(op), out.all(raw.operands(op)), op.result_types, dict(op.properties), targets)
    copy.attributes.update(op.attributes)
    return out.add(copy).results
