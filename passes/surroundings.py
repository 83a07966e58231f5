"""What an optimization may ask about the module that it works in, and how one becomes a pass."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, cast

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ..dataflow import Summaries
from ..dataflow.speculation import recording
from ..semantics import Data, Label, Literal, defined_functions, raw
from ..semantics.collection import collection_paused
from ..semantics.registry import MODELS
from ..semantics.scopes import holding
from .effects import Effects, function_effects
from .evaluation import Machine
from .rules.rule import Rule, rules_in
from .rules.settings import current_settings

GROWTH, SPARE_OPS = 0.2, 20
"""Each budget is this part of the module's size, and this many ops more."""
STEPS_PER_OP, SPARE_STEPS = 5, 30_000
"""How many ops a pass may run at compile time."""

_exports: ContextVar[Sequence[str]] = ContextVar("exports", default=())


def exporting(*names: str) -> AbstractContextManager[object]:
    """Have the passes run inside take these functions for public ones."""
    return holding(_exports, (*_exports.get(), *names))


def exported() -> Sequence[str]:
    return "main", *_exports.get()


def size_of(op: Operation) -> int:
    """The ops under it, less labels and constants, which cost nothing."""
    return sum(not isinstance(MODELS[type(inner)], Label | Literal) for inner in raw.ops_under(op))


@dataclass
class Budget:
    """How many ops may still be added."""

    ops: int

    def take(self, ops: int) -> bool:
        if ops > max(self.ops, 0):
            return False
        self.ops -= ops
        return True


class Surroundings:
    """An optimization only takes behaviour away, so what is known here stays true as functions change."""

    def __init__(self, module: ModuleOp):
        self.module = module
        self.rules = [Rule(op) for op in (*rules_in(module), *current_settings.get().rules)]
        self.reserved = {name for rule in self.rules for name in rule.left_callees}
        """The functions that rules look for. A call to one stays as it is while its results are used."""
        self.exports = {*exported(), *self.reserved}
        self.exports.update(name for rule in self.rules for name in rule.right_callees)

    def functions(self) -> list[Operation]:
        return [op for op in defined_functions(self.module) if op.parent_op() is self.module]

    @cached_property
    def globals(self) -> dict[str, Operation]:
        ops = (op for op in self.module.ops if isinstance(MODELS[type(op)], Data))
        return {cast(StringAttr, op.properties["sym_name"]).data: op for op in ops}

    @cached_property
    def size(self) -> int:
        return size_of(self.module)

    @cached_property
    def effects(self) -> Summaries[Effects]:
        return function_effects(self.module)

    @cached_property
    def machine(self) -> Machine:
        return Machine(self.effects.graph, SPARE_STEPS + STEPS_PER_OP * self.size)

    @cached_property
    def for_blocks(self) -> Budget:
        """For threading and rotation. They gain most for what they add, so nothing else may use this up."""
        return Budget(int(GROWTH * self.size) + SPARE_OPS)

    @cached_property
    def for_bodies(self) -> Budget:
        """For unrolling and inlining."""
        return Budget(int(GROWTH * self.size) + SPARE_OPS)


Optimization: TypeAlias = Callable[[Operation, Surroundings], bool]
"""Optimizes a function, and says whether that changed it."""


@dataclass(frozen=True)
class OptimizationPass(ModulePass):
    """Optimizes a module, and then those inside it."""

    def optimize(self, surroundings: Surroundings, /) -> object:
        raise NotImplementedError

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        with collection_paused(), recording():
            self.optimize(Surroundings(op))
        for inner in op.ops:
            if isinstance(inner, ModuleOp):
                self.apply(ctx, inner)


def module_pass(name: str, optimize: Callable[[Surroundings], object]) -> type[OptimizationPass]:
    return type(name, (OptimizationPass,), {"name": name, "optimize": staticmethod(optimize)})


def function_pass(name: str, *optimizations: Optimization) -> type[OptimizationPass]:
    """A pass that runs these in turn on each function."""

    def optimize(surroundings: Surroundings) -> None:
        for function in surroundings.functions():
            for optimization in optimizations:
                optimization(function, surroundings)

    return module_pass(name, optimize)
