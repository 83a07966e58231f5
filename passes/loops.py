"""The loops of a function and how they nest, those of `Structured` ops and irreducible ones included."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from xdsl.ir import Block, Operation

from ..dataflow.flow_graph import FlowGraph, Start
from ..dataflow.order import depth_first, loop_heads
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


class Loops:
    def __init__(self, function: Operation):
        self.graph = graph = FlowGraph(function)
        preorder, postorder, head = depth_first(graph.successors, [0])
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
        dominators, finished = Dominators(self.graph.successors), set[int]()
        for node in postorder:
            for target in self.graph.successors[node]:
                loop = self._innermost[target]
                if target not in finished and loop is not None and not dominators.dominates(target, node):
                    loop.is_natural = False
            finished.add(node)

    def innermost(self, point: Block | Operation) -> Loop | None:
        """The innermost loop round an op or the start of a block."""
        return self._innermost[self.graph.locate(point)[0]]

    def at(self, start: Start) -> Loop | None:
        """The same for a node of the graph."""
        return self._innermost[self.graph.numbers[id(start)]]
