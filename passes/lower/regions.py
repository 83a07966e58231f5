"""Rewrites the ops with regions that `flatten` does not know into those that it does."""

from collections.abc import Callable, Sequence

from xdsl.dialects import llvm, memref, scf
from xdsl.ir import Block, Operation, SSAValue

from ...dataflow.blocks import insert_at
from ...semantics import raw


def replace(op: Operation, values: Sequence[SSAValue]) -> None:
    for old, new in zip(op.results, values):
        old.replace_all_uses_with(new)
    raw.erase(op)


def inline(block: Block, arguments: Sequence[SSAValue], anchor: Operation) -> Operation:
    """Move the ops of `block` before `anchor`, but for its terminator, which this gives."""
    for old, new in zip(block.args, arguments):
        old.replace_all_uses_with(new)
    *ops, terminator = raw.take_ops(block)
    for op in ops:
        raw.insert_before(anchor, op)
    raw.append(block, terminator)
    return terminator


def loop_nest(
    anchor: Operation,
    bounds: Sequence[tuple[SSAValue, SSAValue, SSAValue]],
    carried: Sequence[SSAValue],
    trip: Callable[[Operation, Sequence[SSAValue], Sequence[SSAValue]], Sequence[SSAValue]],
    counters: Sequence[SSAValue] = (),
) -> Sequence[SSAValue]:
    """One `scf.for` for each start, stop and step. `trip(anchor, counters, carried)` fills the innermost."""
    if not bounds:
        return trip(anchor, counters, carried)
    body = Block([end := scf.YieldOp()], arg_types=[value.type for value in (bounds[0][0], *carried)])
    end.location = anchor.location
    end.operands = loop_nest(end, bounds[1:], body.args[1:], trip, [*counters, body.args[0]])
    return insert_at(anchor, scf.ForOp(*bounds[0], carried, body)).results


def expand_parallel(op: scf.ParallelOp) -> None:
    """The trips run one after another, the last dimension fastest."""

    def trip(anchor: Operation, counters: Sequence[SSAValue], carried: Sequence[SSAValue]) -> list[SSAValue]:
        reduce = inline(op.body.block, counters, anchor)
        return [
            inline(region.block, pair, anchor).operands[0]
            for region, *pair in zip(reduce.regions, carried, reduce.operands)
        ]

    replace(op, loop_nest(op, [*zip(op.lowerBound, op.upperBound, op.step)], op.initVals, trip))


def expand_alloca_scope(op: memref.AllocaScopeOp) -> None:
    stack = insert_at(op, llvm.StackSaveOp())
    results = tuple(inline(op.scope.block, (), op).operands)
    insert_at(op, llvm.StackRestoreOp(stack.results[0]))
    replace(op, results)
