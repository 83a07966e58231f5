"""The one evaluator: what each scalar operation gives on constants.

An operation takes its first operand's type, its first result's type and the operands. It returns
its results, or None where they are undefined, poison, or of a type that has no constants.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from xdsl.ir import Attribute

from .constants import SIGNIFICAND_BITS, Const, Float, fit, float_width, int_width, signed, unsigned, wrap

Evaluator: TypeAlias = Callable[[Attribute, Attribute, Sequence[Any]], Sequence[Const] | None]
_View: TypeAlias = Callable[[int, int], int]


def _integer(view: _View, function: Callable[[int, int, int], int | None]) -> Evaluator:
    """`function(a, b, width)` on two integers, both read through `view`."""

    def evaluate(source: Attribute, target: Attribute, operands: Sequence[int]) -> Sequence[Const] | None:
        a, b = operands
        width = int_width(source)
        result = function(view(a, width), view(b, width), width)
        return None if result is None else (wrap(result, width),)

    return evaluate


def _division(view: _View, function: Callable[[int, int], int]) -> Evaluator:
    def divide(a: int, b: int, width: int) -> int | None:
        overflows = b == -1 and a == -1 << width - 1
        return None if b == 0 or overflows else function(a, b)

    return _integer(view, divide)


def _shift(view: _View, function: Callable[[int, int], int]) -> Evaluator:
    return _integer(view, lambda a, b, width: function(a, b) if unsigned(b, width) < width else None)


def _truncating_quotient(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _extended(view: _View, function: Callable[[int, int], int], high_width: int = 0) -> Evaluator:
    """The low half of an exact result, then the bits above it."""

    def evaluate(source: Attribute, target: Attribute, operands: Sequence[int]) -> Sequence[Const]:
        width = int_width(source)
        exact = function(view(operands[0], width), view(operands[1], width))
        return wrap(exact, width), wrap(exact >> width, high_width or width)

    return evaluate


def _floating(function: Callable[[float, float], float]) -> Evaluator:
    # Rounding to f64 and then to f32 is exact for these, since 53 >= 2 * 24 + 2.
    def evaluate(source: Attribute, target: Attribute, operands: Sequence[Float]) -> Sequence[Const]:
        for operand in operands:
            if math.isnan(operand):
                return (operand.quieted(),)
        a, b = operands
        result = function(float(a), float(b))
        # The sign of a new NaN is unspecified. LLVM folds to the positive one.
        return (Float.of(math.nan if math.isnan(result) else result, a.width),)

    return evaluate


def _float_quotient(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _float_remainder(a: float, b: float) -> float:
    return math.nan if math.isinf(a) or not b else math.fmod(a, b)


def _extremum(choose: Callable[..., float]) -> Evaluator:
    """NaN wins, and -0.0 is below 0.0."""

    def order(value: float) -> tuple[float, float]:
        return value, math.copysign(1, value)

    return _floating(lambda a, b: choose(a, b, key=order))


def _number_extremum(choose: Callable[..., float]) -> Evaluator:
    """NaN loses. Targets differ on signalling NaNs and on zeros of opposite sign."""
    extremum = _extremum(choose)

    def evaluate(source: Attribute, target: Attribute, operands: Sequence[Float]) -> Sequence[Const] | None:
        a, b = operands
        if a.is_signalling or b.is_signalling or (a != b and float(a) == float(b)):
            return None
        if math.isnan(a) or math.isnan(b):
            return (b if math.isnan(a) else a,)
        return extremum(source, target, operands)

    return evaluate


def _exact(function: Callable[[float], float]) -> Evaluator:
    """A function of one float whose result IEEE 754 specifies, and which keeps the sign of a zero."""

    def evaluate(source: Attribute, target: Attribute, operands: Sequence[Float]) -> Sequence[Const] | None:
        (operand,) = operands
        value = float(operand)
        result = function(value)
        # Which NaN comes out is the machine's choice.
        return None if math.isnan(result) else (Float.of(math.copysign(result, value), operand.width),)

    return evaluate


def _rounding(function: Callable[[float], float]) -> Evaluator:
    return _exact(lambda value: function(value) if math.isfinite(value) else value)


def _root(value: float) -> float:
    return math.sqrt(value) if value >= 0 else math.nan


def _round_half_away(value: float) -> float:
    return math.trunc(abs(value)) + (abs(value) % 1 >= 0.5)


def _copy_sign(source: Attribute, target: Attribute, operands: Sequence[Float]) -> Sequence[Const] | None:
    magnitude, sign = operands
    sign_bit = 1 << sign.width - 1
    result = fit(Float(magnitude.bits & ~sign_bit | sign.bits & sign_bit, sign.width), target)
    return None if result is None else (result,)


def _integer_power(base: int, exponent: int, width: int) -> int | None:
    if exponent < 0 and abs(base) != 1:
        return 0 if base else None
    return pow(base, abs(exponent), 1 << width)


def _unary(function: Callable[[Any, int, int], Const | None]) -> Evaluator:
    """`function(operand, its width, the result's width)`, fitted to the result's type."""

    def evaluate(source: Attribute, target: Attribute, operands: Sequence[Const]) -> Sequence[Const] | None:
        width = int_width(target) or float_width(target)
        result = function(operands[0], int_width(source) or float_width(source), width) if width else None
        result = None if result is None else fit(result, target)
        return None if result is None else (result,)

    return evaluate


