"""How the time of each stage, and the peak memory, grow when the input is ten times as large.

    uv run --with matplotlib benchmarks/growth.py [--repeats N] [--plot FILE.png]

The memory is less that of a tiny file. A stage that takes under 20 ms on the small input counts as 20 ms.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import extremes
from measure import HERE, THREE_PASSES, in_turns, opt_tool, print_header, print_row, write_workload

STAGES = ["read", "verify", *THREE_PASSES.split(","), "write"]
LEAST_SECONDS = 0.02


def write_extreme(folder, make, size):
    (path := folder / f"{make.__name__}{size}.mlir").write_text("\n".join(make(size)))
    return path


def plot(curves, path):
    from matplotlib import pyplot

    _, axes = pyplot.subplots(figsize=(7, 4.2), layout="constrained")
    for name, points in curves.items():
        axes.loglog(*zip(*points), marker="o", label=name)
    axes.set(xlabel="size of the .mlir file (kB)", ylabel="reading, three passes, verifying and writing (s)")
    axes.legend(frameon=False)
    pyplot.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--plot")
    options, curves = parser.parse_args(), {}
    base = opt_tool(HERE.parent / "examples" / "smallest.mlir", THREE_PASSES).megabytes
    print_header("input", "size", "all (s)", *STAGES, "memory")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = {
            make.__name__: (size, partial(write_extreme, folder, make))
            for make, size in extremes.SIZES.items()
        }
        inputs["mixed"] = 10_000, lambda size: write_workload(folder, "mixed", size, 0)[1]
        for title, (size, write) in inputs.items():
            paths = [write(size // divisor) for divisor in (10, 3, 1)]
            runs = in_turns([partial(opt_tool, path, THREE_PASSES) for path in paths], options.repeats)
            small, _, large = runs
            growth = [large.stages[stage] / max(small.stages[stage], LEAST_SECONDS) for stage in STAGES]
            growth.append((large.megabytes - base) / max(small.megabytes - base, 1))
            print_row(title, f"{size:,}", large.stages.total(), *(f"{each:.1f}" for each in growth))
            curves[title] = [
                (path.stat().st_size / 1e3, run.stages.total()) for path, run in zip(paths, runs)
            ]
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
