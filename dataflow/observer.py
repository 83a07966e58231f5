"""Lets a tool stand between the solver and a client's handlers. With no observer, nothing stands there."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import partial, update_wrapper
from typing import TYPE_CHECKING, Any, TypeAlias

from ..semantics import Edge
from ..semantics.scopes import holding
from .flow import BlockState, Handler, Node, Plan
from .lattice import Lattice
from .rewrite import RewriteFunction
from .view import View

if TYPE_CHECKING:
    from .outcome import Outcome
    from .solver import Solver


class Observer:
    """Watches one solve. Each hook gets what the solver would have called as `run`, and calls it."""

    def __init__(self, solver: Solver):
        self.solver = solver

    def visit(self, run: Callable[[BlockState], None], block: BlockState) -> None:
        run(block)

    def combine(self, lattice: Lattice[Any], of_values: bool, operation: str, a: Any, b: Any) -> Any:
        """A `join`, `widen` or `narrow`."""
        return getattr(lattice, operation)(a, b)

    def transfer(self, run: Handler, analysis: Any, node: Node, fact: Any) -> Any:
        return run(analysis, node, fact)

    def edge(self, run: Handler, analysis: Any, edge: Edge, fact: Any) -> Any:
        return run(analysis, edge, fact)

    def rewrite(self, run: RewriteFunction[Any], ir: View, node: Node, fact: Any) -> Any:
        return run(ir, node, fact)

    def settled(self, outcome: Outcome) -> None:
        """The facts have settled."""

    def committing(self, outcome: Outcome) -> None:
        """The IR is about to be edited."""

    def watched_lattice(self, lattice: Lattice[Any], of_values: bool) -> Lattice[Any]:
        join, widen, narrow = (
            getattr(lattice, name) and partial(self.combine, lattice, of_values, name)
            for name in ("join", "widen", "narrow")
        )
        return Lattice(join, lattice.bottom, widen, narrow)

    def watched_rewrite(self, function: RewriteFunction[Any]) -> RewriteFunction[Any]:
        return update_wrapper(partial(self.rewrite, function), function)

    def watch(self, block: BlockState) -> None:
        block.plans = [
            Plan(p.rewrite, p.transfer and partial(self.transfer, p.transfer), p.edge, p.uses, p.is_ordinary)
            for p in block.plans
        ]
        block.edge_transfer = block.edge_transfer and partial(self.edge, block.edge_transfer)


ObserverMaker: TypeAlias = Callable[["Solver"], Observer]
current_observers: ContextVar[tuple[ObserverMaker, ...]] = ContextVar("observers", default=())


def observing(*makers: ObserverMaker) -> AbstractContextManager[object]:
    """Give each solve inside one more observer from each of `makers`."""
    return holding(current_observers, (*current_observers.get(), *makers))
