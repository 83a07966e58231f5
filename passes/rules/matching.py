"""Matches a left side against an op, and says which of two rules is the more specific."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple, Protocol

from xdsl.ir import Attribute, Operation, OpResult, SSAValue, TypeAttribute

from ... import semantics as sem
from ...semantics import raw
from .index import is_same, spellings
from .rule import ANY, CONSTANT, Rule, Term, key_of


class Program(Protocol):
    """What matching asks of the solver's view."""

    def constant(self, value: SSAValue) -> Any: ...
    def resolve(self, value: SSAValue) -> SSAValue: ...
    def definition(self, value: SSAValue) -> Operation | None: ...
    def model(self, op: Operation) -> sem.Model | None: ...


class Match(NamedTuple):
    rule: Rule
    values: dict[int, SSAValue]
    """For the id of each value of the left side, the program's."""
    ops: dict[int, Operation]
    """The same for its ops, the root included."""
    types: dict[int, Attribute]
    """For the index of each type variable."""


class Refusal(NamedTuple):
    """Why a rule does not fire. It is put into words only if someone asks."""

    template: str
    parts: tuple[object, ...] = ()
    progress: int = 1 << 30
    """How far the match got."""
    may_pass: bool = False
    """Once the present rewrites are committed, it may no longer hold."""


def match(ir: Program, rule: Rule, order: Sequence[Term], root: Operation) -> Match | Refusal:
    found = Match(rule, {}, {}, {})
    pending: list[SSAValue] = []
    values, ops, types = found.values, found.ops, found.types
    for progress, (key, pattern, pattern_op, is_typed, has_details) in enumerate(order):
        op, value = root, None
        if pattern is not None:
            value = ir.resolve(pending.pop())
            if not (is_typed or rule.unify(pattern.type, raw.type_of(value), types)):
                parts = value, value.type, pattern.type
                return Refusal("{} has the type {}, which does not match {}", parts, progress)
            earlier = values.setdefault(id(pattern), value)
            if earlier is not value and not is_same(ir, earlier, value):
                return Refusal("{} and {} are different values", (earlier, value), progress)
            if key is ANY:
                continue
            constant = ir.constant(value)
            if pattern_op is None:
                if constant is None:
                    return Refusal("{} is not a constant", (value,), progress)
                if key is not CONSTANT and key not in spellings(constant, value):
                    return Refusal("{} is {}, and not {}", (value, constant, key), progress)
                continue
            op = None if constant is not None else ir.definition(value)
        assert pattern_op is not None
        is_same_result = getattr(value, "index", 0) == getattr(pattern, "index", 0)
        if op is None or key_of(op, ir.model) != key or not is_same_result:
            return Refusal("{} does not come from {}", (value, describe(pattern_op)), progress)
        if has_details and not _has_details_of(op, pattern_op, pattern_op in rule.reused):
            return Refusal("{} does not have the flags or the properties of the rule", (op,), progress)
        ops[id(pattern_op)] = op
        if pattern is None or len(op.results) + len(pattern_op.results) != 2:
            for ours, theirs in zip_longest(pattern_op.results, op.results):
                if (
                    ours is None
                    or theirs is None
                    or not rule.unify(raw.type_of(ours), raw.type_of(theirs), types)
                ):
                    return Refusal("{} does not have the rule's type", (op,), progress)
                values[id(ours)] = theirs
        pending += reversed((*raw.operands(op),))
    return found


def describe(op: Operation) -> str:
    model = sem.model_of(op)
    if isinstance(model, sem.Call) and (callee := model.callee(op)):
        return f"a call of @{callee}"
    variant = model.predicate(op) if isinstance(model, sem.Compare) else model and model.variant(op)
    return f"'{op.name} {variant}'" if variant else f"'{op.name}'"


def _has_details_of(op: Operation, pattern: Operation, is_reused: bool) -> bool:
    """More flags than the rule names make more poison, which does no harm unless the right side uses it."""
    model, wanted = sem.model_of(op), sem.model_of(pattern)
    if (
        isinstance(model, sem.Compute)
        and isinstance(wanted, sem.Compute)
        and isinstance(model.operation, str)
    ):
        ours, theirs = wanted.flags(pattern), model.flags(op)
        return ours == theirs if is_reused else ours <= theirs

    def details(each: Operation) -> object:
        both = (*each.properties.items(), *each.attributes.items())
        return {name: value for name, value in both if not isinstance(value, TypeAttribute)}

    return details(op) == details(pattern)


class _LeftSide:
    """A rule's left side, as a program for another rule to match."""

    def __init__(self, rule: Rule):
        self.rule = rule

    def constant(self, value: SSAValue) -> Any:
        return value if value in self.rule.constants else sem.literal(value)

    def resolve(self, value: SSAValue) -> SSAValue:
        return value

    def definition(self, value: SSAValue) -> Operation | None:
        return value.op if isinstance(value, OpResult) else None

    def model(self, op: Operation) -> sem.Model | None:
        return sem.model_of(op)


def _covers(general: Rule, special: Rule) -> bool:
    """Whether `general` matches wherever `special` does."""
    for order in general.orders:
        if isinstance(found := match(_LeftSide(special), general, order, special.root), Match):
            needed = {
                each for value in found.values.values() for each in special.op.variable_types(value.type)
            }
            if needed <= {each for of in found.types.values() for each in special.op.variable_types(of)}:
                return True
    return False


@lru_cache(maxsize=4096)
def beats(rule: Rule, earlier: Rule) -> bool:
    """A user's rule beats a built-in one. Otherwise the more specific wins, and then the earlier."""
    if rule.is_built_in != earlier.is_built_in:
        return earlier.is_built_in
    return _covers(earlier, rule) and not _covers(rule, earlier)
