"""What the passes that run rules are told from outside the module."""

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, contextmanager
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
def using(settings: Settings) -> Generator[None]:
    token = current_settings.set(settings)
    try:
        yield
    finally:
        current_settings.reset(token)


def using_rules(
    *rules: RuleOp, dump_firings: bool = False, dump_rewrites: bool = False, check: str | None = None
) -> AbstractContextManager[None]:
    """Give the passes run inside these rules, beside those in the module. Dumps come as remarks."""
    return using(Settings(rules, dump_firings, dump_rewrites, check))
