"""Evaluates the guard of a match, and builds its right side."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from xdsl.ir import Operation, SSAValue

from ... import semantics as sem
from ...dataflow import Graph, Interval, Replacement, Values, View
from ...semantics import raw
from ...semantics.constants import int_width
from ..interval_arithmetic import compute, limits
from .matching import Match
from .rule import Body


def bound_values(found: Match, body: Body) -> dict[SSAValue, SSAValue]:
    """The program's value for each value of an instance's left side."""
    pairs = zip(found.rule.values, body.values)
    return {value: found.values[id(pattern)] for pattern, value in pairs if id(pattern) in found.values}


def guard_holds(
    ir: View, body: Body, bound: dict[SSAValue, SSAValue], range_of: Callable[[SSAValue], Interval | None]
) -> bool | None:
    """None if the constants and the ranges do not decide it."""
    known: dict[SSAValue, Any] = {}

    def lookup(value: SSAValue) -> Any:
        """An `Interval`, a `Float`, or None."""
        if value not in known:
            constant = ir.constant(bound[value]) if value in bound else sem.literal(value)
            width = int_width(value.type)
            if constant is None and width:
                known[value] = (range_of(bound[value]) if value in bound else None) or limits(width)
            else:
                known[value] = Interval(constant, constant) if width else constant
        return known[value]

    for op in body.guard:
        if isinstance(model := sem.model_of(op), sem.Compute):
            operands = [lookup(value) for value in op.operands]
            exact = [(x.low if x.low == x.high else None) if isinstance(x, Interval) else x for x in operands]
            if None not in exact:
                for result, constant in zip(op.results, model.evaluate(op, cast(Any, exact)) or ()):
                    known[result] = Interval(constant, constant) if isinstance(constant, int) else constant
            elif all(isinstance(each, Interval) for each in operands):
                width = int_width(op.results[0].type) if len(op.results) == 1 else 0
                known.update({op.results[0]: compute(op, model, operands, width)} if width else {})
    low, high = (1, 1) if body.condition is None else lookup(body.condition)
    return bool(low) if low == high else None


def right_side(
    ir: View, body: Body, bound: dict[SSAValue, SSAValue], absorbed: Sequence[Operation]
) -> Replacement:
    """Ops on constants alone are folded on the way."""
    if not body.to_build and not absorbed and body.results:
        return Values(*[bound[value] for value in body.results])
    values, ops = dict(bound), list[Operation]()
    constants = {value: c for value, ours in bound.items() if (c := ir.constant(ours)) is not None}

    def made(value: SSAValue) -> SSAValue:
        if value not in values:
            ops.append(ir.build.constant(constants[value], value.type))
            values[value] = ops[-1].results[0]
        return values[value]

    for op in body.to_build:
        model, results = sem.model_of(op), None
        if isinstance(model, sem.Literal) and (constant := model.value(op)) is not None:
            results = (constant,)
        elif isinstance(model, sem.Compute) and all(value in constants for value in op.operands):
            results = model.evaluate(op, [constants[value] for value in op.operands])
        if results is not None:
            constants.update(zip(op.results, results))
            continue
        for value in raw.all_operands(op):
            if value in constants:
                made(value)
        ops.append(op.clone(values, clone_name_hints=False))
    if not ops and not absorbed and body.results:
        return Values(*(constants[value] if value in constants else values[value] for value in body.results))
    results = [made(value) for value in body.results]
    return Graph.middle(*ops).giving(*results).absorbing(*absorbed)
