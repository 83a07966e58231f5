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

from collections.abc import Callable, Iterable, Iterator
from types import MappingProxyType
from typing import Any, TypeAlias, cast, get_args

from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from ..semantics import Const, Declare, Literal, Load, Model, OpBuilder, Read, Structured, Write, raw
from ..semantics.models import ConstantOf, on_variable
from ..semantics.registry import MODELS
from ..semantics.variables import is_variable
from .diagnostics import Diagnostic, Severity
from .flow import BlockState, Flow, original, stands
from .journal import Journal

_Known: TypeAlias = tuple[Const | None, SSAValue | None, Any, BlockState, int]
"""A value's constant, the value that replaces it, the client's fact about it, and the visit that said so."""
_NOTHING = cast(_Known, (None, None, None, None, 0))
_Waiting: TypeAlias = tuple[BlockState, int, "_Waiting | None"]


class View:
    """What clients know as `ir`."""

    def __init__(
        self,
        build: OpBuilder,
        is_backward: bool,
        checks_regions: bool,
        env: Any,
        cache: dict[Any, Any],
        state: Any,
    ):
        self.build = build
        """Makes constants, jumps and variables in the dialects of the enclosing function."""
        self.cache = cache
        """The client's own. Nothing in it is ever taken back."""
        # The solver's own.
        self.journal = Journal(state)
        self.explanation = ""
        self.block = cast(BlockState, None)
        self.cells: dict[int, bool] = {}
        self.may_delete_used = False
        self.used: set[int] = set()
        self.unindexed: list[BlockState] = []

        self._env = read_only(env)
        self._is_backward = is_backward
        self._checks_regions = checks_regions
        self._variables: dict[int, SSAValue] = {}
        self._guesses: dict[int, _Known] = {}
        self._literals: dict[int, Const | None] = {}
        self._homes: dict[int, BlockState] = {}
        self._borrowers: dict[int, dict[object, tuple[Any, ...]]] = {}
        self._waiting: dict[int, _Waiting] = {}
        self._holding: tuple[object, SSAValue | None] = None, None

    @property
    def env(self) -> Any:
        """What the solve or the pass was given as `env`."""
        return self._env

    @property
    def state(self) -> Any:
        """The analysis's `initial_state`, after each `update` that has not been taken back."""
        return self.journal.state

    def update(self, function: Callable[[Any], Any]) -> None:
        """Let the state be `function(state)`, for as long as this visit stands."""
        self.journal.add(self.block, function)

    def report(self, op: Operation, message: str, severity: Severity = "warning") -> None:
        """Tell the user, once, if this visit turns out to have seen the settled facts."""
        if severity not in get_args(Severity):
            raise ValueError(f"a severity is one of {get_args(Severity)}, not {severity!r}")
        self.journal.add(self.block, Diagnostic(self.original(op), message, severity))

    def explain(self, name: str) -> None:
        """Have traces show this in place of the rewrite's name, for what it is about to return."""
        self.explanation = name

    @property
    def depth(self) -> int:
        """How many replacements the present node is inside."""
        return self.block.flow.depth

    def original(self, op: Operation) -> Operation:
        """`op`, or if it is in the present replacement, the op of the input that this replaces."""
        is_new = self.block.flow.owner is not None and op.get_toplevel_object() is self.block.flow.region
        return (original(self.block.flow, op) if is_new else None) or op

    def constant(self, value: SSAValue) -> Const | None:
        """The constant that `value` is, or None."""
        key = id(value)
        if (guess := self._guesses.get(key)) is not None:
            constant, _, _, home, visit = guess
            if constant is not None and visit == home.visits:
                return constant if home is self.block else self._known(key)[0]
        if type(value) is not OpResult:
            _require_value(value)
        elif isinstance(model := MODELS[type(value.op)], Literal):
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
        if (fact := self._known(id(value))[2]) is None and type(value) is not OpResult:
            _require_value(value)
        return fact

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
            for user in (*raw.users(value), *(user for *draft, user in borrowers if stands(*draft))):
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
        if model is None or not model.is_removable(op, self.constant):
            return self.block.after is not None and self._is_hollow(op, model)
        return True

    def _is_hollow(self, op: Operation, model: Model | None) -> bool:
        if not (self._is_backward and op is self.block.terminator and isinstance(model, Structured)):
            return False
        return model.always_ends and all(way.is_hollow for way in self.block.targets if way.label is not op)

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

    def variable_holding(self, value: SSAValue, before: Operation | None = None) -> SSAValue | None:
        """The variable that this block read `value` from, if it still holds it at the end or `before`."""
        if before is not None:
            return self._variable_holding(value, _ops_before(before))
        question = id(value), self.block, self.block.visits, len(self.block.drafts)
        if question != self._holding[0]:  # Each edge of a switch asks the same.
            self._holding = question, self._variable_holding(value, reversed(self.block.ops))
        return self._holding[1]

    def _variable_holding(self, value: SSAValue, ops: Iterable[Operation]) -> SSAValue | None:
        read = self.definition(value)
        variable = self._variables.get(id(read))
        if variable is None or variable is value:
            return None
        for op in ops:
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


def _require_value(value: object) -> None:
    if type(value) is not BlockArgument and not isinstance(value, SSAValue):
        raise TypeError(f"expected a value, such as `op.results[0]`, and not {type(value).__name__}")


def read_only(env: Any) -> Any:
    return MappingProxyType(env) if isinstance(env, dict) else env


def _ops_before(op: Operation) -> Iterator[Operation]:
    """Back to the start of the block, or to an op with regions."""
    while op.prev_op is not None and not op.prev_op.regions:
        yield (op := op.prev_op)
