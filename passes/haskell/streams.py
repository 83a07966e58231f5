"""Turns a list that is in view into blocks, with no call and no allocation between its stages.

Note [A stream is three labels]

A jump to `first` arrives at `ready` with the first item, and a jump to `again` with the next. When there is
no more, either goes to `done`. A stage adds code at `ready` and redirects the labels. `filter` goes to
`again` if its test fails, and `concatMap` opens a stream whose `done` is the outer one's `again`, which nests
the loops. `zipWith` goes from one `ready` to the other's `again`, which resumes that in the middle of its
loops. So each stage is written once, and its code stands once. Tested by test_haskell_runs.py.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol, cast

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import IndexType, i1, i64
from xdsl.ir import Attribute, Block, SSAValue

from ...dialects.heap import REF
from ...dialects.hoopl import VarType
from ...semantics import literal
from .code import Code
from .values import (
    CHOICE,
    LITERAL,
    Branching,
    Known,
    Leaf,
    Result,
    Table,
    Value,
    element_type,
    filled,
    join,
    leaves,
    number,
    representation,
    shape_of,
)

_RANGES = ("enumFrom", "enumFromTo")
_GREATEST = (1 << 63) - 1
_NO_OVERFLOW = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])


class Evaluator(Protocol):
    code: Code

    def apply(self, function: Value, *arguments: Value) -> Result: ...
    def settle(self, result: Result) -> Value: ...
    def stored(self, value: Value) -> Leaf: ...
    def split(self, cell: Leaf, empty: Block) -> tuple[Leaf, Leaf]: ...
    def is_harmless(self, work: Callable[[], object]) -> bool: ...
    def note_effect(self) -> None: ...


class Cursor(NamedTuple):
    """See Note [A stream is three labels]."""

    first: Block
    again: Block
    ready: Block
    """It has no terminator yet."""
    item: Value
    rest: Leaf | None = None
    """The stored list that the later items are, if there is one."""
    place: Sequence[SSAValue] = ()
    """The variables of its source. With only stateless stages, `first` gives the item at that place again."""


@dataclass(frozen=True)
class Indexed:
    """A list whose length is known before it is walked, and any item of which can be had at once."""

    start: SSAValue
    """The position of the first item. For a range that is the item, so its loop counts as one in C would."""
    length: SSAValue
    item: Callable[[SSAValue], Value]

    @property
    def is_endless(self) -> bool:
        """As far as any run gets."""
        return isinstance(length := literal(self.length), int) and length > _GREATEST // 2


class Streams:
    def __init__(self, evaluator: Evaluator):
        self.evaluator = evaluator

    @property
    def code(self) -> Code:
        return self.evaluator.code

    def call(self, function: Value, *arguments: Value) -> Value:
        return self.evaluator.settle(self.evaluator.apply(function, *arguments))

    def each(self, stream: Value, act: Callable[[Value], object]) -> None:
        self.evaluator.note_effect()
        code = self.code
        cursor = self.open(stream, done := code.new_block())
        code.goto(cursor.first)
        code.block = cursor.ready
        act(cursor.item)
        code.goto(cursor.again)
        code.block = done

    def fold(self, step: Callable[[Leaf, Value], Value], start: Value, stream: Value) -> Leaf:
        code, stored = self.code, self.evaluator.stored
        total = code.holding("total", stored(start).value)
        self.each(
            stream, lambda item: code.set(total, stored(step(Leaf(code.get(total), start.type), item)).value)
        )
        return Leaf(code.get(total), start.type)

    def open(self, stream: Value, done: Block, is_pulled: bool = False) -> Cursor:
        """Sets up its variables here, which has no effects.

        If it `is_pulled`, `first` is `again` where that can be, so that its loops have one entry.
        """
        if isinstance(stream, Leaf):
            return self.walk(stream, done)
        if _is_source(stream) or (stream.form in ("take", "drop", "zipWith") and self.is_indexed(stream)):
            return self.count_through(self.indexed(stream), done, is_pulled)
        stage = _STAGES[cast(str, stream.form)]
        return stage(self, *stream.parts, done=done, is_pulled=is_pulled)

    def extend(self, cursor: Cursor, step: Callable[[Value], Value | None]) -> Cursor:
        """`step` adds code at `ready`, and may give another item."""
        with self.code.at(cursor.ready):
            item = step(cursor.item) or cursor.item
            return cursor._replace(ready=self.code.block, item=item, rest=None)

    def walk(self, stream: Leaf, done: Block) -> Cursor:
        code = self.code
        cell = code.holding("cell", stream.value)
        with code.at(again := code.new_block()):
            item, rest = self.evaluator.split(Leaf(code.get(cell), stream.type), done)
            code.set(cell, rest.value)
            return Cursor(again, again, code.block, item, rest)

    def count_through(self, stream: Indexed, done: Block, is_pulled: bool) -> Cursor:
        """The step is apart from the test, so the loop has one latch. With two, LLVM would nest it."""
        code, head, again = self.code, self.code.new_block(), self.code.new_block()
        position = code.holding("at", code.compute(arith.AddiOp, stream.start, -is_pulled))
        index = position if literal(stream.start) == 0 or stream.is_endless else code.holding("i", -is_pulled)
        with code.at(again):
            for counter in dict.fromkeys((index, position)):
                may_wrap = (
                    is_pulled and counter is position and literal(stream.start) in (None, -_GREATEST - 1)
                )
                add = arith.AddiOp if may_wrap else partial(arith.AddiOp, overflow=_NO_OVERFLOW)
                code.set(counter, code.compute(add, code.get(counter), 1))
            code.goto(head)
        with code.at(head):
            if not stream.is_endless:
                # An unsigned test shows LLVM the range, for narrow vectors. A pulled loop gets no vectors.
                is_inside = code.compare("slt" if is_pulled else "ult", code.get(index), stream.length)
                code.go_on_if(is_inside, done)
            item = stream.item(code.get(position))
            code.goto(ready := code.new_block())
        return Cursor(again if is_pulled else head, again, ready, item, place=(index, position))

    def is_indexed(self, stream: Value) -> bool:
        """Items may be skipped, so to find one must be sure to succeed."""
        return _has_indexed_stages(stream) and self.evaluator.is_harmless(
            lambda: self.indexed(stream).item(self.code.new_block([i64]).args[0])
        )

    def indexed(self, stream: Value) -> Indexed:
        code, (form, parts, _) = self.code, cast(Known, stream)
        if form == LITERAL:
            return Indexed(
                code.constant(0), code.constant(len(parts)), self.picker(parts, element_type(stream))
            )
        if isinstance(form, Table):
            return Indexed(
                code.constant(0),
                code.constant(form.length),
                partial(self.look_up, form, element_type(stream)),
            )
        if form in _RANGES:
            low, high, *_ = (*map(number, parts), code.constant(_GREATEST))
            # No run gets through more items than an `Int` can count.
            last = code.compute(arith.MinUIOp, code.compute(arith.SubiOp, high, low), _GREATEST - 1)
            length = code.compute(
                arith.SelectOp, code.compare("sle", low, high), code.compute(arith.AddiOp, last, 1), 0
            )
            return Indexed(low, length, lambda position: Leaf(position, i64))
        argument, source = parts[0], self.indexed(parts[1])
        if form == "map":
            return Indexed(
                source.start, source.length, lambda position: self.call(argument, source.item(position))
            )
        if form == "zipWith":
            other = self.indexed(parts[2])
            shift = code.compute(arith.SubiOp, other.start, source.start)
            return Indexed(
                source.start,
                code.compute(arith.MinSIOp, source.length, other.length),
                lambda position: self.call(
                    argument, source.item(position), other.item(code.compute(arith.AddiOp, position, shift))
                ),
            )
        taken = code.compute(arith.MinSIOp, code.compute(arith.MaxSIOp, number(argument), 0), source.length)
        if form == "take":
            return replace(source, length=taken)
        return Indexed(
            code.compute(arith.AddiOp, source.start, taken),
            code.compute(arith.SubiOp, source.length, taken),
            source.item,
        )

    def look_up(self, table: Table, of: Attribute, index: SSAValue) -> Value:
        code = self.code
        place = code.add(arith.IndexCastOp(index, IndexType()))
        return Leaf(code.add(memref.LoadOp.get(code.data(table.name, of, [table.length]), place))[0], of)

    def picker(self, items: tuple[Value, ...], of: Attribute) -> Callable[[SSAValue], Value]:
        """Each item is asked for once. It is then let go, or a list that it holds would be kept whole."""
        code = self.code
        held = [
            [code.holding("item", leaf) if leaf.type == REF else leaf for leaf in leaves(item)]
            for item in items
        ]

        def taken(leaf: SSAValue) -> SSAValue:
            if not isinstance(leaf.type, VarType):
                return leaf
            value = code.get(leaf)
            code.set(leaf, code.constant(None, REF))
            return value

        def arm(number: int) -> Value:
            return filled([shape_of(items[number])], map(taken, held[number]))[0]

        arms = [partial(arm, number) for number in range(len(items))]
        if not arms:
            return lambda index: Leaf(code.constant(None, representation(of)), of)
        return lambda index: self.evaluator.settle(Branching(index, arms))

    def map(self, function: Value, stream: Value, done: Block, is_pulled: bool) -> Cursor:
        return self.extend(self.open(stream, done, is_pulled), partial(self.call, function))

    def filter(self, test: Value, stream: Value, done: Block, is_pulled: bool) -> Cursor:
        cursor = self.open(stream, done, is_pulled)
        return self.extend(
            cursor, lambda item: self.code.go_on_if(number(self.call(test, item)), cursor.again)
        )

    def take_while(self, test: Value, stream: Value, done: Block, is_pulled: bool) -> Cursor:
        cursor = self.open(stream, done, is_pulled)
        return self.extend(cursor, lambda item: self.code.go_on_if(number(self.call(test, item)), done))

    def take(self, count: Value, stream: Value, done: Block, is_pulled: bool) -> Cursor:
        code, cursor = self.code, self.open(stream, done, is_pulled)
        left = code.holding("left", number(count))

        def guarded(target: Block) -> Block:
            return code.aside(lambda: code.branch(code.compare("sgt", code.get(left), 0), target, done))

        again = guarded(cursor.again)
        first = again if cursor.first is cursor.again else guarded(cursor.first)
        return self.extend(cursor._replace(first=first, again=again), lambda item: code.increase(left, -1))

    def drop(self, count: Value, stream: Value, done: Block, is_pulled: bool) -> Cursor:
        code = self.code
        left = code.holding("left", code.compute(arith.MaxSIOp, number(count), 0))

        def is_dropped(item: Value) -> SSAValue:
            code.increase(left, -1)
            return code.compare("sge", code.get(left), 0)

        return self.skip(is_dropped, stream, done, is_pulled)

    def drop_while(self, test: Value, stream: Value, done: Block, is_pulled: bool) -> Cursor:
        return self.skip(lambda item: number(self.call(test, item)), stream, done, is_pulled)

    def skip(
        self, is_dropped: Callable[[Value], SSAValue], stream: Value, done: Block, is_pulled: bool
    ) -> Cursor:
        """Where it can, a loop of its own finds the first item that stays, so the other has no test."""
        code = self.code
        if _has_place(stream) and self.evaluator.is_harmless(
            lambda: self.open(stream, self.code.new_block())
        ):
            scout, cursor = self.open(stream, done), self.open(stream, done)
            with code.at(scout.ready):
                code.leave_if(is_dropped(scout.item), scout.again)
                for theirs, ours in zip(scout.place, cursor.place):
                    code.set(ours, code.get(theirs))
                code.goto(cursor.first)
            return cursor._replace(first=scout.first)
        cursor = self.open(stream, done, is_pulled)
        has_begun, kept = code.holding("begun", code.constant(0, i1)), code.new_block()
        with code.at(cursor.ready):
            code.leave_if(code.get(has_begun), kept)
            code.leave_if(is_dropped(cursor.item), cursor.again)
            code.set(has_begun, code.constant(1, i1))
            code.goto(kept)
        return cursor._replace(ready=kept)

    def iterate(self, function: Value, start: Value, done: Block, is_pulled: bool) -> Cursor:
        code, stored = self.code, self.evaluator.stored
        state, head = code.holding("state", stored(start).value), code.new_block()

        def step() -> None:
            code.set(state, stored(self.call(function, Leaf(code.get(state), start.type))).value)
            code.goto(head)

        with code.at(head):
            item = Leaf(code.get(state), start.type)
            code.goto(ready := code.new_block())
        return Cursor(head, code.aside(step), ready, item, place=(state,))

    def concat_map(self, function: Value, stream: Value, done: Block, is_pulled: bool) -> Cursor:
        outer = self.open(stream, done)
        with self.code.at(outer.ready):
            inner = self.open(self.call(function, outer.item), outer.again)
            self.code.goto(inner.first)
        return Cursor(outer.first, inner.again, inner.ready, inner.item)

    def zip_with(self, function: Value, left: Value, right: Value, done: Block, is_pulled: bool) -> Cursor:
        code, is_swapped = self.code, self.is_indexed(left)
        if is_swapped:  # The right keeps its own loops, and is not asked for more than the left has.
            source = self.indexed(left)
            right = (
                right if source.is_endless else Known("take", (Leaf(source.length, i64), right), right.type)
            )
            leader = self.open(right, done, is_pulled)
            follower = self.count_through(
                replace(source, length=code.constant(_GREATEST)), done, is_pulled=True
            )
        else:
            leader, follower = self.open(left, done, is_pulled), self.open(right, done, is_pulled=True)
        if follower.first is follower.again:
            with code.at(leader.ready):
                code.goto(follower.again)
        else:
            has_begun = code.holding("begun", code.constant(0, i1))
            with code.at(leader.ready):
                code.leave_if(code.get(has_begun), follower.again)
                code.set(has_begun, code.constant(1, i1))
                code.goto(follower.first)
        items = (follower.item, leader.item) if is_swapped else (leader.item, follower.item)
        return self.extend(leader._replace(ready=follower.ready), lambda item: self.call(function, *items))

    def choose(self, selector: Value, *streams: Value, done: Block, is_pulled: bool) -> Cursor:
        code, cursors = self.code, [self.open(each, done, is_pulled) for each in streams]

        def dispatch(targets: list[Block]) -> Block:
            return code.aside(lambda: code.switch(number(selector), dict(enumerate(targets))))

        firsts, agains = [each.first for each in cursors], [each.again for each in cursors]
        again = dispatch(agains)
        first = again if firsts == agains else dispatch(firsts)
        with code.at(code.block):
            item = join(code, number(selector), [(each.item, each.ready) for each in cursors])
            return Cursor(first, again, code.block, item)


_STAGES: dict[str, Callable[..., Cursor]] = {
    "map": Streams.map,
    "filter": Streams.filter,
    "takeWhile": Streams.take_while,
    "take": Streams.take,
    "drop": Streams.drop,
    "dropWhile": Streams.drop_while,
    "iterate": Streams.iterate,
    "concatMap": Streams.concat_map,
    "zipWith": Streams.zip_with,
    CHOICE: Streams.choose,
}


def _has_indexed_stages(stream: Value) -> bool:
    if isinstance(stream, Known) and stream.form in ("map", "take", "drop", "zipWith"):
        return all(map(_has_indexed_stages, stream.parts[1:]))
    return _is_source(stream)


def _has_place(stream: Value) -> bool:
    if isinstance(stream, Known) and stream.form in ("map", "filter", "takeWhile"):
        return _has_place(stream.parts[1])
    return isinstance(stream, Known) and stream.form in (*_RANGES, "iterate")


def _is_source(stream: Value) -> bool:
    return isinstance(stream, Known) and (
        isinstance(stream.form, Table) or stream.form in (*_RANGES, LITERAL)
    )
