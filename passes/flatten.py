"""Turns `scf` into blocks and branches. It is a lowering, so it spends no fuel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from xdsl.context import Context
from xdsl.dialects import arith, cf
from xdsl.dialects.builtin import (
    DenseIntElementsAttr,
    ModuleOp,
    VectorType,
    i64,
)
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from .. import semantics as sem
from ..dataflow.blocks import insert_at
from ..semantics import raw
from ..semantics.constants import int_width
from ..semantics.structured import Bounds, senders
from .loop_buffers import hoist_buffers

_NSW = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])
_PARALLEL = ("scf.parallel", "scf.reduce")


@dataclass(frozen=True)
class Flatten(ModulePass):
    name = "hoopl-flatten"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in sem.defined_functions(op):
            flatten(function)


def flatten(function: Operation) -> None:
    model = sem.function_model(function)
    body = model.body(function)
    if first_nested(body) is None:
        return
    for op in _reached(body):
        if op.name == "scf.parallel":
            from .lower.regions import expand_parallel  # Importing `scf` is slow.

            expand_parallel(cast(Any, op))
    hoist_buffers(body, _reached(body))
    pending = raw.blocks_in(body)
    while pending:
        # From the end, so that each op moves once.
        for op in reversed(raw.ops_in(pending.pop())):
            if op.regions:
                pending += _Flattener(op, model.build).run()


def first_nested(body: Region) -> Operation | None:
    """The first op that `flatten` would take apart."""
    return next((op for block in raw.blocks_in(body) for op in raw.ops_in(block) if _is_opened(op)), None)


def _is_opened(op: Operation) -> bool:
    return bool(op.regions) and (isinstance(sem.model_of(op), sem.Structured) or op.name in _PARALLEL)


def _reached(body: Region) -> list[Operation]:
    """The ops that will be in the flat function, each before those in its regions."""
    ops = [op for block in raw.blocks_in(body) for op in raw.ops_in(block)]
    for op in ops:
        if _is_opened(op):
            ops += (inner for region in op.regions for block in region.blocks for inner in raw.ops_in(block))
    return ops


class _Flattener:
    """Moves the regions of one op into the region round it."""

    def __init__(self, op: Operation, build: sem.OpBuilder):
        self.op, self.build = op, build
        self.done = Block(arg_types=op.result_types)

    def run(self) -> list[Block]:
        """Gives the blocks that came out."""
        op, block, model = self.op, self.op.parent, sem.model_of(self.op)
        if not isinstance(model, sem.Structured):
            return []
        assert block is not None and block.parent is not None and op.next_op is not None
        raw.move_tail(op.next_op, self.done)
        blocks = [inner for region in op.regions for inner in raw.blocks_in(region)]
        ways = [(sender, sender_model.edges(sender)) for sender, sender_model in senders(op)]
        if isinstance(model, sem.Counted):
            self.count(model.bounds(op), ways)
        else:
            for sender, edges in ways:
                self.branch(sender, edges)
        for region in op.regions:
            for inner in raw.blocks_in(region):
                region.detach_block(inner)
        block.parent.insert_block_after([*blocks, self.done], block)
        for old, new in zip(op.results, self.done.args):
            raw.copy_name(old, new)
            old.replace_all_uses_with(new)
        for sender, _ in ways:
            raw.erase(sender)
        return blocks

    def target(self, edge: sem.Edge) -> Block:
        return edge.target if isinstance(edge.target, Block) else self.done

    def branch(self, sender: Operation, edges: Sequence[sem.Edge]) -> None:
        first, *others = edges
        targets, arguments = [self.target(edge) for edge in edges], first.arguments or ()
        if first.selector is None or not others:
            branch = self.build.jump(targets[0], arguments)
        elif first.value is not None:
            branch = self.build.conditional(first.selector, targets[0], targets[1], arguments, arguments)
        else:
            flag = insert_at(sender, arith.IndexCastOp(first.selector, i64))
            values = [edge.value or 0 for edge in others]
            cases = DenseIntElementsAttr.from_list(VectorType(i64, [len(values)]), values)
            branch = cf.SwitchOp(flag, targets[0], (), cases, targets[1:], [()] * len(values))
        insert_at(sender, branch)

    def count(self, bounds: Bounds, ways: Sequence[tuple[Operation, Sequence[sem.Edge]]]) -> None:
        """One test before the loop and one at the end of each trip, which is the form that LLVM wants."""
        (op, (entry, _)), (last, _) = ways
        counter, start, stop, step = bounds
        body = self.target(entry)

        def go_on(sender: Operation, test: Operation, at: SSAValue, carried: Sequence[SSAValue]) -> None:
            holds = insert_at(sender, test).results[0]
            insert_at(sender, self.build.conditional(holds, body, self.done, [at, *carried], carried))

        # If this overflows, the loop ends and nothing uses it.
        following = insert_at(last, arith.AddiOp(counter, step, overflow=_NSW)).results[0]
        test = (counter, self.last_start(bounds)) if _may_overflow(bounds) else (following, stop)
        go_on(op, arith.CmpiOp(start, stop, "slt"), start, entry.arguments or ())
        go_on(last, arith.CmpiOp(*test, "slt"), following, last.operands)

    def last_start(self, bounds: Bounds) -> SSAValue:
        """A trip that starts here or later is the last. It is `stop - step`, held at the least integer."""
        of = bounds.step.type
        least = insert_at(self.op, self.build.constant(-1 << int_width(of) - 1, of))
        lowest = insert_at(self.op, arith.AddiOp(least, bounds.step))
        stop = insert_at(self.op, arith.MaxSIOp(bounds.stop, lowest))
        return insert_at(self.op, arith.SubiOp(stop, bounds.step)).results[0]


def _may_overflow(bounds: Bounds) -> bool:
    """Whether the step past the last trip could wrap round, and so start the loop again."""
    step, stop = sem.literal(bounds.step), sem.literal(bounds.stop)
    if isinstance(step, int) and isinstance(stop, int):
        return (stop + step - 1).bit_length() >= int_width(bounds.step.type)
    return step != 1
