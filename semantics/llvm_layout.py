"""The sizes and offsets of LLVM's types, on a 64-bit target with natural alignment."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    ArrayAttr,
    BFloat16Type,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    Float16Type,
    IntAttr,
    StringAttr,
)
from xdsl.ir import Attribute, SSAValue

from ..dialects.hoopl_llvm import ZERO, SpellingAttr, is_packed
from .constants import Const, fit, float_width, from_attribute, int_width
from .models import Stride
from .registry import literal


class Extent(NamedTuple):
    size: int
    alignment: int
    offsets: Sequence[int] = ()
    """Of a struct's fields."""


_known: dict[int, tuple[Attribute, Extent | None]] = {}
"""By the type's id, since a large struct is slow to hash."""
_MAX_KNOWN = 10_000


def extent_of(of: Attribute) -> Extent | None:
    """None for a type whose layout is not the same on all such targets."""
    if (found := _known.get(id(of))) is None:
        if len(_known) > _MAX_KNOWN:
            _known.clear()
        found = _known[id(of)] = of, _measure(of)
    return found[1]


def _measure(of: Attribute) -> Extent | None:
    width = 16 if isinstance(of, Float16Type | BFloat16Type) else int_width(of) or float_width(of)
    if width in (1, 8, 16, 32, 64):
        return Extent(max(1, width // 8), max(1, width // 8))
    if isinstance(of, llvm.LLVMPointerType):
        return None if isinstance(of.addr_space, IntAttr) and of.addr_space.data else Extent(8, 8)
    if isinstance(of, llvm.LLVMArrayType):
        element = extent_of(of.type)
        return element and Extent(element.size * of.size.data, element.alignment)
    if isinstance(of, llvm.LLVMStructType):
        offsets, size, alignment = list[int](), 0, 1
        for field in map(extent_of, of.types):
            if field is None:
                return None
            step = 1 if is_packed(of) else field.alignment
            offsets.append(size + -size % step)
            size, alignment = offsets[-1] + field.size, max(alignment, step)
        return Extent(size + -size % alignment, alignment, offsets)
    return None


def constant_at(value: Attribute, of: Attribute, offset: int, wanted: Attribute) -> Const | None:
    """The number of the wanted type that starts so many bytes into a constant."""
    extent, part = extent_of(of), extent_of(wanted)
    if extent is None or part is None or not 0 <= offset <= extent.size - part.size:
        return None
    if isinstance(value, SpellingAttr):
        return fit(0, wanted) if value == ZERO else None
    if isinstance(value, ArrayAttr) and isinstance(of, llvm.LLVMStructType):
        field = bisect_right(extent.offsets, offset) - 1
        return constant_at(value.data[field], of.types.data[field], offset - extent.offsets[field], wanted)
    if isinstance(value, ArrayAttr) and isinstance(of, llvm.LLVMArrayType):
        index, rest = divmod(offset, _size(of.type))
        return constant_at(value.data[index], of.type, rest, wanted)
    data = value.data if isinstance(value, DenseIntOrFPElementsAttr) else value
    data = BytesAttr(data.data.encode()) if isinstance(data, StringAttr) else data
    if isinstance(data, BytesAttr) and len(data.data) == extent.size and int_width(wanted) >= 8:
        return fit(int.from_bytes(data.data[offset : offset + part.size], "little"), wanted)
    return from_attribute(value, of) if of == wanted else None


def element_steps(of: Attribute, indices: Sequence[SSAValue | int]) -> list[Stride] | None:
    """In bytes, what a `getelementptr` on this type adds."""
    steps: list[Stride] = []
    for index in indices:
        if (extent := extent_of(of)) is None:
            return None
        if steps and isinstance(of, llvm.LLVMStructType):
            field = index if isinstance(index, int) else literal(index)
            if not isinstance(field, int) or not 0 <= field < len(extent.offsets):
                return None
            steps.append((extent.offsets[field], 1))
            of = of.types.data[field]
        elif steps and isinstance(of, llvm.LLVMArrayType):
            steps.append((index, _size(of.type)))
            of = of.type
        elif steps:
            return None
        else:
            steps.append((index, extent.size))
    return steps


def _size(of: Attribute) -> int:
    extent = extent_of(of)
    assert extent is not None
    return extent.size
