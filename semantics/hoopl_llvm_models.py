"""Models of `hoopl_llvm`."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Operation

from ..dialects import hoopl_llvm
from .constants import int_width, wrap
from .models import Branch, Compute, Plain, register, segment_sizes, set_segment_sizes


class _Switch(Branch):
    def cases(self, op: Operation) -> Sequence[int | None]:
        switch = cast(hoopl_llvm.SwitchOp, op)
        width = int_width(switch.flag.type)
        return [None, *(wrap(case.value.data, width) for case in switch.cases)]

    def edge_sizes(self, op: Operation) -> Sequence[int]:
        return segment_sizes(op, "argument_counts")

    def resize_edges(self, op: Operation, sizes: Sequence[int]) -> None:
        set_segment_sizes(op, sizes, "argument_counts")


register(_Switch(), hoopl_llvm.SwitchOp)
register(Compute.of("fptosi"), hoopl_llvm.FPToSIOp)
register(Compute.of("fptoui"), hoopl_llvm.FPToUIOp)
register(Compute.of("uitofp"), hoopl_llvm.UIToFPOp)
register(Plain(reads=True, writes=True, undefined=True), hoopl_llvm.AtomicRMWOp, hoopl_llvm.CmpXchgOp)
