"""Ready-made lattices, and ways to build larger ones from them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from enum import Enum
from math import inf
from typing import Any, NamedTuple, TypeVar

from .bit_set import BitSet
from .lattice import Lattice
from .shared_map import SharedMap

F = TypeVar("F")


class Extreme(Enum):
    TOP = "top"
    """It may be anything."""
    BOTTOM = "bottom"
    """Nothing has been seen yet."""

    def __repr__(self) -> str:
        return self.value

    __str__ = __repr__


TOP, BOTTOM = Extreme.TOP, Extreme.BOTTOM


def flat() -> Lattice[Any]:
    """`BOTTOM`, below any values that `==` compares, below `TOP`."""
    return with_bottom(Lattice[Any](lambda a, b: a if a == b else TOP))


def union_sets() -> Lattice[Any]:
    """What holds on some path. Facts are `BitSet`s, or else `frozenset`s."""
    return Lattice[Any](lambda a, b: a.union(b), BitSet)


def intersection_sets(universe: Iterable[Hashable] | None = None) -> Lattice[Any]:
    """What holds on every path. Its bottom is the `universe`, which only a backward analysis needs."""
    everything = None if universe is None else BitSet(universe)
    return Lattice[Any](lambda a, b: a.intersection(b), None if everything is None else lambda: everything)


def maps(values: Lattice[Any], missing: Extreme = TOP) -> Lattice[SharedMap[Any, Any]]:
    """`SharedMap`s, joined key by key. A key that a map lacks stands for `missing`, so do not store that."""

    def by_key(combine: Callable[[Any, Any], Any], keeps: bool) -> Callable[[Any, Any], Any]:
        def stored(a: Any, b: Any) -> Any:
            return None if (combined := combine(a, b)) is missing else combined

        return lambda a, b: a.merge(b, stored, keeps)

    is_may = missing is BOTTOM
    return Lattice[SharedMap[Any, Any]](
        by_key(values.join, is_may),
        SharedMap if is_may else None,
        values.widen and by_key(values.widen, is_may),
        values.narrow and by_key(values.narrow, not is_may),
    )


def product(*parts: Lattice[Any]) -> Lattice[tuple[Any, ...]]:
    """Tuples, joined part by part."""

    def by_part(name: str) -> Any:
        operations = [getattr(part, name) for part in parts]
        if not any(operations):
            return None
        operations = [operation or _newer for operation in operations]

        def on_tuples(a: tuple[Any, ...], b: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple([operation(x, y) for operation, x, y in zip(operations, a, b)])

        return on_tuples

    bottoms = [part.bottom for part in parts if part.bottom is not None]
    return Lattice(
        by_part("join"),
        (lambda: tuple(bottom() for bottom in bottoms)) if len(bottoms) == len(parts) else None,
        by_part("widen"),
        by_part("narrow"),
    )


def with_top(lattice: Lattice[F], top: Any = TOP) -> Lattice[Any]:
    """`lattice`, below one more fact."""

    def upward(operation: Callable[[F, F], F]) -> Callable[[Any, Any], Any]:
        return lambda a, b: top if a is top or b is top else operation(a, b)

    narrow = lattice.narrow
    return Lattice[Any](
        upward(lattice.join),
        lattice.bottom,
        lattice.widen and upward(lattice.widen),
        narrow and (lambda old, new: new if old is top else narrow(old, new)),
    )


def with_bottom(lattice: Lattice[F]) -> Lattice[Any]:
    """`lattice`, above `BOTTOM`."""

    def upward(operation: Callable[[F, F], F]) -> Callable[[Any, Any], Any]:
        return lambda a, b: b if a is BOTTOM else a if b is BOTTOM else operation(a, b)

    narrow = lattice.narrow
    return Lattice[Any](
        upward(lattice.join),
        lambda: BOTTOM,
        lattice.widen and upward(lattice.widen),
        narrow and (lambda old, new: new if new is BOTTOM else narrow(old, new)),
    )


class Interval(NamedTuple):
    """The numbers from `low` to `high`, both included. Either may be infinite."""

    low: Any = -inf
    high: Any = inf

    def meet(self, other: Interval) -> Interval | None:
        """The numbers in both, or None if there are none."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Interval(low, high) if low <= high else None

    def __str__(self) -> str:
        return f"[{self.low}, {self.high}]"


def intervals(thresholds: Collection[int] = ()) -> Lattice[Interval]:
    """A bound that keeps moving widens to the next of the `thresholds`, or else to infinity."""

    def join(a: Interval, b: Interval) -> Interval:
        return a if a[0] <= b[0] and b[1] <= a[1] else Interval(min(a[0], b[0]), max(a[1], b[1]))

    def widen(old: Interval, new: Interval) -> Interval:
        return Interval(
            old.low if old.low <= new.low else max((t for t in thresholds if t <= new.low), default=-inf),
            old.high if new.high <= old.high else min((t for t in thresholds if t >= new.high), default=inf),
        )

    return Lattice(join, None, widen, _newer)


def _newer(old: F, new: F) -> F:
    return new
