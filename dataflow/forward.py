"""The solver going forward: a block pushes a fact along each of its edges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

from xdsl.ir import Block, SSAValue

from ..semantics import Edge, raw
from .analysis import Forward
from .flow import UNREACHED, BlockState, Flow, Node, queue, results_of
from .pruning import pruning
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
            self.enter(block, fact)
        self.settle(self.flow)
        while self.rewrites and self.reach_past_endless_regions():
            pass
        self.starts = [block for block, _ in starts]
        return self

    def enter(self, block: BlockState, fact: Any) -> None:
        block.fact = fact
        queue(block)

    def reach_past_endless_regions(self) -> bool:
        """The ops after a `Structured` op that never ends must stay, with all that they jump to.

        They never run, so any fact is true of them.
        """
        has_sent = False
        for block in self.lifter.structured:
            if block.out and block.after is not None and block.after.fact is UNREACHED:
                self.send(block, block.after, block.fact, None)
                self.settle(self.flow)
                has_sent = has_sent or block.after.fact is not UNREACHED
        return has_sent

    def inflow(self, block: BlockState) -> Any:
        return block.fact

    def visit(self, block: BlockState) -> None:
        nodes = self.lifter.plan(block) if block.nodes is None else block.nodes
        if block.incoming is not None:
            for argument, known in zip(block.parameters, block.incoming):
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
            elif (transfer := block.edge_transfer) is None:
                for target, edge in zip(block.targets, block.edges):
                    self.send(block, target, fact, edge)
            else:
                facts: list[Any] = []
                is_open = True
                for edge in block.edges:
                    facts.append(along := transfer(self.analysis, edge, fact))
                    if along is None:
                        raise self.no_fact("edge transfer", edge.op)
                    is_open = is_open and along is not UNREACHED
                if is_open:
                    for target, edge, along in zip(block.targets, block.edges, facts):
                        self.send(block, target, along, edge)
                else:
                    self.take_live_edges(block, block.edges, fact, facts)
        if block.watchers:
            self.ir.notify_watchers(block)

    def take_live_edges(self, block: BlockState, edges: Sequence[Edge], fact: Any, facts: list[Any]) -> None:
        """See Note [An edge is dead only if it can be removed]."""
        terminator = block.terminator
        assert terminator is not None
        live = [(edge, along) for edge, along in zip(edges, facts) if along is not UNREACHED]
        if live and self.lifter.may_rewrite(block, terminator):
            rewrite = pruning([edge for edge, _ in live], edges)
            for observer in self.observers:
                rewrite = observer.watched_rewrite(rewrite)
            if (replacement := rewrite(self.ir, terminator, fact)) is not None:
                draft = self.drafter.draft(block, terminator, replacement)
                block.drafts[id(terminator)], block.out = (terminator, draft), ()
                # A copy of the terminator does its transfer again, so it needs the fact from before that.
                self.follow(
                    block, terminator, draft, live[0][1] if type(draft) is Goto else self.at_end(block)
                )
                return
        is_kept = self.rewrites and bool(raw.successors(terminator))
        block.out = out = []
        for target, edge, along in zip(block.targets, edges, facts):
            if is_kept or along is not UNREACHED:
                out.append(target)
                self.send(block, target, fact if along is UNREACHED else along, edge)

    def at_end(self, block: BlockState) -> Any:
        """The fact that flows into the terminator."""
        points = self.replay(block)
        return points[-1][1] if points[-1][0] is block.terminator else points[-1][2]

    def send(self, source: BlockState, target: BlockState, fact: Any, edge: Edge | None) -> None:
        passed = None if edge is None or not edge.arguments else self.passed(edge.arguments, fact)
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

    def passed(self, arguments: Sequence[SSAValue], fact: Any) -> list[Any] | None:
        """What holds of each value that an edge passes, if the analysis has facts about values."""
        return None if self.values is None else [self.analysis.passed(value, fact) for value in arguments]

    def join_arguments(
        self, olds: list[Any] | None, news: list[Any] | None, widens: bool
    ) -> list[Any] | None:
        lattice = self.values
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
        flow.is_running = True
        self.enter(flow.first, fact)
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
