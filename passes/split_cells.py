"""Turns a private buffer that is only accessed at constant places into SSA values, one for each place."""

from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from xdsl.ir import Operation, SSAValue

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.flow_graph import FlowGraph
from ..semantics import raw
from .aliasing import Aliasing, Location, Origin
from .cloning import Temporaries
from .surroundings import Surroundings, function_pass

MAX_PLACES = 64


def split_cells(function: Operation, surroundings: Surroundings) -> bool:
    editor, aliasing = Editor(function), Aliasing(function, surroundings.effects)
    allocations = [op for op in raw.ops_under(function) if aliasing.allocates(op)]
    if not allocations or not (graph := FlowGraph(function)).has_known_edges:
        return False
    plans: list[tuple[Operation, list[tuple[Operation, Location | None]]]] = []
    for op in (op for segment in graph.segments for op in segment.ops if aliasing.allocates(op)):
        pointer = raw.nth(op.results, 0)
        is_zeroed = isinstance(model := sem.model_of(op), sem.Slot) and model.zeroed
        if aliasing.buffer(pointer).origin is Origin.PRIVATE and not is_zeroed:
            users = [(user, aliasing.location(user)) for user, _ in aliasing.uses(pointer)]
            if _are_apart([*{location: None for _, location in users if location is not None}]):
                plans.append((op, users))
    with Temporaries(function) as temporaries:
        for op, users in plans:
            if editor.may("split a buffer", op):
                _split(op, users, temporaries)
    return editor.count > 0


def _are_apart(places: Sequence[Location]) -> bool:
    if len(places) > MAX_PLACES or not all(place.is_fixed and place.size for place in places):
        return False
    return not any(a.may_overlap(b) for a, b in pairwise(sorted(places, key=attrgetter("offset"))))


def _split(
    allocation: Operation, users: Sequence[tuple[Operation, Location | None]], temporaries: Temporaries
) -> None:
    cells: dict[Location, SSAValue] = {}
    for op, location in users:
        if location is not None:
            model = sem.model_of(op)
            value = raw.nth(raw.operands(op), model.value) if isinstance(model, sem.Store) else op.results[0]
            if location not in cells:
                cells[location] = temporaries.declare(allocation, value)
            if op.results:
                raw.replace_uses([value], {id(value): temporaries.read(op, cells[location])})
            else:
                temporaries.write(op, cells[location], value)
        raw.erase(op)
    raw.erase(allocation)


SplitCells = function_pass("hoopl-split-cells", split_cells)
