"""Models of the bit counts in `math`."""

from xdsl.dialects import math

from .models import Compute, register

register(Compute.of("ctlz"), math.CountLeadingZerosOp)
register(Compute.of("cttz"), math.CountTrailingZerosOp)
register(Compute.of("ctpop"), math.CtPopOp)
