"""Time each built-in analysis on every workload shape, at two sizes.

    uv run benchmarks/analyses.py [--seed N] [--repeats N] [--blocks N] [ANALYSIS ...]

Each figure is the median time to solve every function of a .proc program, with nothing printed.
The two sizes take turns, and the ratio is the median of those of the turns.
"""

import argparse
import gc
import time
from statistics import median

import workload
from xdsl.dialects.builtin import ModuleOp

from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.analyses import ANALYSES
from xdsl_hoopl.semantics.collection import collection_paused

SHAPES = "mixed", "nested", "tangled", "many", "wide"


def program(shape: str, blocks: int, seed: int) -> ModuleOp:
    procs = workload.generate(shape, blocks, seed)
    return parse_proc("\n".join(line for proc in procs for line in workload.as_proc(proc)))


def seconds(analysis: str, module: ModuleOp) -> float:
    gc.collect()
    with collection_paused():
        start = time.perf_counter()
        for _ in ANALYSES[analysis](module):
            pass
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("analyses", nargs="*", default=[name for name in ANALYSES if name != "none"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--blocks", type=int, default=10_000, help="the larger size")
    options = parser.parse_args()
    sizes = options.blocks // 10, options.blocks
    cells: dict[str, list[str]] = {name: [] for name in options.analyses}
    for shape in SHAPES:
        modules = [program(shape, blocks, options.seed) for blocks in sizes]
        gc.freeze()  # As opt-tool does with its input.
        for name, row in cells.items():
            rounds = [[seconds(name, module) for module in modules] for _ in range(options.repeats)]
            small, large = (median(times) for times in zip(*rounds))
            row.append(f"{1000 * small:.1f}, {1000 * large:.0f} ({median(b / a for a, b in rounds):.1f}x)")
        gc.unfreeze()
    print(f"Milliseconds at {sizes[0]:,} blocks and at {sizes[1]:,}, and their ratio.\n")
    print(f"| analysis | {' | '.join(SHAPES)} |\n{'|---' * (len(SHAPES) + 1)}|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
