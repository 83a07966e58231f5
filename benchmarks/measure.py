"""Runs a tool in a fresh process, and reads off its times and its peak memory."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import workload

HERE, TOOLS = Path(__file__).parent, Path(sys.executable).parent
CLANG, OPT = (shutil.which(f"{name}-22") or shutil.which(name) for name in ("clang", "opt"))
THREE_PASSES = "hoopl-to-ssa,hoopl-const-prop,hoopl-dead-code"
# A process starts with the peak memory of its parent, so that has to be a small one.
_LAUNCHER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\0", time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    @property
    def stages(self):
        """What `--time-passes` has reported, by name."""
        found = Counter()
        for name, seconds in re.findall(r"^(?:Pass|Stage) (\S+) took (\S+)", self.output, re.MULTILINE):
            found[name] += float(seconds)
        return found

    @property
    def in_passes(self):
        return sum(seconds for name, seconds in self.stages.items() if name.startswith("hoopl-"))


def measure(*command):
    words = [*map(str, command)]
    done = subprocess.run(
        [sys.executable, "-IS", "-c", _LAUNCHER, *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    output, _, figures = done.stdout.rpartition("\0")
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{output}")
    return Run(*map(float, figures.split()), output)


def opt_tool(path, pipeline="", *options):
    output = () if "--run" in options else ("-o", os.devnull)
    return measure(TOOLS / "opt-tool", path, "-p", pipeline, "--time-passes", *output, *options)


def in_turns(jobs, repeats):
    """The quickest run of each. They take turns, so that a slow spell of the machine falls on all."""
    return [min(runs) for runs in zip(*([job() for job in jobs] for _ in range(repeats)))]


def write_workload(folder, shape, blocks, seed):
    """Gives it as .proc and as .mlir, and what it returns."""
    procs = workload.generate(shape, blocks, seed)
    paths = folder / f"{shape}{blocks}.proc", folder / f"{shape}{blocks}.mlir"
    for path, render in zip(paths, (workload.as_proc, workload.as_mlir)):
        path.write_text("\n".join(line for proc in procs for line in render(proc)))
    return *paths, workload.evaluate({proc.name: proc for proc in procs}, "main")


def write_c(folder, name, suffix="ll"):
    """One of the C programs of the tests, as clang gives it at -O0."""
    path, form = folder / f"{name}.{suffix}", "-S" if suffix == "ll" else "-c"
    measure(CLANG, "-O0", form, "-emit-llvm", HERE.parent / "tests" / "c" / f"{name}.c", "-o", path)
    return path


def ops_in(path):
    lines = measure(TOOLS / "opt-tool", path).output.splitlines()
    return sum(bool(re.match(r'\s*[%"a-z]', line)) for line in lines)


def print_row(*cells):
    print(
        "| " + " | ".join(f"{each:.2f}" if isinstance(each, float) else str(each) for each in cells) + " |",
        flush=True,
    )


def print_header(*titles):
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")
