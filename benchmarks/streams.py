"""Time the list pipelines of streams/ beside `ghc -O2`, and beside the loops of streams.c under clang.

    uv run benchmarks/streams.py [--pipeline PASSES] [--repeats N] [PROGRAM ...]

Ours is the `run` stage of `opt-tool`, GHC's is its process less that of a program that does nothing, and
clang's is a call. They take turns, the least time counts, and all three must give the same number.
"""

import argparse
import ctypes
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

from measure import CLANG, HERE

GROUPS = {"dividing": "(?!plain-|other-)", "plain": "plain-", "other": "other-"}


def with_ghc(source, folder):
    """Gives a function that runs it. Every number is an `Int`, as it is for us."""
    folder.mkdir()
    (folder / "Main.hs").write_text(f"{source}\ndefault (Int)\n")
    subprocess.run(["ghc", "-v0", "-O2", "Main.hs"], cwd=folder, check=True)
    return lambda: timed(lambda: int(subprocess.check_output([folder / "Main"])))


def with_clang(folder):
    command = [CLANG, "-O3", "-march=native", "-shared", "-fPIC", HERE / "streams.c", "-o", folder / "c.so"]
    subprocess.run(command, check=True)
    return ctypes.CDLL(str(folder / "c.so"))


def ours(path, pipeline):
    command = [Path(sys.executable).parent / "opt-tool", path, "-p", pipeline, "--run", "--time-passes"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return int(done.stdout), float(re.search(r"Stage run took (\S+)", done.stderr)[1])


def timed(function):
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def race(path, options, library, folder):
    ghc, loop = with_ghc(path.read_text(), folder / path.stem), library[path.stem.replace("-", "_")]
    loop.restype = ctypes.c_int64
    rounds = [(ours(path, options.pipeline), ghc(), timed(loop)) for _ in range(options.repeats)]
    if len({result for each in rounds for result, _ in each}) != 1:
        sys.exit(f"{path.stem}: the results differ: {rounds}")
    return [min(seconds for _, seconds in tool) for tool in zip(*rounds)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", nargs="*", metavar="PROGRAM")
    parser.add_argument("--pipeline", default="hoopl-optimize")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if CLANG is None or shutil.which("ghc") is None:
        sys.exit("this needs clang and ghc")
    paths = [HERE / "streams" / f"{name}.hs" for name in options.programs] or sorted(
        HERE.glob("streams/*.hs")
    )
    print("| program | ours (ms) | GHC (ms) | clang (ms) | ours / GHC | ours / clang |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as name:
        library, idle = with_clang(folder := Path(name)), with_ghc("main = print 0", folder / "idle")
        start_up = min(idle()[1] for _ in range(20))
        for group, prefix in GROUPS.items():
            ratios = []
            for path in (path for path in paths if re.match(prefix, path.stem)):
                mine, ghc, clang = race(path, options, library, folder)
                ratios.append((mine / (ghc - start_up), mine / clang))
                times = " | ".join(f"{each * 1e3:.1f}" for each in (mine, ghc - start_up, clang))
                print(f"| {path.stem} | {times} | {ratios[-1][0]:.3f} | {ratios[-1][1]:.2f} |", flush=True)
            if ratios:
                print(
                    "| *geometric mean, {}* | | | | {:.3f} | {:.2f} |".format(
                        group, *map(geometric_mean, zip(*ratios))
                    )
                )


if __name__ == "__main__":
    main()
