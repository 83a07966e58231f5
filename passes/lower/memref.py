"""Lowers the ops of `memref` that make, free, read and write memory."""

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import Any, cast

from xdsl.dialects import llvm, memref
from xdsl.dialects.builtin import (
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FixedBitwidthType,
    IntegerType,
    StringAttr,
    TensorType,
    UnrankedMemRefType,
    VectorType,
    i1,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue

from ...dialects import hoopl_llvm
from ...semantics import raw
from ...semantics.constants import integer_type
from ...semantics.variables import is_variable
from . import unranked
from .arith import bits_type, resize
from .emitter import Emitter, lowers
from .instructions import NSW, NUW, Instructions, zeros
from .symbols import Symbols, is_private
from .types import (
    NOT_ON_HEAP,
    POINTER,
    Descriptor,
    Number,
    Unsupported,
    layout_of,
    lower_type,
    stored_type,
    struct,
)
from .views import contiguous, mixed, type_of

_MALLOC_ALIGNMENT = 16


def _bytes(out: Emitter, sizes: Sequence[Number], element: Attribute) -> SSAValue:
    end = out.advance(out.value(llvm.ZeroOp, (), POINTER), reduce(out.times, sizes, 1), element)
    return out.value(llvm.PtrToIntOp, (end,), i64)


def _first_element(out: Emitter, buffer: Descriptor) -> SSAValue:
    return out.advance(buffer.aligned, buffer.offset, buffer.element)


def _address(out: Emitter, source: SSAValue, indices: Sequence[SSAValue]) -> SSAValue:
    """One step for each dimension. An access is in bounds, so each step lands on an element."""
    buffer = out.memref(source)
    pointer = _first_element(out, buffer)
    for index, stride in zip(indices, buffer.strides):
        goes_up = stride >= 0 if isinstance(stride, int) else layout_of(type_of(source)).is_row_major
        count = out.times(out[index], stride, NSW | NUW if goes_up else NSW)
        pointer = out.advance(pointer, count, buffer.element, inbounds=True, nuw=goes_up)
    return pointer


def _new_sizes(out: Emitter, op: memref.AllocOp | memref.AllocaOp) -> list[Number]:
    if op.symbol_operands:
        raise Unsupported("a layout with symbols is not supported")
    return mixed(out, type_of(op.memref).get_shape(), op.dynamic_sizes)


@lowers(memref.AllocaOp)
def _alloca(out: Emitter, op: memref.AllocaOp) -> Descriptor:
    if is_variable(op.memref):
        element = lower_type(type_of(op.memref).element_type)
        return Descriptor(element, NOT_ON_HEAP, out.variable(element))
    sizes, alignment = _new_sizes(out, op), {} if op.alignment is None else {"alignment": op.alignment}
    pointer = out.alloca(stored_type(type_of(op.memref)), reduce(out.times, sizes, 1), **alignment)
    return contiguous(out, op.memref, NOT_ON_HEAP, pointer, sizes)


@lowers(memref.AllocOp)
def _alloc(out: Emitter, op: memref.AllocOp) -> Descriptor:
    sizes, element = _new_sizes(out, op), stored_type(type_of(op.memref))
    length, alignment = _bytes(out, sizes, element), 1 if op.alignment is None else op.alignment.value.data
    if isinstance(element, VectorType):  # LLVM takes a vector to be aligned to its size.
        size = element.element_count() * cast(FixedBitwidthType, element.element_type).size
        alignment = max(alignment, 1 << (size - 1).bit_length())
    if alignment <= _MALLOC_ALIGNMENT:
        (pointer,) = out.call_external("malloc", [length], [POINTER])
    else:
        length = out.binary(llvm.AndOp, out.index(out.plus(length, alignment - 1)), out.constant(-alignment))
        (pointer,) = out.call_external("aligned_alloc", [out.constant(alignment), length], [POINTER])
    return contiguous(out, op.memref, pointer, pointer, sizes)


@lowers(memref.DeallocOp)
def _dealloc(out: Emitter, op: memref.DeallocOp) -> None:
    if isinstance(op.memref.type, UnrankedMemRefType):
        pointer = out.load(unranked.descriptor_address(out, out[op.memref]), POINTER)
    else:
        pointer = out.allocated(out.memref(op.memref))
    out.call_external("free", [pointer])


@lowers(memref.LoadOp)
def _load(out: Emitter, op: Operation) -> SSAValue:
    source, *indices = raw.operands(op)
    value = out.load(_address(out, source, indices), out.memref(source).element)
    is_byte = type(value.type) is IntegerType and value.type.bitwidth == 8
    return resize(out, value, lower_type(op.result_types[0])) if is_byte else value


@lowers(memref.StoreOp)
def _store(out: Emitter, op: Operation) -> None:
    source, destination, *indices = raw.operands(op)
    value = out[source]
    if type(value.type) is IntegerType and value.type.bitwidth == 1:
        value = resize(out, value, out.memref(destination).element, llvm.ZExtOp)
    out.store(value, _address(out, destination, indices))


@lowers(memref.CopyOp)
def _copy(out: Emitter, op: memref.CopyOp) -> None:
    source, destination = out.memref(op.source), out.memref(op.destination)
    to, of = _first_element(out, destination), _first_element(out, source)
    if all(layout_of(type_of(each)).is_row_major for each in op.operands):
        out.move(to, of, _bytes(out, source.sizes, source.element))
    else:
        axes = zip(source.sizes, destination.strides, source.strides)
        numbers = [out.index(number) for axis in axes for number in axis]
        out.call_helper(_copy_strided, [to, of, *numbers], element=source.element)


def _copy_strided(out: Instructions, to: SSAValue, of: SSAValue, *axes: SSAValue, element: Attribute) -> None:
    """`axes` has the size and the two strides of each dimension."""
    if not axes:
        return out.store(out.load(of, element), to)
    size, to_stride, of_stride, *inner = axes

    def trip(index: SSAValue) -> list[SSAValue]:
        row_to = out.advance(to, out.times(index, to_stride), element)
        row_of = out.advance(of, out.times(index, of_stride), element)
        _copy_strided(out, row_to, row_of, *inner, element=element)
        return [out.index(out.plus(index, 1))]

    out.loop([out.constant(0)], lambda state: out.compare("slt", state[0], size), trip)


# In the order of MLIR 22's numbers, and under LLVM's names.
_ATOMIC_KINDS = "fadd add and xchg fmaximum fmax max umax fminimum fmin min umin fmul mul or xor"


@lowers(memref.AtomicRMWOp)
def _atomic_update(out: Emitter, op: memref.AtomicRMWOp) -> Sequence[SSAValue]:
    value, number, kinds = out[op.value], op.kind.value.data, _ATOMIC_KINDS.split()
    if not 0 <= number < len(kinds) or len(op.indices) != len(out.memref(op.memref).sizes):
        raise Unsupported("it needs a known kind, and an index for each dimension")
    kind, of = kinds[number], cast(FixedBitwidthType, value.type)
    if of.bitwidth not in (8, 16, 32, 64) or (
        kind != "xchg" and (kind[0] == "f") == isinstance(of, IntegerType)
    ):
        raise Unsupported(f"there is no atomic {kind} (kind {number}) of {of}")
    operands = [_address(out, op.memref, op.indices), value]
    if kind in ("mul", "fmul"):
        return out.call_helper(_atomic_multiply, operands, [of])
    return [out.value(hoopl_llvm.AtomicRMWOp, operands, of, operation=StringAttr(kind))]


def _atomic_multiply(out: Instructions, pointer: SSAValue, factor: SSAValue) -> SSAValue:
    """LLVM has no such instruction, so this tries until no other thread has come between."""
    of = factor.type
    bits = integer_type(cast(FixedBitwidthType, of).bitwidth)

    def attempt(expected: SSAValue, _: SSAValue) -> list[SSAValue]:
        old = out.value(llvm.BitcastOp, (expected,), of)
        product = out.binary(llvm.MulOp if of == bits else llvm.FMulOp, old, factor)
        operands = (pointer, expected, out.value(llvm.BitcastOp, (product,), bits))
        return out.unpack(out.value(hoopl_llvm.CmpXchgOp, operands, struct([bits, i1])))

    no = out.constant(0, i1)  # The first attempt guesses zero, and so reads the value.
    old, _ = out.loop([out.constant(0, bits), no], lambda state: out.compare("eq", state[1], no), attempt)
    return out.value(llvm.BitcastOp, (old,), of)


@lowers(memref.GetGlobalOp)
def _get_global(out: Emitter, op: memref.GetGlobalOp) -> Descriptor:
    name = op.name_.string_value()
    source = out.symbols.sources.get(name)
    if not isinstance(source, memref.GlobalOp) or source.type != op.memref.type:
        raise Unsupported(f"@{name} is not a global of type {op.memref.type}")
    sizes = mixed(out, source.type.get_shape(), ())
    return contiguous(out, op.memref, NOT_ON_HEAP, out.address_of(out.symbols.renamed[name]), sizes)


def lower_global(op: memref.GlobalOp, symbols: Symbols) -> Operation:
    """A flat array. One that is uninitialised starts at zero."""
    if not op.type.has_static_shape():
        raise Unsupported("a global needs a static shape")
    element, count, value = stored_type(op.type), prod(op.type.get_shape()), None
    if isinstance(op.initial_value, DenseIntOrFPElementsAttr):
        dense = cast(DenseIntOrFPElementsAttr[Any], op.initial_value)
        if len(dense) != count or dense.get_element_type() != op.type.element_type:
            raise Unsupported(f"its value is a {dense.type}, which does not fill a {op.type}")
        if any(data := dense.data.data):
            data = bytes(byte & 1 for byte in data) if lower_type(op.type.element_type) == i1 else data
            element = bits_type(element)
            value = DenseIntOrFPElementsAttr(TensorType(element, [count]), BytesAttr(data))
    array = llvm.LLVMArrayType(count, cast(Attribute, element))
    return llvm.GlobalOp(
        array,
        symbols.renamed[op.sym_name.data],
        "internal" if is_private(op) else "external",
        constant=op.constant is not None,
        value=value,
        alignment=None if op.alignment is None else op.alignment.value.data,
        body=zeros(array) if value is None else None,
    )
