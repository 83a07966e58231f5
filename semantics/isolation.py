"""LLVM ends the process on some bad input, such as damaged bitcode. `opt-tool` lets it end only a child."""

import os
import pickle
import signal
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from tempfile import TemporaryFile
from typing import TypeVar

from .errors import CompileError
from .scopes import holding

T = TypeVar("T")
_is_isolating = ContextVar("isolating", default=False)


def isolating_llvm() -> AbstractContextManager[object]:
    """Only for a process with one thread, since it forks."""
    return holding(_is_isolating, True)


def fork() -> int:
    """The child dies of Ctrl-C. That is held back meanwhile, or Python's hooks would swallow it."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        if (child := os.fork()) == 0:
            for number in (signal.SIGINT, signal.SIGPIPE):
                signal.signal(number, signal.SIG_DFL)
        return child
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def in_llvm(work: Callable[[], T]) -> T:
    """What `work` gives or raises. It must change nothing else."""
    if not _is_isolating.get():
        return work()
    with TemporaryFile() as results, TemporaryFile() as messages:
        if (child := fork()) == 0:
            try:
                os.dup2(messages.fileno(), 2)
                results.write(pickle.dumps(_outcome(work)))
                results.flush()
                os._exit(0)  # pyright: ignore[reportPrivateUsage]
            finally:
                os._exit(1)  # pyright: ignore[reportPrivateUsage]
        try:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        except KeyboardInterrupt:
            os.kill(child, signal.SIGKILL)
            raise
        for each in (results, messages):
            each.seek(0)
        if status:
            said = " ".join(messages.read(400).decode(errors="replace").split())
            raise CompileError(f"LLVM fails on this program: {said or signal.strsignal(abs(status))}")
        os.write(2, messages.read())
        result, error = pickle.load(results)
    if error is not None:
        raise CompileError(*error)
    return result


def _outcome(work: Callable[[], object]) -> tuple[object, object]:
    try:
        return work(), None
    except CompileError as error:
        return None, (str(error), error.at)
