"""Removes a store that every path overwrites before it may be read, or that is never read at all."""

from typing import Any, NamedTuple, cast

from xdsl.ir import Block, Operation

from .. import dataflow as df
from .. import semantics as sem
from ..dataflow.flow_graph import FlowGraph
from ..dataflow.order import depth_first, loop_heads
from ..semantics import raw
from .aliasing import EXPOSED, Aliasing, Buffer
from .effects import Effects
from .forwarding import Cells, common_cells, with_cell, without
from .surroundings import Surroundings

_SEES_MEMORY = Effects.READS | Effects.FAILS | Effects.DIVERGES


class Fate(NamedTuple):
    read: df.BitSet[Buffer]
    """The private buffers that may be read."""
    doomed: Cells
    """The locations that will be overwritten first."""


class Fates(df.Backward[Any]):
    """A `Fate`, or `BOTTOM` until one has come from an exit or from the head of a loop."""

    lattice = df.with_bottom(
        df.Lattice[Fate](lambda a, b: Fate(a.read.union(b.read), common_cells(a.doomed, b.doomed)))
    )

    def __init__(self, function: Operation, aliasing: Aliasing):
        self.aliasing, self.nothing = aliasing, Fate(df.BitSet(), df.SharedMap())
        graph = FlowGraph(function)
        heads = loop_heads(
            graph.successors, depth_first(graph.successors, range(len(graph.starts))).loop_head
        )
        self.heads = {id(graph.starts[node]) for node in heads}
        self.ends = {
            id(segment.last) for segment, targets in zip(graph.segments, graph.successors) if not targets
        }

    @df.transfers(Block)
    def enter(self, label: Block, fate: Any) -> Any:
        """On another trip, the same values are other addresses."""
        if id(label) not in self.heads:
            return fate
        return self.nothing if fate is df.BOTTOM else Fate(fate.read, self.nothing.doomed)

    @df.transfers(sem.Literal, sem.Compute)
    def keep(self, op: Operation, fate: Any) -> Any:
        return fate

    def transfer(self, op: Operation, fate: Any) -> Any:
        if id(op) in self.ends or fate is df.BOTTOM:
            return self.nothing if id(op) in self.ends else fate
        read, doomed = cast(Fate, fate)
        location = self.aliasing.location(op)
        if _may_fail(op) if location else self.aliasing.effects(op) & _SEES_MEMORY:
            doomed = doomed.set(EXPOSED, None)
        if location is None:
            return Fate(read, doomed)
        if op.results:
            return Fate(read.add(location.owner), without(doomed, location))
        is_whole = isinstance(self.ir.model(op), sem.Write)
        return Fate(read.remove(location.owner) if is_whole else read, with_cell(doomed, location, True))

    def show(self, fate: Any) -> object:
        return fate if fate is df.BOTTOM else {buffer.value for buffer in fate.read if buffer is not EXPOSED}


def _may_fail(op: Operation) -> bool:
    fails = cast(sem.Model, sem.model_of(op)).fails
    return fails is not None and fails(op, sem.literal)


@df.rewrite(sem.Store, sem.Write)
def drop_dead_store(ir: df.View, op: Operation, fate: Any) -> df.Replacement | None:
    if (location := ir.env.location(op)) is None or _may_fail(op):
        return None
    if fate is df.BOTTOM or location in (fate.doomed.get(location.owner) or ()):
        return df.Graph.empty()
    return df.Graph.empty() if location.owner is not EXPOSED and location.owner not in fate.read else None


def remove_dead_stores(function: Operation, surroundings: Surroundings) -> bool:
    if not any(isinstance(sem.model_of(op), sem.Store) for op in raw.ops_under(function)):
        return False
    aliasing = Aliasing(function, surroundings.effects)
    return df.rewrite_function(Fates(function, aliasing), function, drop_dead_store, env=aliasing)
