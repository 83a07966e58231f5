"""Time `opt-tool` beside mlir-opt and xdsl-opt on the same programs, and check our results.

    uv run benchmarks/run.py [--seed N] [--repeats N] [--quick] [SECTION ...]

Each run is a fresh process. The tools take turns, and the quickest run of each counts.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from measure import (
    HERE,
    THREE_PASSES,
    TOOLS,
    in_turns,
    measure,
    ops_in,
    opt_tool,
    print_header,
    print_row,
    write_c,
    write_workload,
)

SIZES = {"mixed": 10_000, "nested": 10_000, "tangled": 10_000, "many": 10_000, "wide": 4_000}
TWO_PASSES = "hoopl-const-prop,hoopl-dead-code"
MLIR_OPT = shutil.which("mlir-opt-22") or shutil.which("mlir-opt")


def mlir_opt(path):
    passes = ["--mem2reg", "--sccp", "--canonicalize"]
    return measure(MLIR_OPT, path, "--mlir-disable-threading", *passes, "--mlir-timing", "-o", os.devnull)


def in_mlir_passes(run):
    first, second, third = re.findall(
        r"^ *([\d.]+) \(.*\) +(?:Mem2Reg|SCCP|Canonicalizer)$", run.output, re.MULTILINE
    )
    return float(first) + float(second) + float(third)


def xdsl_opt(path, pipeline="canonicalize,cse,dce"):
    return measure(TOOLS / "xdsl-opt", path, "-p", pipeline, "-o", os.devnull)


def check(path, pipeline, expected):
    found = measure(
        TOOLS / "opt-tool", path, "-p", pipeline, "--run", "--args", "1,7", "--jit-opt", "0"
    ).output
    if int(found) != expected:
        sys.exit(f"{path.name} returns {found.strip()}, and not {expected}")


def peers(folder, options):
    print_header(
        "shape", "our passes (s)", "mlir-opt's (s)", "our process (s)", "mlir-opt's (s)",
        "passes", "passes from .proc", "process", "peak memory", "process / xdsl-opt, at 1,000 blocks",
    )  # fmt: skip
    ratios = []
    for shape, blocks in SIZES.items():
        proc, mlir, expected = write_workload(folder, shape, blocks // options.divisor, options.seed)
        _, small, _ = write_workload(folder, shape, 1000, options.seed)
        check(proc, TWO_PASSES, expected)
        check(mlir, THREE_PASSES, expected)
        jobs = [
            *(
                partial(opt_tool, path, pipeline)
                for path, pipeline in ((mlir, THREE_PASSES), (proc, TWO_PASSES), (small, THREE_PASSES))
            ),
            partial(mlir_opt, mlir),
            partial(xdsl_opt, small),
        ]
        ours, from_proc, ours_small, theirs, xdsl = in_turns(jobs, options.repeats)
        passes = in_mlir_passes(theirs)
        ratios.append([
            ours.in_passes / passes, from_proc.in_passes / passes, ours.seconds / theirs.seconds,
            ours.megabytes / theirs.megabytes, ours_small.seconds / xdsl.seconds,
        ])  # fmt: skip
        print_row(shape, ours.in_passes, passes, ours.seconds, theirs.seconds, *ratios[-1])
    print_row("geometric mean", *[""] * 4, *map(geometric_mean, zip(*ratios)))


def start_up(folder, options):
    print_header("a tiny file", "opt-tool (s)", "xdsl-opt (s)", "ratio")
    path = HERE.parent / "examples" / "smallest.mlir"
    for title, ours, theirs in (("no pass", "", ""), ("three passes", THREE_PASSES, "canonicalize,cse,dce")):
        mine, other = in_turns(
            [partial(opt_tool, path, ours), partial(xdsl_opt, path, theirs)], 10 * options.repeats
        )
        print_row(title, f"{mine.seconds:.3f}", f"{other.seconds:.3f}", mine.seconds / other.seconds)


def optimizer(folder, options):
    print_header("input", "ops", "hoopl-optimize (s)", "µs an op")
    paths = [
        write_workload(folder, shape, blocks // options.divisor, options.seed)[1]
        for shape, blocks in SIZES.items()
    ]
    for path in (*paths, write_c(folder, "images")):
        ops, seconds = ops_in(path), opt_tool(path, "hoopl-optimize").in_passes
        print_row(path.name, f"{ops:,}", seconds, round(seconds / ops * 1e6))


SECTIONS = {"peers": peers, "start-up": start_up, "optimizer": optimizer}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--quick", action="store_const", dest="divisor", const=10, default=1, help="use a tenth of the size"
    )
    options = parser.parse_args()
    if MLIR_OPT is None:
        sys.exit("mlir-opt is not on the PATH. On Debian: apt-get install mlir-22-tools")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.sections or SECTIONS:
            SECTIONS[name](Path(folder), options)


if __name__ == "__main__":
    main()
