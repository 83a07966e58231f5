"""Which loops are sure to end."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue

from .. import semantics as sem
from ..semantics import raw
from ..semantics.constants import int_width, wrap
from ..semantics.evaluate import INT_COMPARISONS, MIRRORED
from ..semantics.sums import split_sum
from .interval_arithmetic import NEGATIONS
from .loops import Loop, Loops


def is_counted(loops: Loops, loop: Loop) -> bool:
    """Whether it has a bounded number of trips, since each tests a counter that must come to fail."""
    holder = loop.head.parent_op()
    if isinstance(loop.head, Block) and loop.head.prev_block is None and holder is not None:
        return isinstance(sem.model_of(holder), sem.Counted)
    graph, latches = loops.graph, loops.latches(loop)
    ends = (graph.segment(latch).last for latch in latches)
    back = [edge for op in ends for edge in sem.edges_of(cast(Operation, op)) if edge.target is loop.head]
    if not loop.is_natural or any(edge.arguments is None for edge in back):
        return False
    for start in loop.own:
        node, last = graph.numbers[id(start)], cast(Operation, graph.segment(start).last)
        if isinstance(sem.model_of(last), sem.Conditional) and loops.leaves(start, loop):
            (stays,) = (edge for edge in sem.edges_of(last) if loop.holds(loops.at(edge.target)))
            is_always_met = all(loops.dominators.dominates(node, graph.numbers[id(each)]) for each in latches)
            if is_always_met and _must_fail(loops, loop, stays, back):
                return True
    return False


def _must_fail(loops: Loops, loop: Loop, stays: sem.Edge, back: Sequence[sem.Edge]) -> bool:
    test = stays.selector.op if isinstance(stays.selector, OpResult) else None
    model = None if test is None else sem.model_of(test)
    if test is None or not isinstance(model, sem.Compare) or model.operation != "icmp":
        return False
    predicate = model.predicate(test) if stays.value else NEGATIONS[model.predicate(test)]
    left, right = raw.operands(test)
    for name, tested, bound in ((predicate, left, right), (MIRRORED[predicate], right, left)):
        is_fixed = sem.literal(bound) is not None or not loop.holds(loops.innermost(bound.owner))
        if is_fixed and (step := _step(tested, loop, back)) and _meets_a_failure(name, step, bound):
            return True
    return False


def _step(value: SSAValue, loop: Loop, back: Sequence[sem.Edge]) -> int:
    """What each trip adds to it, or 0 if that is not one constant."""
    counter, _ = split_sum(value)
    if not isinstance(counter, BlockArgument) or counter.block is not loop.head:
        return 0
    (base, step), *others = {split_sum((edge.arguments or ())[counter.index]) for edge in back}
    return wrap(step, int_width(counter.type)) if base is counter and not others else 0


def _meets_a_failure(predicate: str, step: int, bound: SSAValue) -> bool:
    """As it wraps round, a counter meets one in any run of as many values as the power of two in its step."""
    run, limit, width = step & -step, sem.literal(bound), int_width(bound.type)
    if predicate == "eq" or (run == 1 and predicate[1:] in ("e", "lt", "gt")):
        return True
    if limit is None or predicate == "ne":
        return False
    least = -1 << width - 1 if predicate[0] == "s" else 0
    nearest = least - run if predicate[1] == "l" else least + run - 1
    return INT_COMPARISONS[predicate](bound.type, bound.type, (wrap(nearest, width), limit)) == (0,)
