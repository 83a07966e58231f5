"""On random programs with `scf`, passes keep the results, ranges hold when run, and the laws hold."""

import os
import random

import pytest
from choices import Choices
from helpers import optimize, parse
from programs import program
from xdsl.dialects import arith, cf
from xdsl.dialects.builtin import IntegerAttr, i1
from xdsl.rewriter import InsertPoint, Rewriter

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.backends.process import run_in_child
from xdsl_hoopl.dataflow import (
    Constant,
    Graph,
    analyze,
    checking_laws,
    dataflow_pass,
    if_then_else,
    limited_fuel,
    pair,
    rewrite,
    tracing,
)
from xdsl_hoopl.passes.analyses import ANALYSES
from xdsl_hoopl.passes.const_prop import Constants, ConstProp, propagate
from xdsl_hoopl.passes.dead_code import DeadCode, drop_dead
from xdsl_hoopl.passes.flatten import Flatten
from xdsl_hoopl.passes.liveness import LiveVariables
from xdsl_hoopl.passes.ranges import Ranges
from xdsl_hoopl.passes.sheet import make_sheet
from xdsl_hoopl.semantics import Compute, Structured, defined_functions, verify
from xdsl_hoopl.semantics.constants import int_width

SEEDS = range(int(os.environ.get("HOOPL_SEEDS", 12)))
INPUTS = [(0, 0), (1, 2), (2, 2), (-5, 3)]


@rewrite(arith.MinSIOp, arith.MaxUIOp)
def branch_for_extremum(ir, op, fact):
    test = arith.CmpiOp(op.lhs, op.rhs, "slt" if isinstance(op, arith.MinSIOp) else "ugt")
    arms = (Graph.empty().giving(value) for value in op.operands)
    return Graph.middle(test) + if_then_else(ir.build, test.result, *arms)


@rewrite(Structured)
def copy_structure(ir, op, fact):
    return Graph.middle(op.clone())


@rewrite(Compute)
def fold_decided(ir, op, known):
    if isinstance(op, arith.SelectOp) and (test := ir.fact_of(op.cond)) and test.low == test.high:
        chosen = ir.constant(op.lhs if test.low else op.rhs)
        return None if chosen is None else Constant(chosen)
    return None


Pruning = dataflow_pass("pruning", Ranges, fold_decided)
PASSES = [
    ConstProp,
    DeadCode,
    Pruning,
    pair(ConstProp, Pruning),
    dataflow_pass("expand", Constants, branch_for_extremum.then(propagate)),
    dataflow_pass("expand-backward", LiveVariables, branch_for_extremum.then(drop_dead)),
    dataflow_pass("copy", Constants, copy_structure.then(propagate)),
    dataflow_pass("copy-backward", LiveVariables, copy_structure.then(drop_dead)),
]


def results(module):
    compiled = Program(module, ["f0"], level=0)
    return [compiled.call("f0", *inputs) for inputs in INPUTS]


def case(seed):
    return random.Random(seed), parse(program(Choices(seed), 0))


@pytest.mark.parametrize("seed", SEEDS)
def test_passes_keep_the_results_at_any_fuel(seed):
    rng, module = case(seed)
    expected = results(module)
    for _ in range(2):
        passes = rng.choices(PASSES, k=rng.randint(1, 3))
        with limited_fuel(10**9) as fuel:
            copy = module.clone()
            for each in passes:
                each().apply(None, copy)
        assert results(copy) == expected
        assert (
            results(optimize(module.clone(), *passes, fuel=rng.randint(0, 10**9 - fuel.remaining)))
            == expected
        )
    assert results(optimize(module, ConstProp, DeadCode)) == expected
    assert not any(op.name.startswith("scf.") for op in optimize(module, Flatten).walk())


def assert_ranges(function):
    """Have the function check, as it runs, each interval of an operand and each claim of being unreached."""
    facts, checks = analyze(Ranges(), function), []
    for op in function.body.walk():
        if facts.before(op) is None:
            checks.append((op, None, None))
        integers = [value for value in op.operands if int_width(value.type)]
        checks += [(op, value, known) for value in integers if (known := facts.of(value, before=op))]
    for op, value, known in checks:
        if value is None:
            ops = [test := arith.ConstantOp(IntegerAttr(0, i1)), cf.AssertOp(test, "reached")]
        else:
            low, high = (arith.ConstantOp(IntegerAttr(n, value.type)) for n in known)
            sign = "u" if value.type == i1 else "s"
            tests = [arith.CmpiOp(value, low, f"{sign}ge"), arith.CmpiOp(value, high, f"{sign}le")]
            ops = [low, high, *tests, *(cf.AssertOp(test, f"outside {known}") for test in tests)]
        Rewriter.insert_op(ops, InsertPoint.before(op))
    return len(checks)


@pytest.mark.parametrize("seed", SEEDS)
def test_ranges_hold_when_the_program_runs(seed):
    _, module = case(seed)
    assert assert_ranges(defined_functions(module)[-1]) > 0
    verify(module)
    compiled = Program(module, ["f0"], level=0)
    assert run_in_child(lambda: 0 * len([compiled.call("f0", *inputs) for inputs in INPUTS])) == 0


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_the_built_in_analyses_keep_the_laws_and_observers_change_nothing(seed):
    rng, module = case(seed)
    passes, steps = [rng.choice(PASSES), ConstProp, DeadCode], []
    for report in ANALYSES.values():
        with checking_laws():
            checked = list(report(module))
        assert list(map(make_sheet, checked)) == list(map(make_sheet, report(module)))
    plain = optimize(module.clone(), *passes)
    with checking_laws(), tracing(lambda _, step: steps.append(step.kind)):
        assert str(optimize(module.clone(), *passes)) == str(plain)
    assert "keep" in steps
