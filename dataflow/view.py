"""The program as the solver now guesses it, for clients to query.

Note [A rewrite is a guess until the facts settle]

On the first trip round this loop, `i` appears to be 0:
    entry:    goto head(0)
    head(i):  j = i + 1;  if j < n goto head(j)
so `j` folds to 1. Then the back edge arrives, and the fold turns out to be wrong. The IR is therefore
left alone, and a guess about a value is kept here with the visit that made it. The next visit to that
block voids it. Whoever read it from another block is visited again if the new guess differs.
An answer of "nothing is known" is never wrong, so it is not tracked.
Tested by const-prop/counter-is-not-constant.mlir.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, cast

from xdsl.ir import Operation, OpResult, SSAValue

from ..semantics import Const, Declare, Literal, Load, Model, OpBuilder, Read, Write, raw
from ..semantics.models import MODELS, ConstantOf, on_variable
from ..semantics.variables import is_variable
from .flow import BlockState, Flow, Node, queue

_Known: TypeAlias = tuple[Const | None, SSAValue | None, Any, BlockState, int]
"""A value's constant, the value that replaces it, the client's fact about it, and the visit that said so."""
_NOTHING = cast(_Known, (None, None, None, None, 0))
_Waiting: TypeAlias = tuple[BlockState, int, "_Waiting | None"]


class VariableInRegion(Exception):
    """A nested region uses what was taken for a variable. See `Guess.check_regions`."""


class View:
    """What clients know as `ir`."""

    def __init__(self, build: OpBuilder, is_backward: bool, checks_regions: bool):
        self.build = build
        """Makes constants, jumps and variables in the dialects of the enclosing function."""
        # The solver's own.
        self.block = cast(BlockState, None)
        self.cells: dict[int, bool] = {}
        self.may_delete_used = False
        self.used: set[int] = set()
        self.unindexed: list[BlockState] = []

        self._is_backward = is_backward
        self._checks_regions = checks_regions
        self._variables: dict[int, SSAValue] = {}
        self._guesses: dict[int, _Known] = {}
        self._literals: dict[int, Const | None] = {}
        self._homes: dict[int, BlockState] = {}
        self._borrowers: dict[int, dict[object, tuple[BlockState, Node, object, object]]] = {}
        self._waiting: dict[int, _Waiting] = {}
        self._holding: tuple[object, SSAValue | None] = None, None

    def constant(self, value: SSAValue) -> Const | None:
        """The constant that `value` is, or None."""
        key = id(value)
        if (guess := self._guesses.get(key)) is not None:
            constant, _, _, home, visit = guess
            if constant is not None and visit == home.visits:
                return constant if home is self.block else self._known(key)[0]
        if type(value) is OpResult and isinstance(model := MODELS[type(value.op)], Literal):
            if key not in self._literals:
                self._literals[key] = model.value(value.op)
            return self._literals[key]
        return None

    def constants(self, op: Operation, otherwise: ConstantOf | None = None) -> list[Const] | None:
        """The operands of `op`, if each is a constant or `otherwise` gives one for it."""
        constants: list[Const] = []
        for operand in raw.operands(op):
            constant = self.constant(operand)
            if constant is None and (otherwise is None or (constant := otherwise(operand)) is None):
                return None
            constants.append(constant)
        return constants

    def fact_of(self, value: SSAValue) -> Any:
        """What a forward analysis with `values` knows of `value`, or None."""
        return self._known(id(value))[2]

    def resolve(self, value: SSAValue) -> SSAValue:
        """The value that has replaced `value`, or else `value` itself."""
        replacement = self._known(id(value))[1]
        return value if replacement is None else replacement

    def definition(self, value: SSAValue) -> Operation | None:
        """The op that defines `value`, or None for a block's argument. A folded one gets a constant op."""
        constant, replacement, _, _, _ = self._known(id(value))
        if constant is not None:
            stand_in = self.build.constant(constant, value.type)
            raw.borrow_result(stand_in, value)
            return stand_in
        value = value if replacement is None else replacement
        return value.op if type(value) is OpResult else None

    def use_count(self, value: SSAValue) -> int:
        """The uses of `value` after the replacements so far. Later ones may change it."""
        while self.unindexed:
            block = self.unindexed.pop()
            self._homes.update(dict.fromkeys(map(id, block.ops), block))
        count, names = 0, [self.resolve(value)]
        while names:
            value = names.pop()
            borrowers = self._borrowers.get(id(value), {}).values()
            for user in (*raw.users(value), *(user for *draft, user in borrowers if _stands(*draft))):
                if isinstance(user, SSAValue):
                    names.append(user)
                elif id(user) not in self._homes or id(user) not in self._homes[id(user)].drafts:
                    count += 1
        return count

    def is_used(self, value: SSAValue) -> bool:
        """Whether anything that stays uses `value`. Going backward, a dead cycle does not count."""
        key = id(value)
        if key in self.used:
            return True
        if not self._is_backward:
            return self.use_count(value) > 0
        self._waiting[key] = self.block, self.block.visits, self._waiting.get(key)
        return False

    def is_dead(self, op: Operation) -> bool:
        """Whether `op` can simply go: nothing uses its results, it has no effect and it cannot fail."""
        for result in op.results:
            if id(result) in self.used or self.is_used(result):
                return False
        model = MODELS[type(op)]
        return model is not None and model.is_removable(op, self.constant)

    def model(self, op: Operation) -> Model | None:
        """The model of `op`, which is a `Declare`, `Read` or `Write` where it works on a variable."""
        model = MODELS[type(op)]
        role = on_variable(model)
        return role if role is not None and self.works_on_variable(op) else model

    def works_on_variable(self, op: Operation) -> bool:
        """Whether this `Slot`, `Load` or `Store` is a `Declare`, `Read` or `Write`."""
        model: Any = MODELS[type(op)]
        cell = model.cell(op)
        if self.cells.get(id(cell)) or self.is_variable(cell):
            self._variables[id(op)] = cell
            return True
        return False

    def is_variable(self, cell: SSAValue) -> bool:
        """Whether `cell` holds one value and is only ever loaded and stored whole."""
        if id(cell) not in self.cells:
            self.cells[id(cell)] = is_variable(cell, self._checks_regions)
        return self.cells[id(cell)]

    def variable(self, op: Operation) -> SSAValue:
        """The variable that a `Declare`, `Read` or `Write` works on."""
        try:
            return self._variables[id(op)]
        except KeyError:
            if isinstance(self.model(op), Declare | Read | Write):
                return self._variables[id(op)]
            raise ValueError(f"'{op.name}' does not work on a variable") from None

    def stored(self, op: Operation) -> SSAValue:
        """The value that a `Write` or a `Store` writes."""
        model: Any = MODELS[type(op)]
        return raw.nth(raw.operands(op), model.value)

    def variable_holding(self, value: SSAValue) -> SSAValue | None:
        """The variable that this block read `value` from, if it still holds it at the block's end."""
        question = id(value), self.block, self.block.visits, len(self.block.drafts)
        if question != self._holding[0]:  # Each edge of a switch asks the same.
            self._holding = question, self._variable_holding(value)
        return self._holding[1]

    def _variable_holding(self, value: SSAValue) -> SSAValue | None:
        read = self.definition(value)
        variable = self._variables.get(id(read))
        if variable is None or variable is value:
            return None
        for op in reversed(self.block.ops):
            if op is read:
                return variable
            overwrites = self._variables.get(id(op)) is variable and not isinstance(MODELS[type(op)], Load)
            if overwrites or type(self.block.drafts.get(id(op), (op, None))[1]) is Flow:
                break
        return None

    def _known(self, key: int) -> _Known:
        guess = self._guesses.get(key)
        if guess is None or guess[4] != guess[3].visits:
            return _NOTHING
        home, reader = guess[3], self.block
        if home is not reader:
            if home.watchers is None:
                home.watchers = {}
            if key not in home.watchers:
                home.watchers[key] = guess[:3], {}
            home.watchers[key][1][reader] = reader.visits
        return guess


