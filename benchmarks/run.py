"""Time our passes beside mlir-opt's and xdsl-opt's on the same programs, and check our results.

    uv run benchmarks/run.py [--seed N] [--repeats N] [--quick]

Every figure is the time that a tool reports for its passes, so reading and writing are left out.
Each run is a fresh process, the tools take turns, and the median counts.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean, median

import workload

SIZES = {"mixed": 10_000, "nested": 10_000, "tangled": 10_000, "many": 10_000, "wide": 4_000}
PIPELINE = "hoopl-const-prop,hoopl-dead-code"
MLIR_OPT = shutil.which("mlir-opt-22") or shutil.which("mlir-opt")
TOOLS = Path(sys.executable).parent


def execute(*command: object) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return done


def total(pattern: str, report: str, passes: int) -> float:
    times = re.findall(pattern, report, re.MULTILINE)
    if len(times) != passes:
        sys.exit(f"expected the times of {passes} passes in:\n{report}")
    return sum(map(float, times))


def ours(program: Path) -> float:
    done = execute(TOOLS / "opt-tool", program, "-p", PIPELINE, "--time-passes", "-o", "/dev/null")
    return total(r"^Pass \S+ took (\S+)", done.stderr, 2)


def mlir_opt(program: Path) -> float:
    passes = ["--mem2reg", "--sccp", "--canonicalize"]
    done = execute(MLIR_OPT, program, "--mlir-disable-threading", *passes, "--mlir-timing", "-o", "/dev/null")
    return total(r"^ *([\d.]+) \(.*\) +(?:Mem2Reg|SCCP|Canonicalizer)$", done.stderr, 3)


def xdsl_opt(program: Path) -> float:
    done = execute(
        TOOLS / "xdsl-opt", program, "-p", "canonicalize,cse,dce", "--time-passes", "-o", "/dev/null"
    )
    return total(r"^Pass \S+ took (\S+)", done.stdout, 3)


def write_programs(folder: Path, shape: str, blocks: int, seed: int) -> tuple[Path, Path]:
    """The program as .proc and as .mlir. Both must return the right result after our passes."""
    procs = workload.generate(shape, blocks, seed)
    expected = workload.evaluate({proc.name: proc for proc in procs}, "main")
    paths = folder / f"{shape}{blocks}.proc", folder / f"{shape}{blocks}.mlir"
    for path, render in zip(paths, (workload.as_proc, workload.as_mlir)):
        path.write_text("\n".join(line for proc in procs for line in render(proc)))
        done = execute(TOOLS / "opt-tool", path, "-p", PIPELINE, "--run", "--args", "1,7", "--jit-opt", "0")
        if int(done.stdout) != expected:
            sys.exit(f"{path.name} returns {done.stdout.strip()}, and not {expected}")
    return paths


def in_turns(jobs: Sequence[tuple[Callable[[Path], float], Path]], repeats: int) -> list[float]:
    rounds = [[measure(program) for measure, program in jobs] for _ in range(repeats)]
    return [median(times) for times in zip(*rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--quick", action="store_true", help="use programs a tenth of the size")
    options = parser.parse_args()
    if MLIR_OPT is None:
        sys.exit("mlir-opt is not on the PATH. On Debian: apt-get install mlir-22-tools")
    columns = "shape", "blocks", ".proc (s)", ".mlir (s)", "mlir-opt (s)"
    ratio_columns = ".proc / mlir-opt", ".mlir / mlir-opt", ".mlir / xdsl-opt, at 1/10", "growth for 10x"
    print(f"| {' | '.join([*columns, *ratio_columns])} |\n{'|---' * 9}|")
    ratios: list[list[float]] = []
    with tempfile.TemporaryDirectory() as folder:
        for shape, full_size in SIZES.items():
            blocks = full_size // 10 if options.quick else full_size
            proc, mlir = write_programs(Path(folder), shape, blocks, options.seed)
            small_proc, small_mlir = write_programs(Path(folder), shape, blocks // 10, options.seed)
            # xdsl-opt takes minutes on the large programs.
            jobs = [(ours, proc), (ours, mlir), (mlir_opt, mlir), (ours, small_proc), (ours, small_mlir)]
            *times, small, small_from_mlir, xdsl = in_turns([*jobs, (xdsl_opt, small_mlir)], options.repeats)
            ratios.append(
                [times[0] / times[2], times[1] / times[2], small_from_mlir / xdsl, times[0] / small]
            )
            figures = [f"{time:.3f}" for time in times] + [f"{ratio:.2f}" for ratio in ratios[-1]]
            print(f"| {shape} | {blocks} | {' | '.join(figures)} |", flush=True)
    print(f"| geometric mean | | | | | {' | '.join(f'{geometric_mean(r):.2f}' for r in zip(*ratios))} |")


if __name__ == "__main__":
    main()
