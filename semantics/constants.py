"""Constants as plain Python values.

An integer is an `int`, signed at the width of its type, except that an i1 is 0 or 1.
A float is a `Float`, which compares by its bits: 0.0 differs from -0.0, and a NaN equals itself.
"""

import math
import struct
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, TypeAlias, cast

from xdsl.dialects.builtin import (
    Float32Type,
    Float64Type,
    FloatAttr,
    IndexType,
    IntAttr,
    IntegerAttr,
    IntegerType,
    Signedness,
    i1,
    i64,
)
from xdsl.ir import Attribute

from . import raw

INDEX_WIDTH = 64
_FLOAT_WIDTHS: dict[type[Attribute], int] = {Float32Type: 32, Float64Type: 64}
_FORMATS = {32: struct.Struct("<f"), 64: struct.Struct("<d")}
SIGNIFICAND_BITS = {32: 24, 64: 53}

MAX_WIDTH = 4096
"""Of an integer type in a file. LLVM takes minutes over much wider ones."""


@dataclass(frozen=True, slots=True, repr=False)
class Float:
    """An f32 or an f64. `float(x)` gives its value."""

    bits: int
    width: int

    @staticmethod
    def of(value: float, width: int) -> "Float":
        """The float of that width that is nearest to `value`."""
        try:
            packed = _FORMATS[width].pack(value)
        except OverflowError:
            packed = _FORMATS[width].pack(math.copysign(math.inf, value))
        return Float(int.from_bytes(packed, "little"), width)

    def __float__(self) -> float:
        return _FORMATS[self.width].unpack(self.bits.to_bytes(self.width // 8, "little"))[0]

    def __repr__(self) -> str:
        """The shortest decimal that reads back as this float."""
        value = float(self)
        if self.width == 64 or not math.isfinite(value):
            return repr(value)
        shortened = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        return repr(next(short for short in shortened if Float.of(short, 32) == self))

    def quieted(self) -> "Float":
        """This NaN with its quiet bit set."""
        return Float(self.bits | 1 << SIGNIFICAND_BITS[self.width] - 2, self.width)

    @property
    def is_signalling(self) -> bool:
        return math.isnan(self) and self != self.quieted()


Const: TypeAlias = int | Float


def int_width(value_type: Attribute) -> int:
    """The width of a signless integer or index type, and 0 for any other."""
    cls = type(value_type)
    if cls is IntegerType:
        integer = cast(IntegerType, value_type)
        return integer.width.data if integer.signedness.data is Signedness.SIGNLESS else 0
    return INDEX_WIDTH if cls is IndexType else 0


def float_width(value_type: Attribute) -> int:
    """32 for f32, 64 for f64, and 0 for any other type."""
    return _FLOAT_WIDTHS.get(type(value_type), 0)


def wrap(value: int, width: int) -> int:
    """The constant with the low `width` bits of `value`."""
    if value.bit_length() < width:
        return value
    if width == 1:
        return value & 1
    half = 1 << width - 1
    return (value + half & 2 * half - 1) - half


def signed(value: int, width: int) -> int:
    return -value if width == 1 else value


def unsigned(value: int, width: int) -> int:
    return value & (1 << width) - 1


def fit(value: Const | float, value_type: Attribute) -> Const | None:
    """`value` as a constant of `value_type`, wrapped or rounded; None if it cannot be one."""
    if width := int_width(value_type):
        return wrap(+value, width) if isinstance(value, int) else None
    if not (width := float_width(value_type)):
        return None
    if isinstance(value, Float) and value.width == width:
        # xDSL stores an f32 as a Python float, which would quieten it.
        return None if width == 32 and value.is_signalling else value
    return Float.of(float(value), width)


def from_attribute(attribute: Attribute, value_type: Attribute) -> Const | None:
    """The constant of `value_type` that an integer or float attribute stands for."""
    cls = type(attribute)
    if cls is IntegerAttr and (width := int_width(value_type)):
        return wrap(cast(Any, attribute).value.data, width)
    if cls is IntegerAttr or cls is FloatAttr:
        return fit(cast(Any, attribute).value.data, value_type)
    return None


def to_attribute(value: Const, value_type: Attribute) -> Attribute:
    if isinstance(value, int):
        return _integer_attribute(value, 0 if type(value_type) is IndexType else int_width(value_type))
    return FloatAttr(float(value), value.width)


@lru_cache(maxsize=4096)
def _integer_attribute(value: int, width: int) -> Attribute:
    data: Attribute = raw.attribute(IntAttr, data=signed(value, width))
    return raw.attribute(IntegerAttr, value=data, type=integer_type(width) if width else IndexType())


@cache
def integer_type(width: int) -> IntegerType:
    return i64 if width == 64 else i1 if width == 1 else IntegerType(width)
