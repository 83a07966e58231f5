"""Rewrites of `scf` ops and inside them."""

import pytest
from helpers import call, first_function, op_names, optimize, parse
from xdsl.dialects import arith, scf

from xdsl_hoopl.dataflow import (
    Constant,
    DataflowError,
    Goto,
    Graph,
    Values,
    dataflow_pass,
    fresh_label,
    goto,
    rewrite,
)
from xdsl_hoopl.passes.const_prop import Constants, ConstProp, propagate
from xdsl_hoopl.passes.dead_code import DeadCode, drop_dead
from xdsl_hoopl.passes.liveness import LiveVariables

COUNT = """func.func @f(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %count = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> (i64) : i64 {
    %next = arith.addi %sum, %one : i64
    scf.yield %next : i64
  }
  %result = arith.addi %count, %one : i64
  func.return %result : i64
}"""


@pytest.mark.parametrize(("analysis", "other"), [(Constants, propagate), (LiveVariables, drop_dead)])
@pytest.mark.parametrize(
    ("replace", "expected"),
    [
        (lambda op: Graph.middle(arith.MaxSIOp(op.ub, op.lb)), 8),
        (lambda op: Values(op.ub), 8),
        (lambda op: Constant(41), 42),
        (lambda op: Goto(op, op.iter_args), 1),
    ],
)
def test_a_loop_can_be_replaced_whole(replace, expected, analysis, other):
    closed_form = rewrite(scf.ForOp)(lambda ir, op, fact: replace(op))
    module = optimize(parse(COUNT), dataflow_pass("test", analysis, closed_form | other))
    assert "scf.for" not in op_names(module)
    assert call(module, 7) == [expected]


def split_yield(ir, op):
    label = fresh_label()
    return goto(ir.build, label) + Graph.first(label) + Graph.last(op.clone())


@pytest.mark.parametrize(
    ("kind", "replace", "message"),
    [
        (scf.ForOp, lambda ir, op: Graph.empty(), "whose value is still used"),
        (scf.ForOp, lambda ir, op: Goto(op.body.block, op.iter_args), "not past it"),
        (scf.YieldOp, lambda ir, op: Goto(op.parent_op(), op.operands), "out of its region"),
        (scf.YieldOp, lambda ir, op: Goto(op.parent, [*op.operands] * 2), "out of its region"),
        (scf.YieldOp, split_yield, "allows one terminator"),
    ],
)
@pytest.mark.parametrize("analysis", [Constants, LiveVariables])
def test_a_replacement_that_breaks_the_structure_is_refused(kind, replace, message, analysis):
    module = parse(COUNT)
    with pytest.raises(DataflowError, match=message):
        optimize(module, dataflow_pass("test", analysis, rewrite(kind)(lambda ir, op, fact: replace(ir, op))))
    assert str(module) == str(parse(COUNT))


def test_a_new_variable_is_declared_before_the_loop_that_uses_it():
    @rewrite(arith.AddiOp)
    def through_a_variable(ir, op, fact):
        *_, cell = made = ir.build.variable(op.result.type)
        copy, variable = op.clone(), cell.results[0]
        access = ir.build.write(variable, copy.result), ir.build.read(variable, op.result.type)
        return Graph.middle(*made, copy, *access)

    module = optimize(parse(COUNT), dataflow_pass("test", Constants, through_a_variable))
    assert first_function(module).body.block.first_op.name == "memref.alloca"
    assert call(module, 7) == [8]


@pytest.mark.parametrize(
    "endless",
    [
        "scf.while : () -> () { scf.condition(%true) } do { scf.yield }",
        "scf.execute_region { cf.br ^again  ^again: cf.br ^again }",
    ],
)
def test_what_follows_an_endless_region_stays_valid(endless):
    text = f"""func.func @f(%c: i1) -> i1 {{
      %true = arith.constant true
      cf.cond_br %c, ^spin, ^out(%true : i1)
    ^spin:
      {endless}
      cf.br ^after
    ^after:
      cf.br ^out(%c : i1)
    ^out(%result: i1):
      func.return %result : i1
    }}"""
    module = optimize(parse(text), ConstProp, DeadCode)
    assert endless.split()[0] in op_names(module)
    assert call(module, 0) == [1]
