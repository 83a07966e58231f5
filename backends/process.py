"""Runs compiled code in a child process, so that a crash there is only an exit status here."""

import ctypes
import os
import signal
import sys
from collections.abc import Callable

_PR_SET_PDEATHSIG = 1


def run_in_child(work: Callable[[], int]) -> int:
    """The status that `work` returns or exits with, or minus the signal that ended it."""
    libc = ctypes.CDLL(None)
    sys.stdout.flush()
    sys.stderr.flush()
    child = os.fork()
    if child == 0:
        status = 1
        try:
            if sys.platform == "linux":  # An endless loop must not outlive us.
                libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            for number in (signal.SIGINT, signal.SIGPIPE):
                signal.signal(number, signal.SIG_DFL)
            status = work()
        finally:
            libc.fflush(None)
            os._exit(status & 255)  # pyright: ignore[reportPrivateUsage]
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def write_after_program(text: str) -> None:
    """Print through libc, whose buffer may still hold what the program printed."""
    ctypes.CDLL(None).printf(b"%s", text.encode())
