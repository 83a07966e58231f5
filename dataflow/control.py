"""Builders for graphs with branches and loops."""

from collections.abc import Sequence

from xdsl.ir import Block, SSAValue

from ..dialects.shapes import C, O
from ..semantics import OpBuilder
from .graph import Graph, fresh_label


def goto(build: OpBuilder, target: Block, arguments: Sequence[SSAValue] = ()) -> Graph[O, C]:
    """A graph that only jumps."""
    return Graph.last(build.jump(target, arguments))


def if_then_else(
    build: OpBuilder, condition: SSAValue, then: Graph[O, O], otherwise: Graph[O, O]
) -> Graph[O, O]:
    """Run one of two graphs. If they are `giving` values, the whole gives those of the one that ran."""
    yes, no = fresh_label("then"), fresh_label("else")
    then_values, other_values = then.results or (), otherwise.results or ()
    types = [value.type for value in then_values]
    if types != [value.type for value in other_values]:
        raise TypeError("both arms of if_then_else must give values of the same types")
    join = fresh_label("join", types)
    return (
        Graph.last(build.conditional(condition, yes, no))
        + (Graph.first(yes) + then + goto(build, join, then_values))
        + (Graph.first(no) + otherwise + goto(build, join, other_values))
        + Graph.first(join)
    ).giving(*join.args)


def while_do(build: OpBuilder, test: Graph[O, O], condition: SSAValue, body: Graph[O, O]) -> Graph[O, O]:
    """Run `test`, which computes `condition`. While that holds, run `body` and test again."""
    head, loop, done = fresh_label("while"), fresh_label("do"), fresh_label("done")
    return (
        goto(build, head)
        + (Graph.first(head) + test + Graph.last(build.conditional(condition, loop, done)))
        + (Graph.first(loop) + body + goto(build, head))
        + Graph.first(done)
    ).giving()
