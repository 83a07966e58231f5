"""The table of lowerings, and what the source's values have become."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeAlias, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    MemRefType,
    StringAttr,
    UnrankedMemRefType,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...semantics import CompileError, raw
from .instructions import Instructions, OpT, position
from .symbols import Symbols
from .types import (
    POINTER,
    Descriptor,
    Number,
    Unsupported,
    descriptor_type,
    layout_of,
    stored_type,
)

Value: TypeAlias = SSAValue | Descriptor
Lowered: TypeAlias = Value | Sequence[Value] | None
"""What stands for an op's results. A ranked memref may be a `Descriptor` or the struct of one."""

LOWERINGS: dict[type[Operation], Callable[[Emitter, Any], Lowered]] = {}


def lowers(
    *classes: type[Operation],
) -> Callable[[Callable[[Emitter, OpT], Lowered]], Callable[[Emitter, OpT], Lowered]]:
    def register(function: Callable[[Emitter, OpT], Lowered]) -> Callable[[Emitter, OpT], Lowered]:
        LOWERINGS.update(dict.fromkeys(classes, function))
        return function

    return register


def refusal(op: Operation, reason: object) -> CompileError:
    name = cast(StringAttr, op.attributes.get("op_name__", StringAttr(op.name))).data
    return CompileError(f"cannot lower '{name}' to LLVM: {reason}", op)


@cache
def _descriptor_paths(rank: int) -> list[Attribute]:
    return [*map(position, range(3)), *(position(field, axis) for field in (3, 4) for axis in range(rank))]


class Emitter(Instructions):
    """Also maps the source's values and blocks to what they have become."""

    def __init__(self, symbols: Symbols):
        super().__init__(symbols)
        self.values: dict[int, SSAValue] = {}
        self.memrefs: dict[int, Descriptor] = {}
        self.blocks: dict[int, Block] = {}

    def __getitem__(self, source: SSAValue) -> SSAValue:
        """As one value, which for a memref is a struct."""
        return self.values.get(id(source)) or self.whole(self.memrefs[id(source)])

    def all(self, sources: Sequence[SSAValue]) -> list[SSAValue]:
        return [self[source] for source in sources]

    def memref(self, source: SSAValue) -> Descriptor:
        return self.memrefs[id(source)]

    def bind(self, source: SSAValue, lowered: Value) -> None:
        of = raw.type_of(source)
        if isinstance(lowered, Descriptor):
            self.memrefs[id(source)] = lowered
        elif type(of) is MemRefType:
            self.memrefs[id(source)] = self.describe(of, self.fields_in(lowered, len(of.shape)))
        else:
            self.values[id(source)] = lowered
            if lowered.name_hint is None:
                raw.copy_name(source, lowered)

    def spread(self, sources: Sequence[SSAValue]) -> list[SSAValue]:
        """As arguments of a function or a block."""
        parts: list[SSAValue] = []
        for source in sources:
            if id(source) in self.memrefs:
                parts += self.fields(self.memref(source))
            elif type(raw.type_of(source)) is UnrankedMemRefType:
                parts += self.unpack(self[source])
            else:
                parts.append(self[source])
        return parts

    def gather(self, of: Attribute, parts: Iterator[SSAValue]) -> Value:
        """Undoes `spread` for one value."""
        if type(of) is MemRefType:
            return self.describe(of, [*islice(parts, 3 + 2 * len(of.shape))])
        return self.pack([*islice(parts, 2)]) if type(of) is UnrankedMemRefType else next(parts)

    def describe(self, of: MemRefType, fields: Sequence[Number]) -> Descriptor:
        """What the type fixes takes the place of the fields, so that LLVM sees constants."""
        layout, rank = layout_of(of), len(of.shape)
        if len(fields) != 3 + 2 * rank:
            raise Unsupported(f"{of} has the wrong rank")
        known = (None, None, layout.offset, *layout.sizes, *layout.strides)
        allocated, aligned, offset, *rest = (a if b is None else b for a, b in zip(fields, known))
        return Descriptor(
            stored_type(of), allocated, cast(SSAValue, aligned), offset, rest[:rank], rest[rank:]
        )

    def allocated(self, memref: Descriptor) -> SSAValue:
        if isinstance(memref.allocated, int):
            return self.value(llvm.IntToPtrOp, (self.constant(memref.allocated),), POINTER)
        return memref.allocated

    def fields(self, memref: Descriptor) -> list[SSAValue]:
        numbers = (memref.offset, *memref.sizes, *memref.strides)
        return [self.allocated(memref), memref.aligned, *map(self.index, numbers)]

    def fields_in(self, packed: SSAValue, rank: int) -> list[SSAValue]:
        return [
            self.value(llvm.ExtractValueOp, (packed,), POINTER if index < 2 else i64, position=path)
            for index, path in enumerate(_descriptor_paths(rank))
        ]

    def whole(self, value: Value) -> SSAValue:
        if not isinstance(value, Descriptor):
            return value
        rank = len(value.sizes)
        return self.assemble(descriptor_type(rank), self.fields(value), _descriptor_paths(rank))
