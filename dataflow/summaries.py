"""One summary for each function of a module, found bottom-up over the call graph."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Generic, TypeVar

from xdsl.ir import Operation

from ..semantics import Call, CompileError, Function, defined_functions, model_of
from .lattice import Lattice
from .order import depth_first, loop_heads, loop_order
from .solver import MAX_VISITS

S = TypeVar("S")


class Summaries(Generic[S]):
    """`summarize(function, summaries)` gives one function's summary from those of its callees.

    A callee comes before its callers. Functions that call one another start from the lattice's bottom,
    and are summarized again until nothing changes. `unknown` is the summary of a function with no body
    here, and of an indirect call.
    """

    def __init__(
        self,
        module: Operation,
        lattice: Lattice[S],
        summarize: Callable[[Operation, Summaries[S]], S],
        unknown: S,
    ):
        if lattice.bottom is None:
            raise ValueError("recursion starts from the bottom of the lattice, so it needs one")
        self._unknown = unknown
        self.functions = functions = defined_functions(module)
        self._numbers = {id(function): number for number, function in enumerate(functions)}
        self._by_name = {(id(function.parent), _name(function)): n for n, function in enumerate(functions)}
        callees = [
            list(dict.fromkeys(n for op in function.walk() if (n := self._callee(op)) is not None))
            for function in functions
        ]
        head = depth_first(callees, range(len(functions))).loop_head
        self._recursive = loop_heads(callees, head) | {n for n, outer in enumerate(head) if outer >= 0}
        self._summaries = [lattice.bottom() for _ in functions]
        self._solve(callees, lattice, summarize)

    def of(self, function: Operation) -> S:
        number = self._numbers.get(id(function))
        return self._unknown if number is None else self._summaries[number]

    def of_call(self, call: Operation) -> S:
        number = self._callee(call)
        return self._unknown if number is None else self._summaries[number]

    def is_recursive(self, function: Operation) -> bool:
        """Whether it is on a cycle of direct calls."""
        return self._numbers.get(id(function)) in self._recursive

    def _callee(self, op: Operation) -> int | None:
        if not isinstance(model := model_of(op), Call):
            return None
        caller = op.parent_op()
        while caller is not None and not isinstance(model_of(caller), Function):
            caller = caller.parent_op()
        # A call in a replacement is in no function yet.
        scope = (caller or self.functions[0]).parent
        return self._by_name.get((id(scope), model.callee(op) or ""))

    def _solve(
        self, callees: list[list[int]], lattice: Lattice[S], summarize: Callable[[Operation, Summaries[S]], S]
    ) -> None:
        order = loop_order(callees, range(len(callees)), backward=True)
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
            if number in self._recursive:
                new = lattice.join(old, new)
                new = lattice.widen(old, new) if lattice.widen is not None and visits[number] else new
            visits[number] += 1
            if visits[number] > MAX_VISITS + len(order):
                message = f"the summary of @{_name(function)} does not converge: give its lattice a `widen`"
                raise CompileError(message, function)
            if new != old:
                self._summaries[number] = new
                for caller in set(callers[number]) - queued:
                    queued.add(caller)
                    heappush(worklist, caller)


def _name(function: Operation) -> str:
    model = model_of(function)
    assert isinstance(model, Function)
    return model.name(function)
