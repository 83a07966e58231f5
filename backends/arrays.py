"""NumPy arrays as memrefs and memrefs as arrays, with no copy.

The allocated pointer says whose a returned buffer is. An argument has null, which also makes a
`memref.dealloc` of it harmless. A global has `NOT_ON_HEAP`. Anything else came from `malloc`.
"""

import ctypes
import struct
import weakref
from collections.abc import Callable, Sequence
from math import prod
from typing import Any, cast

import numpy as np
from xdsl.dialects.builtin import IntegerType, MemRefType, Signedness, UnrankedMemRefType
from xdsl.ir import Attribute

from ..passes.lower.types import NOT_ON_HEAP, Layout, layout_of
from .entry import WORD, slot_size
from .process import free
from .scalars import Codec, number_codec


def array_codec(of: Attribute, is_written: bool, is_constant: Callable[[int], bool]) -> Codec:
    """`is_constant` says whether an address is in a constant global, and keeps the globals alive."""
    element = cast(MemRefType, of).element_type
    dtypes = _dtypes(element)
    layout = None if isinstance(of, UnrankedMemRefType) else layout_of(cast(MemRefType, of))

    def encode(array: Any) -> bytes:
        _check(array, dtypes, is_written)
        if layout is not None:
            return _words(_fields(array, layout))
        anything = [None] * array.ndim
        return _words([array.ndim, *_fields(array, Layout(None, anything, anything, False))])

    def decode(data: bytes, lenders: list[Any]) -> Any:
        if layout is None:
            rank, address = struct.unpack_from("=qq", data)
            data = ctypes.string_at(address, WORD * (3 + 2 * rank))
            free(address)
        return _array(struct.unpack(f"={len(data) // WORD}q", data), dtypes[0], lenders, is_constant)

    return Codec(f"{slot_size(of)}s", encode, decode)


def _dtypes(element: Attribute) -> list[np.dtype[Any]]:
    """Those that an argument may have. Results have the first."""
    if isinstance(element, IntegerType) and element.bitwidth == 1:
        return [np.dtype(bool)]
    code = number_codec(element).format
    sign = element.signedness.data if isinstance(element, IntegerType) else Signedness.SIGNLESS
    is_signless = sign is Signedness.SIGNLESS and np.dtype(code).kind == "i"
    return [np.dtype(np.dtype(each).name) for each in (code, code.upper())[: 1 + is_signless]]


def _words(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"={len(numbers)}q", *numbers)


def _check(array: Any, dtypes: Sequence[np.dtype[Any]], is_written: bool) -> None:
    if not isinstance(array, np.ndarray):
        raise TypeError(f"expected a NumPy array, not {type(array).__name__}")
    if array.dtype not in dtypes:
        if not array.dtype.isnative and array.dtype.newbyteorder() in dtypes:
            raise TypeError(f"the dtype {array.dtype} does not have this machine's byte order")
        raise TypeError(f"expected the dtype {' or '.join(map(str, dtypes))}, not {array.dtype}")
    if not array.flags.aligned:
        raise ValueError(f"the elements are not aligned to {array.itemsize} bytes")
    if is_written and not array.flags.writeable:
        raise ValueError("the array is read-only, and the function may write to it")


def _fields(array: Any, layout: Layout) -> list[int]:
    shape, itemsize = array.shape, array.itemsize
    if len(shape) != len(layout.sizes):
        raise ValueError(f"expected an array of rank {len(layout.sizes)}, not {len(shape)}")
    strides: list[int] = []
    for axis, (size, step, fixed_size, fixed) in enumerate(
        zip(shape, array.strides, layout.sizes, layout.strides)
    ):
        if fixed_size not in (None, size):
            raise ValueError(f"the shape {shape} does not have the size {fixed_size} on axis {axis}")
        if layout.is_row_major:
            fixed = prod(shape[axis + 1 :])
        # A stride that is never stepped over may be anything.
        if fixed is not None and step != fixed * itemsize and size > 1 and array.size:
            if layout.is_row_major:
                raise ValueError("the layout is not C-contiguous: copy it, or give the memref a strided type")
            raise ValueError(f"the layout has the stride {step // itemsize} on axis {axis}, and not {fixed}")
        strides.append(step // itemsize if fixed is None else fixed)
    offset = layout.offset or 0
    return [0, array.ctypes.data - offset * itemsize, offset, *shape, *strides]


class _Allocation:
    """Memory from `malloc`, which is freed with the last array that is in it."""

    def __init__(self, address: int):
        self.address = address
        weakref.finalize(self, free, address).atexit = False


class _Base:
    """The `base` of a returned array: where its elements are, and what keeps them there."""

    def __init__(self, interface: dict[str, Any], owner: object):
        self.__array_interface__, self.owner = interface, owner


def _array(
    fields: Sequence[int], dtype: np.dtype[Any], lenders: list[Any], is_constant: Callable[[int], bool]
) -> Any:
    allocated, aligned, offset, *rest = fields
    shape = rest[: len(rest) // 2]
    strides = rest[len(rest) // 2 :]
    address = aligned + offset * dtype.itemsize
    if allocated == NOT_ON_HEAP:
        owner, is_read_only = is_constant, is_constant(address)
    elif allocated:
        known = (each for each in lenders if isinstance(each, _Allocation) and each.address == allocated)
        owner, is_read_only = next(known, None) or _Allocation(allocated), False
        lenders.append(owner)  # Another result may be a view of the same.
    else:
        owner = [each for each in lenders if isinstance(each, np.ndarray) and _holds(each, address)]
        is_read_only = not any(each.flags.writeable for each in owner)
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (address, is_read_only),
        "typestr": dtype.str,
        "shape": tuple(shape),
        "strides": tuple(stride * dtype.itemsize for stride in strides),
    }
    return np.asarray(_Base(interface, owner))


def _holds(array: Any, address: int) -> bool:
    spans = [(size - 1) * step for size, step in zip(array.shape, array.strides)]
    low, high = (sum(pick(span, 0) for span in spans) for pick in (min, max))
    return low <= address - array.ctypes.data < high + array.itemsize
