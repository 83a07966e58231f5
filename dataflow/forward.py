"""The solver going forward: a block pushes a fact along each of its edges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

from xdsl.ir import Block, SSAValue

from ..semantics import Edge, raw
from .analysis import Forward
from .flow import UNREACHED, BlockState, Flow, Node, queue, results_of
from .rewrite import Goto
from .solver import Solver


class ForwardSolver(Solver):
    is_backward = False
    analysis: Forward[Any]  # pyright: ignore[reportIncompatibleVariableOverride]

    def run(self, entry: Any, entries: Mapping[Block, Any]) -> Self:
        starts = [(self.lifter.state(label), fact) for label, fact in entries.items()]
        if self.flow.first is not None and entry is not UNREACHED:
            starts.append((self.flow.first, entry))
        for block, fact in starts:
            if block.rank < 0:
                raise ValueError("an entry is not a label of the graph")
            block.fact = fact
            queue(block)
        self.settle(self.flow)
        self.starts = [block for block, _ in starts]
        return self

    def visit(self, block: BlockState) -> None:
        nodes = self.lifter.plan(block) if block.nodes is None else block.nodes
        if block.incoming is not None and block.label is not None:
            for argument, known in zip(raw.arguments(block.label), block.incoming):
                self.ir.bind(argument, None, None, known)
        block.out = ()
        fact = self.run_nodes(block, nodes, block.fact)
        if block.terminator is None:
            block.flow.exit_fact = fact
        elif fact is not UNREACHED:
            block.out = block.targets
            if block.edges is None:
                for target in block.targets:
                    self.send(block, target, fact, None)
            else:
                transfer = block.edge_transfer
                for target, edge in zip(block.targets, block.edges):
                    self.send(
                        block, target, fact if transfer is None else transfer(self.analysis, edge, fact), edge
                    )
        if block.watchers:
            self.ir.notify_watchers(block)

    def send(self, source: BlockState, target: BlockState, fact: Any, edge: Edge | None) -> None:
        passed = None
        if edge is not None and edge.arguments and self.analysis.values is not None:
            passed = [self.analysis.passed(value, fact) for value in edge.arguments]
        position = source
        if source.flow is not target.flow:
            position, fact = self.leave_replacements(source, target, fact)
        old = target.fact
        if old is UNREACHED:
            target.source = source
        else:
            # Along a block's only edge, the new fact makes the old one void.
            if target.source is not source or target.stamp == source.visits:
                target.source = None
                closes_cycle = position.rank >= target.rank >= 0
                fact = self.join(old, fact)
                if closes_cycle and self.widen is not None:
                    fact = self.widen(old, fact)
                if target.incoming is not None or passed is not None:
                    passed = self.join_arguments(target.incoming, passed, closes_cycle)
            if (fact is old or fact == old) and passed == target.incoming:
                target.stamp = source.visits
                return
        target.fact, target.incoming, target.stamp = fact, passed, source.visits
        if not target.is_queued:
            queue(target)

    def join_arguments(
        self, olds: list[Any] | None, news: list[Any] | None, widens: bool
    ) -> list[Any] | None:
        lattice = self.analysis.values
        if olds is None or news is None or lattice is None:
            return None
        joined = [
            None if old is None or new is None else lattice.join(old, new) for old, new in zip(olds, news)
        ]
        if widens and lattice.widen is not None:
            return [None if new is None else lattice.widen(old, new) for old, new in zip(olds, joined)]
        return joined

    def follow_goto(self, block: BlockState, goto: Goto, fact: Any) -> Any:
        assert block.terminator is not None
        target = self.lifter.state(goto.target)
        block.out = (target,)
        self.send(block, target, fact, Edge(block.terminator, goto.target, goto.arguments))
        return UNREACHED

    def follow_flow(self, block: BlockState, flow: Flow, fact: Any) -> Any:
        assert flow.first is not None and flow.node is not None
        flow.first.fact = fact
        flow.is_running = True
        queue(flow.first)
        self.settle(flow)
        if flow.open_exit is not None and flow.exit_fact is UNREACHED:
            return UNREACHED
        return self.follow_values(flow.node, flow.results, flow.exit_fact)

    def follow_values(self, node: Node, values: Sequence[Any], fact: Any) -> Any:
        ir = self.ir
        for result, value in zip(results_of(node), values):
            # An argument keeps what its edges have said of it.
            known = ir.fact_of(result) if result is node else None
            if type(value) is int or not isinstance(value, SSAValue):
                ir.bind(result, value, None, known)
            else:
                ir.bind(
                    result,
                    ir.constant(value),
                    ir.resolve(value),
                    ir.fact_of(value) if known is None else known,
                )
                if fact is not UNREACHED:
                    fact = self.analysis.substitute(result, value, fact)
        return fact
