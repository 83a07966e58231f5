"""Runs the phases. `hoopl-rules` and `hoopl-inline` are this driver with one half off."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

from xdsl.ir import Operation

from ...dataflow import Diagnostic, solve_function
from ...dataflow.call_graph import CallGraph, function_name
from ...dataflow.diagnostics import current_reporter
from ...dialects.rules import PHASES
from ...semantics import CompileError
from ..const_prop import Constants
from ..dead_code import remove_dead_code
from ..surroundings import OptimizationPass, Surroundings
from .advice import explanations, phase_name, warnings
from .identities import identities
from .inliner import Inliner
from .phase import Firing, Phase, Work, endless
from .settings import current_settings

MAX_ROUNDS = 16
"""In one phase, not counting those that make the function smaller than it has been."""


@dataclass(frozen=True)
class Rules(OptimizationPass):
    name = "hoopl-rules"

    inline: bool = False
    identities: bool = True
    """Whether the built-in rules run too."""

    def optimize(self, surroundings: Surroundings) -> None:
        Driver(surroundings, True, self.identities, self.inline).run()


@dataclass(frozen=True)
class Inline(OptimizationPass):
    name = "hoopl-inline"

    def optimize(self, surroundings: Surroundings) -> None:
        Driver(surroundings, False, False, True).run()


class Driver:
    def __init__(self, surroundings: Surroundings, has_rules: bool, has_identities: bool, inlines: bool):
        self.module, self.own = surroundings.module, surroundings.rules
        self.settings, self.report = current_settings.get(), current_reporter.get()
        self.rules = [*(self.own if has_rules else ()), *(identities() if has_identities else ())]
        self.inliner = Inliner(CallGraph(self.module)) if inlines else None
        self.counts: Counter[str] = Counter()
        check = self.settings.check
        self.checked = [rule for rule in self.rules if check is not None and rule.name.startswith(check)]
        if check is not None and has_rules and not self.checked and self.module.parent is None:
            raise CompileError(f"no rule has a name that starts with '{check}'")

    def run(self) -> None:
        for phase in self.phases():
            for function in phase.functions:
                self.simplify(phase, function)
                phase.note_change(function)

    @cached_property
    def numbers(self) -> list[float]:
        """The phases that differ from the one before. The others would find nothing new."""
        timed = (*self.own, *(() if self.inliner is None else self.inliner.marks))
        runs = groupby(PHASES, lambda number: [each.activation.is_active(number) for each in timed])
        return [next(numbers) for _, numbers in runs]

    def phases(self) -> Iterator[Phase]:
        """Each in turn, with the warnings before it, and after the last what `--check-rule` asks for."""
        for number in self.numbers:
            phase = self.phase(number)
            for warning in warnings(phase, [rule for rule in self.own if rule.activation.is_active(number)]):
                self.report(warning)
            yield phase
            for _, copies in groupby(self.checked if number == self.numbers[-1] else (), attrgetter("name")):
                for diagnostic in explanations(phase, [*copies], self.counts):
                    self.report(diagnostic)

    def phase(self, number: float) -> Phase:
        active = [rule for rule in self.rules if rule.activation.is_active(number)]
        return Phase(number, self.module, active, self.inliner)

    def simplify(
        self, phase: Phase, function: Operation, clean: Callable[[Operation], bool] = remove_dead_code
    ) -> bool:
        """Gives whether it changed the function."""
        counts, rounds, least, has_changed = Counter[str](), 0, None, False
        while True:
            work = Work(function, self.settings.dump_rewrites)
            rounds, least = (rounds, work.size) if least is None or work.size < least else (rounds + 1, least)
            work.resolves_closures = rounds < MAX_ROUNDS // 2  # The other rounds finish what that began.
            solution = solve_function(Constants(), function, phase.rewrite, env=work)
            firings, has_rewrites = _in_order(solution.state), solution.has_rewrites
            counts.update(firing.name for firing in firings)
            if firings and rounds >= MAX_ROUNDS:
                raise endless(function, counts)
            for firing in firings:
                self.dump(phase, function, firing)
            solution.commit()
            has_rewrites = clean(function) or has_rewrites
            has_changed = has_changed or has_rewrites
            may_find_more = work.may_find_more or not all(firing.is_final for firing in firings)
            if not (has_rewrites and may_find_more) or rounds >= MAX_ROUNDS:
                break
        self.counts += counts
        return has_changed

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