class Guess(View):
    """The solver's side of a view."""

    def bind(self, value: SSAValue, constant: Const | None, replacement: SSAValue | None, fact: Any) -> None:
        self._guesses[id(value)] = constant, replacement, fact, self.block, self.block.visits

    def bind_result(self, op: Operation, constant: Any) -> None:
        (result,) = op.results
        self._guesses[id(result)] = constant, None, None, self.block, self.block.visits

    def record(self, op: Operation, facts: Any) -> None:
        """Keep what `Forward.evaluate` gave."""
        if facts is not None:
            for result, fact in zip(op.results, (facts,) if len(op.results) == 1 else facts, strict=True):
                self.bind(result, None, None, fact)

    def lend(self, node: Node, draft: object, uses: Iterable[tuple[object, object]]) -> None:
        """Note what the draft of `node` uses: each value with an op, a result that it replaces, or None."""
        for position, (value, user) in enumerate(uses):
            if isinstance(value, SSAValue):
                self._borrowers.setdefault(id(value), {})[id(node), position] = self.block, node, draft, user

    def check_regions(self, op: Operation) -> None:
        """To ask of each access which region it is in would be slow. So we assume the best, and start
        again with that question asked if an op shows that we were wrong."""
        if op.regions and not self._checks_regions and any(map(self.is_variable, raw.all_operands(op))):
            raise VariableInRegion

    def delete(self, results: Sequence[SSAValue]) -> None:
        """Note values that a draft leaves with no definition, which had better be unused in the end."""
        for result in results:
            if not self._is_backward or self.is_used(result):
                self.may_delete_used = True

    def notify_watchers(self, block: BlockState) -> None:
        """Queue the blocks that read a guess which the last visit to `block` changed."""
        watchers = block.watchers or {}
        for key, (seen, readers) in list(watchers.items()):
            guess = self._guesses[key]
            if guess[4] != block.visits or guess[:3] != seen:
                del watchers[key]
                for reader, visit in readers.items():
                    if visit == reader.visits:
                        queue(reader)

    def mark_used(self, values: Sequence[SSAValue]) -> None:
        """Going backward. A block that was told that one of these was unused is visited again."""
        used = self.used
        for value in values:
            if (key := id(value)) not in used:
                used.add(key)
                waiting = self._waiting.get(key)
                while waiting is not None:
                    reader, visit, waiting = waiting
                    if visit == reader.visits:
                        queue(reader)


def _stands(block: Any, node: Any, draft: Any) -> bool:
    """Whether `draft` now replaces `node`, in a replacement that itself stands."""
    if block.drafts.get(id(node), (node, None))[1] is not draft:
        return False
    return block.flow.owner is None or _stands(block.flow.owner, block.flow.node, block.flow)
