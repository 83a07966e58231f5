"""Replaces a loop whose trips constants decide by those trips, less all that folds in them.

The loop is run on the constants that enter it. If all of it folds, nothing is left but its results.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple, cast

from xdsl.ir import Block, Operation, Region, SSAValue

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import block_like, erase_blocks, retarget, ways
from ..semantics import raw
from .cloning import Temporaries, cost_of_copy
from .dead_loops import loops_to_remove
from .evaluation import Passed, Path
from .loops import Loop, Loops
from .surroundings import Surroundings, function_pass

MAX_UNROLLED = 400
"""The ops that may take the place of a loop, and the trips that may leave any."""


class _Piece(NamedTuple):
    """What is left of a block on one trip."""

    block: Block
    ops: Sequence[Operation]
    last: Operation
    taken: int | None


class _Trip(NamedTuple):
    pieces: Sequence[_Piece]
    following: Passed | None
    """What the next trip starts from. None if there is none."""


def unroll_loops(function: Operation, surroundings: Surroundings) -> bool:
    editor, stale = Editor(function), set[Loop | None]()
    loops = loops_to_remove(editor)
    if not (loops.loops and loops.graph.has_known_edges):
        return False
    with Temporaries(function) as temporaries:
        for loop in reversed(loops.loops):
            if (
                loop in stale
                or not loop.is_natural
                or _Unroller(loops, loop).run(editor, surroundings, temporaries)
            ):
                stale.add(loop.parent)
    return editor.count > 0


def _join(a: Passed | None, b: Passed) -> Passed:
    return b if a is None else tuple([x if x == y else None for x, y in zip(a, b)])


class _Unroller:
    def __init__(self, loops: Loops, loop: Loop):
        self.loops, self.loop, self.known = loops, loop, Path()
        self.head = cast(Block, loop.head)
        self.blocks: list[Block] = []

    def run(self, editor: Editor, surroundings: Surroundings, temporaries: Temporaries) -> bool:
        entries = self.loops.entries(self.loop)
        passed = (self.known.all(values) for op in entries for to, values in ways(op) if to is self.head)
        start = reduce(_join, passed, None)
        if start is None or all(constant is None for constant in start):
            return False
        nodes = self.loops.in_order(self.loop.nodes())
        self.blocks = [node for node in nodes if isinstance(node, Block)]
        size = cost_of_copy(self.blocks, MAX_UNROLLED)
        if size is None or (plan := self.plan(start, size, surroundings)) is None:
            return False
        start, cost = plan
        if not (surroundings.for_bodies.take(cost - size) and editor.may("unroll a loop", self.head)):
            return False
        temporaries.isolate(self.blocks)
        first = self.build(start, editor.build)
        for op in entries:
            retarget(op, self.head, first)
        erase_blocks(self.blocks)
        return True

    def plan(self, start: Passed, size: int, surroundings: Surroundings) -> tuple[Passed, int] | None:
        """The first trip that leaves something, and how many ops are left in all."""
        cost = count = 0
        exits = {id(block) for block in self.blocks if self.loops.leaves(block, self.loop)}
        for pieces, following in self.trips(start):
            cost += sum(
                len(piece.ops) + (piece.taken is None or isinstance(sem.model_of(piece.last), sem.Call))
                for piece in pieces
            )
            count += 1
            if following is None:
                return (start, cost) if cost <= MAX_UNROLLED else None
            if not cost and None not in following:
                start, count = following, 0
            surroundings.machine.steps -= size + len(pieces)
            is_counted = any(piece.taken is not None and id(piece.block) in exits for piece in pieces)
            is_large = max(cost, count) > MAX_UNROLLED or cost > size + surroundings.for_bodies.ops
            if is_large or not is_counted or surroundings.machine.steps < 0:
                break
        return None

    def trips(self, start: Passed | None) -> Iterator[_Trip]:
        """At each, `known` holds the constants of that trip. An inner loop is taken as it is."""
        known = self.known
        contents = [(block, raw.ops_in(block), self.loops.at(block)) for block in self.blocks]
        while start is not None:
            arriving, pieces = {id(self.head): start}, list[_Piece]()
            for block, (*ops, last), inner in contents:
                if (constants := arriving.pop(id(block), None)) is None:
                    continue
                is_inner_head = inner is not None and inner is not self.loop and inner.head is block
                known.set(raw.arguments(block), [None] * len(constants) if is_inner_head else constants)
                pieces.append(
                    piece := _Piece(block, [op for op in ops if not known.folds(op)], last, known.taken(last))
                )
                for index, (target, values) in enumerate(ways(last)):
                    if piece.taken in (None, index):
                        arriving[id(target)] = _join(arriving.get(id(target)), known.all(values))
            start = arriving.get(id(self.head))
            yield _Trip(pieces, start)

    def build(self, start: Passed, build: sem.OpBuilder) -> Block:
        """Gives the block of the first trip."""
        head = first = block_like(self.head)
        for pieces, _ in self.trips(start):
            copies = {id(piece.block): block_like(piece.block) for piece in pieces}
            homes, head = [head, *[*copies.values()][1:]], copies[id(self.head)]
            values: dict[int, SSAValue] = {}
            for piece, home in zip(pieces, homes):
                values.update(zip(map(id, raw.arguments(piece.block)), raw.arguments(home)))
                self.fill(home, piece, values, copies, build)
            cast(Region, self.head.parent).insert_block_before(homes, self.head)
        return first

    def fill(
        self,
        home: Block,
        piece: _Piece,
        values: dict[int, SSAValue],
        copies: dict[int, Block],
        build: sem.OpBuilder,
    ) -> None:
        def add(op: Operation, like: Operation) -> Operation:
            op.location = like.location
            raw.append(home, op)
            return op

        def operands(op: Operation, old: Sequence[SSAValue]) -> list[SSAValue]:
            return [
                values.get(id(value), value)
                if constant is None
                else add(build.constant(constant, value.type), op).results[0]
                for value, constant in zip(old, self.known.all(old))
            ]

        is_decided = piece.taken is not None and isinstance(sem.model_of(piece.last), sem.Branch)
        for op in piece.ops if is_decided else (*piece.ops, piece.last):
            targets = [copies.get(id(target), target) for target in raw.successors(op)]
            copy = add(raw.clone(op, operands(op, raw.operands(op)), targets), op)
            values.update(zip(map(id, op.results), copy.results))
        if is_decided:
            target, arguments = ways(piece.last)[piece.taken or 0]
            add(build.jump(copies.get(id(target), target), operands(piece.last, arguments)), piece.last)


Unroll = function_pass("hoopl-unroll", unroll_loops)
