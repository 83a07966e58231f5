"""The loops of a function and how they nest, those of `Structured` ops and irreducible ones included."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from xdsl.ir import Block, Operation

from ..dataflow.blocks import senders_to
from ..dataflow.flow_graph import FlowGraph, Start
from ..dataflow.order import depth_first, loop_heads, loop_order
from ..semantics.dominance import Dominators


@dataclass(eq=False)
class Loop:
    head: Start
    parent: Loop | None = field(repr=False)
    depth: int
    """1 for an outermost loop."""
    is_natural: bool = True
    """Control can enter it only at its head."""
    own: list[Start] = field(default_factory=list[Start], repr=False)
    """Its nodes that are in no inner loop."""
    children: list[Loop] = field(default_factory=list["Loop"], repr=False)

    def nodes(self) -> Iterator[Start]:
        pending: list[Loop] = [self]
        while pending:
            loop = pending.pop()
            yield from loop.own
            pending += loop.children

    def holds(self, other: Loop | None) -> bool:
        """Whether `other` is this loop or is inside it."""
        while other is not None and other.depth > self.depth:
            other = other.parent
        return other is self


class Loops:
    def __init__(self, function: Operation):
        self.graph = graph = FlowGraph(function)
        preorder, postorder, head = depth_first(graph.successors, [0])
        self.reached = preorder
        heads = loop_heads(graph.successors, head)
        self.loops: list[Loop] = []
        """Each before those inside it."""
        self._innermost: list[Loop | None] = [None] * len(graph.starts)
        for node in preorder:
            loop = None if head[node] < 0 else self._innermost[head[node]]
            if node in heads:
                parent, loop = loop, Loop(graph.starts[node], loop, 1 if loop is None else loop.depth + 1)
                self.loops.append(loop)
                if parent is not None:
                    parent.children.append(loop)
            self._innermost[node] = loop
            if loop is not None:
                loop.own.append(graph.starts[node])
        if self.loops:
            self._mark_irreducible(postorder)

    def _mark_irreducible(self, postorder: list[int]) -> None:
        dominators, finished = self.dominators, set[int]()
        for node in postorder:
            for target in self.graph.successors[node]:
                loop = self._innermost[target]
                if target not in finished and loop is not None and not dominators.dominates(target, node):
                    loop.is_natural = False
            finished.add(node)

    @cached_property
    def dominators(self) -> Dominators:
        return Dominators(self.graph.successors)

    @cached_property
    def ranks(self) -> dict[int, int]:
        """By its id, the place of each reached node in an order that only the edges to heads go against."""
        order = loop_order(self.graph.successors, [0], backward=False)
        return {id(self.graph.starts[node]): rank for rank, node in enumerate(order)}

    def in_order(self, starts: Iterable[Start]) -> list[Start]:
        """Those that are reached, by rank."""
        ranks = self.ranks
        return sorted((start for start in starts if id(start) in ranks), key=lambda start: ranks[id(start)])

    def leaves(self, start: Start, loop: Loop) -> bool:
        """Whether this node has an edge out of `loop`."""
        targets = self.graph.successors[self.graph.numbers[id(start)]]
        return not all(loop.holds(self._innermost[target]) for target in targets)

    def latches(self, loop: Loop) -> list[Start]:
        """The nodes that go back to its head."""
        sources = self.graph.predecessors[self.graph.numbers[id(loop.head)]]
        return [self.graph.starts[node] for node in sources if loop.holds(self._innermost[node])]

    def entries(self, loop: Loop) -> list[Operation]:
        """The terminators outside a loop of blocks that go to its head, those of newer blocks included."""
        latches = {id(self.graph.segment(latch).last) for latch in self.latches(loop)}
        return [op for op in senders_to(cast(Block, loop.head)) if id(op) not in latches]

    def innermost(self, point: Block | Operation) -> Loop | None:
        """The innermost loop round an op or the start of a block."""
        return self._innermost[self.graph.locate(point)[0]]

    def at(self, start: Start) -> Loop | None:
        """The same for a node of the graph."""
        return self._innermost[self.graph.numbers[id(start)]]
