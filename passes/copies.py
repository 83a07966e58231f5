"""Finds the block arguments that are copies: of one other value, or of another argument of their block."""

from collections.abc import Hashable
from typing import cast

from xdsl.ir import Block, Operation, SSAValue

from .. import semantics as sem
from ..dataflow.flow_graph import FlowGraph
from ..dataflow.order import depth_first
from ..semantics import raw
from ..semantics.structured import is_in_scope


class Copies:
    def __init__(self, function: Operation):
        self._sources: dict[int, SSAValue] = {}
        incoming = _incoming(FlowGraph(function))
        watchers: dict[int, list[int]] = {}
        for key, (_, values) in incoming.items():
            for value in values:
                watchers.setdefault(id(value), []).append(key)
        twins: dict[Hashable, SSAValue] = {}
        pending = [*reversed(incoming)]
        while pending:
            if (key := pending.pop()) in self._sources:
                continue
            argument, values = incoming[key]
            passed = [self.source(value) for value in values]
            others = {id(value): value for value in passed if value is not argument}
            source = next(iter(others.values())) if len(others) == 1 else None
            if source is None or not is_in_scope(source, _place_of(argument)):
                pattern = (
                    id(argument.owner),
                    *(None if value is argument else _name(value) for value in passed),
                )
                source = self.source(twins.setdefault(pattern, argument))
            if source is not argument:
                self._sources[key] = source
                pending += (waiting := watchers.pop(key, []))
                watchers.setdefault(id(source), []).extend(waiting)

    def source(self, value: SSAValue) -> SSAValue:
        """The value that it is a copy of, or itself."""
        chain: list[int] = []
        while id(value) in self._sources:
            chain.append(id(value))
            value = self._sources[id(value)]
        self._sources.update((key, value) for key in chain)
        return value


def _name(value: SSAValue) -> Hashable:
    constant = sem.literal(value)
    return id(value) if constant is None else (constant, raw.type_of(value))


def _place_of(argument: SSAValue) -> Operation:
    owner = argument.owner
    return cast(Operation, owner.first_op) if isinstance(owner, Block) else owner


def _incoming(graph: FlowGraph) -> dict[int, tuple[SSAValue, list[SSAValue]]]:
    """By its id, each argument whose edges are all known, with what those that can be reached pass to it."""
    incoming: dict[int, tuple[SSAValue, list[SSAValue]]] = {}
    unknown: list[SSAValue] = []
    for node in reversed(depth_first(graph.successors, [0]).postorder):
        for edge in sem.edges_of(cast(Operation, graph.segments[node].last)):
            if edge.arguments is None:
                unknown += edge.parameters
            for parameter, value in zip(edge.parameters, edge.arguments) if edge.arguments else ():
                incoming.setdefault(id(parameter), (parameter, []))[1].append(value)
    for parameter in unknown:
        incoming.pop(id(parameter), None)
    return incoming
