"""Damages good programs. Each must then give a result or a diagnostic: no traceback, hang or abort.

uv run tests/fuzz/parsers.py FIRST LAST
"""

import os
import random
import re
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import print_exc

from llvmlite import binding

from xdsl_hoopl.backends.process import run_in_child
from xdsl_hoopl.tools.opt_tool import main

ROOT = Path(__file__).parents[2]
FILES = [
    path
    for each in ("tests/filecheck", "examples", "benchmarks/streams")
    for path in (ROOT / each).rglob("*")
]
SAMPLES = {
    suffix: sorted(
        path.read_text() for path in FILES if path.suffix == f".{suffix}" and "Output" not in path.parts
    )
    for suffix in ("proc", "hs", "ll", "mlir")
}
ODD = [
    "\0",
    "\u00e9",
    "\u0663",
    "\u00b2",
    "\\",
    '"',
    "`",
    "{-",
    "-}",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\n",
    "\t",
    "-1",
    "0x",
    "9" * 30,
    "9" * 5000,
]
OPTIONS = [
    ["-p", "hoopl-optimize"],
    ["-t", "llvm"],
    ["-p", "hoopl-optimize", "-t", "obj", "--jit-opt", "0"],
    [],
]
SECONDS = 30


def damaged(rng, text):
    text = rng.choice(text.split("// -----"))
    words = re.findall(r"[%^@]?\w+|\s+|.", re.sub(r"(?m)^(//|--|;) .*\n", "", text)) or [""]
    for _ in range(rng.choice([1, 1, 2, 4])):
        place = rng.randrange(len(words))
        alike = [
            word
            for word in words
            if word[:1].isalpha() == words[place][:1].isalpha()
            and word[:1].isdigit() == words[place][:1].isdigit()
        ]
        words[place] = rng.choice(
            ["", rng.choice(ODD), words[place] + " " + rng.choice(words), *rng.choices(alike, k=3)]
        )
    return "".join(words).encode()


def make_input(rng):
    suffix = rng.choice([*SAMPLES, "bc"])
    if suffix != "bc":
        return suffix, damaged(rng, rng.choice(SAMPLES[suffix]))
    data = bytearray(binding.parse_assembly((ROOT / "tests" / "fuzz" / "sample.ll").read_text()).as_bitcode())
    for _ in range(rng.choice([1, 1, 3])):
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    return suffix, bytes(data)


def check(seed, folder):
    """What is wrong, or None."""
    rng = random.Random(seed)
    suffix, data = make_input(rng)
    (path := Path(folder, f"{seed}.{suffix}")).write_bytes(data)
    arguments, log = [str(path), *rng.choice(OPTIONS), "-o", os.devnull], Path(folder, "log")

    def run():
        with log.open("w") as sys.stderr:
            os.dup2(sys.stderr.fileno(), 2)
            signal.alarm(SECONDS)
            try:
                return main(arguments)
            except BaseException:
                print_exc()
                return 2

    status, said = run_in_child(run), log.read_text(errors="replace")
    if status == 0 or (
        status == 1 and re.search(rf"(?m)^{re.escape(str(path))}(:\d+:\d+)?: error: \S", said)
    ):
        return None
    return f"seed {seed}: opt-tool {' '.join(arguments)} ends with {status}\n{said[-700:]}"


def warm_up(folder):
    """So that each child need not import everything."""
    for suffix, text in (("hs", "main = print 1"), ("proc", "f() { L: ret (1) }"), ("ll", ""), ("mlir", "")):
        (path := Path(folder, f"good.{suffix}")).write_text(text)
        assert main([str(path), *OPTIONS[2], "-o", os.devnull]) == 0


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        warm_up(scratch)
        failures = [
            print(found, flush=True)
            for each in range(*map(int, sys.argv[1:]))
            if (found := check(each, scratch))
        ]
    sys.exit(f"{len(failures)} failed" if failures else 0)
