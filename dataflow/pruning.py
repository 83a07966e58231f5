"""The rewrite that removes the edges which an analysis has killed.

Note [An edge is dead only if it can be removed]

Rewrites rely on the shape of the final graph: a value may replace another because it dominates the
uses once an edge has gone. So where a pass rewrites, a killed edge between blocks is removed, at the
cost of fuel, or else it carries the fact from before it. An edge of a `Structured` op can always be
left dead, since it has no bearing on dominance. Tested by test_pair.py and test_structured.py.
"""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.ir import Block, Operation

from ..semantics import Branch, Edge, Structured, model_of
from .graph import Graph
from .rewrite import Goto, Replacement, RewriteFunction
from .view import View


def pruning(live: Sequence[Edge], edges: Sequence[Edge]) -> RewriteFunction[Any]:
    def remove_dead_edges(ir: View, op: Operation, fact: Any) -> Replacement | None:
        model, first = model_of(op), live[0]
        if isinstance(model, Structured):
            is_removable = len(live) == 1 and (model.runs_once or first.target is op)
            return Goto(first.target, first.arguments or ()) if is_removable else None
        if not isinstance(model, Branch):
            return None
        if len(live) == 1:
            return Goto(first.target, first.arguments or ())
        # A switch keeps its cases, and the dead ones go where a live one does.
        kept = set(map(id, live))
        ways = [edge if id(edge) in kept else first for edge in edges]
        if all(way[1:3] == edge[1:3] for way, edge in zip(ways, edges)):
            return None
        copy = op.clone()
        copy.successors = [cast(Block, way.target) for way in ways]
        model.set_edge_arguments(copy, [way.arguments or () for way in ways])
        return Graph.last(copy)

    return remove_dead_edges
