"""Settings that last for a `with` block."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def holding(variable: ContextVar[T], value: T) -> Generator[T]:
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)
