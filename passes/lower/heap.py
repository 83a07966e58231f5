"""Lowers objects. The words of one: its count, its tag with its number of references, those, the rest."""

from collections.abc import Callable, Sequence

from xdsl.dialects import llvm
from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Attribute, SSAValue

from ...dialects import heap
from .emitter import Emitter, lowers
from .hoopl import require
from .instructions import Instructions
from .ownership import ReleaseOp, RetainOp
from .types import POINTER, lower_type

_WORD, _HEADER_WORDS = 8, 2
_TAG, _REFERENCES = 2, 3
"""In half words from the start."""


@lowers(heap.NullOp)
def _null_reference(out: Emitter, op: heap.NullOp) -> SSAValue:
    return _null(out)


@lowers(heap.NewOp)
def _new(out: Emitter, op: heap.NewOp) -> SSAValue:
    size = _WORD * (_HEADER_WORDS + max(len(op.fields), heap.LEAST_ROOM))
    (made,) = out.call_helper(_allocate, [out.constant(size)], [POINTER])
    _fill(out, made, op)
    return made


@lowers(heap.RenewOp)
def _renew(out: Emitter, op: heap.RenewOp) -> None:
    out.call_helper(_empty, [out[op.object]])
    _fill(out, out[op.object], op)


@lowers(heap.TagOp)
def _tag(out: Emitter, op: heap.TagOp) -> SSAValue:
    return _half_word(out, out[op.object], _TAG)


@lowers(heap.FieldsOp)
def _fields(out: Emitter, op: heap.FieldsOp) -> list[SSAValue]:
    places = _places(out, out[op.object], op.result_types)
    return [out.load(place, lower_type(of)) for place, of in zip(places, op.result_types)]


@lowers(RetainOp, ReleaseOp)
def _count(out: Emitter, op: RetainOp | ReleaseOp) -> None:
    out.call_helper(_retain if isinstance(op, RetainOp) else _release, [out[op.object]])


def _null(out: Instructions) -> SSAValue:
    return out.value(llvm.ZeroOp, (), POINTER)


def _exists(out: Instructions, pointer: SSAValue) -> SSAValue:
    return out.compare("ne", out.value(llvm.PtrToIntOp, [pointer], i64), out.constant(0))


def _half_word(out: Instructions, object: SSAValue, place: int) -> SSAValue:
    return out.value(llvm.ZExtOp, [out.load(out.advance(object, place, i32), i32)], i64)


def _places(out: Instructions, object: SSAValue, types: Sequence[Attribute]) -> list[SSAValue]:
    order = sorted(range(len(types)), key=lambda index: types[index] != heap.REF)
    words = {index: word for word, index in enumerate(order, _HEADER_WORDS)}
    return [out.advance(object, words[index], i64) for index in range(len(types))]


def _fill(out: Emitter, object: SSAValue, op: heap.NewOp | heap.RenewOp) -> None:
    types = op.fields.types
    for place, number in ((_TAG, op.tag.value.data), (_REFERENCES, types.count(heap.REF))):
        out.store(out.constant(number, i32), out.advance(object, place, i32))
    for field, place in zip(op.fields, _places(out, object, types)):
        out.store(out[field], place)


def _each_reference(out: Instructions, object: SSAValue, act: Callable[[SSAValue], object]) -> None:
    count, first = _half_word(out, object, _REFERENCES), out.advance(object, _HEADER_WORDS, i64)

    def trip(index: SSAValue) -> list[SSAValue]:
        act(out.load(out.advance(first, index, i64), POINTER))
        return [out.index(out.plus(index, 1))]

    out.loop([out.constant(0)], lambda state: out.compare("ult", state[0], count), trip)


def _add_to_count(out: Instructions, object: SSAValue, change: int) -> SSAValue:
    """Gives whether the count is then zero."""
    out.store(count := out.index(out.plus(out.load(object, i64), change)), object)
    return out.compare("eq", count, out.constant(0))


def _allocate(out: Instructions, size: SSAValue) -> SSAValue:
    (object,) = out.call_external("malloc", [size], [POINTER])
    require(out, _exists(out, object), out.string("out of memory"))
    out.store(out.constant(1), object)
    return object


def _retain(out: Instructions, object: SSAValue) -> None:
    with out.when(_exists(out, object)):
        _add_to_count(out, object, 1)


def _release(out: Instructions, object: SSAValue) -> None:
    with out.when(_exists(out, object)), out.when(_add_to_count(out, object, -1)):
        out.call_helper(_reclaim, [object], is_inlined=False)


def _empty(out: Instructions, object: SSAValue) -> None:
    _each_reference(out, object, lambda field: out.call_helper(_release, [field]))


def _reclaim(out: Instructions, first: SSAValue) -> None:
    """The dead objects wait in a chain through their counts, so that a long list takes no stack."""
    waiting = out.alloca(POINTER)

    def release(field: SSAValue) -> None:
        with out.when(_exists(out, field)), out.when(_add_to_count(out, field, -1)):
            out.store(out.load(waiting, POINTER), field)
            out.store(field, waiting)

    def trip(object: SSAValue) -> list[SSAValue]:
        out.store(out.load(object, POINTER), waiting)
        _each_reference(out, object, release)
        out.call_external("free", [object])
        return [out.load(waiting, POINTER)]

    out.loop([first], lambda state: _exists(out, state[0]), trip)
