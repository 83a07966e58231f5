"""Turns `scf` into blocks and branches. It is a lowering, so it spends no fuel."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith, cf
from xdsl.dialects.builtin import DenseIntElementsAttr, ModuleOp, VectorType, i64
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from .. import semantics as sem
from ..semantics import raw
from ..semantics.constants import int_width
from ..semantics.structured import Bounds, senders


@dataclass(frozen=True)
class Flatten(ModulePass):
    name = "hoopl-flatten"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in sem.defined_functions(op):
            flatten(function)


def flatten(function: Operation) -> None:
    model = sem.model_of(function)
    assert isinstance(model, sem.Function)
    pending = raw.blocks_in(model.body(function))
    while pending:
        # From the end, so that each op moves once.
        for op in reversed(raw.ops_in(pending.pop())):
            if op.regions:
                pending += _Flattener(op, model.build).run()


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
            blocks.insert(0, self.count(model.bounds(op), ways))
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

    def emit(self, before: Operation, op: Operation) -> Operation:
        op.location = before.location
        raw.insert_before(before, op)
        return op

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
            flag = self.emit(sender, arith.IndexCastOp(first.selector, i64))
            values = [edge.value or 0 for edge in others]
            cases = DenseIntElementsAttr.from_list(VectorType(i64, [len(values)]), values)
            branch = cf.SwitchOp(flag, targets[0], (), cases, targets[1:], [()] * len(values))
        self.emit(sender, branch)

    def count(self, bounds: Bounds, ways: Sequence[tuple[Operation, Sequence[sem.Edge]]]) -> Block:
        """Gives a new head for the loop, which takes over the body's arguments."""
        (op, (entry, _)), (last, _) = ways
        body = self.target(entry)
        head = Block(arg_types=body.arg_types)
        for old, new in zip(body.args, head.args):
            raw.copy_name(old, new)
            old.replace_all_uses_with(new)
        raw.drop_values(body, set(map(id, body.args)))
        counter, *carried = head.args
        self.emit(op, self.build.jump(head, [bounds.start, *(entry.arguments or ())]))
        test = arith.CmpiOp(counter, bounds.stop, "slt")
        for each in (test, self.build.conditional(test.result, body, self.done, (), carried)):
            each.location = op.location
            raw.append(head, each)
        step: Operation | SSAValue = bounds.step
        if _may_overflow(bounds):
            step = self.emit(last, arith.MinUIOp(step, self.emit(last, arith.SubiOp(bounds.stop, counter))))
        following = self.emit(last, arith.AddiOp(counter, step))
        self.emit(last, self.build.jump(head, [*following.results, *last.operands]))
        return head


def _may_overflow(bounds: Bounds) -> bool:
    """Whether the step past the last trip could wrap round, and so start the loop again."""
    step, stop = sem.literal(bounds.step), sem.literal(bounds.stop)
    if isinstance(step, int) and isinstance(stop, int):
        return (stop + step - 1).bit_length() >= int_width(bounds.step.type)
    return step != 1
