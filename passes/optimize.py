"""`hoopl-optimize`: takes each function through the pipeline, callees first, and then looks across them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial

from xdsl.ir import Operation

from .. import semantics as sem
from ..dataflow.call_graph import CallGraph, function_name
from ..dataflow.fuel import current_fuel
from .across_functions import pass_constants, remove_unused_functions
from .calls import folding_calls, remove_dead_code_and_calls
from .loops import Loops
from .pipeline import EARLY, PIPELINE, PREPARATION, Step
from .references import References
from .rules.driver import Driver
from .rules.inliner import Inliner, is_small
from .rules.phase import Phase
from .surroundings import OptimizationPass, Surroundings, size_of

MAX_SWEEPS = 24
MAX_WAITS = 3
"""How many sweeps in a row a step waits for the steps before it."""
MAX_MODULE_ROUNDS = 3
MAX_INLINED, MAX_MOVED = 150, 600
"""The ops of a function that is inlined out of the budget, and of one that goes once its only call has."""


@dataclass(frozen=True)
class Optimize(OptimizationPass):
    name = "hoopl-optimize"

    inline: bool = True
    """If not, nothing else is done that makes the code larger."""

    def optimize(self, surroundings: Surroundings) -> None:
        _Optimizer(surroundings, self.inline).run()


class _Optimizer:
    def __init__(self, surroundings: Surroundings, inlines: bool):
        self.surroundings, self.inlines = surroundings, inlines
        self.clean = partial(remove_dead_code_and_calls, surroundings=surroundings)

    def run(self) -> None:
        surroundings = self.surroundings
        remove_unused_functions(surroundings)
        if not self.inlines:
            surroundings.for_blocks.ops = surroundings.for_bodies.ops = 0
        size = surroundings.size
        for function in surroundings.functions():
            for step in PREPARATION:
                assert step.run is not None
                step.run(function, surroundings)
        if self.inlines:  # What SSA form has saved may be spent again.
            surroundings.for_bodies.ops += size - size_of(surroundings.module)
        pass_constants(surroundings)
        driver = Driver(surroundings, has_rules=True, has_identities=True, inlines=self.inlines)
        for phase in driver.phases():
            self.run_phase(driver, phase, phase.functions)
        for _ in range(MAX_MODULE_ROUNDS):
            remove_unused_functions(surroundings)
            if not (changed := pass_constants(surroundings)):
                return
            # It keeps copies of functions, whose calls may no longer fit.
            driver.inliner = driver.inliner and Inliner(CallGraph(surroundings.module))
            self.run_phase(driver, driver.phase(driver.numbers[-1]), set(changed))
        remove_unused_functions(surroundings)

    def run_phase(self, driver: Driver, phase: Phase, functions: Collection[Operation]) -> None:
        is_last, wanted = phase.number == driver.numbers[-1], set(functions)
        phase.folding |= folding_calls(self.surroundings)
        policy = _InliningPolicy(self.surroundings, phase.calls) if is_last and self.inlines else None
        for function in phase.functions:
            if function in wanted:
                self.settle(function, PIPELINE if is_last else EARLY, driver, phase)
                self.surroundings.effects.refresh(function)
                phase.note_change(function)
            if (
                policy is not None
                and driver.inliner is not None
                and function in wanted
                and policy.chooses(function)
            ):
                driver.inliner.chosen.add(function)

    def settle(self, function: Operation, steps: Sequence[Step], driver: Driver, phase: Phase) -> None:
        awake, waited, fuel = {step.name for step in steps} - {"dead-code"}, 0, current_fuel.get()
        for _ in range(MAX_SWEEPS):
            earlier: set[str] = set()
            for name, run, wakes, waits in steps:
                if waits and name in awake and waited < MAX_WAITS and not awake.isdisjoint(earlier):
                    waited += 1
                    break
                earlier.add(name)
                if name in awake and (fuel is None or fuel.remaining):
                    awake.remove(name)
                    waited *= not waits
                    if (
                        run(function, self.surroundings)
                        if run
                        else driver.simplify(phase, function, self.clean)
                    ):
                        awake.update(wakes.split())
            if not any(step.name in awake for step in steps):
                break


class _InliningPolicy:
    """Which functions that are not small are inlined all the same."""

    def __init__(self, surroundings: Surroundings, calls: CallGraph):
        self.budget, self.references, self.calls = surroundings.for_bodies, References(surroundings), calls
        self.loops = cache(Loops)

    def chooses(self, function: Operation) -> bool:
        """Its callers are still as they were when this policy was made."""
        name, size = function_name(function), size_of(function)
        calls = self.references.calls[name]
        if not calls or self.is_recursive(function):
            return False
        growth = size * (len(calls) - self.references.is_closed(name)) - 2 * len(calls)
        if is_small(function):
            self.budget.ops -= growth
            return False
        if growth <= 0:
            return size <= MAX_MOVED
        return size <= MAX_INLINED and any(self.gains(*call) for call in calls) and self.budget.take(growth)

    def is_recursive(self, function: Operation) -> bool:
        return self.calls.numbers[id(function)] in self.calls.recursive

    def gains(self, call: Operation, caller: Operation) -> bool:
        """Whether it may run many times, or passes a constant."""
        has_constant = any(sem.literal(value) is not None for value in call.operands)
        return has_constant or self.is_recursive(caller) or self.loops(caller).innermost(call) is not None
