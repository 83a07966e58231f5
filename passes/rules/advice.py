"""Tells the author of a rule why it may not fire, or did not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.ir import Operation

from ... import semantics as sem
from ...dataflow import Diagnostic, Phrase, View, analyze, rewrite
from ...dialects.rules import PHASES
from ..const_prop import Constants
from .matching import Refusal, describe
from .phase import Phase, Work
from .rule import Rule, key_of


def first_phase(rule: Rule) -> float | None:
    return next((phase for phase in PHASES if rule.activation.is_active(phase)), None)


def phase_name(phase: float) -> str:
    return "the initial phase" if phase == PHASES[0] else f"phase {phase}"


def warnings(phase: Phase, rules: Sequence[Rule]) -> Iterator[Diagnostic]:
    """For the rules that start in this phase. As in GHC, what is active only later does not compete."""
    by_head = {
        rule.left_callees[-1]: rule for rule in reversed(rules) if _is_call(rule.root) and rule.left_callees
    }
    later = f"[{min(phase.number - 1, 1)}]" if phase.number else None
    given: dict[str, Diagnostic] = {}  # A Haskell rule has a copy for each type.
    for rule in (rule for rule in rules if first_phase(rule) == phase.number):
        if not all(name in phase.symbols for name in rule.left_callees):
            continue
        causes = [
            f"can never fire: its right side calls @{name}, which this module does not declare"
            for name in rule.right_callees
            if name not in phase.symbols
        ]
        for name in rule.left_callees:
            if (number := phase.calls.named(name)) is not None and phase.source(number) is not None:
                function = phase.calls.functions[number]
                model = sem.function_model(function)
                shown, mark = model.source_name(function), model.delaying_mark(function, later)
                causes.append(
                    f"may never fire, because {shown} may be inlined first. Mark {shown} with {mark}"
                )
        for op in filter(_is_call, rule.left[:-1]):
            name = sem.model_of(op).callee(op)  # pyright: ignore
            if (other := by_head.get(name)) is not None and other.name != rule.name:
                fix = (
                    f"Give '{other.name}' the activation \"{later}\""
                    if later
                    else f"Start '{rule.name}' earlier"
                )
                causes.append(
                    f"may never fire, because the rule '{other.name}' may rewrite @{name} first. {fix}"
                )
        for message in (f"the rule '{rule.name}' {cause}" for cause in causes):
            given.setdefault(message, Diagnostic(rule.op, message, "warning"))
    yield from given.values()


def _is_call(op: Operation) -> bool:
    return isinstance(sem.model_of(op), sem.Call)


def explanations(phase: Phase, copies: Sequence[Rule], counts: Counter[str]) -> Iterator[Diagnostic]:
    """After the last phase: how often the rule fired, and why not at each op that is left like its root."""
    rule = copies[0]
    notes = [f"the rule '{rule.name}' fired {counts[rule.name]} time{'s' * (counts[rule.name] != 1)}"]
    if first_phase(rule) is None:
        notes.append("it is never active")
    for name in rule.left_callees:
        if name not in phase.symbols:
            notes.append(f"this module has no @{name}")
        elif counts[f"inlining @{name}"]:
            notes.append(f"@{name} was inlined")

    def explain(ir: View, op: Operation, fact: Any) -> None:
        alike = [each for each in copies if each.orders[0][0].key == key_of(op, ir.model)]
        if not (attempts := [phase.attempt(ir, each, order, op) for each in alike for order in each.orders]):
            return
        refusals = [attempt for attempt in attempts if isinstance(attempt, Refusal)]
        cause = "it matches now, but was not active or had no fuel when it came to"
        if len(refusals) == len(attempts):
            furthest = max(refusals, key=lambda refusal: refusal.progress)
            cause = ir.env.listing.fact(Phrase(furthest.template, *furthest.parts))
        ir.report(op, f"the rule '{rule.name}' did not fire here: {cause}", "remark")

    explaining, places = rewrite(Operation)(explain), list[Diagnostic]()
    for function in phase.calls.functions:
        if function.parent_op() is phase.module:
            places += analyze(Constants(), function, explaining, env=Work(function)).diagnostics
    if not places and not counts[rule.name]:
        notes.append(f"nothing that is left is {describe(rule.root)}")
    yield Diagnostic(rule.op, "; ".join(notes), "remark")
    yield from places
