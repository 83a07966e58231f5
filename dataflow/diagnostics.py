"""What analyses report to the user, and where that goes."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Literal, NamedTuple, TypeAlias

from xdsl.ir import Operation

from ..semantics.errors import location_of
from ..semantics.scopes import holding

Severity: TypeAlias = Literal["remark", "warning", "error"]


class Diagnostic(NamedTuple):
    """A warning, an error or a remark at an op."""

    op: Operation
    message: str
    severity: Severity


def _print(diagnostic: Diagnostic) -> None:
    op, message, severity = diagnostic
    print(f"{location_of(op) or op.name}: {severity}: {message}", file=sys.stderr)


current_reporter: ContextVar[Callable[[Diagnostic], None]] = ContextVar("reporter", default=_print)


def reporting_to(reporter: Callable[[Diagnostic], None]) -> AbstractContextManager[object]:
    """Hand the diagnostics of the passes run inside to `reporter`, and not to standard error."""
    return holding(current_reporter, reporter)
