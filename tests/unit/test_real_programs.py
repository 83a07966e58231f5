"""Hoopl's golden tests, Bril's benchmarks, the traps and the workloads give their published results."""

import os
import random
import re

import pytest
import workload
from helpers import OPTIMIZATIONS, call, optimize, parse, random_pipeline, shared_programs

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.backends.proc import proc_text
from xdsl_hoopl.backends.process import run_in_child
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.optimize import Optimize

IS_THOROUGH = "HOOPL_THOROUGH" in os.environ


def blocks_of(text):
    """The header and first block, then the other blocks in any order, with no spaces or comments."""
    parts = re.split(r"(?m)^(?=\w+:)", re.sub(r"--.*|[{}]", "", text))
    header, entry, *others = ("".join(part.split()) for part in parts)
    return header, entry, sorted(others)


@pytest.mark.parametrize("path", shared_programs("hoopl", "*.proc"))
def test_hoopl(path):
    optimized = proc_text(optimize(parse_proc(path.read_text())))
    assert blocks_of(optimized) == blocks_of(path.with_suffix(".expected").read_text())


@pytest.mark.parametrize("path", [*shared_programs("bril", "*.mlir"), *shared_programs("traps", "*.mlir")])
def test_published_output(path, capfd):
    """With `HOOPL_THOROUGH=1`, after every pass and ten pipelines, all at both of LLVM's levels."""
    module, rng = parse(path.read_text()), random.Random(path.stem)
    runs = [([each], None) for each in (OPTIMIZATIONS if IS_THOROUGH else rng.sample(OPTIMIZATIONS, 1))]
    runs += [random_pipeline(rng) for _ in range(10 if IS_THOROUGH else 1)]
    for passes, fuel in [*runs, ([Optimize], None), ([], None)]:
        version = optimize(module.clone(), *passes, fuel=fuel) if passes else module
        for level in (0, 3) if IS_THOROUGH or passes == [Optimize] else (0,):
            program = Program(version, ["main"], level)
            assert run_in_child(lambda program=program: program.call("main")[0]) == 0, (passes, fuel)
            assert capfd.readouterr().out == path.with_suffix(".out").read_text(), (passes, fuel)


@pytest.mark.parametrize("shape", ["mixed", "wide", "nested", "tangled", "many"])
@pytest.mark.parametrize(("render", "read"), [(workload.as_proc, parse_proc), (workload.as_mlir, parse)])
def test_workload(shape, render, read):
    procs = workload.generate(shape, 300, seed=5)
    module = read("\n".join(line for proc in procs for line in render(proc)))
    expected = [workload.evaluate({proc.name: proc for proc in procs}, "main")]
    size = len(list(module.walk()))
    assert call(module, 1, 7, name="main") == expected
    assert call(optimize(module), 1, 7, name="main") == expected
    assert len(list(module.walk())) < size
    assert call(optimize(module, Optimize), 1, 7, name="main") == expected
