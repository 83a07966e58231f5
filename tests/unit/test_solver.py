"""The solver's contract with analyses, in both directions and on graphs of all four shapes."""

import operator

import pytest
from helpers import first_function, optimize, parse
from xdsl.dialects import arith
from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Block

from xdsl_hoopl.dataflow import (
    Backward,
    BitSet,
    DataflowError,
    Forward,
    Graph,
    Lattice,
    ShapeError,
    fresh_label,
    goto,
    if_then_else,
    solve_backward,
    solve_forward,
    solve_function,
    transfers,
)
from xdsl_hoopl.dialects import hoopl
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.const_prop import Constants, propagate
from xdsl_hoopl.passes.dead_code import drop_dead
from xdsl_hoopl.passes.liveness import LiveVariables
from xdsl_hoopl.semantics.hoopl_models import HooplBuilder

BUILD = HooplBuilder()


class Met:
    """The constants that some path has passed."""

    lattice = Lattice(operator.or_, bottom=frozenset)

    @transfers(arith.ConstantOp)
    def constant(self, op, met):
        return met | {self.ir.constant(op.result)}


class MetBefore(Met, Forward):
    def start(self):
        return frozenset()


class MetAfter(Met, Backward):
    pass


def mark(number):
    return Graph.middle(BUILD.constant(number, i64))


def diamond():
    return mark(1) + if_then_else(BUILD, Block(arg_types=[i1]).args[0], mark(2), mark(3)) + mark(4)


@pytest.mark.parametrize("closed_entry", [False, True])
@pytest.mark.parametrize("closed_exit", [False, True])
def test_each_shape_in_each_direction(closed_entry, closed_exit):
    start, away, given = fresh_label(), fresh_label(), frozenset({0})
    graph = (Graph.first(start) if closed_entry else Graph.empty()) + diamond()
    graph += goto(BUILD, away) if closed_exit else Graph.empty()
    forward = solve_forward(
        MetBefore(), graph, **{"entries": {start: given}} if closed_entry else {"entry": given}
    )
    assert (forward.at(away) if closed_exit else forward.exit) == {0, 1, 2, 3, 4}
    assert forward.at(graph.blocks[2].label) == {0, 1}
    backward = solve_backward(
        MetAfter(), graph, **{"outside": {away: given}} if closed_exit else {"exit": given}
    )
    assert backward.entry == {0, 1, 2, 3, 4}
    assert backward.at(graph.blocks[2].label) == {0, 3, 4}


@pytest.mark.parametrize("closed_entry", [False, True])
@pytest.mark.parametrize("closed_exit", [False, True])
def test_each_shape_is_rewritten_to_the_same_shape(closed_entry, closed_exit):
    start, away, x = fresh_label(), fresh_label(), hoopl.DeclareOp("x", i64).var
    yes = BUILD.constant(1, i1)
    five = BUILD.constant(5, i64)
    six = BUILD.constant(6, i64)
    read = hoopl.GetOp(x)
    arms = (Graph.middle(value, hoopl.SetOp(x, value.result)) for value in (five, six))
    graph = (Graph.first(start) if closed_entry else Graph.empty()) + Graph.middle(yes)
    graph += if_then_else(BUILD, yes.result, *arms) + Graph.middle(
        read, hoopl.StoreOp(read.result, read.result)
    )
    graph += goto(BUILD, away) if closed_exit else Graph.empty()
    known = Constants().start()
    facts = {"entries": {start: known}} if closed_entry else {"entry": known}
    folded = solve_forward(Constants(), graph, propagate, build=BUILD, **facts).commit()
    facts = {"outside": {away: BitSet()}} if closed_exit else {"exit": BitSet()}
    result = solve_backward(LiveVariables(), folded, drop_dead, build=BUILD, **facts).commit()
    assert result.shape == graph.shape
    names = ["hoopl.goto", "hoopl.goto", "arith.constant", "hoopl.store", *["hoopl.goto"] * closed_exit]
    assert [op.name for op in result.walk()] == names
    assert result.blocks[-1].ops[0].value.value.data == 5


def test_the_facts_given_must_suit_the_shape():
    label, nothing = fresh_label(), frozenset()
    closed = Graph.first(label) + Graph.last(hoopl.ReturnOp())
    for graph, facts in [
        (closed, {}),
        (closed, {"entry": nothing}),
        (diamond(), {}),
        (diamond(), {"entry": nothing, "entries": {label: nothing}}),
    ]:
        with pytest.raises(ShapeError, match="this graph is"):
            solve_forward(MetBefore(), graph, **facts)
    for graph, facts in [(closed, {"exit": nothing}), (diamond(), {})]:
        with pytest.raises(ShapeError, match="this graph is"):
            solve_backward(MetAfter(), graph, **facts)
    with pytest.raises(DataflowError, match=r"no fact is given for \^away"):
        solve_backward(MetAfter(), goto(BUILD, fresh_label("away")))
    with pytest.raises(ValueError, match="not a label of the graph"):
        solve_forward(MetBefore(), closed, entries={fresh_label(): nothing})


