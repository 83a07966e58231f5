"""Shows that the differential fuzzer has teeth: plants each bug in a copy of the package, and lets it look.

uv run tests/fuzz/planted_bugs.py [FILE ...]
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT, SEEDS = Path(__file__).parents[2], 3000
FUZZER = Path(__file__).with_name("differential.py")
FOLDERS = ("backends", "dataflow", "dialects", "frontends", "passes", "semantics", "tools")
BUGS = [
    ("dataflow/forward.py", "fact = self.join(old, fact)", "fact = old"),
    (
        "dataflow/guess.py",
        "if made_in != block.visits or (constant, replacement, fact) != seen:",
        "if False:",
    ),
    ("dataflow/backward.py", "else self.join(joined, fact)", "else joined"),
    ("passes/const_prop.py", '("eq" if edge.value else "ne")', '("ne" if edge.value else "eq")'),
    ("passes/cse.py", "and model.operation in COMMUTATIVE:", "and model.operation in (*COMMUTATIVE, 'sub'):"),
    ("passes/forwarding.py", "with_cell(without(cells, location), location,", "with_cell(cells, location,"),
    ("passes/interval_arithmetic.py", 'gap = int(predicate[2] == "t")', "gap = 1"),
    (
        "passes/licm.py",
        "if location is None or may_change(self.writes[loop], location):",
        "if location is None:",
    ),
    ("passes/tail_calls.py", '{"add": 0, "mul": 1,', '{"add": 1, "mul": 0,'),
    ("passes/to_ssa.py", "if bits & ~written[target]:", "if False:"),
]


def first_failure(path, right, wrong):
    assert right in (ROOT / path).read_text(), f"{path} no longer holds: {right}"
    with TemporaryDirectory() as folder:
        for name in FOLDERS:
            shutil.copytree(ROOT / name, Path(folder, "xdsl_hoopl", name))
        Path(folder, "xdsl_hoopl", path).write_text((ROOT / path).read_text().replace(right, wrong))
        command = [sys.executable, FUZZER, "0", str(SEEDS), "--no-shrinking"]
        done = subprocess.run(
            command, env={**os.environ, "PYTHONPATH": folder}, capture_output=True, text=True
        )
    return next((line for line in done.stdout.splitlines() if line.startswith("seed ")), None)


def is_sound_without_bug(failure):
    seed = int(failure.split()[1].rstrip(","))
    command = [sys.executable, FUZZER, str(seed), str(seed + 1), "--no-shrinking"]
    return subprocess.run(command, capture_output=True).returncode == 0


if __name__ == "__main__":
    missed = 0
    for bug in (each for each in BUGS if each[0] in sys.argv[1:] or not sys.argv[1:]):
        found = first_failure(*bug)
        if found is not None and not is_sound_without_bug(found):
            sys.exit(f"this fails with no bug planted: {found}")
        missed += found is None
        print(f"{bug[0]}: {found or f'missed in {SEEDS} programs'}", flush=True)
    sys.exit(missed > 0)
