"""Two passes as one fixed point, and the edges that an analysis kills."""

import pytest
from helpers import call, first_function, op_names, optimize, parse
from xdsl.dialects import arith

from xdsl_hoopl.dataflow import Interval, analyze, dataflow_pass, pair, rewrite
from xdsl_hoopl.passes.const_prop import Constants, ConstProp
from xdsl_hoopl.passes.dead_code import DeadCode
from xdsl_hoopl.passes.liveness import Liveness, LiveVariables
from xdsl_hoopl.passes.ranges import Ranges


@rewrite(arith.CmpiOp)
def decide(ir, op, known):
    """The solver removes the edges that ranges kill. This only has the pass count as one that rewrites."""


Pruning = dataflow_pass("pruning", Ranges, decide)

# Only ranges show that ^spoil is dead, and only if %limit is known. Only constants follow a float to
# %limit, and only if ^spoil is dead.
CIRCLE = """func.func @f(%n: i64) -> f64 {
  %ten = arith.constant 10.0 : f64
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %seven = arith.constant 7 : i64
  cf.br ^head(%zero, %ten : i64, f64)
^head(%i: i64, %x: f64):
  %limit = arith.fptosi %x : f64 to i64
  %low = arith.andi %i, %seven : i64
  %below = arith.cmpi slt, %low, %limit : i64
  cf.cond_br %below, ^latch(%x : f64), ^spoil
^spoil:
  %y = arith.subf %x, %ten : f64
  cf.br ^latch(%y : f64)
^latch(%z: f64):
  %next = arith.addi %i, %one : i64
  %more = arith.cmpi slt, %next, %n : i64
  cf.cond_br %more, ^head(%next, %z : i64, f64), ^done
^done:
  func.return %z : f64
}"""


@pytest.mark.parametrize(
    "halves", [(ConstProp, Ranges), (Pruning, ConstProp), (pair(Ranges, ConstProp), Constants)]
)
def test_a_pair_proves_more_than_its_halves_in_turns(halves):
    module, before = parse(CIRCLE), None
    while before != (before := str(module)):
        optimize(module, ConstProp, Pruning, DeadCode)
    assert "arith.subf" in op_names(module)
    optimize(module, pair(*halves), DeadCode)
    assert "arith.subf" not in op_names(module)
    assert float(call(module, 20)[0]) == 10


@pytest.mark.parametrize("fuel", range(8))
def test_a_pair_is_right_at_any_fuel(fuel):
    module = optimize(parse(CIRCLE), pair(ConstProp, Ranges), fuel=fuel)
    assert float(call(module, 20)[0]) == 10


SWITCH = """func.func @f(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %bit = arith.andi %n, %one : i64
  cf.switch %bit : i64, [default: ^other, 0: ^out(%one : i64), 1: ^out(%two : i64), 5: ^other]
^other:
  %square = arith.muli %n, %n : i64
  cf.br ^out(%square : i64)
^out(%result: i64):
  func.return %result : i64
}"""


def test_the_dead_cases_of_a_switch_go_only_if_there_is_fuel():
    assert "arith.muli" in op_names(optimize(parse(SWITCH), Pruning, fuel=0))
    module = optimize(parse(SWITCH), Pruning, fuel=1)
    assert "arith.muli" not in op_names(module)
    assert [call(module, n) for n in (4, 5)] == [[1], [2]]


def test_two_analyses_pair_with_no_rewrite():
    function = first_function(parse(SWITCH))
    facts = analyze(pair(Constants, Ranges).analysis(), function)
    assert facts.at(function.body.blocks[1]) is None
    assert facts.of(function.body.last_block.args[0]) == (None, Interval(1, 2))


def test_backward_passes_pair():
    module = optimize(parse(CIRCLE.replace("func.return %z", "func.return %ten")), pair(Liveness, DeadCode))
    assert op_names(module).count("arith.constant") == 4
    assert float(call(module, 3)[0]) == 10


def test_the_directions_must_agree():
    with pytest.raises(TypeError, match="opposite directions"):
        pair(Constants, LiveVariables).analysis()
