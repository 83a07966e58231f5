"""Checks the laws that the solver relies on: on facts of your choice, or on those that a solve meets."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import AbstractContextManager, suppress
from functools import cached_property, partial
from itertools import product
from typing import Any, NoReturn, TypeAlias

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ..semantics import CompileError, Edge, raw
from .analysis import Forward
from .bit_set import BitSet
from .flow import UNREACHED, Handler, Node, original, results_of
from .lattice import Lattice
from .listing import Listing
from .observer import Observer, observing
from .rewrite import RewriteFunction
from .shared_map import SharedMap
from .solver import Solver
from .view import View

_RECENT = 3
"""How many other facts each one is tried against during a solve."""

_Fail: TypeAlias = Callable[..., NoReturn]
"""`fail(law, name=fact, …)`"""


class LawError(CompileError, AssertionError):
    """A lattice or a transfer breaks a law. The message has the counterexample."""


def check_laws(
    lattice: Lattice[Any], facts: Iterable[Any], transfers: Iterable[Callable[[Any], Any]] = ()
) -> None:
    """Raise a `LawError` unless the laws hold of every one, two and three of `facts`."""
    samples, show = list(facts), Listing(None).fact

    def fail(law: str, **example: Any) -> NoReturn:
        raise LawError(_message(law, example, show))

    for a, b in product(samples, repeat=2):
        _check_join(lattice, a, b, samples, fail)
    for transfer in transfers:
        results = [_checking_input(transfer, fact, "a transfer", fail) for fact in samples]
        for low, high in product(zip(samples, results), repeat=2):
            if lattice.is_below(low[0], high[0]):
                _check_monotone(lattice, "a transfer", low, high, fail)


def checking_laws() -> AbstractContextManager[object]:
    """Have each solve inside raise a `LawError` if a law fails on the facts that it meets."""
    return observing(_Checker)


def _check_join(lattice: Lattice[Any], a: Any, b: Any, others: Iterable[Any], fail: _Fail) -> None:
    join = lattice.join
    for other in (b, *others):
        _checking_input(lambda both: join(*both), (a, other), "join", fail)
    ab = join(a, b)
    for x in (a, b):
        if join(x, x) != x:
            fail("join is not idempotent", **{"a": x, "join(a, a)": join(x, x)})
        if lattice.bottom is not None and not (join(bottom := lattice.bottom(), x) == x == join(x, bottom)):
            fail(
                "bottom is not the unit of join",
                **{"a": x, "bottom": bottom, "join(bottom, a)": join(bottom, x)},
            )
    if ab != join(b, a):
        fail("join is not commutative", **{"a": a, "b": b, "join(a, b)": ab, "join(b, a)": join(b, a)})
    for c in others:
        if (left := join(ab, c)) != (right := join(a, join(b, c))):
            sides = {"join(join(a, b), c)": left, "join(a, join(b, c))": right}
            fail("join is not associative", a=a, b=b, c=c, **sides)
    if lattice.widen is not None and not lattice.is_below(ab, wide := lattice.widen(a, ab)):
        fail("widen goes down", **{"a": a, "b": ab, "widen(a, b)": wide})
    if lattice.narrow is not None:
        narrow = lattice.narrow(ab, b)
        if not (lattice.is_below(b, narrow) and lattice.is_below(narrow, ab)):
            fail("narrow does not stay between its inputs", **{"a": ab, "b": b, "narrow(a, b)": narrow})


def _check_monotone(
    lattice: Lattice[Any], what: str, low: Sequence[Any], high: Sequence[Any], fail: _Fail
) -> None:
    """Each of `low` and `high` is an input with its output."""
    if low[1] is not UNREACHED and (high[1] is UNREACHED or not lattice.is_below(low[1], high[1])):
        example = {"a": low[0], "b": high[0], "f(a)": low[1], "f(b)": high[1]}
        fail(f"{what} is not monotone: a is below b, but f(a) is not below f(b)", **example)


def _checking_input(function: Callable[[Any], Any], fact: Any, what: str, fail: _Fail) -> Any:
    before = _snapshot(fact)
    result = function(fact)
    if _snapshot(fact) != before:
        fail(f"{what} changes its input", before=before, after=_snapshot(fact))
    return result


def _snapshot(fact: Any) -> Any:
    """A copy that an edit in place does not reach. `deepcopy` would copy the IR that a fact mentions."""
    if isinstance(fact, SSAValue | Block | Operation | Attribute | BitSet | SharedMap | type):
        return fact
    if isinstance(fact, Mapping):
        return {key: _snapshot(value) for key, value in fact.items()}
    if isinstance(fact, Set):
        return frozenset(fact)
    if isinstance(fact, list | tuple):
        return tuple(map(_snapshot, fact))
    names = [*getattr(fact, "__dict__", ()), *getattr(fact, "__slots__", ())]
    return {name: _snapshot(getattr(fact, name, None)) for name in names if name[0] != "_"} or fact


def _message(law: str, example: Mapping[str, Any], show: Callable[[Any], str]) -> str:
    return law + "".join(f"\n  {name} = {show(fact)}" for name, fact in example.items())


class _Checker(Observer):
    def __init__(self, solver: Solver):
        super().__init__(solver)
        analysis = solver.analysis
        self.lattices = analysis.lattice, analysis.values if isinstance(analysis, Forward) else None
        self.recent: tuple[deque[Any], deque[Any]] = deque(maxlen=_RECENT), deque(maxlen=_RECENT)
        """The latest distinct facts at points, and about values."""
        self.inputs: dict[object, Any] = {}
        self.evaluations: dict[int, tuple[Any, list[Any], list[Any], list[Any]]] = {}

    @cached_property
    def listing(self) -> Listing:
        region = self.solver.graph.region
        return Listing(None if region is None else region.parent)

    def fail(self, node: Node | None, law: str, **example: Any) -> NoReturn:
        block = self.solver.ir.block
        message = _message(f"in {self.solver.name}, {law}", example, self.listing.fact)
        raise LawError(message, original(block.flow, node or block.terminator))

    def meet(self, fact: Any, of_values: bool = False) -> None:
        """Try a new fact against the latest ones, whether or not the solver ever joins them."""
        lattice, recent = self.lattices[of_values], self.recent[of_values]
        if lattice is not None and fact is not UNREACHED and fact not in recent:
            for other in recent or (fact,):
                _check_join(lattice, other, fact, recent, partial(self.fail, None))
            recent.append(fact)

    def combine(self, lattice: Lattice[Any], of_values: bool, operation: str, a: Any, b: Any) -> Any:
        if (own := self.lattices[of_values]) is not None:
            _check_join(own, a, b, self.recent[of_values], partial(self.fail, None))
        return super().combine(lattice, of_values, operation, a, b)

    def transfer(self, run: Handler, analysis: Any, node: Node, fact: Any) -> Any:
        result = self.check("the transfer", partial(run, analysis, node), node, id(node), fact)
        if isinstance(node, Operation) and not self.solver.ir.journal.is_muted:
            self.check_evaluation(node, fact)
        return result

    def edge(self, run: Handler, analysis: Any, edge: Edge, fact: Any) -> Any:
        return self.check("the edge transfer", partial(run, analysis, edge), edge.op, id(edge), fact)

    def rewrite(self, run: RewriteFunction[Any], ir: View, node: Node, fact: Any) -> Any:
        return _checking_input(partial(run, ir, node), fact, "the rewrite", partial(self.fail, node))

    def check(self, what: str, function: Callable[[Any], Any], node: Node, key: object, fact: Any) -> Any:
        lattice, ir, fail = self.lattices[0], self.solver.ir, partial(self.fail, node)
        if ir.journal.is_muted:
            return function(fact)
        result = _checking_input(function, fact, what, fail)
        self.meet(fact)
        self.meet(result)
        # Only a weaker fact is sure to make sense here, unless it is one that was here before.
        others = [lattice.join(fact, other) for other in self.recent[0]]
        earlier = self.inputs.get(key, fact)
        others += [earlier] if lattice.narrow is None and lattice.is_below(earlier, fact) else []
        for other in others:
            if other != fact:
                # A weaker fact may still lack what this transfer looks up.
                with suppress(LookupError), ir.probing(results_of(node)):
                    probe, real = (other, function(other)), (fact, result)
                    low, high = (probe, real) if other is earlier else (real, probe)
                    _check_monotone(lattice, what, low, high, fail)
        self.inputs[key] = fact
        return result

    def check_evaluation(self, op: Operation, fact: Any) -> None:
        """Compare what this visit and the one before knew of the operands, and found of the results."""
        values, ir = self.lattices[1], self.solver.ir
        if values is None or not op.results or op.regions:
            return
        operands, results = ([ir.fact_of(value) for value in side] for side in (raw.operands(op), op.results))
        for known in results:
            if known is not None:
                self.meet(known, of_values=True)
        constants = [ir.constant(value) for value in raw.operands(op)]
        previous = self.evaluations.get(id(op))
        self.evaluations[id(op)] = fact, constants, operands, results

        def all_below(lows: list[Any], highs: list[Any]) -> bool:
            return all(b is None or (a is not None and values.is_below(a, b)) for a, b in zip(lows, highs))

        if previous is None or previous[1] != constants or not self.lattices[0].is_below(previous[0], fact):
            return
        if all_below(previous[2], operands) and not all_below(previous[3], results):
            example = {"a": previous[2], "b": operands, "f(a)": previous[3], "f(b)": results}
            self.fail(op, "evaluate is not monotone: a is below b, but f(a) is not below f(b)", **example)
