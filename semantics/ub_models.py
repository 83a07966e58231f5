"""Models of `ub`."""

from xdsl.dialects import ub

from .models import Plain, register

register(Plain(), ub.PoisonOp)
