"""`hoopl-optimize`: takes each function through the pipeline, callees first, and then looks across them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..dataflow.call_graph import CallGraph
from ..dataflow.fuel import current_fuel
from ..dialects.phase_names import FUNCTIONAL
from ..semantics.phases import phase_of
from .across_functions import pass_constants, remove_unused_functions
from .calls import folding_calls, remove_dead_code_and_calls
from .inlining_policy import InliningPolicy
from .pipeline import EARLY, FINISH, PIPELINE, PREPARATION, SMALL_FINISH, Step
from .rules.driver import Driver
from .rules.inliner import Inliner
from .rules.phase import Phase
from .surroundings import OptimizationPass, Surroundings, size_of

MAX_SWEEPS, LAST_SWEEPS = 24, 4
LEAST_GAIN = 50
"""A sweep gains little if it changes the size of the function by less than one part in this many."""
MAX_MODULE_ROUNDS = 3


@dataclass(frozen=True)
class Optimize(OptimizationPass):
    """The whole optimizer: `Optimize().apply(context, module)`."""

    name = "hoopl-optimize"

    inline: bool = True
    """If not, nothing else is done that makes the code larger."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if phase_of(op) not in FUNCTIONAL:
            return super().apply(ctx, op)
        from .haskell.pipeline import lower_with_rules  # Other inputs need not import it.

        with lower_with_rules(ctx, op, self.inline):
            super().apply(ctx, op)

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
        self.run_once(PREPARATION)
        if self.inlines:  # What SSA form has saved may be spent again.
            surroundings.for_bodies.ops += size - size_of(surroundings.module)
        pass_constants(surroundings)
        driver = Driver(surroundings, has_rules=True, has_identities=True, inlines=self.inlines)
        for phase in driver.phases():
            self.run_phase(driver, phase, phase.functions)
        for _ in range(MAX_MODULE_ROUNDS):
            remove_unused_functions(surroundings)
            if not (changed := pass_constants(surroundings)):
                break
            # It keeps copies of functions, whose calls may no longer fit.
            driver.inliner = driver.inliner and Inliner(CallGraph(surroundings.module))
            self.run_phase(driver, driver.phase(driver.numbers[-1]), changed)
        else:
            remove_unused_functions(surroundings)
        self.run_once(FINISH if self.inlines else SMALL_FINISH)

    def run_once(self, steps: Sequence[Step]) -> None:
        for function in self.surroundings.functions():
            for step in steps:
                assert step.run is not None
                step.run(function, self.surroundings)

    def run_phase(self, driver: Driver, phase: Phase, functions: Collection[Operation]) -> None:
        is_last, wanted = phase.number == driver.numbers[-1], set(functions)
        phase.folding |= folding_calls(self.surroundings)
        policy = InliningPolicy(self.surroundings, phase) if is_last and self.inlines else None
        for function in (function for function in phase.functions if function in wanted):
            self.settle(function, PIPELINE if is_last else EARLY, driver, phase)
            while policy is not None and policy.inline_into_itself(function):
                self.settle(function, PIPELINE, driver, phase)
            self.surroundings.effects.refresh(function)
            phase.note_change(function)
            if policy is not None:
                policy.consider(function)

    def settle(self, function: Operation, steps: Sequence[Step], driver: Driver, phase: Phase) -> None:
        """Once sweeps gain little, only a step that waits may wake one before it."""
        awake, fuel = {step.name for step in steps} - {"dead-code"}, current_fuel.get()
        size, is_worthwhile = size_of(function), True
        for sweep in range(MAX_SWEEPS):
            earlier: set[str] = set()
            for name, run, wakes, waits in steps:
                if waits and name in awake and is_worthwhile and not awake.isdisjoint(earlier):
                    break
                earlier.add(name)
                if name in awake:
                    awake.remove(name)
                    if (
                        run(function, self.surroundings)
                        if run
                        else driver.simplify(phase, function, self.clean)
                    ):
                        awake.update(
                            each for each in wakes.split() if is_worthwhile or waits or each not in earlier
                        )
            if awake.isdisjoint(step.name for step in steps) or (fuel is not None and not fuel.remaining):
                break
            before, size = size, size_of(function)
            is_worthwhile = abs(before - size) >= before // LEAST_GAIN and sweep < MAX_SWEEPS - LAST_SWEEPS
