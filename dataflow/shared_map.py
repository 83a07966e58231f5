"""An immutable map whose versions share the parts in which they agree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeAlias, TypeVar

from .numbering import K, Numbering

V = TypeVar("V")

# A node holds the numbers below _OWN itself. It hands each other number, less its last digit, to the
# child for that digit. No child is empty, so equal maps are equal tuples.
_Node: TypeAlias = tuple[dict[int, Any], dict[int, "_Node"]]
_OWN, _DIGIT_BITS, _DIGIT = 64, 5, 31
_EMPTY: _Node = ({}, {})


class SharedMap(Generic[K, V]):
    """A map from hashable keys to values other than None. Derive all maps of an analysis from one.

    An update copies one short path, and a join or a comparison skips the parts that are shared.
    """

    __slots__ = ("_numbering", "_root")

    def __init__(self, items: Iterable[tuple[K, V]] = ()):
        self._numbering: Numbering[K] = Numbering()
        self._root = self._root_of(items)

    def get(self, key: K) -> V | None:
        numbering = self._numbering
        number = numbering.by_id.get(id(key))
        if number is None and (not numbering.by_key or (number := numbering.by_key.get(key)) is None):
            return None
        own, children = self._root
        while number >= _OWN:
            own, children = children.get(number & _DIGIT, _EMPTY)
            number >>= _DIGIT_BITS
        return own.get(number)

    def set(self, key: K, value: V | None) -> SharedMap[K, V]:
        """This map with `value` at `key`, or without `key` if `value` is None."""
        number = self._numbering.by_id.get(id(key))
        root = _set(self._root, self._numbering.number(key) if number is None else number, value)
        return self if root is self._root else self._with(root)

    def common(self, other: SharedMap[K, V]) -> SharedMap[K, V]:
        """The entries that both maps have, with equal values."""
        return self if other is self else self.merge(other, _neither, keeps=False)

    def merge(
        self, other: SharedMap[K, V], combine: Callable[[V, V], V | None], keeps: bool
    ) -> SharedMap[K, V]:
        """`combine(ours, theirs)` where the two differ. A key of only one map stays if it `keeps`."""
        theirs = other._root if other._numbering is self._numbering else self._root_of(other.items())
        root = _merge(self._root, theirs, combine, keeps)
        return self if root is self._root else self._with(root)

    def __iter__(self) -> Iterator[K]:
        return (key for key, _ in self.items())

    def items(self) -> Iterator[tuple[K, V]]:
        """The entries, in the order in which their keys were first met."""
        keys = self._numbering.keys
        return ((keys[number], value) for number, value in sorted(_entries(self._root)))

    def _root_of(self, items: Iterable[tuple[K, V]]) -> _Node:
        root = _EMPTY
        for key, value in items:
            root = _set(root, self._numbering.number(key), value)
        return root

    def _with(self, root: _Node) -> SharedMap[K, V]:
        result: SharedMap[K, V] = object.__new__(type(self))
        result._numbering = self._numbering
        result._root = root
        return result

    def __contains__(self, key: K) -> bool:
        return self.get(key) is not None

    def __bool__(self) -> bool:
        return self._root != _EMPTY

    def __len__(self) -> int:
        return sum(1 for _ in _entries(self._root))

    def __eq__(self, other: Any) -> bool:
        if type(other) is not type(self):
            return False
        return self._root == (
            other._root if other._numbering is self._numbering else self._root_of(other.items())
        )

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        return f"SharedMap({list(self.items())})"


def _set(node: _Node, number: int, value: Any) -> _Node:
    own, children = node
    if number < _OWN:
        if own.get(number) == value:
            return node
        own = own.copy()
        if value is None:
            del own[number]
        else:
            own[number] = value
        return own, children
    digit = number & _DIGIT
    old = children.get(digit, _EMPTY)
    new = _set(old, number >> _DIGIT_BITS, value)
    if new is old:
        return node
    children = children.copy()
    if new[0] or new[1]:
        children[digit] = new
    else:
        del children[digit]
    return own, children


def _neither(ours: object, theirs: object) -> None:
    return None


def _merge(node: _Node, other: _Node, combine: Callable[[Any, Any], Any], keeps: bool) -> _Node:
    """`node` itself if nothing changes."""
    if node is other:
        return node
    own, children = node
    their_own, their_children = other
    if own is not their_own and not (
        own.items() >= their_own.items() if keeps else own.items() <= their_own.items()
    ):
        merged = their_own.copy() if keeps else {}
        for number, value in own.items():
            theirs = their_own.get(number)
            if theirs is None:
                value = value if keeps else None
            elif theirs is not value and theirs != value:
                value = combine(value, theirs)
            if value is not None:
                merged[number] = value
            elif keeps:
                del merged[number]
        own = own if merged == own else merged
    if children is not their_children:
        for digit in their_children if keeps else node[1]:
            child, theirs = node[1].get(digit, _EMPTY), their_children.get(digit, _EMPTY)
            if child is theirs:
                continue
            kept = theirs if child is _EMPTY else _merge(child, theirs, combine, keeps)
            if kept is not child:
                children = children.copy() if children is node[1] else children
                if kept[0] or kept[1]:
                    children[digit] = kept
                else:
                    del children[digit]
    return node if own is node[0] and children is node[1] else (own, children)


def _entries(node: _Node) -> Iterator[tuple[int, Any]]:
    yield from node[0].items()
    for digit, child in node[1].items():
        for number, value in _entries(child):
            yield number << _DIGIT_BITS | digit, value
