"""Runs an analysis on whole functions, and wraps one with a rewrite as an xDSL pass."""

import gc
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ..dialects.shapes import C
from ..semantics import Function, functions_in, model_of
from .analysis import Backward, Forward
from .graph import Graph
from .rewrite import Rewrite
from .solve import Solution, solve_backward, solve_forward
from .speculation import recording

F = TypeVar("F")


def solve_function(
    analysis: Forward[F] | Backward[F], function: Operation, rewrite: Rewrite[F] | None = None
) -> Solution[F, C, C]:
    """Solve the body of a function of any dialect."""
    model = model_of(function)
    if not isinstance(model, Function) or (entry := model.body(function).first_block) is None:
        raise ValueError(f"'{function.name}' is not a function with a body")
    graph = Graph.from_region(model.body(function))
    if isinstance(analysis, Forward):
        return solve_forward(analysis, graph, rewrite, entries={entry: analysis.start()}, build=model.build)
    return solve_backward(analysis, graph, rewrite, build=model.build)


def dataflow_pass(
    name: str, analysis: Callable[[], Forward[F] | Backward[F]], rewrite: Rewrite[F]
) -> type[ModulePass]:
    """A pass that solves each function of a module with a new `analysis()`, and commits the rewrites."""
    if not isinstance(rewrite, Rewrite):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise TypeError(f"{rewrite!r} is not a rewrite: mark it with @rewrite(kind)")

    @dataclass(frozen=True)
    class DataflowPass(ModulePass):
        def apply(self, ctx: Context, op: ModuleOp) -> None:
            with collection_paused(), recording():
                for function, model in functions_in(op):
                    if model.body(function).first_block is not None:
                        solve_function(analysis(), function, rewrite).commit()

    DataflowPass.name = name
    return DataflowPass


@contextmanager
def collection_paused() -> Generator[None]:
    """Python's collector rescans the whole IR as the heap grows, which makes a linear pass superlinear."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
