"""Models of `cf`."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import cf
from xdsl.ir import Operation

from .constants import int_width, wrap
from .models import Branch, Conditional, Jump, Plain
from .registry import register
from .sizes import segment_sizes, set_segment_sizes


class _Switch(Branch):
    def cases(self, op: Operation) -> Sequence[int | None]:
        switch = cast(cf.SwitchOp, op)
        values = () if switch.case_values is None else switch.case_values.get_values()
        width = int_width(switch.flag.type)
        return [None, *(wrap(value, width) for value in values)]

    def edge_sizes(self, op: Operation) -> Sequence[int]:
        return [segment_sizes(op)[1], *segment_sizes(op, "case_operand_segments")]

    def resize_edges(self, op: Operation, sizes: Sequence[int]) -> None:
        set_segment_sizes(op, [1, sizes[0], sum(sizes[1:])])
        set_segment_sizes(op, sizes[1:], "case_operand_segments")


register(Jump(), cf.BranchOp)
register(Conditional(), cf.ConditionalBranchOp)
register(_Switch(), cf.SwitchOp)
register(Plain(fails=lambda op, constant: constant(op.operands[0]) != 1), cf.AssertOp)
