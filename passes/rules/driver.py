"""Runs the phases. `hoopl-rules` and `hoopl-inline` are this driver with one half off."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ...dataflow import Diagnostic, solve_function
from ...dataflow.call_graph import CallGraph, function_name
from ...dataflow.diagnostics import current_reporter
from ...dataflow.passes import collection_paused
from ...dataflow.speculation import recording
from ...dialects.rules import PHASES
from ...semantics import CompileError
from ..const_prop import Constants
from ..dead_code import drop_dead
from ..liveness import LiveVariables
from .advice import explanations, phase_name, warnings
from .identities import identities
from .inliner import Inliner
from .phase import Firing, Phase, Work, endless
from .rule import Rule, rules_in
from .settings import Settings, current_settings

MAX_ROUNDS = 16
"""In one phase, not counting those that make the function smaller than it has been."""


@dataclass(frozen=True)
class Rules(ModulePass):
    name = "hoopl-rules"

    inline: bool = False
    identities: bool = True
    """Whether the built-in rules run too."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        _Driver(op, True, self.identities, self.inline).run()


@dataclass(frozen=True)
class Inline(ModulePass):
    name = "hoopl-inline"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        _Driver(op, False, False, True).run()


class _Driver:
    def __init__(self, module: ModuleOp, has_rules: bool, has_identities: bool, inlines: bool):
        self.module, self.halves = module, (has_rules, has_identities, inlines)
        self.settings, self.report = current_settings.get() or Settings(), current_reporter.get()
        self.own = [Rule(op) for op in (*rules_in(module), *self.settings.rules)]
        self.rules = [*(self.own if has_rules else ()), *(identities() if has_identities else ())]
        self.inliner = Inliner(CallGraph(module)) if inlines else None
        self.counts: Counter[str] = Counter()

    def run(self) -> None:
        check = self.settings.check
        checked = [rule for rule in self.rules if check is not None and rule.name.startswith(check)]
        if check is not None and self.halves[0] and not checked and self.module.parent is None:
            raise CompileError(f"no rule has a name that starts with '{check}'")
        marks = () if self.inliner is None else self.inliner.marks
        phase, previous = None, None
        with collection_paused(), recording():
            for number in PHASES:
                activity = [each.activation.is_active(number) for each in (*self.own, *marks)]
                if activity != previous:  # Otherwise this phase would find nothing new.
                    previous, phase = activity, self.run_phase(number)
            assert phase is not None
            for rule in checked:
                for diagnostic in explanations(phase, rule, self.counts):
                    self.report(diagnostic)
        for inner in self.module.ops:
            if isinstance(inner, ModuleOp):
                _Driver(inner, *self.halves).run()

    def run_phase(self, number: float) -> Phase:
        active = [rule for rule in self.rules if rule.activation.is_active(number)]
        phase = Phase(number, self.module, active, self.inliner)
        for warning in warnings(phase, [rule for rule in self.own if rule.activation.is_active(number)]):
            self.report(warning)
        for function in phase.calls.bottom_up:
            if phase.calls.functions[function].parent_op() is self.module:
                self.simplify(phase, phase.calls.functions[function])
                phase.note_change(phase.calls.functions[function])
        return phase

    def simplify(self, phase: Phase, function: Operation) -> None:
        counts, rounds, least = Counter[str](), 0, None
        while True:
            work = Work(function, self.settings.dump_rewrites)
            rounds, least = (rounds, work.size) if least is None or work.size < least else (rounds + 1, least)
            solution = solve_function(Constants(), function, phase.rewrite, env=work)
            firings, has_rewrites = _in_order(solution.state), solution.has_rewrites
            counts.update(firing.name for firing in firings)
            if firings and rounds >= MAX_ROUNDS:
                raise endless(function, counts)
            for firing in firings:
                self.dump(phase, function, firing)
            solution.commit()
            cleaning = solve_function(LiveVariables(), function, drop_dead)
            has_rewrites = has_rewrites or cleaning.has_rewrites
            cleaning.commit()
            may_find_more = work.may_find_more or not all(firing.is_final for firing in firings)
            if not (has_rewrites and may_find_more) or rounds >= MAX_ROUNDS:
                break
        self.counts += counts

    def dump(self, phase: Phase, function: Operation, firing: Firing) -> None:
        if firing.is_rule and (self.settings.dump_firings or self.settings.dump_rewrites):
            where = f"in @{function_name(function)}, in {phase_name(phase.number)}"
            self.report(
                Diagnostic(firing.op, f"the rule '{firing.name}' fired {where}{firing.text}", "remark")
            )


def _in_order(linked: Any) -> list[Firing]:
    firings: list[Firing] = []
    while linked is not None:
        firing, linked = linked
        firings.append(firing)
    return firings[::-1]
