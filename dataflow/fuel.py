"""Fuel: a limit on the number of rewrites, with which to find the first wrong one."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass

from ..semantics.scopes import holding


@dataclass
class Fuel:
    remaining: int


current_fuel: ContextVar[Fuel | None] = ContextVar("fuel", default=None)


def limited_fuel(amount: int | None) -> AbstractContextManager[Fuel | None]:
    """Let the passes run inside commit at most `amount` rewrites between them. None lifts the limit."""
    if amount is not None and amount < 0:
        raise ValueError("fuel cannot be negative")
    return holding(current_fuel, None if amount is None else Fuel(amount))
