"""The process that compiled code runs in: its libc, and a child in which a crash is only an exit status."""

import ctypes
import mmap
import os
import resource
import signal
import sys
import time
from collections.abc import Callable

from ..semantics.isolation import fork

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


def timed_in_child(work: Callable[[], int]) -> tuple[int, float]:
    """Also the seconds that it took, without those of making and ending a process as large as this one."""
    clock = memoryview(mmap.mmap(-1, 16)).cast("d")

    def timed() -> int:
        clock[0] = time.monotonic()
        status = work()
        clock[1] = time.monotonic()
        return status

    status = run_in_child(timed)
    return status, (clock[1] or time.monotonic()) - clock[0]


def run_in_child(work: Callable[[], int]) -> int:
    """The status that `work` returns or exits with, or minus the signal that ended it."""
    flush_python()
    child = fork()
    if child == 0:
        status = 1
        try:
            if sys.platform == "linux":  # An endless loop must not outlive us.
                LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            status = work()
        except ProgramFailure as failure:
            os.write(2, f"error: {failure}\n".encode())
        finally:
            LIBC.fflush(None)
            os._exit(status & 255)  # pyright: ignore[reportPrivateUsage]
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def grow_stack(size: int) -> None:
    """Let the main thread's stack grow to `size` bytes, or as near as the hard limit allows."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if soft != resource.RLIM_INFINITY and soft < size:
        resource.setrlimit(
            resource.RLIMIT_STACK, (size if hard == resource.RLIM_INFINITY else min(size, hard), hard)
        )


def write_after_program(text: str) -> None:
    """Print through libc, whose buffer may still hold what the program printed."""
    if LIBC.printf(b"%s", text.encode()) < 0 or LIBC.fflush(None):
        raise ProgramFailure("cannot write the output")
