"""Building, splicing, splitting and ordering shaped graphs."""

import pytest
from helpers import call, ill_typed_lines
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp, i64

from xdsl_hoopl.dataflow import C, Graph, O, ShapeError, fresh_label, goto, if_then_else, while_do
from xdsl_hoopl.dialects import hoopl
from xdsl_hoopl.semantics import verify
from xdsl_hoopl.semantics.hoopl_models import HooplBuilder

BUILD = HooplBuilder()


def constant(value):
    return BUILD.constant(value, i64)


def of_each_shape():
    label = Graph.first(fresh_label())
    closed = Graph.first(fresh_label()) + Graph.last(hoopl.ReturnOp())
    return [Graph.middle(constant(1)), Graph.last(hoopl.ReturnOp()), label, closed]


@pytest.mark.parametrize("left", range(4))
@pytest.mark.parametrize("right", range(4))
def test_a_splice_needs_matching_ends(left, right):
    a, b = of_each_shape()[left], of_each_shape()[right]
    if a.shape[1] is b.shape[0]:
        assert (a + b).shape == (a.shape[0], b.shape[1])
        assert list((a + b).walk()) == [*a.walk(), *b.walk()]
        assert len((a + b).blocks) == (1 if a.shape[1] is O else 2)
    else:
        names = ["/".join(end.__name__ for end in graph.shape) for graph in (a, b)]
        with pytest.raises(ShapeError, match=f"{names[0]} with {names[1]}"):
            a + b


def test_the_empty_graph_is_the_unit():
    for graph in of_each_shape():
        before, after = (Graph.empty() if end is O else Graph.empty_closed() for end in graph.shape)
        padded = before + graph + after
        assert [(b.label, b.ops, b.shape) for b in padded.blocks] == [
            (b.label, b.ops, b.shape) for b in graph.blocks
        ]


def test_an_op_must_have_the_shape_of_its_place():
    with pytest.raises(ShapeError, match=r"takes O/O, but 'hoopl.return' is O/C"):
        Graph.middle(hoopl.ReturnOp())
    with pytest.raises(ShapeError, match=r"takes O/C, but 'hoopl.label' is C/O"):
        Graph.last(hoopl.LabelOp("L"))


def test_the_type_checker_rejects_a_misshapen_splice(tmp_path):
    client = (
        "from xdsl_hoopl.dataflow import C, Graph, O\n"
        "def splice(start: Graph[C, O], middle: Graph[O, O], end: Graph[O, C]) -> None:\n"
        "    _good: Graph[C, C] = start + middle + end + start + end\n"
        "    _closed_then_open = end + middle\n"
        "    _open_then_closed = middle + start\n"
        "    _wrong_result: Graph[O, O] = middle + end\n"
    )
    assert ill_typed_lines(client, tmp_path) == {4, 5, 6}


def test_splitting_undoes_splicing():
    label, name, one, two, end = fresh_label(), hoopl.LabelOp("L"), constant(1), constant(2), hoopl.ReturnOp()
    graph = Graph.first(label, name) + Graph.middle(one, two) + Graph.last(end)
    head, tail = graph.split_before(two)
    assert (head.shape, list(head.walk()), tail.shape, list(tail.walk())) == (
        (C, O),
        [name, one],
        (O, C),
        [two, end],
    )
    parts = graph.blocks[0].split()
    assert [(part.shape, part.ops) for part in parts] == [
        ((C, O), (name,)),
        ((O, O), (one, two)),
        ((O, C), (end,)),
    ]
    with pytest.raises(ShapeError):
        graph.split_before(name)


def test_a_label_is_defined_once():
    block = Graph.first(fresh_label()) + Graph.last(hoopl.ReturnOp())
    with pytest.raises(ValueError, match="same label"):
        _ = (block + block).blocks


def test_orders():
    entry, left, right, join, lost, away = (
        fresh_label(n) for n in ("entry", "left", "right", "join", "lost", "away")
    )
    graph = Graph.first(entry) + Graph.last(BUILD.conditional(constant(1).results[0], left, right))
    for label, target in ((join, away), (lost, join), (right, join), (left, join)):
        graph += Graph.first(label) + goto(BUILD, target)
    assert [block.label for block in graph.reverse_postorder()] == [entry, left, right, join]
    assert [block.label for block in graph.postorder(lost)] == [join, lost]
    assert [block.label for block in graph.preorder()] == [entry, right, join, left]
    assert graph.outside_labels == [away]


def test_a_long_chain_of_splices_does_not_recurse():
    graph, op = Graph.empty(), constant(1)
    for _ in range(20_000):
        graph += Graph.middle(op)
    assert len(graph.blocks[0].ops) == 20_000


def test_the_control_builders_make_a_program_that_runs():
    """while n > 0: total += (n if n < 3 else 100); n -= 1"""
    entry = fresh_label("entry", [i64])
    n, total = hoopl.DeclareOp("n", i64), hoopl.DeclareOp("total", i64)
    zero, one, three, hundred = map(constant, (0, 1, 3, 100))
    now, old, answer = hoopl.GetOp(n.var), hoopl.GetOp(total.var), hoopl.GetOp(total.var)
    positive, small = arith.CmpiOp(now, zero, "sgt"), arith.CmpiOp(now, three, "slt")
    choice = if_then_else(
        BUILD, small.result, Graph.empty().giving(now.result), Graph.middle(hundred).giving(hundred.result)
    )
    added, less = arith.AddiOp(old, choice.results[0]), arith.SubiOp(now, one)
    update = Graph.middle(
        old, added, hoopl.SetOp(total.var, added.result), less, hoopl.SetOp(n.var, less.result)
    )
    graph = (
        Graph.first(entry)
        + Graph.middle(n, total, zero, one, three, hoopl.SetOp(n.var, entry.args[0]))
        + while_do(BUILD, Graph.middle(now, positive), positive.result, Graph.middle(small) + choice + update)
        + Graph.middle(answer)
        + Graph.last(hoopl.ReturnOp(answer.result))
    )
    module = ModuleOp([hoopl.ProcOp("f", [i64], [i64], graph.to_region())])
    verify(module)
    assert call(module, 4) == [203]
