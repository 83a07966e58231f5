"""Reads an integer as another plus a constant."""

from xdsl.ir import OpResult, SSAValue

from . import raw
from .constants import int_width, signed
from .registry import literal, operation_of


def split_sum(value: SSAValue) -> tuple[SSAValue | None, int]:
    """The two add up to `value` at its width. The first is None if it is a constant."""
    width = int_width(raw.type_of(value))
    if isinstance(constant := literal(value), int):
        return None, signed(constant, width)
    if isinstance(value, OpResult) and (operation := operation_of(value.op)) in ("add", "sub"):
        a, b = raw.operands(value.op)
        if isinstance(constant := literal(b), int):
            return a, constant if operation == "add" else -constant
        if operation == "add" and isinstance(constant := literal(a), int):
            return b, constant
    return value, 0