def _int_to_float(value: int, width: int) -> Float:
    # Going by way of an f64 would round twice.
    excess = abs(value).bit_length() - SIGNIFICAND_BITS[width]
    if excess > 0:
        kept, rest = divmod(value, 1 << excess)
        value = kept + (rest + (kept & 1) > 1 << excess - 1) << excess
    if abs(value).bit_length() > 1024:
        return Float.of(math.inf if value > 0 else -math.inf, width)
    return Float.of(float(value), width)


def _float_to_int(value: Float, low: int, high: int) -> int | None:
    if not math.isfinite(value):
        return None
    whole = int(float(value))
    return whole if low <= whole < high else None


def _resize_float(value: Float, source_width: int, width: int) -> Float:
    return Float.of(float(value), width)


def _bitcast(source: Attribute, target: Attribute, operands: Sequence[Const]) -> Sequence[Const] | None:
    (value,) = operands
    width = int_width(source) or float_width(source)
    if width != (int_width(target) or float_width(target)):
        return None
    bits = value.bits if isinstance(value, Float) else unsigned(value, width)
    result = fit(Float(bits, width) if float_width(target) else bits, target)
    return None if result is None else (result,)


def _int_comparison(view: _View, function: Callable[[int, int], bool]) -> Evaluator:
    def evaluate(source: Attribute, target: Attribute, operands: Sequence[int]) -> Sequence[Const]:
        a, b = operands
        width = int_width(source)
        return (1,) if function(view(a, width), view(b, width)) else (0,)

    return evaluate


def _float_comparison(if_unordered: bool, function: Callable[[float, float], bool]) -> Evaluator:
    def evaluate(source: Attribute, target: Attribute, operands: Sequence[Float]) -> Sequence[Const]:
        a, b = map(float, operands)
        return (int(if_unordered if math.isnan(a) or math.isnan(b) else function(a, b)),)

    return evaluate


# In the order of MLIR's predicate numbers, and under LLVM's names.
INT_COMPARISONS: dict[str, Evaluator] = {
    "eq": _int_comparison(signed, operator.eq),
    "ne": _int_comparison(signed, operator.ne),
    **{
        prefix + name: _int_comparison(view, getattr(operator, name))
        for prefix, view in (("s", signed), ("u", unsigned))
        for name in ("lt", "le", "gt", "ge")
    },
}
_RELATIONS = ("eq", "gt", "ge", "lt", "le", "ne")
FLOAT_COMPARISONS: dict[str, Evaluator] = {
    "false": _float_comparison(False, lambda a, b: False),
    **{"o" + name: _float_comparison(False, getattr(operator, name)) for name in _RELATIONS},
    "ord": _float_comparison(False, lambda a, b: True),
    **{"u" + name: _float_comparison(True, getattr(operator, name)) for name in _RELATIONS},
    "uno": _float_comparison(True, lambda a, b: False),
    "true": _float_comparison(True, lambda a, b: True),
}

