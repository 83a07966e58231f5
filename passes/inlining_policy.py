"""What `hoopl-optimize` inlines beside the small and the marked functions, while its budget lasts."""

from typing import Any

from xdsl.ir import Operation

from .. import dataflow as df
from .. import semantics as sem
from ..dataflow.call_graph import function_name
from ..semantics import raw
from .const_prop import Constants
from .references import References
from .rules.inliner import can_inline, is_small, mark_of, pasted
from .rules.phase import Phase
from .surroundings import Budget, Surroundings, size_of

MAX_INLINED = 400
"""The ops of a function that is inlined with no mark."""
MAX_UNFOLDED = 100
"""The ops that a function may grow to by inlining itself."""


@df.rewrite(sem.Call)
def _inline_recursion(ir: df.View, call: Operation, fact: Any) -> df.Replacement | None:
    return pasted(ir, call, ir.env) if _calls(call, function_name(ir.env)) else None


def _calls(op: Operation, name: str) -> bool:
    return isinstance(model := sem.model_of(op), sem.Call) and model.callee(op) == name


class InliningPolicy:
    def __init__(self, surroundings: Surroundings, phase: Phase):
        self.surroundings, self.phase, self.references = surroundings, phase, References(surroundings)
        self.budget = surroundings.for_bodies
        self.effort = Budget(surroundings.size + MAX_INLINED)
        """What is inlined is optimized again. Down a chain of only calls that is so even if nothing grows."""

    def consider(self, function: Operation) -> None:
        """Decide on a function that is done. Its callers are still as they were when this was made."""
        name, size, inliner = function_name(function), size_of(function), self.phase.inliner
        calls = self.references.calls[name]
        if inliner is None or not calls or self._is_recursive(function) or not self._may_inline(function):
            return
        growth = size * (len(calls) - self.references.is_closed(name)) - 2 * len(calls)
        if is_small(function):
            self.budget.ops -= growth
        elif size <= MAX_INLINED and size * len(calls) <= self.effort.ops and self.budget.take(growth):
            self.effort.take(size * len(calls))
            inliner.chosen.add(function)

    def inline_into_itself(self, function: Operation) -> bool:
        """One level. That halves the calls, and shows equal ones to `hoopl-cse`."""
        if not self._is_recursive(function) or not self._may_inline(function):
            return False
        name, ops, size = function_name(function), raw.ops_under(function), size_of(function)
        growth = size * sum(_calls(op, name) for op in ops)
        has_cells = any(isinstance(sem.model_of(op), sem.Slot) for op in ops)
        if has_cells or name in self.surroundings.reserved or not 0 < growth <= MAX_UNFOLDED - size:
            return False
        return self.budget.take(growth) and df.rewrite_function(
            Constants(), function, _inline_recursion, env=function
        )

    def _is_recursive(self, function: Operation) -> bool:
        return self.phase.calls.numbers[id(function)] in self.phase.calls.recursive

    def _may_inline(self, function: Operation) -> bool:
        return mark_of(function).activation.is_active(self.phase.number) and can_inline(function)
