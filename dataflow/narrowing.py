"""The solver going forward, for lattices that narrow.

A fact that can shrink cannot be accumulated. So each block keeps the latest fact of each of its edges,
and joins them afresh when it is visited. The head of a cycle widens while that grows, and narrows when
it has stopped, as in Apinis, Seidl and Vojdani, "How to Combine Widening and Narrowing for Non-monotonic
Systems of Equations". Every narrowing is followed by another trip, which remakes the drafts and
checks the result, and all that happens before the code after the loop is visited.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, reduce
from typing import Any, TypeAlias

from ..semantics import Edge
from .flow import UNREACHED, BlockState, Flow, queue
from .forward import ForwardSolver
from .lattice import Lattice

_Arrival: TypeAlias = tuple[Any, list[Any] | None]
"""A fact, and what holds of each value that the edge passes."""


class NarrowingSolver(ForwardSolver):
    @cached_property
    def arrivals(self) -> dict[BlockState, dict[object, tuple[_Arrival, int]]]:
        """For each block and each source: what it last sent, and its rank."""
        return {}

    @cached_property
    def sent(self) -> dict[tuple[BlockState, BlockState], tuple[int, int]]:
        """For a source and a target: the source's last visit, and how many facts that has sent there."""
        return {}

    @cached_property
    def widened(self) -> dict[Flow, list[tuple[BlockState, int]]]:
        """The heads that have yet to try narrowing, innermost last, with the last rank of their cycles."""
        return defaultdict(list)

    @cached_property
    def both(self) -> Lattice[_Arrival]:
        lattice, values = self.lattice, self.values

        def lift(name: str, default: int) -> Any:
            on_facts, on_values = getattr(lattice, name), values and getattr(values, name)

            def operation(a: _Arrival, b: _Arrival) -> _Arrival:
                fact = (a, b)[default][0] if on_facts is None else on_facts(a[0], b[0])
                if on_values is None or a[1] is None or b[1] is None:
                    return fact, None if name == "join" else (a, b)[default][1]
                return fact, [None if x is None or y is None else on_values(x, y) for x, y in zip(a[1], b[1])]

            return operation

        return Lattice(lift("join", 1), None, lift("widen", 1), lift("narrow", 0))

    def enter(self, block: BlockState, fact: Any) -> None:
        self.arrivals.setdefault(block, {})[None] = (fact, None), -1
        queue(block)

    def send(self, source: BlockState, target: BlockState, fact: Any, edge: Edge | None) -> None:
        if target.rank < 0:
            return super().send(source, target, fact, edge)
        passed = None if edge is None or not edge.arguments else self.passed(edge.arguments, fact)
        position, fact = self.leave_replacements(source, target, fact)
        arrivals = self.arrivals.setdefault(target, {})
        # Many edges of one terminator may lead here.
        visit, count = self.sent.get((source, target), (0, 0))
        key = source, count * (visit == source.visits)
        self.sent[source, target] = source.visits, key[1] + 1
        previous = arrivals.get(key)
        arrivals[key] = (fact, passed), position.rank
        if previous is None or previous[0] != (fact, passed):
            queue(target)

    def visit(self, block: BlockState) -> None:
        arrivals, both = self.arrivals[block].values(), self.both
        new = reduce(both.join, [arrival for arrival, _ in arrivals])
        widened, worklist = self.widened[block.flow], block.flow.worklist
        if block.fact is not UNREACHED and (end := max(rank for _, rank in arrivals)) >= block.rank:
            old = block.fact, block.incoming
            # What grows outside the cycle is no reason to widen.
            base = reduce(both.join, [arrival for arrival, rank in arrivals if rank < block.rank], old)
            joined = both.join(base, new)
            if joined != base and both.widen is not None:
                new = both.widen(base, joined)
                if new != joined and (block, end) not in widened:
                    widened.append((block, end))
            else:
                new = base if base != old else self.narrowed(block, both, old, new)
                if base == old and widened and widened[-1][0] is block:
                    widened.pop()
        block.fact, block.incoming = new
        super().visit(block)
        # The trip after a widening may bring nothing new, and then nothing else would queue the head.
        if widened and (not worklist or worklist[0] > widened[-1][1]):
            queue(widened.pop()[0])