# An overflow flag only makes a result poison, and the wrapped value is one that poison may take.
OPERATIONS: dict[str, Evaluator] = {
    "add": _integer(signed, lambda a, b, width: a + b),
    "sub": _integer(signed, lambda a, b, width: a - b),
    "mul": _integer(signed, lambda a, b, width: a * b),
    "and": _integer(signed, lambda a, b, width: a & b),
    "or": _integer(signed, lambda a, b, width: a | b),
    "xor": _integer(signed, lambda a, b, width: a ^ b),
    "smin": _integer(signed, lambda a, b, width: min(a, b)),
    "smax": _integer(signed, lambda a, b, width: max(a, b)),
    "umin": _integer(unsigned, lambda a, b, width: min(a, b)),
    "umax": _integer(unsigned, lambda a, b, width: max(a, b)),
    "shl": _shift(unsigned, operator.lshift),
    "lshr": _shift(unsigned, operator.rshift),
    "ashr": _shift(signed, operator.rshift),
    "sdiv": _division(signed, _truncating_quotient),
    "udiv": _division(unsigned, operator.floordiv),
    "srem": _division(signed, lambda a, b: a - b * _truncating_quotient(a, b)),
    "urem": _division(unsigned, operator.mod),
    "floor_sdiv": _division(signed, operator.floordiv),
    "ceil_sdiv": _division(signed, lambda a, b: -(-a // b)),
    "ceil_udiv": _division(unsigned, lambda a, b: -(-a // b)),
    "wrapping_floor_sdiv": _integer(signed, lambda a, b, width: a // b if b else None),
    "uadd_extended": _extended(unsigned, operator.add, high_width=1),
    "smul_extended": _extended(signed, operator.mul),
    "umul_extended": _extended(unsigned, operator.mul),
    "fadd": _floating(operator.add),
    "fsub": _floating(operator.sub),
    "fmul": _floating(operator.mul),
    "fdiv": _floating(_float_quotient),
    "frem": _floating(_float_remainder),
    "minimum": _extremum(min),
    "maximum": _extremum(max),
    "minnum": _number_extremum(min),
    "maxnum": _number_extremum(max),
    "fneg": _unary(lambda x, source, width: Float(x.bits ^ 1 << width - 1, width)),
    "fabs": _unary(lambda x, source, width: Float(unsigned(x.bits, width - 1), width)),
    "copysign": _copy_sign,
    "sqrt": _exact(_root),
    "ceil": _rounding(math.ceil),
    "floor": _rounding(math.floor),
    "ftrunc": _rounding(math.trunc),
    "round": _rounding(_round_half_away),
    "roundeven": _rounding(round),
    "abs": _unary(lambda x, source, width: abs(x)),
    "ipow": _integer(signed, _integer_power),
    "trunc": _unary(lambda x, source, width: x),
    "sext": _unary(lambda x, source, width: signed(x, source)),
    "index_cast": _unary(lambda x, source, width: signed(x, source)),
    "zext": _unary(lambda x, source, width: unsigned(x, source)),
    "bswap": _unary(
        lambda x, source, width: int.from_bytes(unsigned(x, width).to_bytes(width // 8), "little")
    ),
    "ctpop": _unary(lambda x, source, width: unsigned(x, width).bit_count()),
    "ctlz": _unary(lambda x, source, width: width - unsigned(x, width).bit_length()),
    "cttz": _unary(lambda x, source, width: unsigned(~x & x - 1, width).bit_count()),
    "fpext": _unary(_resize_float),
    "fptrunc": _unary(_resize_float),
    "sitofp": _unary(lambda x, source, width: _int_to_float(signed(x, source), width)),
    "uitofp": _unary(lambda x, source, width: _int_to_float(unsigned(x, source), width)),
    "fptosi": _unary(lambda x, source, width: _float_to_int(x, -1 << width - 1, 1 << width - 1)),
    "fptoui": _unary(lambda x, source, width: _float_to_int(x, 0, 1 << width)),
    "bitcast": _bitcast,
    "select": lambda source, target, operands: (operands[1] if operands[0] else operands[2],),
}

COMMUTATIVE = {
    *("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax", "fadd", "fmul"),
    *("uadd_extended", "smul_extended", "umul_extended", "eq", "ne", "oeq", "one", "ueq", "une"),
}
"""Operations and predicates."""
MIRRORED = {
    name: name[0] + name[1].translate(str.maketrans("lg", "gl")) + name[2:]
    for name in (*INT_COMPARISONS, *FLOAT_COMPARISONS)
}
"""For each predicate, the one that gives the same with the operands the other way round."""
DIVISIONS = {"sdiv", "udiv", "srem", "urem", "floor_sdiv", "ceil_sdiv", "ceil_udiv"}
"""The operations that some operands make undefined behaviour, and not just poison."""
