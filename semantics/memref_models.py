"""Models of `memref`."""

from typing import cast

from xdsl.dialects import memref
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, Operation

from .models import Load, Plain, Slot, Store, register


def _element(op: Operation) -> Attribute | None:
    cell = cast(MemRefType, op.results[0].type)
    return None if cell.shape.data else cell.element_type


register(Slot(_element), memref.AllocaOp)
register(Load(address=0, is_typed=True), memref.LoadOp)
register(Store(address=1, value=0, is_typed=True), memref.StoreOp)
# A new buffer counts as a read, so that two allocations are never taken for one.
register(Plain(reads=True), memref.AllocOp)
register(Plain(reads=True, writes=True, undefined=True), memref.CopyOp, memref.DeallocOp, memref.AtomicRMWOp)
register(Plain(undefined=True), memref.DimOp)
register(
    Plain(),
    memref.CastOp,
    memref.CollapseShapeOp,
    memref.ExpandShapeOp,
    memref.ExtractAlignedPointerAsIndexOp,
    memref.ExtractStridedMetaDataOp,
    memref.GetGlobalOp,
    memref.MemorySpaceCastOp,
    memref.RankOp,
    memref.ReinterpretCastOp,
    memref.SubviewOp,
    memref.ViewOp,
)
