"""Removes dead assignments, ops and block arguments.

What is removed uses nothing, so whatever only fed it dies in the same fixed point, cycles included.
"""

from typing import TypeAlias

from xdsl.ir import BlockArgument, Operation, SSAValue

from ..dataflow import Backward, BitSet, Graph, Lattice, O, View, dataflow_pass, rewrite, transfers
from ..semantics import Compute, Declare, Literal, Load, Plain, Read, Slot, Write

Live: TypeAlias = BitSet[SSAValue]


class Liveness(Backward[Live]):
    """The variables that may be read before they are next written."""

    lattice = Lattice[Live](join=Live.union, bottom=Live)

    @transfers(Read)
    def read(self, op: Operation, live: Live) -> Live:
        return live.add(self.ir.variable(op))

    @transfers(Write, Declare)
    def overwrite(self, op: Operation, live: Live) -> Live:
        return live.remove(self.ir.variable(op))


@rewrite(Write)
def drop_dead_write(ir: View, op: Operation, live: Live) -> Graph[O, O] | None:
    return None if ir.variable(op) in live else Graph.empty()


@rewrite(Literal, Compute, Read, Declare, Load, Slot, Plain)
def drop_dead_op(ir: View, op: Operation, live: Live) -> Graph[O, O] | None:
    return Graph.empty() if ir.is_dead(op) else None


@rewrite(BlockArgument)
def drop_dead_argument(ir: View, argument: SSAValue, live: Live) -> Graph[O, O] | None:
    return None if ir.is_used(argument) else Graph.empty()


drop_dead = drop_dead_write | drop_dead_op | drop_dead_argument
DeadCode = dataflow_pass("hoopl-dead-code", Liveness, drop_dead)
