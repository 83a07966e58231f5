"""Random programs do the same after each pass, and after random pipelines at random fuel.

`HOOPL_SEEDS=2000` tries more.
"""

import os
import random
from io import StringIO

import pytest
from helpers import CONTEXT, OPTIMIZATIONS, optimize, parse, random_pipeline
from random_modules import random_module
from random_programs import random_mlir, random_proc

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.backends.mlir import MLIRWriter
from xdsl_hoopl.backends.proc import proc_text
from xdsl_hoopl.backends.process import run_in_child, write_after_program
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.optimize import Optimize
from xdsl_hoopl.passes.to_ssa import ToSSA

SEEDS = range(int(os.environ.get("HOOPL_FIRST_SEED", 0)), int(os.environ.get("HOOPL_SEEDS", 16)))
INPUTS = [(0, 0), (1, 2), (2, 2), (-5, 3), (3, -7)]
SOURCES = {
    "modules": lambda rng: (parse(random_module(rng)), "f0"),
    "graphs": lambda rng: (parse(random_mlir(rng, 1)), "f0"),
    "procedures": lambda rng: (parse_proc(random_proc(rng)), "main"),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("seed", SEEDS)
def test_passes_keep_behaviour(source, seed, capfd):
    def behaviour(module):
        program = Program(module, [entry], level=0)

        def show(inputs):
            for each in inputs:
                write_after_program(f"{program.call(entry, *each)}\n")
            return 0

        groups = [[each] for each in INPUTS[1:4]] if source == "procedures" else [INPUTS]
        return [run_in_child(lambda group=group: show(group)) for group in groups], capfd.readouterr()

    rng = random.Random(seed)
    module, entry = SOURCES[source](rng)
    expected = behaviour(module)
    assert set(expected[0]) <= {0, source == "procedures"}
    each = OPTIMIZATIONS[seed % len(OPTIMIZATIONS)]
    assert behaviour(optimize(module.clone(), each)) == expected, each
    MLIRWriter().emit(CONTEXT, optimize(module.clone(), ToSSA, each), text := StringIO())
    assert behaviour(parse(text.getvalue())) == expected, each
    assert behaviour(optimized := optimize(module.clone(), Optimize)) == expected
    assert behaviour(optimize(module.clone(), lambda: Optimize(inline=False))) == expected
    if source == "procedures":
        assert behaviour(parse_proc(proc_text(optimized))) == expected
    passes, fuel = random_pipeline(rng)
    assert behaviour(optimize(module.clone(), *passes, fuel=fuel)) == expected, (passes, fuel)
