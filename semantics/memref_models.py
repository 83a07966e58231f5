"""Models of `memref`."""

from collections.abc import Sequence
from math import isnan
from typing import cast

from xdsl.dialects import memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseIntOrFPElementsAttr, MemRefType, NoneAttr
from xdsl.ir import Attribute, Operation, SSAValue

from . import raw
from .constants import Const, fit
from .folders import Folded, Values, folds
from .memory import Allocate, Data, Derive, Free, Global
from .models import Access, Load, Plain, Reach, Slot, Store, Stride
from .registry import register


def _element(op: Operation) -> Attribute | None:
    cell = cast(MemRefType, op.results[0].type)
    return None if cell.shape.data else cell.element_type


class _Indexed(Access):
    def reach(self, op: Operation) -> Reach:
        cell, *indices = tuple(raw.operands(op))[self.address :]
        return Reach(_steps(cast(MemRefType, cell.type), indices), 1)


def _steps(of: MemRefType, indices: Sequence[SSAValue]) -> list[Stride]:
    steps: list[Stride] = []
    stride = (
        1 if isinstance(of.layout, NoneAttr) else None
    )  # Under a layout, two indices may share an element.
    for dimension, size in reversed([*enumerate(of.get_shape())]):
        steps.append((indices[dimension], f"stride {dimension}" if stride is None else stride))
        stride = None if stride is None or size == DYNAMIC_INDEX else stride * size
    return steps


class _Load(_Indexed, Load):
    pass


class _Store(_Indexed, Store):
    pass


class _Cast(Derive):
    def steps(self, op: Operation) -> Sequence[Stride]:
        return ()


class _Global(Data):
    def constant_at(self, op: Operation, offset: int, of: Attribute) -> Const | None:
        data = cast(memref.GlobalOp, op)
        values = data.initial_value
        is_plain = isinstance(data.type.layout, NoneAttr) and data.constant is not None
        if is_plain and isinstance(values, DenseIntOrFPElementsAttr) and 0 <= offset < len(values):
            size = len(values.data.data) // len(values)
            (number,) = values.get_element_type().unpack(
                values.data.data[offset * size : (offset + 1) * size], 1
            )
            return fit(number, of) if isinstance(number, int | float) and not isnan(number) else None
        return None


@folds(memref.DimOp)
def _fixed_size(op: memref.DimOp, ir: Values) -> Folded:
    source = inner.source if isinstance(inner := ir.definition(op.source), memref.CastOp) else op.source
    shape = source.type.get_shape() if isinstance(source.type, MemRefType) else ()
    axis = ir.constant(op.index)
    return (
        shape[axis]
        if isinstance(axis, int) and 0 <= axis < len(shape) and shape[axis] != DYNAMIC_INDEX
        else None
    )


register(_Global(), memref.GlobalOp)
register(Slot(_element), memref.AllocaOp)
register(_Load(address=0, is_typed=True), memref.LoadOp)
register(_Store(address=1, value=0, is_typed=True), memref.StoreOp)
register(Allocate(), memref.AllocOp)
register(Free(), memref.DeallocOp)
register(Global("name"), memref.GetGlobalOp)
register(Plain(reads=True, writes=True, undefined=True), memref.CopyOp, memref.AtomicRMWOp)
register(Plain(undefined=True), memref.DimOp)
register(_Cast(undefined=True), memref.AssumeAlignmentOp, memref.CastOp, memref.MemorySpaceCastOp)
register(
    Derive(),
    memref.CollapseShapeOp,
    memref.ExpandShapeOp,
    memref.ReinterpretCastOp,
    memref.SubviewOp,
    memref.ViewOp,
)
register(Plain(), memref.ExtractAlignedPointerAsIndexOp, memref.ExtractStridedMetaDataOp, memref.RankOp)
