"""Tells what a solve does, step by step. `--trace`, `--bisect` and `-t html` all read these steps."""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Iterable
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol, TypeAlias

from xdsl.ir import Operation, SSAValue

from ..semantics import Edge
from ..semantics.scopes import holding
from .flow import UNREACHED, BlockState, Handler, Node, number_nodes, original, place_of, results_of
from .forward import ForwardSolver
from .lattice import Lattice
from .listing import Listing
from .observer import Observer, observing
from .outcome import Outcome
from .rewrite import RewriteFunction
from .solver import Solver
from .view import View


class Step(NamedTuple):
    kind: str
    """solve, visit, transfer, edge, join, widen, narrow, guess, withdraw, settle, keep, discard or edit."""
    subject: str
    result: str = ""
    """The fact that comes out, or the replacement."""
    block: BlockState | None = None
    node: Node | None = None
    rewrite: str = ""
    fact: str = ""
    """What the rewrite was given: what was known of the operands, and the fact at that point."""

    @property
    def reason(self) -> str:
        return (
            f"{self.rewrite}, on {self.fact}"
            if self.kind in ("guess", "keep")
            else self.rewrite * (self.kind == "edit")
        )

    def __str__(self) -> str:
        indent = "" if self.kind in ("solve", "settle", "edit") else "  " if self.kind in _OUTER else "    "
        result = self.result and f" => {self.result}"
        return f"{indent}{self.kind} {self.subject}{result}{self.reason and f'  ({self.reason})'}"

    @property
    def op(self) -> Operation | None:
        """Where it is in the input."""
        return place_of(self.node) if self.block is None else original(self.block.flow, self.node)


class Source(Protocol):
    """Where steps come from: a `Tracer`, or an `Editor`."""

    listing: Listing

    def site(self, step: Step) -> Hashable: ...


Listener: TypeAlias = Callable[[Source, Step], None]
current_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())
_OUTER = ("visit", "keep", "discard")


class Tracer(Observer):
    def __init__(self, listener: Listener, solver: Solver):
        super().__init__(solver)
        self.tell = partial(listener, self)
        region = solver.graph.region
        self.function = None if region is None else region.parent
        self.listing = Listing(self.function)
        self.outcome: Outcome | None = None
        self.guesses: dict[BlockState, dict[int, Step]] = {}
        self.doubted: dict[BlockState, dict[int, Step]] = {}
        """The guesses of a block's previous visit that the present one has not yet come to."""
        self.tell(Step("solve", f"{self.listing.title} by {solver.client}"))

    def show(self, fact: Any) -> str:
        return self.listing.fact(fact if fact is UNREACHED else self.solver.analysis.show(fact))

    def show_with(self, values: Iterable[SSAValue], fact: Any) -> str:
        ir, text = self.solver.ir, self.listing.fact
        known = (
            (v, ir.constant(v) if ir.fact_of(v) is None else ir.fact_of(v)) for v in dict.fromkeys(values)
        )
        return "".join(f"{text(v)}: {text(of)} | " for v, of in known if of is not None) + self.show(fact)

    def visit(self, run: Callable[[BlockState], None], block: BlockState) -> None:
        # Going backward, or where facts narrow, the visit itself works out what it starts from.
        fact = self.show(block.fact) if type(self.solver) is ForwardSolver else ""
        self.tell(Step("visit", self.listing.label(block.label), fact, block=block))
        self.doubted[block], self.guesses[block] = self.guesses.get(block, {}), {}
        run(block)
        for key in list(self.doubted[block]):
            self.withdraw(block, key)

    def withdraw(self, block: BlockState, key: int) -> None:
        if (guess := self.doubted[block].pop(key, None)) is not None:
            self.tell(guess._replace(kind="withdraw"))

    def combine(self, lattice: Lattice[Any], of_values: bool, operation: str, a: Any, b: Any) -> Any:
        result = super().combine(lattice, of_values, operation, a, b)
        show = self.listing.fact if of_values else self.show
        self.tell(Step(operation, f"{show(a)} with {show(b)}", show(result), block=self.solver.ir.block))
        return result

    def transfer(self, run: Handler, analysis: Any, node: Node, fact: Any) -> Any:
        ir = self.solver.ir
        if ir.journal.is_muted:
            return run(analysis, node, fact)
        self.withdraw(ir.block, id(node))
        result = run(analysis, node, fact)
        text = self.show_with(getattr(node, "results", ()), result)
        self.tell(Step("transfer", self.listing.line(node), text, ir.block, node))
        return result

    def edge(self, run: Handler, analysis: Any, edge: Edge, fact: Any) -> Any:
        ir, result = self.solver.ir, run(analysis, edge, fact)
        if not ir.journal.is_muted:
            subject = f"to {self.listing.label(edge.target)}"
            self.tell(Step("edge", subject, self.show(result), ir.block, edge.op))
        return result

    def rewrite(self, run: RewriteFunction[Any], ir: View, node: Node, fact: Any) -> Any:
        self.solver.ir.explanation = getattr(run, "__name__", "")
        if (replacement := run(ir, node, fact)) is None:
            return None
        block, text = self.solver.ir.block, self.listing.replacement(replacement)
        if (previous := self.doubted[block].get(id(node))) is not None and previous.result == text:
            del self.doubted[block][id(node)]
        self.withdraw(block, id(node))
        given = self.show_with(node.operands if isinstance(node, Operation) else results_of(node), fact)
        guess = Step("guess", self.listing.line(node), text, block, node, self.solver.ir.explanation, given)
        self.guesses[block][id(node)] = guess
        self.tell(guess)
        return replacement

    def settled(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.tell(Step("settle", self.listing.title))

    def committing(self, outcome: Outcome) -> None:
        for block in outcome.blocks(self.solver.flow):
            for key in block.drafts:
                self.tell(self.guesses[block].pop(key)._replace(kind="keep"))
        for guesses in self.guesses.values():
            for guess in guesses.values():
                self.tell(guess._replace(kind="discard"))

    def site(self, step: Step) -> Hashable:
        """Names the node of a step in the same way on every run over the same text."""
        assert step.block is not None
        flow, node, path = step.block.flow, step.node, list[int]()
        while flow.owner is not None:
            path.append(flow.positions[id(node)])
            flow, node = flow.owner.flow, flow.node
        return self._positions[id(node)], *path

    @cached_property
    def _positions(self) -> dict[int, int]:
        ops = [inner for op in self.solver.graph.walk() for inner in op.walk()]
        labels = [
            *self.solver.graph.labels,
            *(b for op in ops for region in op.regions for b in region.blocks),
        ]
        return number_nodes(ops, labels)


@contextmanager
def tracing(listener: Listener) -> Generator[None]:
    """Call `listener` at each step of each solve inside, and at each direct edit. A step prints as a line."""
    with (
        holding(current_listeners, (*current_listeners.get(), listener)),
        observing(partial(Tracer, listener)),
    ):
        yield
