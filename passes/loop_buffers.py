"""Moves allocas of a fixed size out of `scf` loops, so that once flattened they do not grow the stack."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import cast

from xdsl.dialects.builtin import MemRefType, UnrankedMemRefType
from xdsl.ir import Block, Operation, Region, SSAValue

from .. import semantics as sem
from ..dataflow.blocks import first_op
from ..semantics import raw
from ..semantics.models import HasEdges
from ..semantics.variables import is_variable

SMALL = 64
"""A buffer of so many elements may go to the start, where LLVM promotes it and every call pays for it."""


def hoist_buffers(body: Region, ops: Iterable[Operation]) -> None:
    entry = cast(Block, body.first_block)
    for op in ops:
        if op.name != "memref.alloca" or op.operands or is_variable(buffer := op.results[0]):
            continue
        loops = _loops_round(op)
        if _is_kept(buffer, loops) if loops else op.parent is not entry:
            continue
        is_small = prod(cast(MemRefType, buffer.type).get_shape()) <= SMALL
        if (anchor := first_op(entry) if is_small else loops[-1] if loops else op) is not op:
            raw.move_before(anchor, op)


def _loops_round(op: Operation) -> list[Operation]:
    """The innermost first."""
    loops: list[Operation] = []
    while (holder := op.parent_op()) is not None and isinstance(
        model := sem.model_of(holder), sem.Structured
    ):
        if not model.runs_once:
            loops.append(holder)
        op = holder
    return loops


def _is_kept(buffer: SSAValue, loops: Sequence[Operation]) -> bool:
    """Whether the buffer or a view of it may reach another trip.

    MLIR ends the life of an alloca with the trip of a counted loop. So there a callee cannot keep it.
    """
    heads = [loop.regions[0].first_block for loop in loops]
    may_outlive = not isinstance(sem.model_of(loops[0]), sem.Counted)
    views, seen = [buffer], {buffer}
    for view in views:
        for use in view.uses:
            user, model = use.operation, sem.model_of(use.operation)
            if raw.successors(user) or (isinstance(model, sem.Store) and use.index == model.value):
                return True
            is_opaque = model is None or isinstance(model, sem.Call) or user.name.endswith("pointer_as_index")
            if is_opaque and may_outlive:
                return True
            found: list[SSAValue] = [] if isinstance(model, HasEdges) else [*user.results]
            for edge in sem.edges_of(user):
                passed = [to for value, to in zip(edge.arguments or (), edge.parameters) if value is view]
                if passed and edge.target in heads:
                    return True
                found += passed
            for value in found:
                if isinstance(value.type, MemRefType | UnrankedMemRefType) and value not in seen:
                    views.append(value)
                    seen.add(value)
    return False
