"""Folds the comparisons, branches and other ops that the ranges of integers decide."""

from typing import cast

from xdsl.dialects.builtin import i1
from xdsl.ir import Operation

from .. import dataflow as df
from .. import semantics as sem
from ..semantics import raw
from .ranges import Known, Ranges
from .relations import fold_relations
from .surroundings import Surroundings, function_pass


def _constant(interval: df.Interval | None) -> df.Replacement | None:
    return df.Constant(interval.low) if interval is not None and interval.low == interval.high else None


@df.rewrite(sem.Compute)
def fold_by_range(ir: df.View, op: Operation, known: Known) -> df.Replacement | None:
    ranges, model = cast(Ranges, ir.env), cast(sem.Compute, sem.model_of(op))
    if model.fails is not None and model.fails(op, ir.constant):
        return None
    return _constant(ranges.compute(op, known)) or _chosen_operand(ranges, op, model, known)


def _chosen_operand(ranges: Ranges, op: Operation, model: sem.Compute, known: Known) -> df.Replacement | None:
    if model.operation not in ("select", "smin", "smax", "umin", "umax", "srem", "urem"):
        return None
    first, second, *third = raw.operands(op)
    a, b = ranges.passed(first, known), ranges.passed(second, known)
    if a is not None and third:
        return df.Values(second if a.low else third[0]) if a.low == a.high else None
    name = str(model.operation)
    if (
        a is None
        or b is None
        or second.type == i1
        or (name not in ("smin", "smax") and min(a.low, b.low) < 0)
    ):
        return None
    if name.endswith("rem"):
        return df.Values(first) if a.high < b.low else None
    if a.high <= b.low or b.high <= a.low:
        return df.Values(first if (a.high <= b.low) == name.endswith("min") else second)
    return None


def fold_ranges(function: Operation, surroundings: Surroundings) -> bool:
    """The solver removes the edges that the analysis finds dead."""
    ranges = Ranges()
    return df.rewrite_function(ranges, function, fold_by_range, env=ranges)


FoldRanges = function_pass("hoopl-ranges", fold_relations, fold_ranges)
