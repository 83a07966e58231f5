"""Checks that C programs do the same through us as they do natively. Needs clang and csmith.

    uv run benchmarks/c_programs.py                 # tests/c and ../shared/programs/c, at -O0, -O1 and -O2
    uv run benchmarks/c_programs.py --csmith 300    # so many programs that end natively within a second

`--sizes` also counts the instructions that `hoopl-optimize{inline=false}` leaves from -O0, against `opt`.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from measure import CLANG, OPT

ROOT = Path(__file__).parents[1]
OPT_TOOL = Path(sys.executable).parent / "opt-tool"
FLAGS = ["-w", "-I/usr/include/csmith"]
PEER_PASSES = "-passes=mem2reg,sccp,early-cse,adce,simplifycfg"
ARGUMENTS = ["one", "two words"]


def run(*command, seconds=600, **options):
    return subprocess.run([*map(str, command)], capture_output=True, timeout=seconds, **options)


def emit(source, *flags):
    """The text of its LLVM IR."""
    return run(CLANG, *FLAGS, *flags, "-S", "-emit-llvm", source, "-o", "-", check=True).stdout


def natively(source, level, folder, seconds=60):
    """What it prints, and its exit status. None if it takes too long."""
    program = folder / f"{source.stem}{level}"
    run(CLANG, *FLAGS, level, source, "-o", program, "-lm", check=True)
    try:
        done = run(program, *ARGUMENTS, seconds=seconds)
    except subprocess.TimeoutExpired:
        return None
    return done.stdout, done.returncode


def fault(text, expected, *options):
    """How `opt-tool --run` differs, if it does."""
    arguments = ["--args", ",".join(ARGUMENTS)] * bool(re.search(rb"@main\(i32", text))
    done = run(OPT_TOOL, "-f", "ll", "--run", *arguments, *options, input=text)
    if (done.stdout, done.returncode) == expected:
        return None
    return (
        f"status {done.returncode}, {done.stderr.decode(errors='replace')[-300:].strip() or 'wrong output'}"
    )


def instructions(text):
    return len(re.findall(rb"(?m)^  [%a-z]", text))


def size_ratio(source):
    text = emit(source, "-O0", "-Xclang", "-disable-O0-optnone")
    ours = run(
        OPT_TOOL, "-f", "ll", "-p", "hoopl-optimize{inline=false}", "-t", "llvm", input=text, check=True
    )
    theirs = run(OPT, "-S", PEER_PASSES, input=text, check=True)
    return instructions(ours.stdout) / instructions(theirs.stdout)


def csmith(seed, folder):
    source = folder / f"csmith{seed}.c"
    source.write_bytes(run("csmith", "--seed", seed, "--no-argc", cwd=folder, check=True).stdout)
    return source


def check(source, folder, is_random, counts=True):
    """Its faults and its ratio of sizes, or None if it is too slow to use."""
    if (first := natively(source, "-O0", folder, 1 if is_random else 60)) is None:
        return None
    faults = []
    for level in ["-O0", "-O2"] if is_random else ["-O0", "-O1", "-O2"]:
        expected = first if is_random or level == "-O0" else natively(source, level, folder)
        for pipeline in ["hoopl-optimize"] if is_random else ["", "hoopl-optimize"]:
            if why := fault(emit(source, level, *["-g"] * bool(pipeline)), expected, "-p", pipeline):
                faults.append(f"{source.name} {level} -p '{pipeline}': {why}")
    return faults, size_ratio(source) if counts and OPT and not faults else None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--csmith", type=int, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=1, help="the first one for csmith")
    parser.add_argument("--sizes", action="store_true")
    options = parser.parse_args()
    sources = options.sources or sorted(
        [*ROOT.glob("tests/c/*.c"), *ROOT.parent.glob("shared/programs/c/*.c")]
    )
    wanted, seeds, results = options.csmith or len(sources), count(options.seed), {}
    with TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = Path(name)
        while len(results) < wanted:
            if options.csmith:
                sources = [*pool.map(lambda seed: csmith(seed, folder), islice(seeds, wanted - len(results)))]
            for source, found in zip(
                sources, pool.map(lambda each: check(each, folder, options.csmith, options.sizes), sources)
            ):
                if found is not None:
                    faults, ratio = results[source.name] = found
                    print(
                        "\n".join(faults) or f"{source.name}: right" + f", {ratio or 0:.2f}" * bool(ratio),
                        flush=True,
                    )
                elif not options.csmith:
                    sys.exit(f"{source.name} does not end natively")
    right = sum(not faults for faults, _ in results.values())
    print(f"{right} of {len(results)} right")
    if ratios := [ratio for _, ratio in results.values() if ratio]:
        print(f"instructions / opt's: geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    return right < len(results)


if __name__ == "__main__":
    sys.exit(main())
