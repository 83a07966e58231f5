"""Writes one self-contained page: the IR after each pass, and each solve with its graph, facts and steps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from io import StringIO
from typing import IO, Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.utils.target import Target

from ..dataflow import Facts, tracing
from ..dataflow.flow_graph import FlowGraph
from ..dataflow.trace import Source, Step, Tracer
from ..dialects.phase_names import GRAPHS
from ..passes.analyses import find_analysis
from ..passes.sheet import FactNotes, Notes, make_sheet
from ..semantics import CompileError, Function, defined_functions, model_of
from .mlir import MLIRWriter

MAX_OPS, MAX_STEPS = 20_000, 20_000
"""The most ops that a page takes, and the most steps that it keeps of one solve."""


class Page:
    """Add a stage after each pass. The solves that `listen` heard since the last stage go with it."""

    def __init__(self, context: Context, title: str):
        self.context, self.title = context, title
        self.stages: list[dict[str, Any]] = []
        self.views: list[dict[str, Any]] = []
        self.solves: dict[Tracer, tuple[FlowGraph, list[Any], dict[str, Any]]] = {}

    def listen(self, tracer: Source, step: Step) -> None:
        if not isinstance(tracer, Tracer):
            return
        function = tracer.function
        if function is None or not isinstance(model_of(function), Function):
            return
        if step.kind == "solve":
            self.solves[tracer] = FlowGraph(function), [], {"solver": tracer.solver.client, "omitted": 0}
        graph, steps, view = self.solves[tracer]
        if len(steps) < MAX_STEPS:
            steps.append([step.kind, step.subject, step.result, step.reason, *_place(graph, step)])
        else:
            view["omitted"] += 1
        if step.kind == "settle" and tracer.outcome is not None:
            sheet = make_sheet(FactNotes(function, Facts(tracer.outcome)), graph)
            view.update(sheet=sheet, steps=steps)
            self.views.append(view)

    def add_stage(self, name: str, module: ModuleOp, notes: Sequence[Notes] | None = None) -> None:
        if (count := sum(1 for _ in module.walk())) > MAX_OPS:
            raise CompileError(f"a page takes at most {MAX_OPS:,} ops, and this program has {count:,}")
        notes = [*map(Notes, defined_functions(module))] if notes is None else notes
        views = self.views or [{"sheet": make_sheet(each), "steps": []} for each in notes]
        MLIRWriter().emit(self.context, module, text := StringIO())
        self.stages.append({"name": name, "ir": text.getvalue().rstrip(), "views": views})
        self.views, self.solves = [], {}

    def add_analysis(self, name: str, module: ModuleOp) -> None:
        with tracing(self.listen):
            notes = list(find_analysis(name)(module))
        self.add_stage(f"facts: {name}", module, notes)

    def text(self) -> str:
        # With no `<` in it, the data cannot end its script element.
        data = json.dumps({"title": self.title, "stages": self.stages}).replace("<", "\\u003c")
        style, script, page = (
            files(__package__ or "").joinpath(f"page.{kind}").read_text("utf-8")
            for kind in ("css", "js", "html")
        )
        return page.format(style=style, script=script, data=data)


def _place(graph: FlowGraph, step: Step) -> tuple[int, int]:
    """The box and the line of a step. Line 0 is the label."""
    if step.block is None:
        return -1, 0
    block, node = step.block, step.node
    while block.flow.owner is not None:
        block, node = block.flow.owner, block.flow.node
    line = graph.locate(node)[1] + 1 if isinstance(node, Operation) else 0
    return graph.numbers[id(block.label)], line


@dataclass(frozen=True)
class HTMLTarget(Target):
    name = "hoopl-html"
    takes = (GRAPHS,)

    analysis: str = "constants"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        page = Page(ctx, "xdsl-hoopl")
        page.add_stage("input", module)
        page.add_analysis(self.analysis, module)
        output.write(page.text())
