"""A function as text, with what an analysis says of each part. Listings and pictures are made from it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from ..dataflow import UNREACHED, Facts, Phrase
from ..dataflow.flow_graph import FlowGraph, Start
from ..dataflow.listing import Listing
from ..dialects.shapes import shape_name, shape_of
from ..semantics import Edge, Structured, edges_of, literal, model_of


class Notes:
    """What an analysis says of one function. Each answer is a fact to print, or None for nothing."""

    def __init__(self, function: Operation):
        self.function = function

    def at(self, start: Start) -> object:
        return None

    def after(self, op: Operation) -> object:
        return None

    def of(self, value: SSAValue) -> object:
        return None

    def along(self, op: Operation, index: int) -> object:
        return None

    def summary(self) -> list[object]:
        return []


class FactNotes(Notes):
    def __init__(self, function: Operation, facts: Facts[Any]):
        super().__init__(function)
        self.facts = facts

    def at(self, start: Start) -> object:
        return self.facts.show(self.facts.at(start))

    def after(self, op: Operation) -> object:
        # A `Structured` op is listed above its regions, so it shows the fact that enters them.
        is_structured = isinstance(model_of(op), Structured)
        return self.facts.show(self.facts.before(op) if is_structured else self.facts.after(op))

    def of(self, value: SSAValue) -> object:
        known = self.facts.of(value)
        return self.facts.constant(value) if known is None and literal(value) is None else known

    def along(self, op: Operation, index: int) -> object:
        return self.facts.show(self.facts.along(op, index))

    def summary(self) -> list[object]:
        return [Phrase("exit | {}", self.facts.show(self.facts.exit))]


class Line(NamedTuple):
    text: str
    shape: str
    fact: str


class Arrow(NamedTuple):
    target: int
    case: str
    """The value of the selector that takes it, if it has one."""
    fact: str


class Box(NamedTuple):
    name: str
    lines: list[Line]
    """The label, and then the ops."""
    arrows: list[Arrow]


class Sheet(NamedTuple):
    title: str
    boxes: list[Box]
    summary: list[str]


def make_sheet(notes: Notes, graph: FlowGraph | None = None) -> Sheet:
    listing, graph = Listing(notes.function), graph or FlowGraph(notes.function)

    def text(fact: object, values: Sequence[SSAValue] = ()) -> str:
        known = [Phrase("{}: {}", value, of) for value in values if (of := notes.of(value)) is not None]
        return _one_line(" | ".join(listing.fact(part) for part in (*known, fact) if part is not None))

    boxes: list[Box] = []
    for start, segment, targets in zip(graph.starts, graph.segments, graph.successors):
        name, values = listing.label(start), start.args if isinstance(start, Block) else tuple(start.results)
        is_reached = notes.at(start) is not UNREACHED
        header = name + (listing.fact(tuple(values)) if values else "")
        lines = [Line(header, "C/O", text(notes.at(start), values if is_reached else ()))]
        for op in segment.ops:
            results = tuple(op.results) if is_reached and id(op) not in graph.numbers else ()
            lines.append(Line(listing.line(op), shape_name(shape_of(op)), text(notes.after(op), results)))
        arrows = [
            Arrow(target, _case(edge), text(notes.along(edge.op, index)))
            for index, (edge, target) in enumerate(zip(edges_of(segment.ops[-1]), targets))
        ]
        boxes.append(Box(name, lines, arrows))
    return Sheet(_one_line(listing.title), boxes, [text(line) for line in notes.summary()])


def _case(edge: Edge) -> str:
    return "" if edge.selector is None else "default" if edge.value is None else str(edge.value)


def _one_line(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
