"""The interval that each integer lies in.

What an op gives holds everywhere. What a branch teaches holds at a point, as do the variables' intervals.
"""

from collections import deque
from typing import TypeAlias, cast

from xdsl.ir import Operation, SSAValue

from .. import dataflow as df
from .. import semantics as sem
from ..dataflow import UNREACHED, Interval
from ..semantics import raw
from ..semantics.constants import int_width
from ..semantics.variables import cell_type
from .interval_arithmetic import NEGATIONS, assume, compute, limits

Known: TypeAlias = df.SharedMap[SSAValue, Interval]


class Ranges(df.Forward[Known]):
    def __init__(self) -> None:
        self._landmarks: deque[int] = deque(maxlen=9)
        """Where widening stops: round the latest bounds that some test has yet to see passed."""
        intervals = df.intervals(self._landmarks)
        self.lattice, self.values = df.maps(intervals), intervals

    def start(self) -> Known:
        return df.SharedMap()

    def show(self, known: Known) -> object:
        """Only what says more than is known everywhere."""
        nothing = self.start()
        return {v: here for v in known if (here := self.passed(v, known)) != self.passed(v, nothing)}

    def passed(self, value: SSAValue, known: Known) -> Interval | None:
        """The interval of an integer or a variable at a point. None for any other type."""
        width = int_width(raw.type_of(value))
        if not width and self.ir.is_variable(value):
            width = int_width(cell_type(value) or value.type)
        return self._interval(value, width, known) if width else None

    def _interval(self, value: SSAValue, width: int, known: Known) -> Interval:
        if (constant := self.ir.constant(value)) is not None:
            return Interval(constant, constant)
        interval = full = limits(width)
        for claim in (self.ir.fact_of(value), known.get(value)):
            if claim is not None:
                # Widening knows no widths, so a claim may go past the type's limits.
                is_inside = interval[0] <= claim[0] and claim[1] <= interval[1]
                interval = claim if is_inside else interval.meet(claim) or full
        return interval

    @df.evaluates(sem.Compute)
    def compute(self, op: Operation, known: Known) -> Interval | None:
        if len(op.results) != 1 or not (width := int_width(raw.type_of(raw.nth(op.results, 0)))):
            return None
        operands: list[Interval] = []
        for value in raw.operands(op):
            if not (source := int_width(raw.type_of(value))):
                return limits(width)
            operands.append(self._interval(value, source, known))
        return compute(op, cast(sem.Compute, sem.model_of(op)), operands, width)

    @df.evaluates(sem.Read)
    def read(self, op: Operation, known: Known) -> Interval | None:
        width = int_width(raw.type_of(raw.nth(op.results, 0)))
        return self._interval(self.ir.variable(op), width, known) if width else None

    @df.transfers(sem.Declare)
    def declare(self, op: Operation, known: Known) -> Known:
        value = sem.initial_value(op)
        return known.set(self.ir.variable(op), Interval(value, value) if isinstance(value, int) else None)

    @df.transfers(sem.Write)
    def write(self, op: Operation, known: Known) -> Known:
        return known.set(self.ir.variable(op), self.passed(self.ir.stored(op), known))

    @df.edges_from(sem.Branch, sem.Counted, sem.Yield)
    def learn_from_edge(self, edge: sem.Edge, known: Known) -> Known:
        if edge.selector is not None:
            return self._learn_from_branch(edge, edge.selector, known)
        model = sem.model_of(edge.op)
        bounds = model.bounds(edge.op) if isinstance(model, sem.Counted) else sem.loop_entered(edge)
        if bounds is None:
            return known
        width = int_width(bounds.counter.type)
        start, stop, step = (self._interval(value, width, known) for value in bounds[1:])
        if edge.target is edge.op:
            return known if start.high >= stop.low else UNREACHED
        last = stop.high - 1
        if start.low == start.high and 0 < step.low == step.high:
            last -= (last - start.low) % step.low
        return known.set(bounds.counter, Interval(start.low, last)) if start.low <= last else UNREACHED

    def _learn_from_branch(self, edge: sem.Edge, selector: SSAValue, known: Known) -> Known:
        if (possible := self.passed(selector, known)) is None:
            return known
        if edge.value is None:
            count = possible.high - possible.low + 1
            is_covered = (
                sum(c is not None and possible.low <= c <= possible.high for c in {*edge.others}) == count
            )
            return UNREACHED if is_covered else known
        test = self.ir.definition(selector)
        model = None if test is None else sem.model_of(test)
        if test is not None and isinstance(model, sem.Compare):
            known = self._learn_from_test(test, model, bool(edge.value), known)
        if known is UNREACHED or not possible.low <= edge.value <= possible.high:
            return UNREACHED
        return self._learn(selector, Interval(edge.value, edge.value), known)

    def _learn_from_test(self, test: Operation, model: sem.Compare, holds: bool, known: Known) -> Known:
        left, right = raw.operands(test)
        if not (width := int_width(raw.type_of(left))):
            return known
        predicate = model.predicate(test) if holds else NEGATIONS[model.predicate(test)]
        a, b = self._interval(left, width, known), self._interval(right, width, known)
        refined = assume(predicate, a, b, width=width)
        for value, interval in ((left, a), (right, b)):
            if refined is None and isinstance(constant := self.ir.constant(value), int):
                self._mark(constant - 1, constant, constant + 1)
            elif interval == limits(width) and a != b:
                self._mark(interval.low + 1, interval.high - 1)  # So that a step from there does not wrap.
        if refined is None:
            return UNREACHED
        for value, interval in zip((left, right), refined):
            known = self._learn(value, interval, known)
        return known

    def _mark(self, *bounds: int) -> None:
        self._landmarks.extend([bound for bound in bounds if bound not in self._landmarks])

    def _learn(self, value: SSAValue, interval: Interval, known: Known) -> Known:
        if self.ir.constant(value) is not None:
            return known
        if (variable := self.ir.variable_holding(value)) is not None:
            known = known.set(variable, interval)
        return known if value.has_one_use() else known.set(value, interval)
