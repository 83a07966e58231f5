"""What the solver needs to know about facts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

F = TypeVar("F")


@dataclass(frozen=True)
class Lattice(Generic[F]):
    """Facts are immutable, and the solver sees that one has changed by `==`."""

    join: Callable[[F, F], F]
    """What holds when control may have come by either of two paths."""
    bottom: Callable[[], F] | None = None
    """Makes the unit of `join`. Only a backward analysis needs it."""
    widen: Callable[[F, F], F] | None = None
    """`widen(old, joined)` jumps ahead at the head of a cycle, so that a tall lattice converges."""
    narrow: Callable[[F, F], F] | None = None
    """`narrow(old, new)` wins back what `widen` gave away. It gives a fact from `new` up to `old`."""

    def is_below(self, a: F, b: F) -> bool:
        """Whether `b` holds wherever `a` does."""
        return self.join(b, a) == b
