"""The two ways in which `--bisect` tells a good program from a bad one."""

import os
import resource
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ..backends.process import run_in_child
from .driver import Driver

_MAX_OUTPUT = 1 << 28
"""A broken loop may print for ever."""


class Behaviour(NamedTuple):
    ending: str
    output: bytes = b""
    is_usable: bool = True
    """Whether it can be what the others are compared with."""

    def describe(self, other: "Behaviour | None" = None) -> str:
        """With the first line of output that differs from the other's."""
        lines, theirs = self.output.splitlines(), [] if other is None else other.output.splitlines()
        if other is not None and self.output == other.output:
            return self.ending
        at = next(
            (n for n, pair in enumerate(zip(lines, theirs)) if pair[0] != pair[1]),
            min(len(lines), len(theirs)),
        )
        line = repr(lines[at].decode(errors="replace")[:200]) if at < len(lines) else "nothing"
        return f"prints {line}{f' on line {at + 1}' if at else ''}, and {self.ending}"


def by_running(driver: Driver, module: ModuleOp, is_proc: bool) -> Behaviour:
    from .run import compile_entry, signal_name  # llvmlite is slow to import.

    call, seconds = compile_entry(module, driver.options, is_proc), driver.options.bisect_timeout
    with TemporaryFile() as output:

        def captured() -> int:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
            resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_OUTPUT, _MAX_OUTPUT))
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, seconds)
            return call()

        status = run_in_child(captured)
        if -status == signal.SIGALRM:
            return _timed_out(seconds)
        output.seek(0)
        ending = f"exits with {status}" if status >= 0 else f"crashes with {signal_name(-status)}"
        return Behaviour(ending, output.read())


def by_command(driver: Driver, module: ModuleOp, is_proc: bool) -> Behaviour:
    command, seconds = driver.options.bisect_command, driver.options.bisect_timeout
    with TemporaryDirectory() as folder:
        suffix = {"llvm": "ll", "obj": "o"}.get(driver.target_name, driver.target_name)
        path = Path(folder, f"program.{suffix}")
        path.write_bytes(driver.write(module))
        line = (command if "{}" in command else command + " {}").replace("{}", shlex.quote(str(path)))
        with subprocess.Popen(
            line, shell=True, stdin=subprocess.DEVNULL, stdout=2, start_new_session=True
        ) as judge:
            try:
                status = judge.wait(seconds)
            except subprocess.TimeoutExpired:
                return _timed_out(seconds)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(judge.pid, signal.SIGKILL)
    return Behaviour(f"makes the command exit with {status}", is_usable=status == 0)


def _timed_out(seconds: float) -> Behaviour:
    return Behaviour(f"does not end within {seconds:g} s", is_usable=False)
