"""Models of `math`. All are pure, and those whose result is specified to the last bit fold."""

from xdsl.dialects import math

from .models import Compute
from .registry import register

_EXACT = {
    math.AbsFOp: "fabs",
    math.AbsIOp: "abs",
    math.CeilOp: "ceil",
    math.CopySignOp: "copysign",
    math.CountLeadingZerosOp: "ctlz",
    math.CountTrailingZerosOp: "cttz",
    math.CtPopOp: "ctpop",
    math.FloorOp: "floor",
    math.IPowIOp: "ipow",
    math.RoundEvenOp: "roundeven",
    math.RoundOp: "round",
    math.SqrtOp: "sqrt",
    math.TruncOp: "ftrunc",
}

for _op_class in math.Math.operations:
    if _op_class in _EXACT:
        register(Compute.of(_EXACT[_op_class]), _op_class)
    else:  # An evaluator each, since one that ops share would make them the same operation.
        register(Compute(lambda source, target, operands: None), _op_class)
