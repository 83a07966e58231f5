"""Dominators and post-dominators, of blocks and of ops, inside `Structured` ops too."""

from xdsl.ir import Block, Operation

from ..dataflow.flow_graph import FlowGraph, Start
from ..semantics import dominance


class Dominators:
    """A point dominates another if every path from the entry to that one passes it."""

    def __init__(self, function: Operation):
        self.graph = FlowGraph(function)
        self._tree = self._build()

    def _build(self) -> dominance.Dominators:
        return dominance.Dominators(self.graph.successors)

    def has_path(self, start: Start) -> bool:
        """Whether it is in the tree at all. If not, everything counts as dominating it."""
        return self._tree.reaches(self.graph.numbers[id(start)])

    def immediate(self, start: Start) -> Start | None:
        """The parent of a node in the tree. None at the root and outside the tree."""
        parent = self._tree.parent[self.graph.numbers[id(start)]]
        return None if parent is None or parent == len(self.graph.starts) else self.graph.starts[parent]

    def dominates(self, a: Block | Operation, b: Block | Operation) -> bool:
        """A block stands for its start. Every point dominates itself."""
        (node, place), (other, other_place) = self.graph.locate(a), self.graph.locate(b)
        if node == other and self._tree.reaches(node):
            return self._is_in_order(place, other_place)
        return self._tree.dominates(node, other)

    def _is_in_order(self, a: int, b: int) -> bool:
        return a <= b


class PostDominators(Dominators):
    """The same for paths from a point to the virtual exit, which is the root. It follows each dead end."""

    def _build(self) -> dominance.Dominators:
        exit = len(self.graph.starts)
        ends = [node for node, targets in enumerate(self.graph.successors) if not targets]
        return dominance.Dominators([*self.graph.predecessors, ends], exit)

    def _is_in_order(self, a: int, b: int) -> bool:
        return a >= b
