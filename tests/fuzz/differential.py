"""Runs random pipelines on random programs, and compares with the unoptimized run and with MLIR's.

    uv run tests/fuzz/differential.py FIRST LAST [--jobs N] [--no-shrinking]

It prints each seed that fails with a small program that does.
It stops at the first, unless told to `--go-on`.
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryFile
from traceback import format_exc
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "unit"))

from choices import Choices, shrink
from helpers import CONTEXT, OPTIMIZATIONS, optimize, parse
from programs import program
from random_memory import MALLOC
from xdsl.dialects.builtin import ModuleOp

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.backends.mlir import MLIRWriter
from xdsl_hoopl.backends.process import run_in_child

INPUTS = [(0, 0), (1, 2), (3, -7), (-5, 1 << 40), (2, 2)]
BATCH = 20
"""Programs are compiled together, since LLVM and MLIR are slow to start."""
PASSES = {each.name: each for each in OPTIMIZATIONS}
PEER = [shutil.which(f"{name}-22") or shutil.which(name) for name in ("mlir-opt", "mlir-translate", "lli")]
# MLIR 22 lowers the -1 of a `floordivsi` above 64 bits as 2**64 - 1, so it is given the floor spelled out.
WIDE_FLOOR = re.compile(r"(%\w+) = arith.floordivsi (%\w+), (%\w+) : i128")
SPELLED_OUT = r"""\1_zero = arith.constant 0 : i128
\1_quotient = arith.divsi \2, \3 : i128
\1_rest = arith.remsi \2, \3 : i128
\1_signs = arith.xori \1_rest, \3 : i128
\1_inexact = arith.cmpi ne, \1_rest, \1_zero : i128
\1_negative = arith.cmpi slt, \1_signs, \1_zero : i128
\1_rounded_up = arith.andi \1_inexact, \1_negative : i1
\1_excess = arith.extui \1_rounded_up : i1 to i128
\1 = arith.subi \1_quotient, \1_excess : i128"""


class Case(NamedTuple):
    name: int
    pipeline: list[str]
    fuel: int | None
    is_printed: bool
    """The optimized program is printed and read again."""
    text: str

    @property
    def level(self):
        """LLVM's, for the optimized run, and the same for a batch. Poison shows only when LLVM optimizes."""
        return 2 * (self.name // BATCH % 3 == 1)

    def read(self):
        return parse(self.text)

    def optimized(self):
        module = optimize(self.read(), *map(PASSES.get, self.pipeline), fuel=self.fuel)
        if not self.is_printed:
            return module
        MLIRWriter().emit(CONTEXT, module, text := StringIO())
        return parse(text.getvalue())


def make_case(choices, name):
    pipeline = ["hoopl-to-ssa"] * choices.chance(60) + ["hoopl-flatten"] * choices.chance(40)
    pipeline += [choices.one_of(*PASSES) for _ in range(1 + choices.below(5))]
    fuel = choices.below(choices.one_of(20, 100, 500)) if choices.chance(40) else None
    return Case(name, pipeline, fuel, choices.chance(20), program(choices, name))


def our_results(cases, read, level=0):
    """A line for each case. They are run in a child, which may crash or not end."""
    ops = {op.sym_name.data: op.parent.detach_op(op) for case in cases for op in [*read(case).ops]}
    compiled = Program(ModuleOp([*ops.values()]), [f"f{case.name}" for case in cases], level)
    with TemporaryFile("w+") as output:

        def run():
            signal.setitimer(signal.ITIMER_VIRTUAL, 5)  # In CPU time, so that a busy machine is no failure.
            for case in cases:
                print(*(compiled.call(f"f{case.name}", *each)[0] for each in INPUTS), file=output, flush=True)
            return 0

        status = run_in_child(run)
        output.seek(0)
        return output.read().splitlines() + [f"the status {status}"] * bool(status)


def peer_results(cases):
    # `func` comes before `memref`, whose lowering would declare a second `malloc`.
    lowering = ["--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf"]
    lowering += [f"--convert-{each}-to-llvm" for each in ("func", "math", "arith", "cf", "ub")]
    lowering += ["--finalize-memref-to-llvm", "--reconcile-unrealized-casts"]
    text = WIDE_FLOOR.sub(SPELLED_OUT, MALLOC + "".join(case.text.replace(MALLOC, "") for case in cases))
    for command in ([PEER[0], *lowering], [PEER[1], "--mlir-to-llvmir"]):
        text = subprocess.check_output(command, input=text, text=True)
    lines = [
        '@format = constant [7 x i8] c"%lld%c\\00"',
        "declare i32 @printf(ptr, ...)",
        "define i32 @main() {",
    ]
    for case in cases:
        for number, (p, q) in enumerate(INPUTS):
            result, end = f"%r{case.name}.{number}", 32 if number + 1 < len(INPUTS) else 10
            lines.append(f"{result} = call i64 @f{case.name}(i64 {p}, i64 {q})")
            lines.append(f"call i32 (ptr, ...) @printf(ptr @format, i64 {result}, i32 {end})")
    text += "\n".join([*lines, "ret i32 0 }"])
    return subprocess.check_output(
        [PEER[2], "-O0", "--dlopen=libgcc_s.so.1"], input=text, text=True
    ).splitlines()


def fault(cases):
    """What goes wrong with these, or None. Its first line is the kind."""
    try:
        plain = our_results(cases, Case.read)
        if len(plain) != len(cases) or "status" in plain[-1]:
            return f"the unoptimized run fails\n{plain[-1]}"
        if (optimized := our_results(cases, Case.optimized, cases[0].level)) != plain:
            return f"the passes change the result\nfrom {plain}\nto {optimized}"
    except Exception as error:
        return f"{type(error).__name__}\n{format_exc()}"
    if all(PEER) and (theirs := peer_results(cases)) != plain:
        return f"our lowering differs from MLIR's\nours {plain}\ntheirs {theirs}"
    return None


def report(seed, shrinks):
    case = make_case(choices := Choices(seed), seed)
    if (found := fault([case])) is None:
        return None

    def still_fails(numbers):
        other = fault([make_case(replayed := Choices(recorded=numbers), seed)])
        return replayed.made if other and other.split("\n")[0] == found.split("\n")[0] else None

    if shrinks:
        case = make_case(Choices(recorded=shrink(choices.made, still_fails)), seed)
    options = f"-p {','.join(case.pipeline)}" + f" --fuel {case.fuel}" * (case.fuel is not None)
    options += ", printed and read back," * case.is_printed + f" at --jit-opt {case.level}"
    return f"seed {seed}, with {options}: {fault([case])}\n{case.text if shrinks else ''}"


def check(seeds, shrinks=True):
    """The report of the first seed that fails, or None."""
    if (found := fault([make_case(Choices(seed), seed) for seed in seeds])) is None:
        return None
    return next(filter(None, (report(seed, shrinks) for seed in seeds)), f"only together, {seeds}: {found}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--no-shrinking", action="store_true")
    parser.add_argument("--go-on", action="store_true")
    options, failures = parser.parse_args(), 0
    batches = [
        range(start, min(start + BATCH, options.last)) for start in range(options.first, options.last, BATCH)
    ]
    with ProcessPoolExecutor(options.jobs) as pool:
        for seeds, found in zip(batches, pool.map(partial(check, shrinks=not options.no_shrinking), batches)):
            failures += found is not None
            if found or seeds.stop % 1000 == 0:
                print(found or f"up to {seeds.stop}", flush=True)
            if found and not options.go_on:
                pool.shutdown(cancel_futures=True)
                break
    print(f"{failures} failed, {'with' if all(PEER) else 'without'} MLIR as a peer")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
