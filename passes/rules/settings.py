"""What the passes that run rules are told from outside the module."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from ...dialects.rules import RuleOp


class Settings(NamedTuple):
    rules: Sequence[RuleOp] = ()
    dump_firings: bool = False
    dump_rewrites: bool = False
    check: str | None = None


current_settings: ContextVar[Settings | None] = ContextVar("rule settings", default=None)


@contextmanager
def using_rules(
    *rules: RuleOp, dump_firings: bool = False, dump_rewrites: bool = False, check: str | None = None
) -> Generator[None]:
    """Give the passes run inside these rules, beside those in the module. Dumps come as remarks."""
    token = current_settings.set(Settings(rules, dump_firings, dump_rewrites, check))
    try:
        yield
    finally:
        current_settings.reset(token)
