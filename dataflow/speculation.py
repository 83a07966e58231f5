"""Keeps the ops that rewrites build from touching the IR.

Building an xDSL op adds it to the use lists of its operands and successors. So the solver watches
every op that a client builds, takes it off those lists, and works on a private copy.
"""

from __future__ import annotations

from collections.abc import Generator, Hashable, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from xdsl.builder import Builder, ImplicitBuilder
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from ..semantics import raw
from ..semantics.scopes import holding
from .graph import BasicBlock, Graph


class Recorder(Builder):
    """An implicit builder that inserts nothing."""

    def __init__(self) -> None:
        super().__init__(InsertPoint.at_end(Block()))
        self.built: list[Operation] = []

    def insert(self, op: Any, insertion_point: InsertPoint | None = None) -> Any:
        self.built.append(op)
        return op

    def release(self) -> None:
        """Take the ops built so far off the use lists of all that is not part of them."""
        for op in self.built:
            hide_outside_uses(op.get_toplevel_object(), list(op.walk()))
        self.built.clear()


_recorder: ContextVar[Recorder | None] = ContextVar("recorder", default=None)


@contextmanager
def recording() -> Generator[Recorder]:
    """Watch the ops that get built. Setting up is slow, so a pass does it once round all its solves."""
    if (recorder := _recorder.get()) is not None:
        yield recorder
        return
    recorder = Recorder()
    with holding(_recorder, recorder), ImplicitBuilder(recorder):
        yield recorder


def hide_outside_uses(root: object, ops: Sequence[Operation]) -> list[raw.Link]:
    hidden = [
        (used, use)
        for op in ops
        for used, use in raw.links(op)
        if (used if isinstance(used, Block) else used.owner).get_toplevel_object() is not root
    ]
    for used, use in hidden:
        raw.unlink(used, use)
    return hidden


def fingerprint(graph: Graph[Any, Any], results: Sequence[SSAValue]) -> Hashable:
    """Equal for two graphs that differ only in the identity of their own ops, values and labels."""
    positions: dict[int, int] = {}

    def number(labels: Sequence[Block], ops: Sequence[Operation]) -> None:
        for item in (
            *labels,
            *(a for label in labels for a in label.args),
            *(r for op in ops for r in op.results),
        ):
            positions[id(item)] = -1 - len(positions)

    def names(items: Sequence[object]) -> tuple[int, ...]:
        return tuple(positions.get(id(item), id(item)) for item in items)

    def of_op(op: Operation) -> Hashable:
        regions = tuple(tuple(of_block(block, list(block.ops)) for block in r.blocks) for r in op.regions)
        attributes = tuple(op.properties.items()), tuple(op.attributes.items())
        return type(op), names([*raw.operands(op), *raw.successors(op)]), op.result_types, attributes, regions

    def of_block(label: Block | None, ops: Sequence[Operation]) -> Hashable:
        return None if label is None else label.arg_types, tuple(map(of_op, ops))

    ops = list(graph.walk())
    inner_labels = [label for op in ops for label in op.walk_blocks()]
    number([*graph.labels, *inner_labels], [inner for op in ops for inner in op.walk()])
    return tuple(of_block(block.label, block.ops) for block in graph.blocks), names(results)


def copy(
    graph: Graph[Any, Any], results: Sequence[SSAValue], region: Region
) -> tuple[list[BasicBlock[Any, Any]], list[SSAValue]]:
    """Copy `graph` into `region`, and give the copy's blocks and results. It may hold original ops."""
    values: dict[SSAValue, SSAValue] = {}
    labels: dict[Block, Block] = {}
    for label in graph.labels:
        labels[label] = Block(arg_types=label.arg_types)
        for old, new in zip((label, *label.args), (labels[label], *labels[label].args)):
            new.name_hint = old.name_hint
        values.update(zip(label.args, labels[label].args))
    blocks: list[BasicBlock[Any, Any]] = []
    for block in graph.blocks:
        label = None if block.label is None else labels[block.label]
        ops = [_without_operands(op, values, labels) for op in block.ops]
        region.add_block(home := Block() if label is None else label)
        for op in ops:
            raw.append(home, op)
        blocks.append(BasicBlock(label, ops, block.terminator is not None))
    for old, new in zip((inner for op in graph.walk() for inner in op.walk()), region.walk()):
        raw.set_operands(new, [values.get(operand, operand) for operand in raw.operands(old)])
    return blocks, [values.get(result, result) for result in results]


def _without_operands(
    op: Operation, values: dict[SSAValue, SSAValue], labels: dict[Block, Block]
) -> Operation:
    if op.regions:
        return op.clone(values, labels, clone_operands=False)
    copy = raw.clone(op, (), [labels.get(target, target) for target in raw.successors(op)])
    values.update(zip(op.results, copy.results))
    return copy
