"""How Python's numbers go into the buffer of a call, and come out of it."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any, cast

from xdsl.dialects.builtin import FixedBitwidthType, IntegerType, Signedness
from xdsl.dialects.llvm import LLVMPointerType
from xdsl.ir import Attribute

from ..passes.lower.types import lower_type
from ..semantics import Const, Float
from ..semantics.constants import fit, float_width, int_width, unsigned, wrap
from .entry import slot_size


@dataclass(frozen=True)
class Codec:
    """Converts the values of one parameter or result to and from one field of a `struct` format."""

    format: str
    encode: Callable[[Any], Any]
    """Raises `TypeError`, `ValueError` or `OverflowError`, with the cause."""
    decode: Callable[[Any, list[Any]], Any] | None = None
    """Also gets a list of the call's arguments. None if `struct` does it all."""
    direct: tuple[type, ...] = ()
    """A value of these classes needs no `encode`, unless `struct` refuses it."""


_INTEGER_FORMATS = {8: "b", 16: "h", 32: "i", 64: "q"}
_FLOAT_FORMATS = {16: ("e", 65520.0), 32: ("f", 2.0**128 - 2.0**103), 64: ("d", math.inf)}
"""Each with the least number that rounds to infinity, which `struct` would refuse."""


def number_codec(of: Attribute) -> Codec:
    """For `bool`, `int` and `float`. A pointer is its address."""
    if isinstance(of, LLVMPointerType):
        return _integer_codec(IntegerType(64, Signedness.UNSIGNED), 64)
    lowered = cast(FixedBitwidthType, lower_type(of))
    if not isinstance(lowered, IntegerType):
        return _float_codec(*_FLOAT_FORMATS[lowered.bitwidth])
    if lowered.bitwidth == 1:
        return Codec("?", _boolean, direct=(bool,))
    return _integer_codec(of, lowered.bitwidth)


def _boolean(value: Any) -> bool:
    is_from_numpy = getattr(value, "shape", None) == () and value.dtype.kind == "b"
    if not is_from_numpy and _integer(value, "a bool") not in (0, 1):
        raise OverflowError(f"{value} is neither 0 nor 1")
    return bool(value)


def _integer(value: Any, wanted: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"expected {wanted}, not {type(value).__name__}") from None


def _integer_codec(of: Attribute, width: int) -> Codec:
    """A signless integer may be given as signed or as unsigned, and comes back signed."""
    sign = of.signedness.data if isinstance(of, IntegerType) else Signedness.SIGNLESS
    (low, high), size = sign.value_range(width), slot_size(of)
    view = unsigned if sign is Signedness.UNSIGNED else wrap

    def encode(value: Any) -> int:
        number = _integer(value, "an integer")
        if not low <= number < high:
            raise OverflowError(f"{number} is not between {low} and {high - 1}")
        return view(number, width)

    if code := _INTEGER_FORMATS.get(width):
        return Codec(code.upper() if view is unsigned else code, encode, direct=(object,))
    return _bits_codec(size, lambda value: unsigned(encode(value), width), lambda bits: view(bits, width))


@cache
def _is_real(cls: type) -> bool:
    return issubclass(cls, Real)


def _float_codec(code: str, limit: float) -> Codec:
    def encode(value: Any) -> float:
        if not _is_real(type(value)):
            raise TypeError(f"expected a real number, not {type(value).__name__}")
        number = float(value)
        return number * math.inf if abs(number) >= limit else number

    return Codec(code, encode, direct=(float, int))


def _bits_codec(size: int, to_bits: Callable[[Any], int], from_bits: Callable[[int], Any]) -> Codec:
    return Codec(
        f"{size}s",
        lambda value: to_bits(value).to_bytes(size, "little"),
        lambda data, _: from_bits(int.from_bytes(data, "little")),
    )


def constant_codec(of: Attribute) -> Codec:
    """For the evaluator's constants: integers wrap, and floats keep every bit."""
    integer, real = int_width(of), float_width(of)

    def to_bits(value: Const | float) -> int:
        fitted = value if isinstance(value, Float) and value.width == real else fit(value, of)
        if fitted is None:
            raise TypeError(f"{value!r} is not a value of this type")
        return fitted.bits if isinstance(fitted, Float) else unsigned(fitted, integer)

    if not (integer or real):
        return number_codec(of)
    return _bits_codec(
        slot_size(of), to_bits, lambda bits: Float(bits, real) if real else wrap(bits, integer)
    )
