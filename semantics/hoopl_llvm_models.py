"""Models of `hoopl_llvm`."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Operation

from ..dialects import hoopl_llvm
from .constants import int_width, wrap
from .evaluate import OPERATIONS, Evaluator
from .models import Branch, Compare, Compute, Literal, Plain
from .registry import register
from .sizes import segment_sizes, set_segment_sizes


class _Switch(Branch):
    def cases(self, op: Operation) -> Sequence[int | None]:
        switch = cast(hoopl_llvm.SwitchOp, op)
        width = int_width(switch.flag.type)
        return [None, *(wrap(case.value.data, width) for case in switch.cases)]

    def edge_sizes(self, op: Operation) -> Sequence[int]:
        return segment_sizes(op, "argument_counts")

    def resize_edges(self, op: Operation, sizes: Sequence[int]) -> None:
        set_segment_sizes(op, sizes, "argument_counts")


_FOLDED = {
    "smin",
    "smax",
    "umin",
    "umax",
    "ctpop",
    "ctlz",
    "cttz",
    "abs",
    "fabs",
    "copysign",
    "sqrt",
    "bswap",
}


def _unknown(*arguments: object) -> None:
    return None


class _Intrinsic(Compute):
    def evaluator(self, op: Operation) -> Evaluator:
        """A second operand may make a result poison, and then any value will do."""
        _, name, *suffixes = cast(hoopl_llvm.IntrinsicOp, op).intrin.data.split(".")
        return OPERATIONS[name] if name in _FOLDED and len(suffixes) == 1 else _unknown


register(Literal(), hoopl_llvm.ConstantOp)
register(_Switch(), hoopl_llvm.SwitchOp)
register(Compute.of("fptosi"), hoopl_llvm.FPToSIOp)
register(Compute.of("fptoui"), hoopl_llvm.FPToUIOp)
register(Compute.of("uitofp"), hoopl_llvm.UIToFPOp)
register(Compare("icmp"), hoopl_llvm.ICmpOp)
register(Compare("fcmp"), hoopl_llvm.FCmpOp)
register(_Intrinsic(_unknown), hoopl_llvm.IntrinsicOp)
register(
    Plain(),
    *(hoopl_llvm.AddrSpaceCastOp, hoopl_llvm.IntToPtrOp, hoopl_llvm.PtrToIntOp, hoopl_llvm.FreezeOp),
    *(hoopl_llvm.ExtractElementOp, hoopl_llvm.GEPOp, hoopl_llvm.SelectOp),
)
register(
    Plain(reads=True, writes=True, undefined=True),
    *(hoopl_llvm.AtomicRMWOp, hoopl_llvm.CmpXchgOp, hoopl_llvm.FenceOp, hoopl_llvm.VaArgOp),
)
