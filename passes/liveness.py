"""What may still be read."""

from collections.abc import Iterable, Sequence
from operator import or_
from typing import Any, NamedTuple, TypeAlias

from xdsl.ir import BlockArgument, Operation, SSAValue

from ..dataflow import Backward, BitSet, Lattice, SharedMap, edges_from, transfers
from ..semantics import Declare, Edge, Read, Structured, Write, Yield, loop_entered, model_of, raw

Live: TypeAlias = BitSet[SSAValue]


class LiveVariables(Backward[Live]):
    """The variables that may be read before they are next written."""

    lattice = Lattice[Live](join=Live.union, bottom=Live)

    @transfers(Read)
    def read(self, op: Operation, live: Live) -> Live:
        return live.add(self.ir.variable(op))

    @transfers(Write, Declare)
    def overwrite(self, op: Operation, live: Live) -> Live:
        return live.remove(self.ir.variable(op))


class Used(NamedTuple):
    variables: Live
    values: SharedMap[SSAValue, bool]
    """A set. A function has too many values for a `BitSet`, each version of which is a whole copy."""

    def __contains__(self, value: Any) -> bool:
        return value in self.variables or value in self.values


class Liveness(Backward[Used]):
    """The live variables, and the SSA values that may still be used."""

    lattice = Lattice[Used](
        lambda a, b: Used(a.variables.union(b.variables), a.values.merge(b.values, or_, keeps=True)),
        lambda: Used(BitSet(), SharedMap()),
    )

    def transfer(self, op: Operation, live: Used) -> Used:
        return Used(live.variables, _update(live.values, op.results, _operands(op)))

    @transfers(Read)
    def read(self, op: Operation, live: Used) -> Used:
        return Used(live.variables.add(self.ir.variable(op)), _update(live.values, op.results, ()))

    @transfers(Write)
    def write(self, op: Operation, live: Used) -> Used:
        return Used(live.variables.remove(self.ir.variable(op)), live.values.set(self.ir.stored(op), True))

    @transfers(Declare)
    def declare(self, op: Operation, live: Used) -> Used:
        return Used(live.variables.remove(self.ir.variable(op)), _update(live.values, (), raw.operands(op)))

    @transfers(BlockArgument)
    def define(self, value: SSAValue, live: Used) -> Used:
        return Used(live.variables, live.values.set(value, None))

    @edges_from(Yield)
    def next_trip(self, edge: Edge, live: Used) -> Used:
        """A counted loop needs its counter, its bound and its step for the next trip."""
        bounds = loop_entered(edge)
        needed = () if bounds is None else (bounds.counter, bounds.stop, bounds.step)
        return Used(live.variables, _update(live.values, (), needed))

    def show(self, live: Used) -> object:
        return {*live.variables, *live.values}


def _update(
    values: SharedMap[SSAValue, bool], defined: Iterable[SSAValue], used: Iterable[SSAValue]
) -> SharedMap[SSAValue, bool]:
    for value in defined:
        values = values.set(value, None)
    for value in used:
        values = values.set(value, True)
    return values


def _operands(op: Operation) -> Sequence[SSAValue]:
    if not op.regions or isinstance(model_of(op), Structured):
        return raw.operands(op)
    return [value for value in raw.all_operands(op) if not op.is_ancestor(value.owner)]
