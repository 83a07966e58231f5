"""Arrays of `i32` in properties, such as `operandSegmentSizes`. xDSL packs and unpacks them slowly."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from xdsl.dialects.builtin import I32, DenseArrayBase, i32
from xdsl.ir import Attribute, Operation


@lru_cache(maxsize=4096)
def sizes(*counts: int) -> Attribute:
    return DenseArrayBase.from_list(i32, counts)


def segment_sizes(op: Operation, name: str = "operandSegmentSizes") -> Sequence[int]:
    return _unpacked(cast("DenseArrayBase[I32]", op.properties[name]).data.data)


def set_segment_sizes(op: Operation, counts: Sequence[int], name: str = "operandSegmentSizes") -> None:
    op.properties[name] = sizes(*counts)


@lru_cache(maxsize=4096)
def _unpacked(data: bytes) -> Sequence[int]:
    return tuple(i32.iter_unpack(data))
