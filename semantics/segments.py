"""Control flow with `Structured` ops opened up: stretches of ops that run straight through."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Block, Operation

from . import raw
from .registry import MODELS
from .structured import Structured


class Segment(NamedTuple):
    """A block, or the part of one up to, between or after its `Structured` ops."""

    start: Block | Operation | None
    """Its label, or the `Structured` op that it follows. None at an open entry."""
    ops: Sequence[Operation]
    last: Operation | None
    """The terminator or `Structured` op that ends it. None at an open exit."""
    holder: Operation | None
    """The innermost `Structured` op round it."""


def add_segments(
    found: list[Segment],
    start: Block | Operation | None,
    ops: Sequence[Operation],
    is_closed: bool,
    holder: Operation | None = None,
) -> None:
    """Append the segments of one block, in program order."""
    begin = 0
    for end, op in enumerate(ops, 1):
        if op.regions and isinstance(MODELS[type(op)], Structured):
            found.append(Segment(start, ops[begin:end], op, holder))
            for region in op.regions:
                for block in raw.blocks_in(region):
                    add_segments(found, block, raw.ops_in(block), True, op)
            start, begin = op, end
    found.append(Segment(start, ops[begin:] if begin else ops, ops[-1] if is_closed else None, holder))
