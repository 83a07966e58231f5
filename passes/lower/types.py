"""What types become. A memref is MLIR's descriptor: two pointers, an offset, its sizes and its strides."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeAlias, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AffineMapAttr,
    BFloat16Type,
    Float16Type,
    Float32Type,
    Float64Type,
    Float80Type,
    Float128Type,
    IndexType,
    IntegerType,
    MemRefType,
    NoneAttr,
    StridedLayoutAttr,
    UnrankedMemRefType,
    VectorType,
    i1,
    i8,
    i64,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineBinaryOpKind, AffineMap

from ...dialects import heap, hoopl
from ...semantics.constants import integer_type

POINTER = llvm.LLVMPointerType()
NOT_ON_HEAP = 0xDEADBEEF
"""The allocated pointer of a global, as in MLIR, and of a buffer on the stack."""

Number: TypeAlias = int | SSAValue
"""An index. One that is known while lowering costs no op until it is used."""


class Unsupported(Exception):
    """Raised by a lowering, with the reason. The pass adds the op."""


class Descriptor(NamedTuple):
    """A ranked memref, field by field, so that an access unpacks nothing."""

    element: Attribute
    """As memory holds it."""
    allocated: Number
    aligned: SSAValue
    offset: Number = 0
    sizes: Sequence[Number] = ()
    strides: Sequence[Number] = ()


class Layout(NamedTuple):
    """What a memref's type fixes. None is a number that it leaves to run time."""

    offset: int | None
    sizes: Sequence[int | None]
    strides: Sequence[int | None]
    is_row_major: bool


def layout_of(of: MemRefType) -> Layout:
    sizes, layout = [None if size == DYNAMIC_INDEX else size for size in of.get_shape()], of.layout
    if isinstance(layout, NoneAttr) or layout == AffineMapAttr(AffineMap.identity(len(sizes))):
        return Layout(0, sizes, of.strides_for_shape(of.get_shape()), True)
    if isinstance(layout, StridedLayoutAttr) and len(layout.strides) == len(sizes):
        return Layout(layout.get_offset(), sizes, layout.get_strides(), False)
    if isinstance(layout, AffineMapAttr) and _is_linear(layout.data, len(sizes)):
        offset, *steps = (
            layout.data.eval([int(axis == moved) for axis in range(len(sizes))], [])[0]
            for moved in range(-1, len(sizes))
        )
        return Layout(offset, sizes, [step - offset for step in steps], False)
    raise Unsupported(f"the layout of {of} does not give a stride for each dimension")


def _is_linear(layout: AffineMap, rank: int) -> bool:
    kinds = {
        part.kind for each in layout.results for part in each.dfs() if isinstance(part, AffineBinaryOpExpr)
    }
    is_one_address = (layout.num_dims, layout.num_symbols, len(layout.results)) == (rank, 0, 1)
    return is_one_address and kinds <= {AffineBinaryOpKind.Add, AffineBinaryOpKind.Mul}


def is_memref(of: Attribute) -> bool:
    return isinstance(of, MemRefType | UnrankedMemRefType)


def struct(types: Sequence[Attribute]) -> llvm.LLVMStructType:
    return llvm.LLVMStructType.from_type_list(types)


UNRANKED = struct([i64, POINTER])
"""The rank, and the address of a descriptor."""


@cache
def descriptor_type(rank: int) -> Attribute:
    return struct([POINTER, POINTER, i64, *[llvm.LLVMArrayType(rank, i64)] * (2 if rank else 0)])


def lower_type(source: Attribute) -> Attribute:
    """The type as one value. A CPU has one memory, so memory spaces are dropped."""
    if type(source) in (Float32Type, Float64Type, Float16Type, BFloat16Type, Float80Type, Float128Type):
        return source
    if isinstance(source, IntegerType) and source.bitwidth:
        return integer_type(source.bitwidth)
    if isinstance(source, IndexType):
        return i64
    if isinstance(source, hoopl.VarType | heap.RefType):
        return POINTER
    if isinstance(source, MemRefType):
        memref = cast(MemRefType, source)
        lower_type(memref.element_type)
        return descriptor_type(len(layout_of(memref).sizes))
    if isinstance(source, UnrankedMemRefType):
        return UNRANKED
    if isinstance(source, VectorType):
        vector = cast(VectorType, source)
        if len(vector.shape) == 1 and vector.element_count() and not vector.get_num_scalable_dims():
            return VectorType(lower_type(vector.element_type), vector.shape)
    elif source.name.startswith("llvm."):
        return source
    raise Unsupported(f"the type {source} has no lowering")


def stored_type(of: MemRefType) -> Attribute:
    """An i1 is a byte in memory, as C's `bool` is: LLVM vectorizes no loop that loads or stores bits."""
    element = lower_type(of.element_type)
    return i8 if element == i1 else element


def spread_type(source: Attribute) -> Sequence[Attribute]:
    """The type as arguments of a function or a block, where each field of a descriptor is one."""
    lowered = lower_type(source)
    if type(source) is MemRefType:
        return [POINTER, POINTER, *[i64] * (1 + 2 * len(source.shape))]
    return UNRANKED.types.data if lowered is UNRANKED else (lowered,)


def spread_types(types: Sequence[Attribute]) -> list[Attribute]:
    return [part for source in types for part in spread_type(source)]


def pack_types(types: Sequence[Attribute]) -> list[Attribute]:
    """LLVM returns at most one value, so several become a struct."""
    lowered = [lower_type(source) for source in types]
    return [struct(lowered)] if len(lowered) > 1 else lowered


def lane_type(of: Attribute) -> Attribute:
    """The element of a vector, or a scalar type itself."""
    return of.element_type if type(of) is VectorType else of


def with_lanes(of: Attribute, lane: Attribute) -> Attribute:
    """`lane`, as a vector if `of` is one."""
    return VectorType(lane, of.shape) if type(of) is VectorType else lane


def suffix(of: Attribute) -> str:
    """How the name of an intrinsic spells the type."""
    return f"v{of.element_count()}{lane_type(of)}" if type(of) is VectorType else str(of)
