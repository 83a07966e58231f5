"""Time the kernels of kernels.mlir under `jit`, beside the same loops in kernels.c under clang.

    uv run benchmarks/kernels.py [--pipeline hoopl-optimize] [--repeats N] [KERNEL ...]

clang fuses a multiplication and an addition, which changes floats and which MLIR's rules forbid. So the C is
built twice: with `-O3 -march=native`, and with `-ffp-contract=off` too, whose results must equal ours bit for
bit. All three run in this process on the same buffers. They take turns, and the least time counts.
"""

import argparse
import ctypes
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from measure import CLANG, HERE

from xdsl_hoopl.backends.jit import jit

RESULTS = {
    "sieve": ctypes.c_long,
    "reduction": ctypes.c_long,
    "collatz": ctypes.c_long,
    "dot_product": ctypes.c_float,
}
CALLS = """
func.func @add(%a: i64, %b: i64) -> i64 { %c = arith.addi %a, %b : i64  func.return %c : i64 }
func.func @mixed(%c: i1, %a: f64, %b: f32, %n: i32) -> (f64, i32, i1) { func.return %a, %n, %c : f64, i32,
  i1 }
func.func @array(%m: memref<?xf64>) { func.return }
"""


def inputs():
    rng = np.random.default_rng(1)
    real, whole = rng.random, rng.integers
    return {
        "matrix_product": [real((300, 300)), real((300, 300)), np.zeros((300, 300))],
        "stencil": [real((200, 200)), real((200, 200)), 500],
        "sieve": [4_000_000],
        "n_body": [real((500, 3)), np.zeros((500, 3)), real(500), 10],
        "reduction": [whole(-1000, 1000, 20_000, np.int32), 5000],
        "collatz": [60_000],
        "dot_product": [real(4000, np.float32), real(4000, np.float32), 2000],
        "histogram": [whole(0, 256, 100_000, np.uint8), np.zeros(256, np.int32), 200],
        "shortest_paths": [whole(1, 1000, (256, 256), np.int32)],
        "insertion_sort": [whole(0, 1 << 30, 8000, np.int32)],
        "every_other": [real(4000, np.float32), real(4000, np.float32), 5000],
    }


def compile_c(*flags):
    """Gives a function from a kernel's name to a callable like ours."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernels.so")
        command = [
            CLANG,
            "-O3",
            "-march=native",
            *flags,
            "-shared",
            "-fPIC",
            HERE / "kernels.c",
            "-lm",
            "-o",
            path,
        ]
        subprocess.run(command, check=True)
        library = ctypes.CDLL(str(path))

    def kernel(name):
        function = library[name]
        function.restype = RESULTS.get(name)
        return lambda *arguments: function(
            *(ctypes.c_long(word) for each in arguments for word in words(each))
        )

    return kernel


def words(argument):
    return (argument.ctypes.data, *argument.shape) if isinstance(argument, np.ndarray) else (argument,)


def compile_mlir(pipeline):
    command = [Path(sys.executable).parent / "opt-tool", HERE / "kernels.mlir", "-p", pipeline]
    return jit(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)


def race(functions, arguments, repeats):
    """The least time of each function, and what each returned and left in the arrays."""
    arrays = [(each, each.copy()) for each in arguments if isinstance(each, np.ndarray)]
    times, outcomes = [float("inf")] * len(functions), [None] * len(functions)
    for _ in range(repeats):
        for index, function in enumerate(functions):
            for array, start in arrays:
                array[...] = start
            began = time.perf_counter()
            result = function(*arguments)
            times[index] = min(times[index], time.perf_counter() - began)
            outcomes[index] = (result, [array.tobytes() for array, _ in arrays])
    return times, outcomes


def time_calls():
    functions = jit(CALLS)
    print("| call from Python | µs |\n|---|---|")
    for name, arguments in (("add", "1, 2"), ("mixed", "True, 1.5, 2.5, 3"), ("array", "m")):
        names = {"f": functions[name], "m": np.zeros(8)}
        seconds = min(timeit.repeat(f"f({arguments})", globals=names, number=20_000, repeat=15))
        print(f"| `{functions[name].__doc__}` | {seconds / 20_000 * 1e6:.2f} |")


def main():
    cases = inputs()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kernels", nargs="*", metavar="KERNEL", help=", ".join(cases))
    parser.add_argument("--pipeline", default="", help="passes to run on the kernels first")
    parser.add_argument("--repeats", type=int, default=25)
    options = parser.parse_args()
    if unknown := set(options.kernels) - cases.keys():
        parser.error(f"there is no kernel {', '.join(sorted(unknown))}")
    if CLANG is None:
        sys.exit("this needs clang")
    ours, fused, exact = compile_mlir(options.pipeline), compile_c(), compile_c("-ffp-contract=off")
    print("| kernel | ours (ms) | clang (ms) | ours / clang | ours / clang, unfused |\n|---|---|---|---|---|")
    ratios = []
    for name in options.kernels or cases:
        (mine, plain, unfused), outcomes = race(
            [ours[name], fused(name), exact(name)], cases[name], options.repeats
        )
        if outcomes[0] != outcomes[2]:
            sys.exit(f"{name}: our results differ from clang's")
        ratios.append((mine / plain, mine / unfused))
        print(
            f"| {name} | {mine * 1e3:.2f} | {plain * 1e3:.2f} | {mine / plain:.2f} | {mine / unfused:.2f} |"
        )
    print("| geometric mean | | | {:.2f} | {:.2f} |\n".format(*map(geometric_mean, zip(*ratios))))
    time_calls()


if __name__ == "__main__":
    main()
