"""Models of `scf`. `scf.parallel` has none, since its trips run in no order."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, Region, SSAValue

from . import raw
from .models import Edge
from .registry import register
from .structured import Counted, Structured, Yield


class _Scf(Structured):
    def enclose(self, region: Region, last: Block, results: Sequence[SSAValue]) -> Operation:
        last.add_op(scf.YieldOp(*results))
        return scf.ExecuteRegionOp([value.type for value in results], region)


class _Execute(_Scf):
    def edges(self, op: Operation) -> list[Edge]:
        return [Edge(op, op.regions[0].first_block or op, ())]

    def exits(self, op: Operation, terminator: Operation) -> list[Edge]:
        return [Edge(terminator, op, raw.operands(terminator))]


class _If(_Execute):
    def edges(self, op: Operation) -> list[Edge]:
        ways = zip(op.regions, (1, 0))
        return [Edge(op, region.first_block or op, (), op.operands[0], value) for region, value in ways]

    def complete(self, op: Operation) -> None:
        if op.regions[1].first_block is None:
            op.regions[1].add_block(Block([scf.YieldOp()]))


class _Switch(_Execute):
    def edges(self, op: Operation) -> list[Edge]:
        default, *regions = op.regions
        selector, cases = op.operands[0], cast(scf.IndexSwitchOp, op).cases.get_values()
        return [
            Edge(op, default.block, (), selector, None, cases),
            *(Edge(op, region.block, (), selector, case) for region, case in zip(regions, cases)),
        ]


class _While(_Scf):
    def edges(self, op: Operation) -> list[Edge]:
        return [Edge(op, op.regions[0].block, self.passed(op))]

    def exits(self, op: Operation, terminator: Operation) -> list[Edge]:
        before, after = (region.block for region in op.regions)
        if isinstance(terminator, scf.ConditionOp):
            test, *passed = terminator.operands
            return [Edge(terminator, after, passed, test, 1), Edge(terminator, op, passed, test, 0)]
        return [Edge(terminator, before, raw.operands(terminator))]


class _For(Counted, _Scf):
    def refusal(self, op: Operation) -> str | None:
        return "unsigned bounds are not supported" if "unsignedCmp" in op.attributes else None


register(_Execute(runs_once=True, has_single_blocks=False), scf.ExecuteRegionOp)
register(_If(own_operands=1, selects=True, runs_once=True), scf.IfOp)
register(_Switch(own_operands=1, selects=True, runs_once=True), scf.IndexSwitchOp)
register(_While(always_ends=False), scf.WhileOp)
register(_For(own_operands=3), scf.ForOp)
register(Yield(), scf.YieldOp)
register(Yield(selects=True), scf.ConditionOp)
