"""Fuel: a limit on the number of rewrites, with which to find the first wrong one."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Fuel:
    remaining: int


current_fuel: ContextVar[Fuel | None] = ContextVar("fuel", default=None)


@contextmanager
def limited_fuel(amount: int | None) -> Generator[Fuel | None]:
    """Let the passes run inside commit at most `amount` rewrites between them. None lifts the limit."""
    if amount is not None and amount < 0:
        raise ValueError("fuel cannot be negative")
    fuel = None if amount is None else Fuel(amount)
    token = current_fuel.set(fuel)
    try:
        yield fuel
    finally:
        current_fuel.reset(token)
