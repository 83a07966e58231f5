"""Solves a graph in either direction, within the fuel."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, Generic, TypeVar

from xdsl.ir import Block, Region

from ..dialects.shapes import C, O, shape_name
from ..semantics import CompileError, Function, OpBuilder, model_of, raw
from ..semantics.registry import default_builder
from .analysis import Backward, Forward
from .backward import BackwardSolver
from .commit import Commit
from .facts import Facts
from .flow import UNREACHED
from .forward import ForwardSolver
from .fuel import current_fuel
from .graph import BasicBlock, E, Graph, ShapeError, X, place
from .guess import RegionsMatter
from .lattice import Lattice
from .narrowing import NarrowingSolver
from .outcome import Outcome
from .rewrite import Rewrite
from .solver import Problem, Solver
from .speculation import recording

F = TypeVar("F")


class Solution(Facts[F], Generic[F, E, X]):
    """The settled facts, and the rewrites that they justify. The IR is untouched until `commit`."""

    def __init__(self, outcome: Outcome, cost: int, may_edit: bool):
        super().__init__(outcome)
        self._cost, self._may_edit = cost, may_edit

    @property
    def has_rewrites(self) -> bool:
        """Whether `commit` has any rewrite to apply."""
        return next(self._outcome.sites(self._solver.flow), None) is not None

    def commit(self) -> Graph[E, X]:
        """Apply the rewrites, and give the new graph. A graph from a region is edited in that region."""
        graph: Graph[Any, Any] = self._solver.graph
        self._check_uncommitted()
        if not self._may_edit:
            return graph
        self._outcome.check()
        _ = self._effects  # They are read off the drafts, which the commit uses up.
        for observer in self._solver.observers:
            observer.committing(self._outcome)
        commit = Commit(self._outcome, place(graph) if graph.region is None else graph.region)
        self._is_committed = True
        if (fuel := current_fuel.get()) is not None:
            fuel.remaining = max(0, fuel.remaining - self._cost)
        commit.run()
        if graph.region is not None:
            return Graph.from_region(graph.region)  # pyright: ignore[reportReturnType]
        result = _take_graph(commit.region, graph, self._outcome.falls_out)
        return result if graph.results is None else result.giving(*map(commit.final, graph.results))


def _take_graph(region: Region, like: Graph[Any, Any], falls_out: bool) -> Graph[Any, Any]:
    labels = [region.detach_block(label) for label in raw.blocks_in(region)]
    if like.shape[1] is O and not falls_out:
        labels.append(Block())  # The shape needs an exit, though nothing reaches it.
    blocks: list[Graph[Any, Any]] = []
    for label in labels:
        opens_entry = like.shape[0] is O and not blocks
        opens_exit = like.shape[1] is O and label is labels[-1]
        blocks.append(BasicBlock(None if opens_entry else label, raw.take_ops(label), not opens_exit))
    return Graph(like.shape, blocks)


def solve_forward(
    analysis: Forward[F],
    graph: Graph[E, X],
    rewrite: Rewrite[F] | None = None,
    *,
    entry: F = UNREACHED,
    entries: Mapping[Block, F] | None = None,
    env: Any = None,
    build: OpBuilder | None = None,
) -> Solution[F, E, X]:
    """Solve from the one `entry` fact of a graph that is open on entry, or else from `entries`."""
    starts = entries or {}
    if graph.shape[0] is O and (entry is UNREACHED or starts):
        raise ShapeError(
            f"this graph is {shape_name(graph.shape)}, so it takes one `entry` fact and no `entries`"
        )
    if graph.shape[0] is C and (entry is not UNREACHED or not starts):
        raise ShapeError(
            f"this graph is {shape_name(graph.shape)}, so it takes a fact for each of its `entries`"
        )

    _check_analysis(analysis)
    narrows = analysis.lattice.narrow or (analysis.values and analysis.values.narrow)
    problem = Problem(analysis, graph, list(starts), rewrite, build or _builder(graph), env, {})
    return _solve(NarrowingSolver if narrows else ForwardSolver, problem, entry, starts)


def solve_backward(
    analysis: Backward[F],
    graph: Graph[E, X],
    rewrite: Rewrite[F] | None = None,
    *,
    exit: F = UNREACHED,
    outside: Mapping[Block, F] | None = None,
    env: Any = None,
    build: OpBuilder | None = None,
) -> Solution[F, E, X]:
    """Solve from the `exit` fact of a graph that is open on exit, and the facts at labels `outside` it."""
    if (graph.shape[1] is O) == (exit is UNREACHED):
        count = "one" if exit is UNREACHED else "no"
        raise ShapeError(f"this graph is {shape_name(graph.shape)}, so it takes {count} `exit` fact")

    _check_analysis(analysis)
    problem = Problem(analysis, graph, (), rewrite, build or _builder(graph), env, {})
    return _solve(BackwardSolver, problem, exit, outside or {})


def _check_analysis(analysis: object) -> None:
    if isinstance(analysis, type):
        raise TypeError(f"a solve takes an instance, as in {analysis.__name__}(), and not the class")
    if not isinstance(getattr(analysis, "lattice", None), Lattice):
        raise CompileError(f"{type(analysis).__name__} needs a `lattice`, as in `lattice = Lattice(join)`")


def _builder(graph: Graph[Any, Any]) -> OpBuilder:
    op = next(graph.walk(), None) if graph.region is None else graph.region.parent
    while op is not None:
        if isinstance(model := model_of(op), Function):
            return model.build
        op = op.parent_op()
    return default_builder()


def _solve(
    kind: type[Solver], problem: Problem, open_end: F, labels: Mapping[Block, F]
) -> Solution[Any, Any, Any]:
    def attempt(allowed: Collection[Hashable] | None) -> Outcome:
        with recording() as recorder:
            try:
                outcome = Outcome(kind(problem, recorder, allowed, False).run(open_end, labels))
            except RegionsMatter:
                outcome = Outcome(kind(problem, recorder, allowed, True).run(open_end, labels))
            finally:
                recorder.release()
        for observer in outcome.solver.observers:
            observer.settled(outcome)
        return outcome

    return Solution(attempt(None), 0, may_edit=False) if problem.rewrite is None else _within_fuel(attempt)


def _within_fuel(attempt: Callable[[Collection[Hashable] | None], Outcome]) -> Solution[Any, Any, Any]:
    """The final rewrites depend on one another, so to commit only some would be unsound.

    Instead we solve again with only the first sites allowed. The pass pays for all of those, whether
    they fire or not, so that more fuel never allows fewer sites.
    """
    fuel = current_fuel.get()
    if fuel is not None and fuel.remaining == 0:
        return Solution(attempt(()), 0, may_edit=False)
    outcome = attempt(None)
    sites = [] if fuel is None else list(outcome.sites(outcome.solver.flow))
    if fuel is not None and len(sites) > fuel.remaining:
        del sites[fuel.remaining :]
        outcome = attempt(set(sites))
    return Solution(outcome, len(sites), may_edit=True)
