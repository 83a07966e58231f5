"""The sizes and offsets of LLVM's types, on a 64-bit target with natural alignment."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from xdsl.dialects import llvm
from xdsl.dialects.builtin import BFloat16Type, Float16Type, IntAttr
from xdsl.ir import Attribute, SSAValue

from .constants import float_width, int_width
from .models import Stride, literal


class Extent(NamedTuple):
    size: int
    alignment: int
    offsets: Sequence[int] = ()
    """Of a struct's fields."""


@cache
def extent_of(of: Attribute) -> Extent | None:
    """None for a type whose layout is not the same on all such targets."""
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
            offsets.append(size + -size % field.alignment)
            size, alignment = offsets[-1] + field.size, max(alignment, field.alignment)
        return Extent(size + -size % alignment, alignment, offsets)
    return None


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
