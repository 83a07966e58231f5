"""Asking for facts at any point, and the effects that handlers may have."""

import pytest
from helpers import first_function, named, optimize, parse
from xdsl.dialects import arith

from xdsl_hoopl.dataflow import (
    UNREACHED,
    Backward,
    Forward,
    Graph,
    Interval,
    Lattice,
    analyze,
    dataflow_pass,
    intervals,
    limited_fuel,
    reporting_to,
    rewrite,
    solve_function,
    transfers,
)
from xdsl_hoopl.dialects import hoopl
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.const_prop import Constants, propagate

TWO_RETURNS = """func.func @f(%c: i1) -> i64 {
  %a = arith.constant 1 : i64
  cf.cond_br %c, ^yes, ^no
^yes:
  %b = arith.constant 2 : i64
  %sum = arith.addi %a, %b : i64
  func.return %sum : i64
^no:
  %picked = scf.if %c -> (i64) {
    %d = arith.constant 3 : i64
    scf.yield %d : i64
  } else {
    scf.yield %a : i64
  }
  func.return %picked : i64
^dead:
  %e = arith.constant 4 : i64
  func.return %e : i64
}"""


class Met:
    lattice = Lattice(frozenset.union, bottom=frozenset)

    def start(self):
        return frozenset({"start"})

    def transfer(self, op, met):
        return met | {op.value.value.data} if isinstance(op, arith.ConstantOp) else met

    def edge(self, edge, met):
        return met | {"false"} if edge.value == 0 and edge.op.successors else met


class MetBefore(Met, Forward):
    pass


class MetAfter(Met, Backward):
    pass


def test_every_point_going_forward():
    function = first_function(parse(TWO_RETURNS))
    facts, ops = analyze(MetBefore(), function), named(function)
    assert (facts.before(ops["b"]), facts.after(ops["b"])) == ({"start", 1}, {"start", 1, 2})
    assert facts.before(ops["sum"]) == facts.after(ops["sum"]) == {"start", 1, 2}
    assert [facts.along(ops["a"].next_op, index) for index in (0, 1)] == [{"start", 1}, {"start", 1, "false"}]
    assert facts.before(ops["picked"]) == facts.before(ops["d"]) == {"start", 1, "false"}
    assert facts.after(ops["picked"]) == {"start", 1, "false", 3}
    assert facts.before(ops["e"]) is None
    assert facts.exit == {"start", 1, 2, 3, "false"}


def test_every_point_going_backward():
    function = first_function(parse(TWO_RETURNS))
    facts, ops = analyze(MetAfter(), function), named(function)
    assert (facts.before(ops["b"]), facts.after(ops["b"])) == ({"start", 2}, {"start"})
    assert [facts.along(ops["a"].next_op, index) for index in (0, 1)] == [{"start", 2}, {"start", 3, "false"}]
    assert (facts.before(ops["picked"]), facts.after(ops["picked"])) == ({"start", 3}, {"start"})
    assert facts.before(ops["e"]) == {"start", 4}
    assert (facts.entry, facts.exit) == ({"start", 1, 2, 3, "false"}, {"start"})


def test_a_killed_edge_carries_nothing():
    class OnlyTrue(MetBefore):
        def edge(self, edge, met):
            return UNREACHED if edge.value == 0 else met

    function = first_function(parse(TWO_RETURNS))
    facts, ops = analyze(OnlyTrue(), function), named(function)
    assert facts.along(ops["a"].next_op, 1) is facts.before(ops["d"]) is None
    assert facts.exit == {"start", 1, 2}


def test_a_function_that_never_returns_has_no_exit():
    assert analyze(MetBefore(), first_function(parse_proc("f() { L: goto L }"))).exit is None


def test_an_op_of_another_function_is_refused():
    facts = analyze(MetBefore(), first_function(parse(TWO_RETURNS)))
    with pytest.raises(ValueError, match="not in the graph"):
        facts.before(named(first_function(parse(TWO_RETURNS)))["a"])


