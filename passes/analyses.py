"""The table of analyses that can be printed and drawn by name. `--load` adds the user's."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import partial
from typing import Any, TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..dataflow import DataflowPass, Phrase, analyze, dataflow_pass
from ..dataflow.flow_graph import Start
from ..dataflow.listing import Place
from ..semantics import CompileError, defined_functions
from .available_expressions import AvailableExpressions
from .const_prop import ConstProp
from .dominators import Dominators, PostDominators
from .effects import Effects, function_effects
from .liveness import Liveness
from .loops import Loop, Loops
from .ranges import Ranges
from .reaching_definitions import ReachingDefinitions
from .sheet import FactNotes, Notes

Report: TypeAlias = Callable[[ModuleOp], Iterator[Notes]]
"""Runs an analysis on each function of a module."""


def _facts(source: type[Any], module: ModuleOp) -> Iterator[Notes]:
    each = (source if issubclass(source, DataflowPass) else dataflow_pass("", source))()
    env = each.env(module)
    for function in defined_functions(module):
        yield FactNotes(function, analyze(type(each).analysis(), function, each.rewrite, env=env))


def _each_function(notes: Callable[[Operation], Notes], module: ModuleOp) -> Iterator[Notes]:
    return map(notes, defined_functions(module))


class _TreeNotes(Notes):
    def __init__(self, kind: type[Dominators], function: Operation):
        super().__init__(function)
        self.tree = kind(function)

    def at(self, start: Start) -> object:
        is_post, parent = isinstance(self.tree, PostDominators), self.tree.immediate(start)
        if not self.tree.has_path(start):
            return "never exits" if is_post else "unreached"
        if is_post:
            return Phrase("post-dominated by {}", "exit" if parent is None else Place(parent))
        return "entry" if parent is None else Phrase("dominated by {}", Place(parent))


class _LoopNotes(Notes):
    def __init__(self, function: Operation):
        super().__init__(function)
        self.loops = Loops(function)

    def at(self, start: Start) -> object:
        loop = self.loops.at(start)
        return None if loop is None else Phrase("in loop {}", Place(loop.head))

    def summary(self) -> list[object]:
        return [*map(self._describe, self.loops.loops)] or ["no loops"]

    def _describe(self, loop: Loop) -> object:
        kind = "natural" if loop.is_natural else "irreducible"
        nodes = set(map(Place, loop.nodes()))
        return Phrase("loop {} | depth {} | {} | {}", Place(loop.head), loop.depth, kind, nodes)


class _EffectNotes(Notes):
    def __init__(self, function: Operation, effects: Effects):
        super().__init__(function)
        self.effects = effects

    def summary(self) -> list[object]:
        return [self.effects]


def _effects(module: ModuleOp) -> Iterator[Notes]:
    summaries = function_effects(module)
    return (_EffectNotes(function, summaries.of(function)) for function in summaries.functions)


ANALYSES: dict[str, Report] = {
    "available-expressions": partial(_facts, AvailableExpressions),
    "constants": partial(_facts, ConstProp),
    "dominators": partial(_each_function, partial(_TreeNotes, Dominators)),
    "effects": _effects,
    "liveness": partial(_facts, Liveness),
    "loops": partial(_each_function, _LoopNotes),
    "none": partial(_each_function, Notes),
    "post-dominators": partial(_each_function, partial(_TreeNotes, PostDominators)),
    "ranges": partial(_facts, Ranges),
    "reaching-definitions": partial(_facts, ReachingDefinitions),
}


def register_analysis(name: str, source: type[Any]) -> None:
    """Name an analysis class, or the analysis of a dataflow pass with its rewrites assumed."""
    ANALYSES[name] = partial(_facts, source)


def find_analysis(name: str) -> Report:
    if name not in ANALYSES:
        close = get_close_matches(name, ANALYSES, n=1)
        hint = f"did you mean '{close[0]}'?" if close else f"there are {', '.join(ANALYSES)}"
        raise CompileError(f"there is no analysis '{name}'; {hint}")
    return ANALYSES[name]
