"""Random `.proc` programs do and fail the same after any passes at any fuel, and after printing.

`HOOPL_SEEDS=2000` tries more.
"""

import os
import random

import pytest
from helpers import OPTIMIZATIONS, optimize, random_pipeline

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.backends.proc import proc_text
from xdsl_hoopl.backends.process import run_in_child, write_after_program
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.optimize import Optimize

INPUTS = [(1, 2), (2, 2), (-5, 3)]


def random_proc(rng):
    """A program whose `main(p, q)` may also divide by zero or go outside the memory."""

    def integer(depth=2):
        roll = rng.random()
        if not depth or roll < 0.5:
            return rng.choice(["x", "y", "z", "p", "q", "0", "1", "2", "-3"])
        if roll < 0.55:
            return f"m[{rng.choice(['0', '1', '2', integer(0)])}]"
        operator = rng.choice("++--**/")
        right = "7" if operator == "/" and roll < 0.9 else integer(depth - 1)
        return f"({integer(depth - 1)} {operator} {right})"

    def boolean():
        comparison = f"({integer(1)} {rng.choice(['=', '=', '/=', '<', '>='])} {integer(1)})"
        return rng.choice(["b", "c", "True", "(b = c)", "(b /= False)", comparison, comparison, comparison])

    def statement():
        assignment = f"{rng.choice('xyzp')} = {integer()}"
        store = f"m[{rng.randrange(3)}] = {integer()}"
        return rng.choice([assignment, assignment, assignment, f"{rng.choice('bc')} = {boolean()}", store])

    def terminator(a, b):
        branch = f"if {boolean()} then goto L{a} else goto L{b}"
        calls = f"({rng.choice('xyp')}, {rng.choice('bc')}) = g({integer()}, {boolean()}) goto L{a}"
        return rng.choice([f"goto L{a}", branch, branch, branch, calls, f"ret ({integer()}, {boolean()}, y)"])

    count = rng.randint(1, 6)
    lines = ["main(p, q) {"]
    for index in range(count):
        lines += [f"L{index}:", "n = n + 1", f"if n < 20 then goto B{index} else goto Out", f"B{index}:"]
        lines += [
            *(statement() for _ in range(rng.randrange(4))),
            terminator(*rng.choices(range(count), k=2)),
        ]
    lines += ["Out: ret (x + m[1], b, z)", "}", "g(x, b) { L: m[2] = x + m[2] ret (m[2], b = False) }"]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(int(os.environ.get("HOOPL_SEEDS", 32))))
def test_passes_and_printing_keep_behaviour(seed, capfd):
    def behaviour(module):
        program = Program(module, ["main"], level=0)

        def show(inputs):
            write_after_program(f"{program.call('main', *inputs)}\n")
            return 0

        statuses = [run_in_child(lambda inputs=inputs: show(inputs)) for inputs in INPUTS]
        return statuses, capfd.readouterr(), list(program.entries["main"].outputs)

    rng = random.Random(seed)
    module = parse_proc(random_proc(rng))
    expected = behaviour(module)
    assert set(expected[0]) <= {0, 1}
    one = OPTIMIZATIONS[seed % len(OPTIMIZATIONS)]
    for passes, fuel in [([one], None), ([], rng.randrange(40)), ([Optimize], None), random_pipeline(rng)]:
        optimized = optimize(module.clone(), *passes, fuel=fuel)
        assert behaviour(optimized) == expected, (passes, fuel)
        if passes in ([], [Optimize]):
            assert behaviour(parse_proc(proc_text(optimized))) == expected, (passes, fuel)
