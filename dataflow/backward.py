"""The solver going backward: a block pulls a fact from each of its edges.

It also tracks which values are used. That starts from none, so a cycle that only feeds itself is dead.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Self

from xdsl.ir import Block, Operation, SSAValue

from ..semantics import Edge, Yield, model_of, raw
from ..semantics.models import HasEdges
from ..semantics.registry import leaves_function
from .analysis import Backward
from .errors import DataflowError
from .flow import UNREACHED, BlockState, Flow, Node, Plan, describe, queue, results_of
from .graph import EMPTY
from .rewrite import Goto
from .solver import Solver


class BackwardSolver(Solver):
    is_backward = True
    analysis: Backward[Any]  # pyright: ignore[reportIncompatibleVariableOverride]

    def run(self, exit: Any, outside: Mapping[Block, Any]) -> Self:
        self.bottom = Backward.start(self.analysis)
        has_start = type(self.analysis).start is not Backward[Any].start
        self.at_returns = self.analysis.start() if has_start else self.bottom
        for label, fact in outside.items():
            if self.lifter.state(label).rank >= 0:
                raise ValueError(f"{describe(label)} is in the graph, so its fact cannot come from outside")
            self.lifter.state(label).fact = fact
        if self.graph.region is None:
            self.mark_used_outside()
        self.flow.exit_fact = exit
        self.start(self.flow)
        self.settle(self.flow)
        return self

    def mark_used_outside(self) -> None:
        ours = {id(inner) for op in self.graph.walk() for inner in op.walk()}
        values = [
            *(result for op in self.graph.walk() for result in op.results),
            *(argument for label in self.graph.labels for argument in label.args),
        ]
        self.ir.mark_used([value for value in values if not ours.issuperset(map(id, raw.users(value)))])
        self.ir.mark_used(self.graph.results or ())

    def start(self, flow: Flow) -> None:
        """Queue every block."""
        for block in flow.blocks:
            block.is_queued = True
            for target in block.targets:
                self.subscribe(block, target)
        flow.worklist[:] = range(len(flow.blocks))

    def subscribe(self, block: BlockState, target: BlockState) -> None:
        target.predecessors.append(block)
        if block.flow is not target.flow:
            block, _ = self.leave_replacements(block, target, UNREACHED)
        if block.rank <= target.rank:
            target.is_head = True
        elif target.rank < 0 and target.fact is UNREACHED:
            message = (
                f"no fact is given for {describe(target.label)}, which the graph jumps to and does not define"
            )
            raise DataflowError(message, block.terminator, block.flow)

    def inflow(self, block: BlockState) -> Any:
        if block.terminator is None:
            return block.flow.exit_fact
        if not block.targets and leaves_function(block.terminator):
            return self.at_returns
        return self.gather(block, block.targets, block.edges if block.edge_transfer else None)

    def visit(self, block: BlockState) -> None:
        nodes = self.plan(block) if block.nodes is None else block.nodes
        fact = self.run_nodes(block, nodes, self.inflow(block))
        old = block.fact
        if block.is_head and old is not UNREACHED:
            joined = self.join(old, fact)
            if self.lattice.narrow is not None and joined == old:
                fact = self.narrowed(block, self.lattice, old, fact)
            else:
                fact = joined if self.widen is None else self.widen(old, joined)
        has_changed = fact is not old and (old is UNREACHED or fact != old)
        if block.parameters:
            dropped = frozenset(i for i, value in enumerate(block.parameters) if id(value) in block.drafts)
            has_changed = has_changed or dropped != block.dropped
            block.dropped = dropped
        if block.holder is not None and block.is_hollow and not _is_hollow(block):
            block.is_hollow, has_changed = False, True
        if has_changed:
            block.fact = fact
            for predecessor in block.predecessors:
                if not predecessor.is_queued:
                    queue(predecessor)

    def plan(self, block: BlockState) -> list[Node]:
        nodes, plans = self.lifter.plan(block), block.plans
        if block.edges and block.terminator is not None and raw.operands(block.terminator):
            model = model_of(block.terminator)
            if isinstance(model, HasEdges):
                last = plans[-1]
                plans[-1] = Plan(last.rewrite, last.transfer, uses=partial(_kept_operands, block, model))
        nodes.reverse()
        plans.reverse()
        return nodes

    def gather(self, block: BlockState, targets: Sequence[BlockState], edges: Sequence[Edge] | None) -> Any:
        joined = UNREACHED
        for index, target in enumerate(targets):
            fact = target.fact
            if fact is UNREACHED:
                continue
            if block.flow is not target.flow:
                _, fact = self.leave_replacements(block, target, fact)
            if edges is not None and block.edge_transfer is not None:
                fact = block.edge_transfer(self.analysis, edges[index], fact)
                if fact is None:
                    raise self.no_fact("edge transfer", block.terminator)
                if fact is UNREACHED:
                    continue
            joined = fact if joined is UNREACHED else self.join(joined, fact)
        return self.bottom if joined is UNREACHED else joined

    def follow_goto(self, block: BlockState, goto: Goto, fact: Any) -> Any:
        target = self.lifter.state(goto.target)
        if target not in block.targets and target not in block.out:
            block.out = (*block.out, target)
            self.subscribe(block, target)
        self.ir.mark_used(_kept_arguments(target, goto.arguments))
        return self.gather(block, (target,), None)

    def follow_flow(self, block: BlockState, flow: Flow, fact: Any) -> Any:
        assert flow.first is not None and flow.node is not None
        flow.is_running = True
        if flow.first.visits == 0:
            self.start(flow)
        after = self.follow_values(flow.node, flow.results, fact)
        if flow.open_exit is not None:
            flow.exit_fact = after
            queue(flow.open_exit)
        self.settle(flow)
        return flow.first.fact

    def follow_values(self, node: Node, values: Sequence[Any], fact: Any) -> Any:
        for result, value in zip(results_of(node), values):
            if isinstance(value, SSAValue):
                if self.ir.is_used(result):
                    self.ir.mark_used((value,))
                fact = self.analysis.substitute(result, value, fact)
        return fact


def _is_hollow(block: BlockState) -> bool:
    drafts = [block.drafts.get(id(op), (op, None))[1] for op in block.ops]
    if block.after is not None:
        return block.after.is_hollow and all(draft is EMPTY for draft in drafts)
    *others, last = drafts
    return isinstance(model_of(block.ops[-1]), Yield) and last is None and all(d is EMPTY for d in others)


def _kept_operands(block: BlockState, model: HasEdges, op: Operation) -> list[SSAValue]:
    operands = list(model.inputs(op))
    for target, edge in zip(block.targets, block.edges or ()):
        operands += _kept_arguments(target, edge.arguments or ())
    return operands


def _kept_arguments(target: BlockState, arguments: Sequence[SSAValue]) -> list[SSAValue]:
    """An edge uses a value only if its target keeps the matching argument."""
    dropped = target.dropped
    return [] if dropped is None else [value for index, value in enumerate(arguments) if index not in dropped]
