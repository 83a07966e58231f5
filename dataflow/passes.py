"""Runs an analysis on whole functions, and wraps one with a rewrite as an xDSL pass."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ..dialects.shapes import C
from ..semantics import defined_functions, function_model
from ..semantics.collection import collection_paused
from .analysis import Backward, Forward
from .diagnostics import current_reporter
from .facts import Facts
from .fuel import limited_fuel
from .graph import Graph
from .rewrite import Rewrite
from .solve import Solution, solve_backward, solve_forward
from .speculation import recording

F = TypeVar("F")


def solve_function(
    analysis: Forward[F] | Backward[F],
    function: Operation,
    rewrite: Rewrite[F] | None = None,
    *,
    env: Any = None,
) -> Solution[F, C, C]:
    """Solve the body of a function of any dialect."""
    model = function_model(function)
    entry = model.entry(function)
    graph, build = Graph.from_region(model.body(function)), model.build
    with collection_paused():
        if isinstance(analysis, Forward):
            return solve_forward(
                analysis, graph, rewrite, entries={entry: analysis.start()}, env=env, build=build
            )
        return solve_backward(analysis, graph, rewrite, env=env, build=build)


def rewrite_function(
    analysis: Forward[F] | Backward[F], function: Operation, rewrite: Rewrite[F], *, env: Any = None
) -> bool:
    """Solve and commit, and say whether there was any rewrite."""
    solution = solve_function(analysis, function, rewrite, env=env)
    has_rewrites = solution.has_rewrites
    solution.commit()
    return has_rewrites


def analyze(
    analysis: Forward[F] | Backward[F],
    function: Operation,
    assuming: Rewrite[F] | None = None,
    *,
    env: Any = None,
) -> Facts[F]:
    """The facts of a function, as they would be after the rewrites of `assuming`. Nothing is changed."""
    with limited_fuel(None):
        return solve_function(analysis, function, assuming, env=env)


@dataclass(frozen=True)
class DataflowPass(ModulePass):
    """Solves each function with a new `analysis()`, reports the diagnostics, and commits the rewrites."""

    analysis: ClassVar[Any]
    """An analysis class, or any function of no arguments that makes one."""
    rewrite: ClassVar[Rewrite[Any] | None] = None

    def env(self, module: ModuleOp) -> Any:
        """What `ir.env` is throughout `module`. By default the pass, whose fields are its options."""
        return self

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        env = self.env(op)
        with collection_paused(), recording():
            for function in defined_functions(op):
                solution = solve_function(type(self).analysis(), function, self.rewrite, env=env)
                for diagnostic in solution.diagnostics:
                    current_reporter.get()(diagnostic)
                solution.commit()


def dataflow_pass(
    name: str,
    analysis: Callable[[], Forward[F] | Backward[F]],
    rewrite: Rewrite[F] | None = None,
    *,
    env: Callable[[ModuleOp], Any] | None = None,
) -> type[DataflowPass]:
    """An xDSL pass. `env(module)` is called once, and `ir.env` is what it gave."""
    if not isinstance(rewrite, Rewrite | None):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise TypeError(f"{rewrite!r} is not a rewrite: mark it with @rewrite(kind)")
    if not callable(analysis):
        raise TypeError(f"a pass takes the class {type(analysis).__name__}, and not an instance of it")
    members: dict[str, Any] = {"name": name, "analysis": analysis, "rewrite": rewrite}
    if env is not None:
        members["env"] = staticmethod(env)
    return type(name, (DataflowPass,), members)
