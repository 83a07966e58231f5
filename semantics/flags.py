"""Flags, such as `nsw`: promises whose breach makes an op's result poison."""

from collections.abc import Iterable
from enum import Enum
from typing import cast

from xdsl.dialects.builtin import IntegerAttr
from xdsl.dialects.utils import BitEnumAttribute
from xdsl.ir import Operation

OVERFLOW_BITS = {"nsw": 1, "nuw": 2}
"""As the llvm dialect holds them in an integer `overflowFlags`."""
ADDRESS_BITS = {"inbounds": 3, "nusw": 2, "nuw": 4}
"""As it holds them in the `noWrapFlags` of a getelementptr. `inbounds` implies `nusw`."""
UNIT_FLAGS = {"exact": "isExact", "disjoint": "isDisjoint", "nneg": "nonNeg", "samesign": "samesign"}
"""With the name of the property or attribute that stands for each."""
_WORDS = {name: word for word, name in UNIT_FLAGS.items()}


def flags_of(op: Operation) -> list[str]:
    """Under LLVM's names. A flag is an attribute where xDSL's op has no property for it."""
    words: list[str] = []
    for name, value in (*op.properties.items(), *op.attributes.items()):
        if name == "overflowFlags" and isinstance(value, IntegerAttr):
            words += [word for word, bit in OVERFLOW_BITS.items() if value.value.data & bit]
        elif isinstance(value, BitEnumAttribute) and (name in op.properties or name.endswith("Flags")):
            words += sorted(flag.value for flag in cast("Iterable[Enum]", value.data))
        elif name in _WORDS:
            words.append(_WORDS[name])
    return words
