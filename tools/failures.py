"""Tells a fault in a user's code from one of ours."""

from ..dataflow.errors import place_of_failure
from ..semantics import CompileError
from .tracebacks import users_report, users_traceback


def users_failure(who: str, error: Exception, is_suspect: bool) -> CompileError | None:
    """None for a fault of ours. A bad fact or signature has no frame of theirs, and is only suspected."""
    if not is_suspect and users_traceback(error) is None:
        return None
    at = place_of_failure(error)
    where = "" if at is None else f" at '{at.name}'"
    return CompileError(f"{who} failed{where}:\n{users_report(error)}", at)
