"""The process that compiled code runs in: its libc, and a child in which a crash is only an exit status."""

import ctypes
import os
import signal
import sys
from collections.abc import Callable

_PR_SET_PDEATHSIG = 1
LIBC = ctypes.CDLL(None)


class ProgramFailure(RuntimeError):
    """A check in the compiled program, such as a `cf.assert`, has failed."""


def free(address: int) -> None:
    LIBC.free(ctypes.c_void_p(address))


def flush_python() -> None:
    """Write out what Python has printed, so that it comes before what libc will."""
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not getattr(stream, "closed", False):  # pyright: ignore[reportUnnecessaryComparison]
            stream.flush()


def run_in_child(work: Callable[[], int]) -> int:
    """The status that `work` returns or exits with, or minus the signal that ended it."""
    flush_python()
    child = os.fork()
    if child == 0:
        status = 1
        try:
            if sys.platform == "linux":  # An endless loop must not outlive us.
                LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            for number in (signal.SIGINT, signal.SIGPIPE):
                signal.signal(number, signal.SIG_DFL)
            status = work()
        except ProgramFailure as failure:
            os.write(2, f"error: {failure}\n".encode())
        finally:
            LIBC.fflush(None)
            os._exit(status & 255)  # pyright: ignore[reportPrivateUsage]
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def write_after_program(text: str) -> None:
    """Print through libc, whose buffer may still hold what the program printed."""
    LIBC.printf(b"%s", text.encode())
