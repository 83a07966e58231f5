"""Shows users the part of a traceback that is theirs."""

import sys
from traceback import format_exception, format_exception_only

_NOT_USERS = {"xdsl", "xdsl_hoopl", "lark", "llvmlite", *sys.stdlib_module_names}


def users_traceback(error: Exception) -> str | None:
    """From the first frame of a user's code on. None if there is no such frame."""
    frames = error.__traceback__
    while (
        frames is not None
        and frames.tb_frame.f_globals.get("__name__", "xdsl").partition(".")[0] in _NOT_USERS
    ):
        frames = frames.tb_next
    return None if frames is None else "".join(format_exception(None, error, frames)).rstrip()


def users_report(error: Exception) -> str:
    """That, or the error alone: a bad file, or a function with the wrong parameters, never gets a frame."""
    return users_traceback(error) or "".join(format_exception_only(error)).rstrip()
