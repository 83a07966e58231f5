"""What integer ops and comparisons make of intervals. Integers are signed, except that an i1 is 0 or 1."""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product, starmap
from typing import cast

from xdsl.ir import Operation

from ..dataflow import Interval
from ..semantics import Compare, Compute, raw
from ..semantics.constants import int_width

_EXACT: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "shl": operator.lshift,
}
_SIGNED = {"smin", "smax", "ashr", "sext", "sdiv", "floor_sdiv", "ceil_sdiv", "wrapping_floor_sdiv"}
_UNSIGNED = {"umin", "umax", "lshr", "zext", "udiv", "ceil_udiv"}
"""These, and `_SIGNED`, take their extremes where their operands do."""
NEGATIONS = {"eq": "ne", "ne": "eq"} | {
    sign + a: sign + b for sign in "su" for a, b in (("lt", "ge"), ("ge", "lt"), ("le", "gt"), ("gt", "le"))
}


@cache
def limits(width: int) -> Interval:
    return Interval(0, 1) if width == 1 else Interval(-1 << width - 1, (1 << width - 1) - 1)


def compute(op: Operation, model: Compute, operands: Sequence[Interval], width: int) -> Interval:
    """The one result, of `width` bits, of an op on integers."""
    full = limits(width)
    if isinstance(model, Compare):
        predicate, source = model.predicate(op), int_width(raw.type_of(raw.nth(raw.operands(op), 0)))
        may_hold = assume(predicate, *operands, width=source) is not None
        may_fail = assume(NEGATIONS[predicate], *operands, width=source) is not None
        return Interval(int(not may_fail), int(may_hold))
    if all(low == high for low, high in operands):
        exact = model.evaluate(op, [low for low, _ in operands])
        return full if exact is None else Interval(exact[0], exact[0])
    bounds = _bounds(op, model, operands, width)
    return full if bounds is None or bounds.low < full.low or bounds.high > full.high else bounds


def _bounds(op: Operation, model: Compute, operands: Sequence[Interval], width: int) -> Interval | None:
    name, a, b = model.operation, operands[0], operands[-1]
    if not isinstance(name, str):
        return None
    if name in ("shl", "lshr", "ashr") and not 0 <= b.low <= b.high < width:
        return None
    if ("div" in name or "rem" in name) and b.low <= 0:
        return None
    if name in _EXACT:
        return _hull(*starmap(_EXACT[name], product(a, b)))
    if name == "select":
        return _hull(*(operands[1] if a.high else ()), *(() if a.low else b))
    if name in _SIGNED or (name in _UNSIGNED and min(a.low, b.low) >= 0):
        corners = [model.evaluate(op, corner) for corner in product(*operands)]
        return None if None in corners else _hull(*(cast(Sequence[int], corner)[0] for corner in corners))
    match name:
        case "trunc":
            return a
        case "index_cast":
            return Interval(-a.high, -a.low) if int_width(op.operands[0].type) == 1 else a
        case "zext":
            return Interval(0, (1 << int_width(op.operands[0].type)) - 1)
        case "lshr":
            return Interval(0, (1 << width) - 1 >> b.low)
        case "urem":
            return Interval(0, b.high - 1 if a.low < 0 else min(a.high, b.high - 1))
        case "srem":
            return Interval(max(min(a.low, 0), 1 - b.high), min(max(a.high, 0), b.high - 1))
        case "and" | "umin" if max(a.low, b.low) >= 0:
            return Interval(0, min(high for low, high in operands if low >= 0))
        case "or" | "xor" if min(a.low, b.low) >= 0:
            low = max(a.low, b.low) if name == "or" else 0
            return Interval(low, (1 << max(a.high, b.high).bit_length()) - 1)
        case _:
            return None


def _hull(*numbers: int) -> Interval:
    return Interval(min(numbers), max(numbers))


def assume(predicate: str, a: Interval, b: Interval, *, width: int) -> tuple[Interval, Interval] | None:
    """What is left of the operands where a comparison holds. None if it cannot."""
    if predicate == "eq":
        both = a.meet(b)
        return both and (both, both)
    if predicate == "ne":
        left, right = _without(a, b), _without(b, a)
        return left and right and (left, right)
    if (predicate[1] == "g") != (width == 1 and predicate[0] == "s"):  # Signed, a true i1 is -1.
        swapped = _assume_less(predicate, b, a)
        return swapped and (swapped[1], swapped[0])
    return _assume_less(predicate, a, b)


def _assume_less(predicate: str, a: Interval, b: Interval) -> tuple[Interval, Interval] | None:
    gap = int(predicate[2] == "t")
    if predicate[0] == "u" and b.low < 0:
        return a, b
    left = a.meet(Interval(0 if predicate[0] == "u" else a.low, b.high - gap))
    right = left and b.meet(Interval(left.low + gap, b.high))
    return left and right and (left, right)


def _without(a: Interval, b: Interval) -> Interval | None:
    if b.low != b.high:
        return a
    return a.meet(Interval(a.low + (a.low == b.low), a.high - (a.high == b.low)))
