"""What the passes that run rules are told from outside the module."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import NamedTuple

from ...dialects.rules import RuleOp
from ...semantics.scopes import holding


class Settings(NamedTuple):
    rules: Sequence[RuleOp] = ()
    dump_firings: bool = False
    dump_rewrites: bool = False
    check: str | None = None


current_settings: ContextVar[Settings] = ContextVar("rule settings", default=Settings())  # noqa: B039


def using(settings: Settings) -> AbstractContextManager[object]:
    return holding(current_settings, settings)


def using_rules(
    *rules: RuleOp, dump_firings: bool = False, dump_rewrites: bool = False, check: str | None = None
) -> AbstractContextManager[object]:
    """Give the passes run inside these rules, beside those in the module. Dumps come as remarks."""
    return using(Settings(rules, dump_firings, dump_rewrites, check))
