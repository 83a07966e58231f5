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

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

from xdsl.ir import Operation, OpResult, SSAValue

from ..semantics import Const, Literal, Load, Model, OpBuilder, Slot, Store, raw
from ..semantics.models import MODELS, ConstantOf, on_variable
from ..semantics.variables import accesses_of_variable
from .flow import BlockState, Flow, Node, queue

_Known: TypeAlias = tuple[Const | None, SSAValue | None, Any]
"""A value's constant, the value that replaces it, and the client's fact about it."""
_NOTHING: _Known = (None, None, None)


class View:
    """What clients know as `ir`."""

    def __init__(self, build: OpBuilder, is_backward: bool):
        self.build = build
        """Makes constants, jumps and variables in the dialects of the enclosing function."""
        self._is_backward = is_backward
        self.block = cast(BlockState, None)
        """The solver's state for the block being visited."""
        self._guesses: dict[int, tuple[_Known, BlockState, int]] = {}
        self._literals: dict[int, Const | None] = {}
        self._drafts: dict[int, tuple[object, BlockState, int]] = {}
        self._borrowers: dict[int, dict[object, tuple[Node, object, Operation | SSAValue | None]]] = {}
        self._variables: dict[int, SSAValue] = {}
        self._examined_cells: set[int] = set()
        self._used: set[int] = set()
        self._waiting: dict[int, list[tuple[BlockState, int]]] = {}

    def constant(self, value: SSAValue) -> Const | None:
        """The constant that `value` is, or None."""
        key = id(value)
        if key in self._guesses and (constant := self._known(key)[0]) is not None:
            return constant
        if key in self._literals:
            return self._literals[key]
        if type(value) is OpResult and isinstance(model := MODELS[type(value.op)], Literal):
            constant = self._literals[key] = model.value(value.op)
            return constant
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
        """The op that defines `value`, or None for a block's argument."""
        constant, replacement, _ = self._known(id(value))
        if constant is not None:
            return self.build.constant(constant, value.type)
        value = value if replacement is None else replacement
        return value.op if isinstance(value, OpResult) else None

    def use_count(self, value: SSAValue) -> int:
        """The uses of `value` after the replacements so far. Later ones may change it."""
        count, names = 0, [self.resolve(value)]
        while names:
            value = names.pop()
            count += sum(self._draft_of(op) is None for op in raw.users(value))
            for node, draft, user in self._borrowers.get(id(value), {}).values():
                if self._stands(node, draft):
                    if isinstance(user, SSAValue):
                        names.append(user)
                    else:
                        count += user is None or self._draft_of(user) is None
        return count

    def is_used(self, value: SSAValue) -> bool:
        """Whether anything that stays uses `value`. Going backward, a dead cycle does not count."""
        key = id(value)
        if key in self._used:
            return True
        if not self._is_backward:
            return self.use_count(value) > 0
        self._waiting.setdefault(key, []).append((self.block, self.block.visits))
        return False

    def is_dead(self, op: Operation) -> bool:
        """Whether `op` can simply go: nothing uses its results, it has no effect and it cannot fail."""
        for result in op.results:
            if id(result) in self._used or self.is_used(result):
                return False
        model = MODELS[type(op)]
        return model is not None and model.is_removable(op, self.constant)

    def model(self, op: Operation) -> Model | None:
        """The model of `op`, which is a `Declare`, `Read` or `Write` where it works on a variable."""
        model = MODELS[type(op)]
        role = on_variable(model)
        return role if role is not None and self.works_on_variable(op) else model

    def works_on_variable(self, op: Operation) -> bool:
        if id(op) not in self._variables:
            model = MODELS[type(op)]
            if isinstance(model, Load | Store):
                self.is_variable(raw.nth(raw.operands(op), model.address))
            elif isinstance(model, Slot):
                self.is_variable(raw.nth(op.results, 0))
        return id(op) in self._variables

    def is_variable(self, cell: SSAValue) -> bool:
        """Whether `cell` holds one value and is only ever loaded and stored whole."""
        if id(cell) not in self._examined_cells:
            self._examined_cells.add(id(cell))
            if (accesses := accesses_of_variable(cell)) is not None:
                self._variables.update(dict.fromkeys(map(id, [cell.owner, *accesses]), cell))
        return self._variables.get(id(cell.owner)) is cell

    def variable(self, op: Operation) -> SSAValue:
        """The variable that a `Declare`, `Read` or `Write` works on."""
        try:
            return self._variables[id(op)]
        except KeyError:
            if self.works_on_variable(op):
                return self._variables[id(op)]
            raise ValueError(f"'{op.name}' does not work on a variable") from None

    def stored(self, op: Operation) -> SSAValue:
        """The value that a `Write` or a `Store` writes."""
        return raw.nth(raw.operands(op), cast(Store, MODELS[type(op)]).value)

    def variable_holding(self, value: SSAValue) -> SSAValue | None:
        """The variable that this block read `value` from, if it still holds it at the block's end."""
        read = self.definition(value)
        variable = self._variables.get(id(read))
        if variable is None or variable is value:
            return None
        for op in reversed(self.block.ops or ()):
            if op is read:
                return variable
            overwrites = self._variables.get(id(op)) is variable and not isinstance(MODELS[type(op)], Load)
            if overwrites or isinstance(self._draft_of(op), Flow):
                break
        return None

    def _known(self, key: int) -> _Known:
        guess = self._guesses.get(key)
        if guess is None:
            return _NOTHING
        known, home, visit = guess
        if visit != home.visits:
            return _NOTHING
        reader = self.block
        if home is not reader:
            if home.watchers is None:
                home.watchers = {}
            if key not in home.watchers:
                home.watchers[key] = known, {}
            home.watchers[key][1][reader] = reader.visits
        return known

    def _draft_of(self, node: Node) -> object:
        entry = self._drafts.get(id(node))
        return entry[0] if entry is not None and entry[1].visits == entry[2] else None

    def _stands(self, node: Node, draft: object) -> bool:
        """Whether `draft` now replaces `node`, in a replacement that itself stands."""
        if self._draft_of(node) is not draft:
            return False
        flow = self._drafts[id(node)][1].flow
        return flow.node is None or self._stands(flow.node, flow)


