"""Models of `ub`."""

from xdsl.dialects import ub

from .models import Plain
from .registry import register

register(Plain(), ub.PoisonOp)
