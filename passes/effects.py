"""What a call to each function may do, beside giving its results."""

from enum import Flag, auto
from functools import cache, reduce
from itertools import compress
from operator import or_

from xdsl.ir import Operation, OpResult

from .. import semantics as sem
from ..dataflow import Lattice, Summaries
from ..semantics.models import Access
from .counted_loops import is_counted
from .loops import Loops


class Effects(Flag):
    NONE = 0
    READS = auto()
    """It reads memory that is not its own."""
    WRITES = auto()
    """It writes such memory, or does something else that can be seen."""
    FAILS = auto()
    """It may stop the run in a defined way."""
    DIVERGES = auto()
    """It has a loop or a recursion that may not end."""
    ANY = READS | WRITES | FAILS | DIVERGES

    def __str__(self) -> str:
        words = {Effects.READS: "reads", Effects.WRITES: "writes", Effects.FAILS: "may fail"}
        text = ", ".join(word for effect, word in words.items() if effect in self) or "no effects"
        return f"{text}, may not return" if Effects.DIVERGES in self else text


def function_effects(module: Operation) -> Summaries[Effects]:
    return Summaries(module, Lattice(or_, lambda: Effects.NONE), _summarize, Effects.ANY, _declared)


def _declared(function: Operation) -> Effects | None:
    model = sem.function_model(function).declared(function)
    return None if model is None else _effects(model.reads, model.writes, False)


def _summarize(function: Operation, summaries: Summaries[Effects]) -> Effects:
    if not sem.function_model(function).is_plain(function):
        return Effects.ANY
    loops = Loops(function)
    graph, may_loop = loops.graph, not all(is_counted(loops, loop) for loop in loops.loops)
    found = {Effects.DIVERGES if may_loop or summaries.is_recursive(function) else Effects.NONE}
    for node in loops.reached:
        for op in graph.segments[node].ops:
            if not (isinstance(model := sem.model_of(op), Access) and _is_local(op, model)):
                found.add(own_effects(op, summaries))
    return reduce(or_, found)


def own_effects(op: Operation, summaries: Summaries[Effects]) -> Effects:
    """What one op may do, apart from the ops in its regions."""
    model = sem.model_of(op)
    if model is None:
        return Effects.ANY
    if isinstance(model, sem.Call):
        return summaries.of_call(op)
    if isinstance(model, Access) and not model.is_plain(op):
        return Effects.READS | Effects.WRITES
    return _effects(model.reads, model.writes, model.fails is not None and model.fails(op, sem.literal))


@cache
def _effects(*has: bool) -> Effects:
    return reduce(or_, compress((Effects.READS, Effects.WRITES, Effects.FAILS), has), Effects.NONE)


def _is_local(op: Operation, model: Access) -> bool:
    """Whether it is a plain access to a cell that goes when the function returns."""
    cell = model.cell(op)
    return isinstance(cell, OpResult) and isinstance(sem.model_of(cell.op), sem.Slot) and model.is_plain(op)
