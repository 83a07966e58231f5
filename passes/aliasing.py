"""Which memory accesses of a function may overlap.

An address is a base, a sum of unknown terms and a constant offset. Accesses are apart if they differ in
the offset alone, or if they are in different buffers.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, TypeAlias, cast

from xdsl.ir import Attribute, Block, BlockArgument, Operation, OpResult, SSAValue

from .. import semantics as sem
from ..dataflow import Summaries
from ..semantics import raw
from ..semantics.constants import int_width, wrap
from ..semantics.memory import ALLOCATOR, DEALLOCATOR
from ..semantics.models import Stride
from ..semantics.registry import MODELS
from ..semantics.structured import runs_within
from ..semantics.sums import split_sum
from .effects import Effects, own_effects
from .loops import Loop, Loops

MAX_TERMS = 6


class Origin(Enum):
    UNKNOWN = auto()
    PARAMETER = auto()
    GLOBAL = auto()
    ESCAPED = auto()
    """The function makes it, and lets its address out."""
    PRIVATE = auto()
    """The function makes it, and only loads, stores and frees it."""


@dataclass(eq=False)
class Buffer:
    origin: Origin
    value: SSAValue | None = None
    symbol: str = ""

    def may_be(self, other: Buffer) -> bool:
        if self is other:
            return True
        origins = (self.origin, other.origin)
        if Origin.UNKNOWN in origins:
            return Origin.PRIVATE not in origins
        return Origin.PARAMETER in origins and Origin.ESCAPED not in origins and Origin.PRIVATE not in origins


EXPOSED = Buffer(Origin.UNKNOWN)
"""All the memory that a call can reach."""
_WORDS = Buffer(Origin.GLOBAL)


class _Address(NamedTuple):
    buffer: Buffer
    base: Hashable
    terms: frozenset[tuple[Hashable, int]] = frozenset()
    offset: int = 0


@dataclass(eq=False)
class Location:
    """There is one of these for each place and type, so they compare by identity."""

    buffer: Buffer
    start: Hashable
    """The base and the terms."""
    offset: int
    size: int | None
    type: Attribute

    @property
    def owner(self) -> Buffer:
        """Locations with different owners never overlap."""
        return self.buffer if self.buffer.origin is Origin.PRIVATE else EXPOSED

    @property
    def is_fixed(self) -> bool:
        """It is a constant way from the start of its buffer."""
        return self.start == (self.buffer, frozenset())

    def may_overlap(self, other: Location) -> bool:
        if self.start != other.start:
            return self.buffer.may_be(other.buffer)
        if self.size is None or other.size is None:
            return True
        return -other.size < wrap(other.offset - self.offset, 64) < self.size


Writes: TypeAlias = dict[Buffer, dict[Location, None] | None]
"""For each owner, what may be written of it. None means any of it."""
MAX_WRITES = 32


class Aliasing:
    """It describes the function as it is now."""

    def __init__(self, function: Operation, effects: Summaries[Effects]):
        self.entry, self.summaries = cast(Block, function.regions[0].first_block), effects
        self._is_reentered = sem.function_model(function).is_reentered(function)
        self._addresses: dict[int, _Address] = {}
        self._globals: dict[str, Buffer] = {}
        self._locations: dict[Hashable, Location] = {}
        self._of_ops: dict[int, Location | None] = {}

    def location(self, op: Operation) -> Location | None:
        """What a plain load or store touches. None for any other op."""
        if id(op) not in self._of_ops:
            model = MODELS[type(op)]
            is_plain = isinstance(model, sem.Access) and model.is_plain(op)
            self._of_ops[id(op)] = self._locate(op, cast(sem.Access, model)) if is_plain else None
        return self._of_ops[id(op)]

    def effects(self, op: Operation) -> Effects:
        """On exposed memory, for an op that has no `location`. To use what has been freed is undefined."""
        return (
            Effects.NONE
            if isinstance(MODELS[type(op)], sem.Free | sem.Allocate)
            else own_effects(op, self.summaries)
        )

    def buffer(self, pointer: SSAValue) -> Buffer:
        return self._address(pointer).buffer

    def allocates(self, op: Operation) -> bool:
        return isinstance(MODELS[type(op)], sem.Slot | sem.Allocate) or self._calls(op, ALLOCATOR, 1)

    def frees(self, op: Operation) -> bool:
        return isinstance(MODELS[type(op)], sem.Free) or self._calls(op, DEALLOCATOR, 0)

    def _calls(self, op: Operation, name: str, results: int) -> bool:
        model = MODELS[type(op)]
        if not isinstance(model, sem.Call) or model.callee(op) != name or raw.successors(op):
            return False
        has_shape = len(raw.operands(op)) == 1 and len(op.results) == results
        return (
            has_shape
            and not int_width((*op.results, *op.operands)[0].type)
            and self.summaries.graph.callee(op) is None
        )

    def uses(self, pointer: SSAValue) -> Iterator[tuple[Operation, int]]:
        """Each op that uses it or a pointer derived from it, with the operand's index. Sources come first."""
        pending = [pointer]
        while pending:
            for use in pending.pop().uses:
                yield use.operation, use.index
                if use.index == 0 and isinstance(MODELS[type(use.operation)], sem.Derive):
                    pending += use.operation.results

    def _escapes(self, pointer: OpResult) -> bool:
        region = pointer.op.parent_region()
        for op, index in self.uses(pointer):
            model = MODELS[type(op)]
            if isinstance(model, sem.Access):
                is_contained = index == model.address and model.is_plain(op)
            else:
                is_contained = index == 0 and (isinstance(model, sem.Derive) or self.frees(op))
            if not (is_contained and runs_within(op, region)):
                return True
        return False

    def _locate(self, op: Operation, model: sem.Access) -> Location:
        reach, of = model.reach(op), model.moved_type(op)
        if reach is None:
            address = _Address(self.buffer(model.cell(op)), op)
        else:
            start = _Address(_WORDS, _WORDS) if reach.is_absolute else self._address(model.cell(op))
            address = _advance(start, reach.steps)
        if (key := (address, of)) not in self._locations:
            buffer, base, terms, offset = address
            self._locations[key] = Location(buffer, (base, terms), offset, reach and reach.size, of)
        return self._locations[key]

    def _address(self, pointer: SSAValue) -> _Address:
        chain: dict[int, OpResult] = {}
        while id(pointer) not in self._addresses:
            # Where nothing reaches, a pointer may be derived from itself.
            if (
                isinstance(pointer, OpResult)
                and isinstance(MODELS[type(pointer.op)], sem.Derive)
                and id(pointer) not in chain
            ):
                chain[id(pointer)], pointer = pointer, raw.nth(raw.operands(pointer.op), 0)
            else:
                buffer = self._new_buffer(pointer)
                self._addresses[id(pointer)] = _Address(buffer, buffer)
        address = self._addresses[id(pointer)]
        for key, derived in reversed(chain.items()):
            steps = cast(sem.Derive, MODELS[type(derived.op)]).steps(derived.op)
            is_followed = steps is not None and len(address.terms) < MAX_TERMS
            address = _advance(address, steps or ()) if is_followed else _Address(address.buffer, derived)
            self._addresses[key] = address
        return address

    def _new_buffer(self, pointer: SSAValue) -> Buffer:
        if isinstance(pointer, OpResult):
            if isinstance(model := MODELS[type(pointer.op)], sem.Global):
                name = model.symbol(pointer.op)
                return self._globals.setdefault(name, Buffer(Origin.GLOBAL, symbol=name))
            if self.allocates(pointer.op):
                return Buffer(
                    Origin.ESCAPED if self._is_reentered or self._escapes(pointer) else Origin.PRIVATE,
                    pointer,
                )
        is_parameter = isinstance(pointer, BlockArgument) and pointer.block is self.entry
        return Buffer(Origin.PARAMETER if is_parameter else Origin.UNKNOWN, pointer)

    def writes_of_loops(self, loops: Loops) -> dict[Loop, Writes]:
        found: dict[Loop, Writes] = {}
        for loop in reversed(loops.loops):
            writes = found[loop] = {}
            for child in loop.children:
                for owner, locations in found[child].items():
                    _add(writes, owner, locations)
            for op in (op for start in loop.own for op in loops.graph.segment(start).ops):
                if (location := self.location(op)) is None:
                    if Effects.WRITES in self.effects(op):
                        writes[EXPOSED] = None
                elif isinstance(MODELS[type(op)], sem.Store):
                    _add(writes, location.owner, [location])
        return found


def _add(writes: Writes, owner: Buffer, locations: Iterable[Location] | None) -> None:
    if locations is not None and (known := writes.setdefault(owner, {})) is not None:
        known.update(dict.fromkeys(locations))
        if len(known) <= MAX_WRITES:
            return
    writes[owner] = None


def may_change(writes: Writes, location: Location) -> bool:
    written = writes.get(location.owner, ())
    return written is None or any(map(location.may_overlap, written))


def _advance(address: _Address, steps: Sequence[Stride]) -> _Address:
    terms, offset = dict(address.terms), address.offset
    for index, stride in steps:
        value, constant = (None, index) if isinstance(index, int) else _split(index)
        if not isinstance(stride, int):
            terms[value, constant, stride] = 1
            continue
        offset += constant * stride
        if value is not None:
            terms[value] = terms.get(value, 0) + stride
    return _Address(address.buffer, address.base, frozenset(terms.items()), wrap(offset, 64))


def _split(index: SSAValue) -> tuple[SSAValue | None, int]:
    """A narrower sum could wrap where an address does not."""
    value, constant = split_sum(index)
    return (value, constant) if value is None or int_width(raw.type_of(index)) == 64 else (index, 0)
