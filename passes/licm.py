"""Moves what is the same on every trip out of natural loops, those of `Structured` ops included."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import cast

from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import FREE, block_like, hoist_if_free, retarget
from ..semantics import raw
from ..semantics.constants import int_width
from ..semantics.evaluate import DIVISIONS
from ..semantics.registry import MODELS
from ..semantics.variables import is_variable
from .aliasing import Aliasing, Writes, may_change
from .effects import Effects, own_effects
from .loops import Loop, Loops
from .surroundings import Surroundings, function_pass

MAX_SPECULATED = 3
"""So many ops go before the guard of a loop, to save a block of their own and its jump."""
_STOPS = Effects.FAILS | Effects.DIVERGES
"""These cost nothing, so they move only for the sake of an op that uses them."""


def hoist_invariants(function: Operation, surroundings: Surroundings) -> bool:
    loops = Loops(function)
    return bool(loops.loops) and _Hoister(function, loops, surroundings).run()


class _Hoister:
    def __init__(self, function: Operation, loops: Loops, surroundings: Surroundings):
        self.editor, self.loops, self.summaries = Editor(function), loops, surroundings.effects
        self.aliasing, self.is_variable = Aliasing(function, self.summaries), cache(is_variable)
        self.before: dict[Loop, list[Operation]] = {loop: [] for loop in loops.loops}
        """The ops that have left each loop, in order. They move once, when it is known how far."""
        self.left: dict[int, Loop] = {}
        """By its id, the outermost loop that an op has left."""

    @cached_property
    def writes(self) -> dict[Loop, Writes]:
        return self.aliasing.writes_of_loops(self.loops)

    def run(self) -> bool:
        for loop in reversed(self.loops.loops):
            if loop.is_natural and all(map(sem.model_of, self.loops.entries(loop))):
                self.choose(loop)
        for loop, ops in self.before.items():
            if ops := [op for op in ops if self.left[id(op)] is loop]:
                self.move(ops, self.end_before(loop, ops))
        return self.editor.count > 0

    def choose(self, loop: Loop) -> None:
        earlier = Effects.NONE
        for op, is_sure in self.candidates(loop):
            effects = own_effects(op, self.summaries)
            if (
                self.can_leave(op, loop, effects, earlier if is_sure else Effects.ANY)
                and all(self.is_invariant(value, loop) for value in raw.operands(op))
                and self.editor.may("hoist out of a loop", op)
            ):
                self.before[loop].append(op)
                self.left[id(op)] = loop
            elif effects:
                is_own = isinstance(model := MODELS[type(op)], sem.Access) and self.is_variable(
                    model.cell(op)
                )
                earlier |= Effects.NONE if is_own else effects

    def candidates(self, loop: Loop) -> Iterator[tuple[Operation, bool]]:
        """Each op, and whether the first trip gets to it if no op before it stops the run."""
        graph, tree = self.loops.graph, self.loops.dominators
        latches = [graph.numbers[id(latch)] for latch in self.loops.latches(loop)]
        children = {id(child.head): child for child in loop.children}
        goes_on = _is_entered(cast(Block, loop.head))
        for start in self.loops.in_order([*loop.own, *(child.head for child in loop.children)]):
            node, child = graph.numbers[id(start)], children.get(id(start))
            is_sure = goes_on and all(tree.dominates(node, latch) for latch in latches)
            for op in graph.segments[node].ops if child is None else self.before[child]:
                if not isinstance(MODELS[type(op)], FREE):
                    yield op, is_sure
            goes_on = goes_on and child is None and not self.loops.leaves(start, loop)

    def can_leave(self, op: Operation, loop: Loop, effects: Effects, earlier: Effects) -> bool:
        """`earlier` is what the loop may do before it first gets to `op`."""
        model = MODELS[type(op)]
        if isinstance(model, sem.Load):
            location = self.aliasing.location(op)
            if location is None or may_change(self.writes[loop], location):
                return False
        elif not isinstance(model, sem.Compute | sem.Plain | sem.Call) or effects & ~_STOPS:
            return False
        if op.regions or raw.successors(op):
            return False
        if effects & _STOPS:
            return not earlier & ~Effects.READS
        return not earlier & _STOPS or self.is_always_defined(op, model)

    def is_always_defined(self, op: Operation, model: sem.Model) -> bool:
        if isinstance(model, sem.Compute) and model.operation in DIVISIONS:
            divisor = raw.nth(raw.operands(op), 1)
            return sem.literal(divisor) not in (None, 0, -1) and int_width(divisor.type) > 1
        if isinstance(model, sem.Load):
            return not model.undefined or self.is_variable(model.cell(op))
        return not (model.undefined or isinstance(model, sem.Call))

    def is_harmless(self, op: Operation) -> bool:
        model = cast(sem.Model, MODELS[type(op)])
        return not own_effects(op, self.summaries) and self.is_always_defined(op, model)

    def is_invariant(self, value: SSAValue, loop: Loop) -> bool:
        owner = value.owner
        if isinstance(owner, Operation) and isinstance(MODELS[type(owner)], FREE):
            return True
        return self.left.get(id(owner)) is loop or not loop.holds(self.loops.innermost(owner))

    def end_before(self, loop: Loop, ops: list[Operation]) -> Operation:
        """An op that runs before each entry to the loop. It may run at other times if `ops` are harmless."""
        head, entries = cast(Block, loop.head), self.loops.entries(loop)
        if not entries:
            return cast(Operation, head.parent_op())
        first = sem.model_of(entries[0])
        is_cheap = len(ops) <= MAX_SPECULATED and all(map(self.is_harmless, ops))
        if len(entries) == 1 and (
            isinstance(first, sem.Jump) or (is_cheap and isinstance(first, sem.Conditional))
        ):
            return entries[0]
        block = block_like(head)
        raw.append(block, jump := self.editor.build.jump(head, block.args))
        block.name_hint, jump.location = "before", entries[0].location
        cast(Region, head.parent).insert_block_before(block, head)
        for entry in entries:
            retarget(entry, head, block)
        return jump

    def move(self, ops: list[Operation], anchor: Operation) -> None:
        entry = cast(Block, self.editor.body.first_block)
        for op in ops:
            for value in raw.operands(op):
                if isinstance(value, OpResult) and value.op.parent is not entry:
                    hoist_if_free(value, entry)
            raw.move_before(anchor, op)


def _is_entered(head: Block) -> bool:
    """A counted loop may skip its body."""
    holder = head.parent_op()
    if holder is None or not isinstance(model := sem.model_of(holder), sem.Counted):
        return True
    _, start, stop, _ = map(sem.literal, model.bounds(holder))
    return isinstance(start, int) and isinstance(stop, int) and start < stop


LICM = function_pass("hoopl-licm", hoist_invariants)
