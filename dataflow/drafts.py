"""Checks what a rewrite returns, and makes a draft of it.

A draft is `EMPTY`, a `Constant`, `Values`, a `Goto`, or a `Flow` over a private copy of a graph.
A light replacement becomes a graph whenever the client has a handler for the ops that it stands for,
so no client can tell the two apart. A site that gives the same graph again gets the same copy: fresh
labels, values and variables on each visit would make the facts grow for ever.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias, cast

from xdsl.ir import Block, Operation, OpResult, SSAValue, Use

from ..dialects.shapes import C, O, shape_name
from ..semantics import Const, Float, Model, Structured, Terminator, raw
from ..semantics.constants import fit, int_width
from ..semantics.registry import MODELS
from ..semantics.structured import runs_within
from ..semantics.variables import cell_type, is_whole_access
from .analysis import Analysis, overrides
from .dispatch import Continued, plans_for
from .errors import DataflowError
from .flow import BlockState, Flow, Node, describe, number_nodes, results_of
from .graph import EMPTY, BasicBlock, Graph, ShapeError
from .guess import Guess
from .lift import Lifter, starts_block
from .rewrite import Constant, Goto, Rewrite, Values
from .speculation import Recorder, copy, fingerprint, hide_outside_uses

MAX_DEPTH = 100
"""Replacements nested deeper than this are taken for a rewrite that feeds itself."""

Draft: TypeAlias = Graph[O, O] | Constant | Values | Goto | Flow


class Drafter:
    def __init__(
        self, client: str, analysis: type[Analysis[Any]], ir: Guess, lifter: Lifter, recorder: Recorder
    ):
        self.client = client
        self.analysis = analysis
        self.ir = ir
        self.lifter = lifter
        self.recorder = recorder
        self.flows: dict[Hashable, Flow] = {}
        self.substitutes = overrides(analysis, "substitute")
        self.sees_constants = self._sees(ir.build.constant_op, None)

    def stays_light(self, node: Node, constant: Constant) -> bool:
        """A quick test for the commonest replacement. If it fails, `draft` decides."""
        if self.sees_constants or len(results := results_of(node)) != 1 or type(constant.value) is not int:
            return False
        (result,) = results
        return constant.value.bit_length() < int_width(raw.type_of(result))

    def draft(self, block: BlockState, node: Node, replacement: Any) -> Draft:
        replacement, then = replacement if type(replacement) is Continued else (replacement, None)
        self._check_shape(block, node, replacement)
        match replacement:
            case Constant():
                return self._values(block, node, (replacement.value,), then)
            case Values():
                return self._values(block, node, replacement.values, then)
            case Goto():
                return self._goto(block, node, replacement, then)
            case _:
                return EMPTY if replacement is EMPTY else self._graph(block, node, replacement, then)

    def _sees(self, op_class: type[Operation], then: Rewrite[Any] | None) -> bool:
        return self.substitutes or plans_for(self.analysis, then).sees(op_class)

    def _check_shape(self, block: BlockState, node: Node, replacement: Any) -> None:
        wanted = (O, C) if node is block.terminator else (O, O)
        if node is block.label or starts_block(block, node):
            wanted = (C, O)
        if block.after is not None and node is block.terminator:
            wanted = (O, C) if type(replacement) is Goto else (O, O)
        if isinstance(replacement, Constant | Values | Goto):
            given = (O, C) if type(replacement) is Goto else (O, O)
        elif isinstance(replacement, Graph):
            given = replacement.shape
        else:
            cause = f"a {type(replacement).__name__}, not by a Graph, Constant, Values or Goto"
            raise self._error(block, node, f"by {cause}")
        if given != wanted:
            raise ShapeError(
                f"{self.client} replaces {describe(node)}, which is {shape_name(wanted)}, "
                f"by a graph that is {shape_name(given)}"
            )

    def _fit(self, block: BlockState, node: Node, value: Const | float, result: SSAValue) -> Const:
        constant = fit(value, raw.type_of(result))
        if constant is None:
            raise self._error(block, node, f"by {value!r}, which is not a constant of type {result.type}")
        return constant

    def _check_types(
        self, block: BlockState, node: Node, given: Sequence[Any], wanted: Sequence[SSAValue]
    ) -> None:
        if len(given) != len(wanted):
            raise self._error(block, node, f"with {len(given)} values where {len(wanted)} are needed")
        for value, place in zip(given, wanted):
            if type(value) is int or not isinstance(value, SSAValue):
                continue
            ours, theirs = raw.type_of(value), raw.type_of(place)
            if ours is not theirs and ours != theirs:
                raise self._error(block, node, f"with a value of type {ours} where {theirs} is needed")
            if self.ir.is_variable(value):
                raise self._error(block, node, "by the address of a variable, which lets that escape")
            if place is node or getattr(place, "op", None) is node:
                self._check_defined(block, node, value)
                if place is value or place is self.ir.resolve(value):
                    raise self._error(block, node, "by its own result")

    def _check_defined(self, block: BlockState, node: Node, value: SSAValue) -> None:
        if self.lifter.graph.region is not None and isinstance(value, OpResult) and value.op.parent is None:
            raise self._error(block, node, f"with the result of a new '{value.op.name}' that is in no graph")

    def _values(
        self, block: BlockState, node: Node, given: Sequence[Any], then: Rewrite[Any] | None
    ) -> Draft:
        results, build = results_of(node), self.ir.build
        self._check_types(block, node, given, results)
        values: list[Any] = [
            value if isinstance(value, SSAValue) else self._fit(block, node, value, result)
            for value, result in zip(given, results)
        ]
        constants = {index: value for index, value in enumerate(values) if type(value) in (int, Float)}
        if not (constants and self._sees(build.constant_op, then)):
            return Constant(values[0]) if len(values) == len(constants) == 1 else Values(*values)
        key = id(node), then, tuple(values)
        if key not in self.flows:
            ops = [build.constant(value, results[index].type) for index, value in constants.items()]
            for index, op in zip(constants, ops):
                values[index] = op.results[0]
            self.flows[key] = self._graph(block, node, Graph.middle(*ops).giving(*values), then)
        return self.flows[key]

    def _goto(self, block: BlockState, node: Node, goto: Goto, then: Rewrite[Any] | None) -> Draft:
        if block.after is not None:
            model = MODELS[type(cast(Operation, node))]
            is_edge = any(edge.target is goto.target for edge in block.edges or ())
            if not (is_edge and (goto.target is node or _can_inline(model))):
                raise self._error(block, node, "by a jump that is not past it or to a region that runs once")
            self._check_types(block, node, goto.arguments, results_of(node) if goto.target is node else ())
            return goto
        if not isinstance(goto.target, Block):
            raise self._error(block, node, "by a jump out of its region")
        if goto.arguments or raw.arguments(goto.target):
            self._check_types(block, node, goto.arguments, raw.arguments(goto.target))
        self._check_target(block, node, goto.target)
        if not self._sees(self.ir.build.jump_op, then):
            return goto
        key = id(node), then, id(goto.target), tuple(goto.arguments)
        if key not in self.flows:
            jump = self.ir.build.jump(goto.target, goto.arguments)
            self.flows[key] = self._graph(block, node, Graph.last(jump), then)
        return self.flows[key]

    def _check_target(self, block: BlockState, node: Node, label: Block) -> None:
        if id(label) not in self.lifter.states and self.lifter.graph.region is not None:
            raise self._error(block, node, f"by a jump to {describe(label)}, which is not in the graph")
        if (region := self.lifter.graph.region) is not None and label is region.first_block:
            raise self._error(block, node, "by a jump to the entry block")
        target = self.lifter.states.get(id(label))
        if target is not None and (target.is_region_entry or target.context is not block.context):
            raise self._error(block, node, "by a jump out of its region")

    def _graph(
        self, block: BlockState, node: Node, graph: Graph[Any, Any], then: Rewrite[Any] | None
    ) -> Flow:
        self.recorder.release()
        results = _results(graph) if results_of(node) else ()
        absorbed, owns_cells = graph.absorbed, graph.owns_cells
        for op in absorbed:
            is_neighbour = isinstance(node, Operation) and op is not node and op.parent is node.parent
            if self.lifter.is_backward or not is_neighbour or op.regions or op.next_op is None:
                raise self._error(
                    block, node, f"with '{op.name}', which is not an earlier op of a forward visit"
                )
        if graph.shape[0] is C:
            first, *rest = graph.blocks
            if first.label is not block.label:
                raise self._error(block, node, "by a graph that does not start with that block's own label")
            opened: Graph[O, Any] = BasicBlock(None, first.ops, first.terminator is not None)
            graph = Graph((O, O), (opened, *rest))
        key = id(node), then, fingerprint(graph, results), tuple(map(id, absorbed)), owns_cells
        if key not in self.flows:
            flow = self.flows[key] = self._adopt(block, node, graph, results, then)
            flow.absorbed, flow.owns_cells = absorbed, owns_cells
            self.ir.may_delete_used = self.ir.may_delete_used or bool(absorbed)
        return self.flows[key]

    def _adopt(
        self,
        block: BlockState,
        node: Node,
        graph: Graph[Any, Any],
        results: Sequence[SSAValue],
        then: Rewrite[Any] | None,
    ) -> Flow:
        flow = Flow(plans_for(self.analysis, then), block, node)
        if flow.depth > MAX_DEPTH:
            raise self._error(
                block, node, f"by what it rewrites again, {MAX_DEPTH} times over: it feeds itself"
            )
        holder = None if block.context is None else MODELS[type(block.context)]
        is_split = graph.shape[1] is C and len(graph.blocks) > 1
        if is_split and isinstance(holder, Structured) and holder.has_single_blocks:
            raise self._error(block, node, "by several blocks, where its region allows one terminator")
        for label in graph.outside_labels:
            self._check_target(block, node, label)
        blocks, flow.results = copy(graph, results, flow.region)
        ops = list(flow.region.walk())
        flow.hidden_uses = hide_outside_uses(flow.region, ops)
        self.recorder.built.clear()
        for result in flow.results:
            if isinstance(result, OpResult) and result.op.parent_region() is flow.region:
                self.ir.cells[id(result)] = False  # It has users that the replacement cannot see.
        if flow.results:
            self._check_types(block, node, flow.results, results_of(node))
        for used, use in flow.hidden_uses:
            if isinstance(used, SSAValue):
                self._check_defined(block, node, used)
            self._check_use(block, node, flow, used, use)
        self.lifter.add_blocks(flow, blocks)
        labels = [label for top in flow.region.blocks for label in top.walk_blocks()]
        flow.positions = number_nodes(ops, labels)
        return flow

    def _check_use(self, block: BlockState, node: Node, flow: Flow, used: SSAValue | Block, use: Use) -> None:
        """Check an op of a replacement against what the solver has assumed of the IR round it."""
        op = use.operation
        if isinstance(used, Block):
            if used.args and not isinstance(MODELS[type(op)], Terminator):
                raise self._error(block, node, f"by '{op.name}', which passes arguments and has no model")
        elif any(used is result for result in results_of(node)):
            raise self._error(block, node, "by a graph that uses its result")
        elif (element := cell_type(used)) is not None and self.ir.is_variable(used):
            is_access = runs_within(op, flow.region) and is_whole_access(op, use.index, element)
            if not is_access:
                raise self._error(block, node, f"by '{op.name}', which lets the address of a variable escape")

    def _error(self, block: BlockState, node: Node, how: str) -> DataflowError:
        return DataflowError(f"{self.client} replaces {describe(node)} {how}", node, block.flow)


def _can_inline(model: Model | None) -> bool:
    return isinstance(model, Structured) and model.runs_once and model.has_single_blocks


def _results(graph: Graph[Any, Any]) -> Sequence[SSAValue]:
    if graph.results is not None:
        return graph.results
    last = graph.blocks[-1]
    return tuple(last.ops[-1].results) if last.ops else () if last.label is None else last.label.args
