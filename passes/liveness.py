"""What may still be read."""

from collections.abc import Sequence
from typing import TypeAlias

from xdsl.ir import BlockArgument, Operation, SSAValue

from ..dataflow import BOTTOM, Backward, BitSet, Lattice, SharedMap, edges_from, flat, maps, transfers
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


Used: TypeAlias = SharedMap[SSAValue, bool]
"""A set. A function has too many values for a `BitSet`, each version of which is a whole copy."""


class Liveness(Backward[Used]):
    """The live variables, and the SSA values that may still be used."""

    lattice = maps(flat(), missing=BOTTOM)

    def transfer(self, op: Operation, live: Used) -> Used:
        for result in op.results:
            live = live.set(result, None)
        for operand in _operands(op):
            live = live.set(operand, True)
        return live

    @transfers(Write)
    def write(self, op: Operation, live: Used) -> Used:
        return live.set(self.ir.variable(op), None).set(self.ir.stored(op), True)

    @transfers(BlockArgument)
    def define(self, value: SSAValue, live: Used) -> Used:
        return live.set(value, None)

    @edges_from(Yield)
    def next_trip(self, edge: Edge, live: Used) -> Used:
        """A counted loop needs its bound and its step until it ends."""
        if (bounds := loop_entered(edge)) is not None:
            return live.set(bounds.counter, True).set(bounds.stop, True).set(bounds.step, True)
        return live

    def show(self, live: Used) -> object:
        return frozenset(live)


def _operands(op: Operation) -> Sequence[SSAValue]:
    if not op.regions or isinstance(model_of(op), Structured):
        return raw.operands(op)
    return [value for value in raw.all_operands(op) if not op.is_ancestor(value.owner)]
