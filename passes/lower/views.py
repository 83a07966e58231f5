"""Lowers the ops of `memref` that describe memory and touch none."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import cast

from xdsl.dialects import llvm, memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, UnrankedMemRefType, i8, i64
from xdsl.ir import Operation, SSAValue

from ...semantics import literal
from . import unranked
from .emitter import Emitter, Value, lowers
from .types import Descriptor, Layout, Number, Unsupported, layout_of, lower_type


def type_of(source: SSAValue) -> MemRefType:
    return cast(MemRefType, source.type)


def mixed(out: Emitter, static: Sequence[int], dynamic: Sequence[SSAValue]) -> list[Number]:
    """The static numbers, with an operand in the place of each dynamic one."""
    if static.count(DYNAMIC_INDEX) != len(dynamic):
        raise Unsupported("it needs an operand for each dynamic size")
    operands = iter(out.all(dynamic))
    return [next(operands) if number == DYNAMIC_INDEX else number for number in static]


def _row_major(out: Emitter, sizes: Sequence[Number], innermost: Number = 1) -> list[Number]:
    strides = [innermost]
    for size in reversed(sizes[1:]):
        strides.append(out.times(strides[-1], size))
    return strides[::-1] if sizes else []


def _typed(out: Emitter, result: SSAValue, view: Descriptor) -> Descriptor:
    fields = [view.allocated, view.aligned, view.offset, *view.sizes, *view.strides]
    return out.describe(type_of(result), fields)


def _checked(out: Emitter, result: SSAValue, view: Descriptor, is_inferred: bool = False) -> Descriptor:
    """xDSL does not check the type of a view, and code that trusted a wrong one would miss its elements.

    If the type `is_inferred` from the operands, it cannot fix what they leave open.
    """
    typed = _typed(out, result, view)
    pairs = [("offset", view.offset, typed.offset)]
    for size, fixed_size, stride, fixed_stride in zip(view.sizes, typed.sizes, view.strides, typed.strides):
        pairs.append(("size", size, fixed_size))
        if fixed_size not in (0, 1):
            pairs.append(("stride", stride, fixed_stride))
    for what, actual, fixed in pairs:
        if actual != fixed and (is_inferred or isinstance(actual, int)):
            real = actual if isinstance(actual, int) else "dynamic"
            raise Unsupported(f"{result.type} has the {what} {fixed}, where the result's is {real}")
    return typed


def contiguous(
    out: Emitter, result: SSAValue, allocated: Number, aligned: SSAValue, sizes: Sequence[Number]
) -> Descriptor:
    return _checked(out, result, Descriptor(i8, allocated, aligned, 0, sizes, _row_major(out, sizes)))


def _window(out: Emitter, op: memref.SubviewOp | memref.ReinterpretCastOp) -> list[list[Number]]:
    lists = ((op.static_offsets, op.offsets), (op.static_sizes, op.sizes), (op.static_strides, op.strides))
    return [mixed(out, static.get_values(), dynamic) for static, dynamic in lists]


@lowers(memref.SubviewOp)
def _subview(out: Emitter, op: memref.SubviewOp) -> Descriptor:
    source, (offsets, sizes, steps) = out.memref(op.source), _window(out, op)
    if not len(source.sizes) == len(offsets) == len(sizes) == len(steps):
        raise Unsupported("it needs an offset, a size and a stride for each dimension")
    wanted, kept = layout_of(type_of(op.result)).sizes, list[int]()
    for axis, size in enumerate(sizes):  # The result may lack dimensions of size 1.
        if size != 1 or wanted[len(kept) : len(kept) + 1] == [1] or len(wanted) == len(sizes):
            kept.append(axis)
    view = source._replace(
        offset=reduce(out.plus, map(out.times, offsets, source.strides), source.offset),
        sizes=[sizes[axis] for axis in kept],
        strides=[out.times(source.strides[axis], steps[axis]) for axis in kept],
    )
    return _checked(out, op.result, view, is_inferred=True)


@lowers(memref.ReinterpretCastOp)
def _reinterpret(out: Emitter, op: memref.ReinterpretCastOp) -> Descriptor:
    offsets, sizes, strides = _window(out, op)
    if len(offsets) != 1 or len(sizes) != len(strides):
        raise Unsupported("it needs one offset, and a stride for each size")
    return _checked(
        out, op.result, out.memref(op.source)._replace(offset=offsets[0], sizes=sizes, strides=strides)
    )


@lowers(memref.ViewOp)
def _view(out: Emitter, op: memref.ViewOp) -> Descriptor:
    source, sizes = out.memref(op.source), mixed(out, type_of(op.result).get_shape(), op.sizes)
    return contiguous(
        out, op.result, source.allocated, out.advance(source.aligned, out[op.byte_shift], i8), sizes
    )


def _groups(op: memref.CollapseShapeOp | memref.ExpandShapeOp, low: int, high: int) -> list[list[int]]:
    """For each dimension of the lower rank, those of the higher that it stands for."""
    groups = [[axis.value.data for axis in group] for group in op.reassociation]
    if len(groups) != low or not all(groups) or (low and sum(map(len, groups)) != high):
        raise Unsupported("its groups of dimensions do not match its types")
    return groups


@lowers(memref.CollapseShapeOp)
def _collapse(out: Emitter, op: memref.CollapseShapeOp) -> Descriptor:
    source, layout = out.memref(op.src), layout_of(type_of(op.result))
    groups = _groups(op, len(layout.sizes), len(source.sizes))
    if any(_has_gaps(layout_of(type_of(op.src)), group) for group in groups):
        raise Unsupported("the dimensions that it joins are not contiguous")
    sizes = [reduce(out.times, (source.sizes[axis] for axis in group)) for group in groups]
    strides = [_group_stride(out, source, group) for group in groups]
    return _checked(out, op.result, source._replace(sizes=sizes, strides=strides))


def _has_gaps(layout: Layout, group: Sequence[int]) -> bool:
    """Whether the type shows that one stride cannot step through these dimensions."""
    axes = [(layout.sizes[axis], layout.strides[axis]) for axis in group if layout.sizes[axis] != 1]
    return any(
        rows and stride is not None and columns and step is not None and stride != columns * step
        for (rows, stride), (columns, step) in pairwise(axes)
    )


def _group_stride(out: Emitter, source: Descriptor, group: Sequence[int]) -> Number:
    """That of the innermost dimension whose size is not 1: the stride of any other means nothing."""
    stride = source.strides[group[0]]
    for axis in group[1:]:
        size, inner = source.sizes[axis], source.strides[axis]
        if not isinstance(size, int):
            stride = out.select(out.compare("eq", size, out.constant(1)), out.index(stride), out.index(inner))
        elif size != 1:
            stride = inner
    return stride


@lowers(memref.ExpandShapeOp)
def _expand(out: Emitter, op: memref.ExpandShapeOp) -> Descriptor:
    source, sizes = out.memref(op.src), mixed(out, op.static_output_shape.get_values(), op.output_shape)
    strides = [
        stride
        for group, innermost in zip(_groups(op, len(source.sizes), len(sizes)), source.strides)
        for stride in _row_major(out, [sizes[axis] for axis in group], innermost)
    ]
    return _checked(out, op.result, source._replace(sizes=sizes, strides=strides or [1] * len(sizes)))


@lowers(memref.CastOp, memref.MemorySpaceCastOp, memref.AssumeAlignmentOp)
def _cast(out: Emitter, op: Operation) -> Value:
    (source,), (result,) = op.operands, op.results
    if type_of(source).element_type != type_of(result).element_type:
        raise Unsupported("it cannot change the type of the elements")
    if isinstance(source.type, UnrankedMemRefType):
        if isinstance(result.type, UnrankedMemRefType):
            return out[source]
        return out.load(unranked.descriptor_address(out, out[source]), lower_type(result.type))
    if isinstance(result.type, UnrankedMemRefType):
        return unranked.from_ranked(out, out.memref(source), result)
    # Only the two types are compared: what else is known here may be so of code that never runs.
    old, new = layout_of(type_of(source)), layout_of(type_of(result))
    strides = [pair for size, *pair in zip(old.sizes, old.strides, new.strides) if size != 1]
    for a, b in ((old.offset, new.offset), *zip(old.sizes, new.sizes), *strides):
        if a != b and None not in (a, b):
            raise Unsupported(f"no {source.type} is also a {result.type}")
    return _typed(out, result, out.memref(source))


@lowers(memref.ExtractStridedMetaDataOp)
def _metadata(out: Emitter, op: memref.ExtractStridedMetaDataOp) -> list[Value]:
    source = out.memref(op.source)
    if len(op.sizes) != len(source.sizes):
        raise Unsupported("it needs a size and a stride for each dimension")
    base = _typed(out, op.base_buffer, source._replace(sizes=(), strides=()))
    return [base, *map(out.index, (source.offset, *source.sizes, *source.strides))]


@lowers(memref.ExtractAlignedPointerAsIndexOp)
def _pointer(out: Emitter, op: memref.ExtractAlignedPointerAsIndexOp) -> SSAValue:
    return out.value(llvm.PtrToIntOp, (out.memref(op.source).aligned,), i64)


@lowers(memref.DimOp)
def _dim(out: Emitter, op: memref.DimOp) -> SSAValue:
    if isinstance(op.source.type, UnrankedMemRefType):
        return unranked.size(out, out[op.source], out[op.index])
    sizes, known = out.memref(op.source).sizes, literal(op.index)
    if isinstance(known, int) and 0 <= known < len(sizes):
        return out.index(sizes[known])
    result = out.constant(0)
    for axis, size in enumerate(sizes):
        result = out.select(out.compare("eq", out[op.index], out.constant(axis)), out.index(size), result)
    return result


@lowers(memref.RankOp)
def _rank(out: Emitter, op: memref.RankOp) -> SSAValue:
    return out.constant(len(out.memref(op.source).sizes))