def labelled(proc):
    return {block.first_op.label.data: block for block in list(proc.body.blocks)[1:]}


def test_forward_skips_what_is_unreached_and_backward_visits_endless_loops():
    proc = first_function(parse_proc("f() { A: x = 1 goto B  B: x = 2 goto B  Lost: x = 3 goto A }"))
    blocks = labelled(proc)
    forward, backward = solve_function(MetBefore(), proc), solve_function(MetAfter(), proc)
    assert (forward.at(blocks["B"]), forward.at(blocks["Lost"])) == ({1, 2}, None)
    assert (backward.at(blocks["B"]), backward.at(blocks["Lost"])) == ({2}, {1, 2, 3})


def test_two_edges_to_one_block_are_two_edges():
    class Taken(MetBefore):
        def edge(self, edge, met):
            return met if edge.value is None else met | {edge.value}

    proc = first_function(parse_proc("f(b) { A: if b then goto B else goto B  B: ret () }"))
    assert solve_function(Taken(), proc).at(labelled(proc)["B"]) == {0, 1}


def test_a_loop_settles_before_the_code_after_it_is_visited():
    visits = []

    class Visits(MetBefore):
        @transfers(hoopl.LabelOp)
        def label(self, op, met):
            visits.append(op.label.data)
            return met

    text = """f(b) { Outer: goto Inner
        Inner: if b then goto Latch else goto Body
        Latch: x = 1  if b then goto After else goto Outer
        After: ret ()
        Body: x = 2  goto Inner }"""
    solve_function(Visits(), first_function(parse_proc(text)))
    assert visits[:6] == ["Outer", "Inner", "Body", "Inner", "Body", "Latch"]
    assert visits.index("After") == len(visits) - 1


class Count:
    """The most assignments that any path has passed, which a loop drives up for ever."""

    lattice = Lattice(max, bottom=int)

    def transfer(self, op, count):
        return count + isinstance(op, hoopl.SetOp)

    def start(self):
        return 0


@pytest.mark.parametrize("direction", [Forward, Backward])
def test_a_tall_lattice_needs_widening(direction):
    class Tall(Count, direction):
        pass

    class Widened(Tall):
        lattice = Lattice(max, bottom=int, widen=lambda old, new: old if new == old else float("inf"))

    proc = first_function(parse_proc("f() { A: x = 1 goto A }"))
    with pytest.raises(DataflowError, match=r"Tall does not converge: the facts at 'hoopl.label' in \^A"):
        solve_function(Tall(), proc)
    assert solve_function(Widened(), proc).at(labelled(proc)["A"]) == float("inf")


def test_facts_about_values_are_joined_widened_and_sent_to_their_readers():
    class Least(Forward):
        """An upper bound for each value."""

        lattice = Lattice(lambda a, b: a)
        values = Lattice(max, widen=lambda old, new: old if new == old else 1000)

        def start(self):
            return ()

        def evaluate(self, op, fact):
            if isinstance(op, arith.AddiOp):
                return min(1000, sum(map(self.ir.fact_of, op.operands)))
            return self.ir.constant(op.results[0])

    function = first_function(
        parse("""func.func @f(%c: i1) -> i64 {
          %one = arith.constant 1 : i64
          %two = arith.constant 2 : i64
          cf.cond_br %c, ^join(%one : i64), ^join(%two : i64)
        ^join(%step: i64):
          cf.br ^head(%one : i64)
        ^head(%i: i64):
          cf.br ^body
        ^body:
          %next = arith.addi %i, %step : i64
          cf.cond_br %c, ^head(%next : i64), ^done
        ^done:
          func.return %next : i64
        }""")
    )
    solve_function(analysis := Least(), function)
    _, join, head, body, _ = function.body.blocks
    assert [analysis.ir.fact_of(v) for v in (join.args[0], head.args[0], body.first_op.result)] == [
        2,
        1000,
        1000,
    ]


def test_nothing_recurses_on_the_size_of_a_function():
    chain = " ".join(f"L{n}: x = x + 1 goto L{n + 1}" for n in range(5000))
    module = optimize(parse_proc(f"f() {{ {chain} L5000: ret (x{' + 1' * 5000}) }}"))
    assert [op.value.value.data for op in module.walk() if isinstance(op, arith.ConstantOp)] == [10_000]
