"""Replaces a load by the value that every path has stored there, or has already loaded."""

from typing import Any, NamedTuple, TypeAlias, cast

from xdsl.ir import Block, Operation, SSAValue

from .. import dataflow as df
from .. import semantics as sem
from ..semantics import raw
from ..semantics.structured import is_in_scope
from .aliasing import EXPOSED, Aliasing, Buffer, Location, Writes, may_change
from .effects import Effects
from .loops import Loops
from .surroundings import Surroundings

Cells: TypeAlias = df.SharedMap[Buffer, dict[Location, Any]]
"""Something about each of some locations, by their owner. The dicts are never changed."""

MAX_CELLS = 64
"""Of one owner. Each store looks at them all, so the oldest are forgotten."""


def common_cells(a: Cells, b: Cells) -> Cells:
    return a.merge(
        b, lambda ours, theirs: {at: x for at, x in ours.items() if theirs.get(at) is x} or None, False
    )


def without(cells: Cells, location: Location) -> Cells:
    """Less all that `location` may overlap."""
    old = cells.get(location.owner) or {}
    return cells.set(location.owner, {at: x for at, x in old.items() if not location.may_overlap(at)} or None)


def with_cell(cells: Cells, location: Location, value: object) -> Cells:
    new = {**(cells.get(location.owner) or {}), location: value}
    if len(new) > MAX_CELLS:
        del new[next(iter(new))]
    return cells.set(location.owner, new)


class Memory(NamedTuple):
    aliasing: Aliasing
    loop_writes: dict[int, Writes]
    """By the id of each loop's head."""
    globals: dict[str, Operation]


class Contents(df.Forward[Cells]):
    """The value that each location holds. Its `env` is a `Memory`."""

    lattice = df.Lattice[Cells](common_cells)

    def start(self) -> Cells:
        return df.SharedMap()

    @df.transfers(Block)
    def enter(self, label: Block, cells: Cells) -> Cells:
        """To forget at once what a loop changes spares a second trip, and the wrong guesses of a first."""
        writes: Writes = self.ir.env.loop_writes.get(id(label), {})
        for owner in writes:
            old = cells.get(owner) or {}
            cells = cells.set(owner, {at: x for at, x in old.items() if not may_change(writes, at)} or None)
        return cells

    @df.transfers(sem.Literal, sem.Compute, sem.Declare)
    def keep(self, op: Operation, cells: Cells) -> Cells:
        return cells

    def transfer(self, op: Operation, cells: Cells) -> Cells:
        aliasing: Aliasing = self.ir.env.aliasing
        if (location := aliasing.location(op)) is None:
            return cells.set(EXPOSED, None) if Effects.WRITES in aliasing.effects(op) else cells
        if op.results:
            return with_cell(cells, location, raw.nth(op.results, 0))
        return with_cell(without(cells, location), location, self.ir.resolve(self.ir.stored(op)))

    def show(self, cells: Cells) -> object:
        return {df.Phrase("{} in memory", value) for _, values in cells.items() for value in values.values()}


def _held(ir: df.View, op: Operation, cells: Cells) -> SSAValue | None:
    location = ir.env.aliasing.location(op)
    return location and (cells.get(location.owner) or {}).get(location)


@df.rewrite(sem.Load, sem.Read)
def forward_to_load(ir: df.View, op: Operation, cells: Cells) -> df.Replacement | None:
    value = _held(ir, op, cells)
    return df.Values(value) if value is not None and is_in_scope(value, op) else None


@df.rewrite(sem.Load)
def load_constant(ir: df.View, op: Operation, cells: Cells) -> df.Replacement | None:
    location = ir.env.aliasing.location(op)
    data = ir.env.globals.get(location.buffer.symbol) if location and location.is_fixed else None
    constant = data and cast(sem.Data, sem.model_of(data)).constant_at(data, location.offset, location.type)
    return None if constant is None else df.Constant(constant)


@df.rewrite(sem.Store, sem.Write)
def drop_idle_store(ir: df.View, op: Operation, cells: Cells) -> df.Replacement | None:
    return df.Graph.empty() if _held(ir, op, cells) is ir.resolve(ir.stored(op)) else None


_FORWARD = load_constant | forward_to_load | drop_idle_store


def forward_memory(function: Operation, surroundings: Surroundings) -> bool:
    if not any(isinstance(sem.model_of(op), sem.Access) for op in raw.ops_under(function)):
        return False
    aliasing = Aliasing(function, surroundings.effects)
    writes = {id(loop.head): found for loop, found in aliasing.writes_of_loops(Loops(function)).items()}
    return df.rewrite_function(
        Contents(), function, _FORWARD, env=Memory(aliasing, writes, surroundings.globals)
    )
