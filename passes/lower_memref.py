"""Lowers `memref` with the identity layout, of any rank, with static or dynamic sizes."""

from collections.abc import Sequence
from functools import partial, reduce
from math import prod
from typing import Any, cast

from xdsl.dialects import llvm, memref
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    DenseIntOrFPElementsAttr,
    FixedBitwidthType,
    MemRefType,
    TensorType,
    i1,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue

from ..semantics.constants import integer_type
from ..semantics.variables import is_variable
from .lowering import POINTER, Emitter, lower_type, lowers


def _type(source: SSAValue) -> MemRefType:
    lower_type(source.type)  # Refuses an unranked or strided one.
    return cast(MemRefType, source.type)


def _element(source: SSAValue) -> Attribute:
    return lower_type(_type(source).element_type)


def _parts(out: Emitter, source: SSAValue) -> tuple[SSAValue, list[SSAValue]]:
    """A memref's pointer and sizes."""
    if out[source].type == POINTER:
        return out[source], [out.constant(size) for size in _type(source).get_shape()]
    pointer, *sizes = out.unpack(out[source])
    return pointer, sizes


def _whole(out: Emitter, result: SSAValue, pointer: SSAValue, sizes: Sequence[SSAValue]) -> SSAValue:
    return pointer if _type(result).has_static_shape() else out.pack([pointer, *sizes])


def _offset(out: Emitter, pointer: SSAValue, index: SSAValue, element: Attribute) -> SSAValue:
    return out.add(llvm.GEPOp.from_mixed_indices(pointer, [index], element)).result


def _count(out: Emitter, sizes: Sequence[SSAValue]) -> SSAValue:
    return reduce(partial(out.binary, llvm.MulOp), sizes) if sizes else out.constant(1)


def _bytes(out: Emitter, sizes: Sequence[SSAValue], element: Attribute) -> SSAValue:
    end = _offset(out, out.value(llvm.ZeroOp, (), POINTER), _count(out, sizes), element)
    return out.value(llvm.PtrToIntOp, (end,), i64)


def _address(out: Emitter, source: SSAValue, indices: Sequence[SSAValue]) -> SSAValue:
    if not indices:
        return out[source]
    (pointer, sizes), (position, *others) = _parts(out, source), out.all(indices)
    for size, index in zip(sizes[1:], others):
        position = out.binary(llvm.AddOp, out.binary(llvm.MulOp, position, size), index)
    return _offset(out, pointer, position, _element(source))


def _new_sizes(out: Emitter, op: memref.AllocOp | memref.AllocaOp) -> list[SSAValue]:
    dynamic = iter(out.all(op.dynamic_sizes))
    return [
        next(dynamic) if size == DYNAMIC_INDEX else out.constant(size)
        for size in _type(op.memref).get_shape()
    ]


@lowers(memref.AllocaOp)
def _alloca(out: Emitter, op: memref.AllocaOp) -> SSAValue:
    element = _element(op.memref)
    if is_variable(op.memref):
        return out.variable(element)
    sizes = _new_sizes(out, op)
    alignment = {} if op.alignment is None else {"alignment": op.alignment}
    pointer = out.value(llvm.AllocaOp, (_count(out, sizes),), POINTER, elem_type=element, **alignment)
    return _whole(out, op.memref, pointer, sizes)


@lowers(memref.AllocOp)
def _alloc(out: Emitter, op: memref.AllocOp) -> SSAValue:
    sizes = _new_sizes(out, op)
    size = _bytes(out, sizes, _element(op.memref))
    if op.alignment is None:
        (pointer,) = out.call_libc("malloc", [size], [POINTER])
    else:
        alignment = max(op.alignment.value.data, 16)
        size = out.binary(
            llvm.AndOp, out.binary(llvm.AddOp, size, out.constant(alignment - 1)), out.constant(-alignment)
        )
        (pointer,) = out.call_libc("aligned_alloc", [out.constant(alignment), size], [POINTER])
    return _whole(out, op.memref, pointer, sizes)


@lowers(memref.DeallocOp)
def _dealloc(out: Emitter, op: memref.DeallocOp) -> None:
    out.call_libc("free", [_parts(out, op.memref)[0]])


@lowers(memref.LoadOp)
def _load(out: Emitter, op: memref.LoadOp) -> SSAValue:
    return out.load(_address(out, op.memref, op.indices), lower_type(op.res.type))


@lowers(memref.StoreOp)
def _store(out: Emitter, op: memref.StoreOp) -> None:
    out.store(out[op.value], _address(out, op.memref, op.indices))


@lowers(memref.CastOp)
def _cast(out: Emitter, op: memref.CastOp) -> SSAValue:
    return _whole(out, op.dest, *_parts(out, op.source))


@lowers(memref.DimOp)
def _dim(out: Emitter, op: memref.DimOp) -> SSAValue:
    result = out.constant(0)
    for index, size in enumerate(_parts(out, op.source)[1]):
        result = out.select(out.compare("eq", out[op.index], out.constant(index)), size, result)
    return result


@lowers(memref.RankOp)
def _rank(out: Emitter, op: memref.RankOp) -> SSAValue:
    return out.constant(len(_type(op.source).shape))


@lowers(memref.CopyOp)
def _copy(out: Emitter, op: memref.CopyOp) -> None:
    (source, sizes), (destination, _) = _parts(out, op.source), _parts(out, op.destination)
    arguments = [destination, source, _bytes(out, sizes, _element(op.source)), out.constant(0, i1)]
    out.add(llvm.CallIntrinsicOp("llvm.memmove.p0.p0.i64", arguments, []))


@lowers(memref.GetGlobalOp)
def _get_global(out: Emitter, op: memref.GetGlobalOp) -> SSAValue:
    return out.address_of(op.name_.string_value())


def lower_global(op: memref.GlobalOp) -> Operation:
    """A flat array. Floats are stored as integers, since xDSL's text loses their infinities and NaNs."""
    lower_type(op.type)
    element, count, value = lower_type(op.type.element_type), prod(op.type.get_shape()), None
    if isinstance(op.initial_value, DenseIntOrFPElementsAttr):
        element = integer_type(cast(FixedBitwidthType, element).bitwidth)
        value = DenseIntOrFPElementsAttr(TensorType(element, [count]), cast(Any, op.initial_value).data)
    is_exported = op.sym_visibility.data == "public" and value is not None
    return llvm.GlobalOp(
        llvm.LLVMArrayType(count, element),
        op.sym_name,
        "external" if is_exported else "internal",
        constant=op.constant is not None,
        value=value,
        alignment=None if op.alignment is None else op.alignment.value.data,
    )