def test_widening_then_narrowing_going_backward():
    class StepsLeft(Backward):
        """How many more assignments may run, counted up to 7."""

        lattice = Lattice(intervals().join, lambda: Interval(0, 0), intervals().widen, intervals().narrow)

        @transfers(hoopl.SetOp)
        def count(self, op, steps):
            return Interval(0, min(7, steps.high + 1))

    text = "f() { A: x = 1  if x < m[0] then goto A else goto B  B: ret (x) }"
    assert analyze(StepsLeft(), first_function(parse_proc(text))).entry == Interval(0, 7)


# On the first trip, i appears to be 0. `Dead` never runs.
GUESSING = """f(n) {
A: i = 0  k = 5  goto Loop
Loop: x = n * i  y = n * k  i = i + 1  if i < n then goto Loop else goto Test
Test: if k = 5 then goto Out else goto Dead
Dead: z = n * k  goto Out
Out: ret (x + y) }"""


@rewrite(arith.MuliOp)
def note_constant_factor(ir, op, fact):
    ir.cache["calls"] = ir.cache.get("calls", 0) + 1
    if (factor := ir.constant(op.rhs)) is not None:
        ir.report(op, f"{ir.env['word']} {factor}", "remark")
        ir.update(lambda factors: (*factors, factor))
        ir.cache.setdefault("seen", []).append(ir.state)
    return None


class Noting(Constants):
    initial_state = ()


def test_a_discarded_guess_leaves_only_the_cache():
    analysis = Noting()
    facts = analyze(
        analysis, first_function(parse_proc(GUESSING)), note_constant_factor | propagate, env={"word": "by"}
    )
    assert [(each.message, each.severity) for each in facts.diagnostics] == [("by 5", "remark")]
    assert facts.state == (5,)
    assert analysis.ir.cache == {"calls": 4, "seen": [(0,), (0, 5), (5,)]}


@pytest.mark.parametrize("fuel", [None, 6])
def test_a_pass_reports_once_whatever_it_solves_again(fuel):
    reports = []
    noting = dataflow_pass(
        "noting", Noting, note_constant_factor | propagate, env=lambda module: {"word": "by"}
    )
    with reporting_to(reports.append):
        optimize(parse_proc(GUESSING.replace("goto Dead", "goto Out")), noting, fuel=fuel)
    assert [each.message for each in reports] == ["by 5"]


def test_effects_inside_a_withdrawn_replacement_go_with_it():
    @rewrite(arith.MuliOp)
    def subtract(ir, op, fact):
        return None if ir.constant(op.rhs) is None else Graph.middle(arith.SubiOp(op.lhs, op.rhs))

    class Counting(Constants):
        initial_state = 0

        @transfers(arith.SubiOp)
        def count(self, op, known):
            self.ir.update(lambda count: count + 1)
            self.ir.report(op, "a subtraction")
            return known

    analysis, function = Counting(), first_function(parse_proc(GUESSING))
    facts = analyze(analysis, function, subtract | propagate)
    assert facts.before(function.body.last_block.last_op) is not None
    assert facts.state == analysis.ir.state == 1
    assert [each.op.name for each in facts.diagnostics] == ["arith.muli"]


def test_the_environment_is_read_only():
    @rewrite(hoopl.ReturnOp)
    def scribble(ir, op, fact):
        ir.env["word"] = "other"

    with pytest.raises(TypeError, match="does not support item assignment"):
        solve_function(Constants(), first_function(parse_proc(GUESSING)), scribble, env={"word": "by"})


def test_analyzing_spends_no_fuel_and_changes_nothing():
    module = parse_proc(GUESSING)
    with limited_fuel(0):
        facts = analyze(Constants(), first_function(module), propagate)
    assert facts.at(first_function(module).body.blocks[4]) is None
    assert str(module) == str(parse_proc(GUESSING))