class Guess(View):
    """The solver's side of a view."""

    def draft(self, node: Node, draft: object) -> None:
        block = self.block
        block.drafts.append((node, draft))
        self._drafts[id(node)] = draft, block, block.visits

    def bind(self, value: SSAValue, constant: Const | None, replacement: SSAValue | None, fact: Any) -> None:
        block = self.block
        self._guesses[id(value)] = (constant, replacement, fact), block, block.visits

    def record(self, op: Operation, facts: Any) -> None:
        """Keep what `Forward.evaluate` gave."""
        if facts is not None:
            for result, fact in zip(op.results, (facts,) if len(op.results) == 1 else facts, strict=True):
                self.bind(result, None, None, fact)

    def lend(
        self, value: SSAValue, node: Node, draft: object, user: Operation | SSAValue | None, key: int
    ) -> None:
        """Note that the draft of `node` uses `value`: in an op, in place of a result, or in a jump."""
        self._borrowers.setdefault(id(value), {})[id(node), key] = node, draft, user

    def add_access(self, op: Operation, variable: SSAValue) -> None:
        self._variables[id(op)] = variable

    def notify_watchers(self, block: BlockState) -> None:
        """Queue the blocks that read a guess which the last visit to `block` changed."""
        watchers = block.watchers or {}
        for key, (seen, readers) in list(watchers.items()):
            known, _, visit = self._guesses[key]
            if visit != block.visits or known != seen:
                del watchers[key]
                _requeue(list(readers.items()))

    def mark_used(self, values: Sequence[SSAValue]) -> None:
        used = self._used
        for value in values:
            key = id(value)
            if key not in used:
                used.add(key)
                if key in self._waiting:
                    _requeue(self._waiting.pop(key))

    def may_be_used(self, value: SSAValue) -> bool:
        return id(value) in self._used if self._is_backward else True


def _requeue(readers: list[tuple[BlockState, int]]) -> None:
    for reader, visit in readers:
        if visit == reader.visits:
            queue(reader)
