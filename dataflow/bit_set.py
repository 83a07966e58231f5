"""An immutable set held in the bits of an int."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Generic

from .numbering import K, Numbering


class BitSet(Generic[K]):
    """A set of hashable keys. Make one empty set for an analysis and derive the rest from it.

    Sets that derive from one another share a numbering, and their union is one `|` on ints.
    """

    __slots__ = ("_bits", "_numbering")

    def __init__(self, keys: Iterable[K] = ()):
        self._numbering: Numbering[K] = Numbering()
        self._bits = self._bits_of(keys)

    def __contains__(self, key: K) -> bool:
        numbering = self._numbering
        number = numbering.by_id.get(id(key))
        if number is None and (not numbering.by_key or (number := numbering.by_key.get(key)) is None):
            return False
        return self._bits >> number & 1 == 1

    def add(self, key: K) -> BitSet[K]:
        number = self._numbering.by_id.get(id(key))
        bit = 1 << (self._numbering.number(key) if number is None else number)
        return self if self._bits & bit else self._with(self._bits | bit)

    def remove(self, key: K) -> BitSet[K]:
        """This set without `key`, which need not be in it."""
        number = self._numbering.by_id.get(id(key))
        bit = 1 << (self._numbering.number(key) if number is None else number)
        return self._with(self._bits ^ bit) if self._bits & bit else self

    def union(self, other: Iterable[K]) -> BitSet[K]:
        bits = self._bits | self._bits_of(other)
        return self if bits == self._bits else self._with(bits)

    def intersection(self, other: Iterable[K]) -> BitSet[K]:
        bits = self._bits & self._bits_of(other)
        return self if bits == self._bits else self._with(bits)

    def difference(self, other: Iterable[K]) -> BitSet[K]:
        return self._with(self._bits & ~self._bits_of(other))

    def _bits_of(self, keys: Iterable[K]) -> int:
        if isinstance(keys, BitSet) and keys._numbering is self._numbering:
            return keys._bits
        bits = 0
        for key in keys:
            bits |= 1 << self._numbering.number(key)
        return bits

    def _with(self, bits: int) -> BitSet[K]:
        result: BitSet[K] = object.__new__(type(self))
        result._numbering = self._numbering
        result._bits = bits
        return result

    def __iter__(self) -> Iterator[K]:
        digits = reversed(f"{self._bits:b}")
        return (key for key, digit in zip(self._numbering.keys, digits) if digit == "1")

    def __len__(self) -> int:
        return self._bits.bit_count()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BitSet | set | frozenset) and self._bits == self._bits_of(other)  # pyright: ignore

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __repr__(self) -> str:
        return f"BitSet({list(self)})"
