"""Removes dead assignments, ops and block arguments.

What is removed uses nothing, so whatever only fed it dies in the same fixed point, cycles included.
"""

from xdsl.ir import BlockArgument, Operation, SSAValue

from ..dataflow import Graph, O, View, dataflow_pass, rewrite, rewrite_function
from ..semantics import Compute, Declare, Literal, Load, Plain, Read, Slot, Structured, Write
from .liveness import Live, LiveVariables


@rewrite(Write)
def drop_dead_write(ir: View, op: Operation, live: Live) -> Graph[O, O] | None:
    return None if ir.variable(op) in live else Graph.empty()


@rewrite(Literal, Compute, Read, Declare, Load, Slot, Plain, Structured)
def drop_dead_op(ir: View, op: Operation, live: Live) -> Graph[O, O] | None:
    return Graph.empty() if ir.is_dead(op) else None


@rewrite(BlockArgument)
def drop_dead_argument(ir: View, argument: SSAValue, live: Live) -> Graph[O, O] | None:
    return None if ir.is_used(argument) else Graph.empty()


drop_dead = drop_dead_write | drop_dead_op | drop_dead_argument
DeadCode = dataflow_pass("hoopl-dead-code", LiveVariables, drop_dead)


def remove_dead_code(function: Operation) -> bool:
    return rewrite_function(LiveVariables(), function, drop_dead)
