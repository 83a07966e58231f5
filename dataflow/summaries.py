"""One summary for each function of a module, found bottom-up over the call graph."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from heapq import heappop, heappush
from typing import Generic, TypeVar

from xdsl.ir import Operation

from ..semantics import CompileError
from .call_graph import CallGraph, function_name
from .lattice import Lattice
from .solver import MAX_VISITS

S = TypeVar("S")


class Summaries(Generic[S]):
    """`summarize(function, summaries)` gives one function's summary from those of its callees.

    A callee comes before its callers. Functions that call one another start from the lattice's bottom,
    and are summarized again until nothing changes. `unknown` is the summary of an indirect call, and of a
    function with no body here unless `declared(function)` gives one.
    """

    def __init__(
        self,
        module: Operation,
        lattice: Lattice[S],
        summarize: Callable[[Operation, Summaries[S]], S],
        unknown: S,
        declared: Callable[[Operation], S | None] = lambda function: None,
    ):
        if lattice.bottom is None:
            raise ValueError("recursion starts from the bottom of the lattice, so it needs one")
        self._unknown, self._summarize, self._declared = unknown, summarize, cache(declared)
        self.graph = CallGraph(module)
        self.functions = self.graph.functions
        self._summaries = [lattice.bottom() for _ in self.functions]
        self._solve(lattice, summarize)

    def of(self, function: Operation) -> S:
        if (number := self.graph.numbers.get(id(function))) is not None:
            return self._summaries[number]
        return self._unknown if (summary := self._declared(function)) is None else summary

    def of_call(self, call: Operation) -> S:
        if (number := self.graph.callee(call)) is not None:
            return self._summaries[number]
        return self._unknown if (function := self.graph.declaration(call)) is None else self.of(function)

    def refresh(self, function: Operation) -> None:
        """Summarize a function again after a change, and leave the summaries of its callers as they are."""
        self._summaries[self.graph.numbers[id(function)]] = self._summarize(function, self)

    def is_recursive(self, function: Operation) -> bool:
        """Whether it is on a cycle of direct calls."""
        return self.graph.numbers.get(id(function)) in self.graph.recursive

    def _solve(self, lattice: Lattice[S], summarize: Callable[[Operation, Summaries[S]], S]) -> None:
        order, callees = self.graph.bottom_up, self.graph.callees
        callers: list[list[int]] = [[] for _ in order]
        for rank, number in enumerate(order):
            for callee in callees[number]:
                callers[callee].append(rank)
        worklist, visits = list(range(len(order))), [0] * len(order)
        queued = set(worklist)
        while worklist:
            queued.remove(rank := heappop(worklist))
            function, old = self.functions[number := order[rank]], self._summaries[number]
            new = summarize(function, self)
            if number in self.graph.recursive:
                new = lattice.join(old, new)
                new = lattice.widen(old, new) if lattice.widen is not None and visits[number] else new
            visits[number] += 1
            if visits[number] > MAX_VISITS + len(order):
                message = f"the summary of @{function_name(function)} does not converge: it needs a `widen`"
                raise CompileError(message, function)
            if new != old:
                self._summaries[number] = new
                for caller in set(callers[number]) - queued:
                    queued.add(caller)
                    heappush(worklist, caller)
