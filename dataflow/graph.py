"""Graphs and blocks that carry their shape in their type.

A graph is an immutable arrangement of xDSL ops under labels. A label is an xDSL `Block`, used for its
identity and its arguments. Nothing is attached to a block until `to_region`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ..dialects.shapes import C, O, Shape, shape_name, shape_of
from ..semantics import raw
from .order import Search, depth_first

E = TypeVar("E", O, C)
X = TypeVar("X", O, C)
Y = TypeVar("Y", O, C)


class ShapeError(TypeError):
    """A graph or an op has a shape that does not fit where it was put."""


def fresh_label(name: str | None = None, argument_types: Iterable[Attribute] = ()) -> Block:
    """A label that no graph has yet. `name` is a hint for printing."""
    label = Block(arg_types=argument_types)
    label.name_hint = name
    return label


class Graph(Generic[E, X]):
    """Blocks, of which the first is open on entry if `E` is `O`, and the last open on exit if `X` is."""

    def __init__(
        self, shape: Shape, parts: Sequence[Graph[Any, Any]], results: Sequence[SSAValue] | None = None
    ):
        self.shape = shape
        self.results = results
        """The values that stand for the results of the op that this graph replaces. See `giving`."""
        self.region: Region | None = None
        """The region that this graph is the whole of, if it came from `from_region`."""
        self.absorbed: Sequence[Operation] = ()
        self.owns_cells = False
        self._parts = parts

    @staticmethod
    def empty() -> Graph[O, O]:
        """Nothing at all: the unit of `+`, and the replacement that deletes an op."""
        return EMPTY

    @staticmethod
    def empty_closed() -> Graph[C, C]:
        return Graph((C, C), ())

    @staticmethod
    def first(label: Block, op: Operation | None = None) -> BasicBlock[C, O]:
        """The start of a block: its label, and optionally a C/O op such as `hoopl.label`."""
        return BasicBlock(label, () if op is None else _require((C, O), "Graph.first", op), False)

    @staticmethod
    def middle(*ops: Operation) -> BasicBlock[O, O]:
        """Ordinary ops, in order."""
        return BasicBlock(None, _require((O, O), "Graph.middle", *ops), False)

    @staticmethod
    def last(op: Operation) -> BasicBlock[O, C]:
        """A terminator."""
        return BasicBlock(None, _require((O, C), "Graph.last", op), True)

    @staticmethod
    def of(op: Operation) -> BasicBlock[O, Any]:
        """An ordinary op or a terminator, where which is not known until run time."""
        return Graph.last(op) if shape_of(op)[1] is C else Graph.middle(op)

    @staticmethod
    def from_region(region: Region) -> Graph[C, C]:
        """The blocks of `region`, which stay where they are."""
        graph: Graph[C, C] = Graph((C, C), ())
        graph.region = region
        return graph

    def __add__(self, other: Graph[X, Y]) -> Graph[E, Y]:
        """Splice: open ends fuse into one block, and closed ends lie side by side."""
        if self.shape[1] is not other.shape[0]:
            raise ShapeError(
                f"cannot splice {shape_name(self.shape)} with {shape_name(other.shape)}: "
                "the exit of the first must have the shape of the entry of the second"
            )
        results = self.results if other is EMPTY else other.results
        return Graph((self.shape[0], other.shape[1]), (self, other), results)

    def giving(self, *values: SSAValue) -> Graph[E, X]:
        """This graph, with `values` as its results in place of its last op's. Splice it before you say so."""
        return Graph(self.shape, (self,), values)

    def absorbing(self, *ops: Operation) -> Graph[E, X]:
        """This replacement, in place of earlier ops of the node's block too. Say so last of all.

        Nothing else may use their results. The facts have already passed through them.
        """
        graph: Graph[E, X] = Graph(self.shape, (self,), self.results)
        graph.absorbed, graph.owns_cells = ops, self.owns_cells
        return graph

    def owning_cells(self) -> Graph[E, X]:
        """This replacement, whose stack cells have a fixed size and die with it. Say so last of all."""
        graph = self.absorbing(*self.absorbed)
        graph.owns_cells = True
        return graph

    @cached_property
    def blocks(self) -> Sequence[BasicBlock[Any, Any]]:
        """The blocks in the order in which they were spliced."""
        blocks: list[BasicBlock[Any, Any]] = []
        label: Block | None = None
        ops: list[Operation] = []
        for piece in self._pieces():
            label = label if piece.label is None else piece.label
            ops += piece.ops
            if piece.shape[1] is C:
                blocks.append(BasicBlock(label, ops, True))
                label, ops = None, []
        if self.shape[1] is O:
            blocks.append(BasicBlock(label, ops, False))
        labels = [id(block.label) for block in blocks]
        if len(set(labels)) < len(labels):
            raise ValueError("two blocks of the graph have the same label")
        return blocks

    def _pieces(self) -> Iterator[BasicBlock[Any, Any]]:
        # A splice only links its halves, so that building a graph op by op takes linear time.
        stack: list[Graph[Any, Any]] = [self]
        while stack:
            graph = stack.pop()
            if isinstance(graph, BasicBlock):
                yield graph
            elif graph.region is not None:
                yield from (BasicBlock(block, raw.ops_in(block), True) for block in graph.region.blocks)
            else:
                stack += reversed(graph._parts)

    def walk(self) -> Iterator[Operation]:
        """The ops, block by block. It does not enter their regions."""
        return (op for block in self.blocks for op in block.ops)

    @property
    def labels(self) -> list[Block]:
        """The labels that the graph defines."""
        return [block.label for block in self.blocks if block.label is not None]

    @property
    def outside_labels(self) -> list[Block]:
        """The labels that the graph jumps to and does not define."""
        defined = set(self.labels)
        targets = (target for block in self.blocks for target in block.successors)
        return list(dict.fromkeys(target for target in targets if target not in defined))

    def split_before(self, op: Operation) -> tuple[Graph[E, O], Graph[O, X]]:
        """The two graphs that splice to this one, the second starting at `op`."""
        if shape_of(op)[0] is C:
            raise ShapeError(f"cannot split before '{op.name}': it is C/O, and a split leaves open ends")
        blocks = self.blocks
        for index, block in enumerate(blocks):
            if op in block.ops:
                at = block.ops.index(op)
                head: Graph[Any, O] = BasicBlock(block.label, block.ops[:at], False)
                tail: Graph[O, Any] = BasicBlock(None, block.ops[at:], block.shape[1] is C)
                return (
                    Graph((self.shape[0], O), (*blocks[:index], head)),
                    Graph((O, self.shape[1]), (tail, *blocks[index + 1 :]), self.results),
                )
        raise ValueError(f"'{op.name}' is not in the graph")

    def preorder(self, *entries: Block) -> list[BasicBlock[Any, Any]]:
        """The blocks that `entries` reach, or the first block does, each before what it leads to."""
        return [self.blocks[index] for index in self._search(entries).preorder]

    def postorder(self, *entries: Block) -> list[BasicBlock[Any, Any]]:
        return [self.blocks[index] for index in self._search(entries).postorder]

    def reverse_postorder(self, *entries: Block) -> list[BasicBlock[Any, Any]]:
        """Each reachable block after all its predecessors, back edges aside."""
        return self.postorder(*entries)[::-1]

    def _search(self, entries: Sequence[Block]) -> Search:
        numbers = {id(block.label): number for number, block in enumerate(self.blocks)}
        if any(id(label) not in numbers for label in entries):
            raise ValueError("an entry is not a label of the graph")
        successors = [[numbers[id(t)] for t in block.successors if id(t) in numbers] for block in self.blocks]
        return depth_first(successors, [numbers[id(label)] for label in entries] or [0][: len(numbers)])

    def to_region(self: Graph[C, C]) -> Region:
        """Attach the ops to their labels, and those to a new region."""
        if self.shape != (C, C):
            raise ShapeError(f"a region is C/C, but this graph is {shape_name(self.shape)}")
        return place(self)


