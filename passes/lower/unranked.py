"""Unranked memrefs. As in MLIR, the descriptor is on the stack, and on the heap while it is returned."""

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import MemRefType, i64
from xdsl.ir import Operation, SSAValue

from ...semantics import raw
from .emitter import Emitter
from .types import POINTER, Descriptor, Number

_WORD, _WORDS_BEFORE_SIZES = 8, 3


def from_ranked(out: Emitter, ranked: Descriptor, result: SSAValue) -> SSAValue:
    whole = out.whole(ranked)
    # One cell serves every trip of a loop, unless the result may be kept for a later one.
    passing_uses = func.CallOp | func.ReturnOp | memref.DimOp | memref.DeallocOp
    is_kept = not all(isinstance(user, passing_uses) or _ranks_it(user) for user in raw.users(result))
    cell = out.alloca(whole.type) if is_kept else out.variable(whole.type)
    out.store(whole, cell)
    return out.pack([out.constant(len(ranked.sizes)), cell])


def _ranks_it(user: Operation) -> bool:
    return isinstance(user, memref.CastOp) and isinstance(user.dest.type, MemRefType)


def descriptor_address(out: Emitter, value: SSAValue) -> SSAValue:
    return out.unpack(value)[1]


def size(out: Emitter, value: SSAValue, axis: SSAValue) -> SSAValue:
    word = out.plus(axis, _WORDS_BEFORE_SIZES)
    return out.load(out.advance(descriptor_address(out, value), word, i64), i64)


def returned(out: Emitter, value: SSAValue) -> SSAValue:
    rank, on_stack = out.unpack(value)
    length = out.index(out.times(_words(out, rank), _WORD))
    (on_heap,) = out.call_external("malloc", [length], [POINTER])
    out.move(on_heap, on_stack, length)
    return out.pack([rank, on_heap])


def received(out: Emitter, value: SSAValue) -> SSAValue:
    rank, on_heap = out.unpack(value)
    on_stack = out.alloca(i64, words := _words(out, rank))
    out.move(on_stack, on_heap, out.times(words, _WORD))
    out.call_external("free", [on_heap])
    return out.pack([rank, on_stack])


def _words(out: Emitter, rank: SSAValue) -> Number:
    return out.plus(out.times(rank, 2), _WORDS_BEFORE_SIZES)
