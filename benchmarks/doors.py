"""Time every front end, pass and target, through `opt-tool` and Python, on a small input and a large one.

    uv run benchmarks/doors.py [--seed N] [--blocks N]

`analyses.py` times the analyses. The last rows set the manual's own liveness beside the built-in one.
"""

import argparse
import re
import tempfile
import time
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path

from measure import HERE, opt_tool, print_header, print_row, write_c, write_workload
from xdsl.universe import Universe

from xdsl_hoopl.backends.jit import jit
from xdsl_hoopl.backends.mlir import MLIRWriter
from xdsl_hoopl.dataflow import analyze, reporting_to
from xdsl_hoopl.frontends.mlir import MLIRReader, full_context
from xdsl_hoopl.passes.liveness import LiveVariables
from xdsl_hoopl.passes.table import PASSES

KNOWN, CONTEXT = Universe.get_multiverse(), full_context()
MANUAL = re.search(
    r"(?s)```python\n(.*?)\nmodule =", (HERE.parent / "docs" / "writing-passes.md").read_text()
)[1]


def read(path):
    if path.suffix == ".mlir":
        return MLIRReader(CONTEXT, path.read_text(), path.name).read()
    return KNOWN.all_frontends[path.suffix[1:]]()().parse(CONTEXT, BytesIO(path.read_bytes()), path.name)


def write(target, module):
    writer = (
        MLIRWriter
        if target == "mlir"
        else (KNOWN.all_targets.get(f"hoopl-{target}") or KNOWN.all_targets[target])()
    )
    writer().emit(CONTEXT, module, StringIO())


def timed(function, *arguments):
    start = time.perf_counter()
    with reporting_to(lambda diagnostic: None):
        function(*arguments)
    return time.perf_counter() - start


def row(title, paths, stage, options, in_python):
    runs = [opt_tool(path, *options) for path in paths]
    python = timed(read, paths[-1]) if in_python is read else timed(in_python, read(paths[-1]))
    print_row(title, *(run.stages[stage] for run in runs), python, round(runs[-1].megabytes))


def write_haskell(folder, count):
    lines = [
        f"f{i} n = sum (map (\\x -> x * {i} + n) (filter odd [1 .. n])) + f{i // 2} (n - 1)"
        for i in range(1, count)
    ]
    calls = ", ".join(f"f{i} 9" for i in range(count))
    (path := folder / f"functions{count}.hs").write_text(
        "\n".join(["f0 n = n + 1", *lines, f"main = print [{calls}]"])
    )
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--blocks", type=int, default=3000)
    options, manual = parser.parse_args(), {}
    exec(MANUAL, manual)
    with tempfile.TemporaryDirectory() as name:
        folder, sizes = Path(name), (options.blocks // 10, options.blocks)
        procs, mlirs, _ = zip(*(write_workload(folder, "mixed", size, options.seed) for size in sizes))
        texts, bitcodes = (
            [write_c(folder, each, suffix) for each in ("json", "images")] for suffix in ("ll", "bc")
        )
        haskell = [write_haskell(folder, size // 10) for size in sizes]
        print_header("door", "small (s)", "large (s)", "large, from Python (s)", "peak (MB)")
        for paths in (mlirs, procs, texts, bitcodes, haskell):
            row(f"read {paths[0].suffix}", paths, "read", [], read)
        for entry in (each for each in PASSES if "graphs" in each.takes and each.name != "hoopl-print-facts"):
            row(
                entry.name,
                texts if entry.name == "hoopl-check-null" else mlirs,
                entry.name,
                [entry.name],
                partial(entry.load()().apply, CONTEXT),
            )
        for entry in (each for each in PASSES if "parsed" in each.takes):
            row(
                f"{entry.name}, on .hs",
                haskell,
                entry.name,
                [entry.name],
                partial(entry.load()().apply, CONTEXT),
            )
        for target, paths in {
            "mlir": mlirs,
            "llvm": mlirs,
            "dot": mlirs,
            "proc": procs,
            "hs": haskell,
        }.items():
            row(f"-t {target}", paths, "write", ["", "-t", target], partial(write, target))
        row("--run, and jit", mlirs, "compile", ["", "--run", "--args", "1,7"], jit)
        (own := folder / "own.py").write_text(MANUAL)
        row(
            "the manual's pass",
            procs,
            "dead-assignments",
            ["dead-assignments", "--load", own],
            partial(manual["DeadAssignments"]().apply, CONTEXT),
        )
        function = read(procs[-1]).body.block.first_op
        for title, analysis in (
            ("the manual's liveness", manual["Liveness"]),
            ("LiveVariables", LiveVariables),
        ):
            print_row(title, "", "", f"{min(timed(analyze, analysis(), function) for _ in range(5)):.3f}", "")


if __name__ == "__main__":
    main()