class BasicBlock(Graph[E, X]):
    """A graph of one block. `ops` runs from its C/O op, if any, to its terminator, if any."""

    def __init__(self, label: Block | None, ops: Sequence[Operation], is_terminated: bool):
        super().__init__((O if label is None else C, C if is_terminated else O), ())
        self.label = label
        self.ops = tuple(ops)
        self.terminator = self.ops[-1] if is_terminated else None

    @property
    def successors(self) -> Sequence[Block]:
        return () if self.terminator is None else raw.successors(self.terminator)

    def split(self) -> tuple[BasicBlock[E, O], BasicBlock[O, O], BasicBlock[O, X]]:
        """The start, the ordinary ops and the terminator. An open end gives an empty block."""
        start = int(bool(self.ops) and shape_of(self.ops[0])[0] is C)
        end = len(self.ops) - (self.terminator is not None)
        return (
            BasicBlock(self.label, self.ops[:start], False),
            BasicBlock(None, self.ops[start:end], False),
            BasicBlock(None, self.ops[end:], self.terminator is not None),
        )


EMPTY: BasicBlock[O, O] = BasicBlock(None, (), False)


def place(graph: Graph[Any, Any]) -> Region:
    """A region with the blocks of a graph of any shape, whose ops and labels must belong to nothing."""
    if any(op.parent is not None for op in graph.walk()) or any(label.parent for label in graph.labels):
        raise ValueError("part of this graph is still in a region")
    blocks: list[Block] = []
    for block in graph.blocks:
        blocks.append(Block() if block.label is None else block.label)
        for op in block.ops:
            raw.append(blocks[-1], op)
    return Region(blocks)


def _require(shape: Shape, maker: str, *ops: Operation) -> Sequence[Operation]:
    for op in ops:
        if type(op) is list:  # pyright: ignore[reportUnnecessaryComparison]
            raise TypeError(f"{maker} takes ops, and not a list of them")
        if shape_of(op) != shape:
            raise ShapeError(
                f"{maker} takes {shape_name(shape)}, but '{op.name}' is {shape_name(shape_of(op))}"
            )
    return ops
