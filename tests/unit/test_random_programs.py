"""Random programs do the same before and after the passes, at any fuel."""

import random

import pytest
from helpers import optimize, parse
from random_programs import random_mlir, random_proc

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.backends.proc import proc_text
from xdsl_hoopl.backends.process import run_in_child, write_after_program
from xdsl_hoopl.dataflow import limited_fuel
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.const_prop import ConstProp
from xdsl_hoopl.passes.dead_code import DeadCode

INPUTS = [(0, 0), (1, 2), (2, 2), (-5, 3)]


def random_run(rng, module):
    """A copy of the module after some passes, with some part of the fuel that they would use."""
    passes = rng.choice([(ConstProp, DeadCode), (DeadCode, ConstProp, DeadCode), (ConstProp,), (DeadCode,)])
    copy = module.clone()
    with limited_fuel(10**9) as fuel:
        for each in passes:
            each().apply(None, copy)
    return optimize(module.clone(), *passes, fuel=rng.randint(0, 10**9 - fuel.remaining))


@pytest.mark.parametrize("seed", range(60))
def test_upstream_dialects(seed):
    def results(module):
        program = Program(module, ["f0"], level=0)
        return [program.call("f0", *inputs) for inputs in INPUTS]

    rng = random.Random(seed)
    module = parse(random_mlir(rng, 1))
    expected = results(module)
    for _ in range(3):
        assert results(random_run(rng, module)) == expected
    assert results(optimize(module)) == expected


@pytest.mark.parametrize("seed", range(60))
def test_procedures_and_their_text(seed, capfd):
    def behaviour(module):
        program = Program(module, ["main"], level=0)

        def show(inputs):
            write_after_program(f"{program.call('main', *inputs)}\n")
            return 0

        statuses = [run_in_child(lambda inputs=inputs: show(inputs)) for inputs in INPUTS[1:]]
        return statuses, capfd.readouterr(), list(program.entries["main"].outputs)

    rng = random.Random(seed)
    module = parse_proc(random_proc(rng))
    expected = behaviour(module)
    for optimized in (random_run(rng, module), optimize(module)):
        assert behaviour(optimized) == expected
        assert behaviour(parse_proc(proc_text(optimized))) == expected
