"""Removes calls that do nothing but give results: if those are unused, or can be found at compile time."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.ir import Block, Operation, SSAValue

from .. import dataflow as df
from .. import semantics as sem
from ..semantics import raw
from .const_prop import Constants, Known, constant_here, propagate
from .dead_code import drop_dead
from .effects import Effects
from .liveness import Live, LiveVariables
from .surroundings import Surroundings, module_pass


def instead_of(ir: df.View, op: Operation, values: Sequence[SSAValue | sem.Const]) -> df.Replacement:
    """A replacement that gives these results, or none if there are none. A call may have to jump as well."""
    if not raw.successors(op):
        return df.Values(*values) if values else df.Graph.empty()
    (edge,) = sem.edges_of(op)
    if not values:
        return df.Goto(edge.target, edge.arguments or ())
    made = [
        v if isinstance(v, SSAValue) else ir.build.constant(v, old.type) for v, old in zip(values, op.results)
    ]
    constants = df.Graph.middle(*(each for each in made if isinstance(each, Operation)))
    return (constants + df.goto(ir.build, cast(Block, edge.target), edge.arguments or ())).giving(
        *map(SSAValue.get, made)
    )


def folding_calls(surroundings: Surroundings) -> df.Rewrite[Known]:
    @df.rewrite(sem.Call)
    def fold_call(ir: df.View, op: Operation, known: Known) -> df.Replacement | None:
        model = cast(sem.Call, sem.model_of(op))
        if model.callee(op) in surroundings.reserved:
            return None
        arguments = tuple([constant_here(ir, value, known) for value in model.arguments(op)])
        results: Any = surroundings.machine.results(op, arguments)
        return None if results is None or None in results else instead_of(ir, op, results)

    return fold_call


@df.rewrite(sem.Call)
def drop_dead_call(ir: df.View, op: Operation, live: Live) -> df.Replacement | None:
    has_effects = ir.env.effects.of_call(op) & ~Effects.READS
    return None if has_effects or any(map(ir.is_used, op.results)) else instead_of(ir, op, ())


_DROP = drop_dead | drop_dead_call


def remove_dead_code_and_calls(function: Operation, surroundings: Surroundings) -> bool:
    return df.rewrite_function(LiveVariables(), function, _DROP, env=surroundings)


def _remove_calls(surroundings: Surroundings) -> None:
    folding = folding_calls(surroundings) | propagate
    for function in surroundings.functions():
        df.rewrite_function(Constants(), function, folding)
        remove_dead_code_and_calls(function, surroundings)


PureCalls = module_pass("hoopl-pure-calls", _remove_calls)
