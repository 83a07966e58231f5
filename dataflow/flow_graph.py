"""The control-flow graph of a function, with its `Structured` ops opened up."""

from functools import cached_property
from typing import TypeAlias, cast

from xdsl.ir import Block, Operation, Region

from ..semantics import Structured, Yield, edges_of, function_model, model_of, raw
from ..semantics.segments import Segment, add_segments

Start: TypeAlias = Block | Operation
"""A node of the graph: a block up to its first `Structured` op, or what follows such an op."""


class FlowGraph:
    """Nodes are numbered in program order, from the entry."""

    def __init__(self, function: Operation):
        body = cast(Region, function_model(function).entry(function).parent)
        self.segments: list[Segment] = []
        self.starts: list[Start] = []
        self.numbers: dict[int, int] = {}
        self.successors: list[list[int]] = []
        # A large function does not fit the cache, so each block is read in one go.
        for block in raw.blocks_in(body):
            add_segments(self.segments, block, raw.ops_in(block), True)
            for start, _, last, _ in self.segments[len(self.starts) :]:
                assert start is not None
                self.numbers[id(start)] = len(self.starts)
                self.starts.append(start)
                self.successors.append([*map(id, _targets(last))])
        for targets in self.successors:
            targets[:] = map(self.numbers.__getitem__, targets)

    def segment(self, start: Start) -> Segment:
        return self.segments[self.numbers[id(start)]]

    @cached_property
    def predecessors(self) -> list[list[int]]:
        """The source of each edge to each node."""
        predecessors: list[list[int]] = [[] for _ in self.starts]
        for node, targets in enumerate(self.successors):
            for target in targets:
                predecessors[target].append(node)
        return predecessors

    @property
    def has_known_edges(self) -> bool:
        """Whether every terminator with a successor has a model."""
        lasts = (segment.last for segment, targets in zip(self.segments, self.successors) if targets)
        return all(last is not None and model_of(last) is not None for last in lasts)

    def locate(self, point: Block | Operation) -> tuple[int, int]:
        """The node that holds the start of a block or an op, and the place in it."""
        if isinstance(point, Block) and id(point) in self.numbers:
            return self.numbers[id(point)], -1
        inner = point if isinstance(point, Operation) else point.parent_op()
        while inner is not None and id(inner) not in self._places:
            inner = inner.parent_op()
        if inner is None:
            raise ValueError("that is not in this function")
        return self._places[id(inner)]

    @cached_property
    def _places(self) -> dict[int, tuple[int, int]]:
        numbered = enumerate(self.segments)
        return {id(op): (number, at) for number, segment in numbered for at, op in enumerate(segment.ops)}


def _targets(last: Operation | None) -> list[Start]:
    assert last is not None
    if not raw.successors(last) and isinstance(model_of(last), Structured | Yield):
        return [edge.target for edge in edges_of(last)]
    return list(raw.successors(last))
