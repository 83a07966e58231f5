"""The worklist solver that both directions share.

A visit takes a fact through the steps of a block, and through the draft wherever a rewrite fires.
A draft that is a graph is a `Flow` of its own, which the same solver settles during the visit.
See Note [A rewrite is a guess until the facts settle].
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Sequence
from heapq import heappop
from typing import Any, ClassVar

from xdsl.ir import Block, SSAValue

from ..semantics import OpBuilder
from .analysis import Analysis
from .dispatch import plans_for
from .drafts import Draft, Drafter
from .errors import DataflowError
from .flow import UNREACHED, BlockState, Flow, Node, Step, describe, results_of
from .graph import EMPTY, Graph
from .lift import Lifter
from .rewrite import Constant, Goto, Rewrite, Values
from .speculation import Recorder
from .view import Guess

MAX_VISITS, MAX_VISITS_PER_OP = 1000, 4
"""A block may be visited this often, and this often again for each op of the graph."""


class Solver(ABC):
    is_backward: ClassVar[bool]

    def __init__(
        self,
        analysis: Analysis[Any],
        graph: Graph[Any, Any],
        entries: Sequence[Block],
        rewrite: Rewrite[Any] | None,
        build: OpBuilder,
        recorder: Recorder,
        allowed: Collection[Hashable] | None,
    ):
        self.analysis, self.graph = analysis, graph
        self.join, self.widen = analysis.lattice.join, analysis.lattice.widen
        self.client = type(analysis).__name__ + ("" if rewrite is None else f" with {rewrite.name}")
        self.ir = Guess(build, self.is_backward)
        analysis.ir = self.ir
        self.lifter = Lifter(
            graph, entries, plans_for(type(analysis), rewrite), self.ir, self.is_backward, allowed
        )
        self.drafter = Drafter(self.client, type(analysis), self.ir, self.lifter, recorder)
        self.flow = self.lifter.flow
        self.max_visits = MAX_VISITS

    @abstractmethod
    def visit(self, block: BlockState) -> None: ...

    @abstractmethod
    def follow_goto(self, block: BlockState, goto: Goto, fact: Any) -> Any:
        """Take the edge of a jump that replaces the block's terminator."""

    @abstractmethod
    def follow_flow(self, block: BlockState, flow: Flow, fact: Any) -> Any:
        """Settle a replacement, and give the fact on its far side."""

    @abstractmethod
    def follow_values(self, node: Node, values: Sequence[Any], fact: Any) -> Any:
        """Let `values` stand for the results of `node`."""

    def settle(self, flow: Flow) -> None:
        worklist, blocks, visit, ir = flow.worklist, flow.blocks, self.visit, self.ir
        flow.is_running = True
        while worklist:
            block = ir.block = blocks[heappop(worklist)]
            block.is_queued = False
            block.visits += 1
            if block.visits > self.max_visits:
                self._check_patience(block)
            visit(block)
        flow.is_running = False
        if flow.owner is not None:
            ir.block = flow.owner

    def _check_patience(self, block: BlockState) -> None:
        if self.max_visits == MAX_VISITS:
            self.max_visits += 1 + MAX_VISITS_PER_OP * sum(1 for _ in self.graph.walk())
            return
        node = block.ops[0] if block.ops else block.label
        raise DataflowError(
            f"{self.client} does not converge: the facts at {describe(node)} in {describe(block.label)} still "
            f"change after {self.max_visits} visits. Make its transfers monotone, or give its lattice a `widen`",
            node,
            block.flow,
        )

    def run_steps(self, block: BlockState, steps: Sequence[Step], fact: Any) -> Any:
        """Take `fact` through the block. Gives UNREACHED if, going forward, a draft takes control away."""
        analysis, ir = self.analysis, self.ir
        if block.drafts:
            block.drafts = []
        node = None
        try:
            for node, rewrite, transfer, uses in steps:
                if rewrite is not None and (replacement := rewrite(ir, node, fact)) is not None:
                    draft = self.drafter.draft(block, node, replacement)
                    ir.draft(node, draft)
                    if draft is not EMPTY and (fact := self._follow(block, node, draft, fact)) is UNREACHED:
                        break
                    continue
                if uses:
                    ir.mark_used(uses)
                if transfer is not None:
                    fact = transfer(analysis, node, fact)
        except Exception as error:
            if not hasattr(error, "__notes__"):
                error.add_note(f"in {self.client}, at {describe(node)}")
            raise
        return fact

    def _follow(self, block: BlockState, node: Node, draft: Draft, fact: Any) -> Any:
        if type(draft) is Constant:
            return self.follow_values(node, (draft.value,), fact)
        if type(draft) is Goto:
            self._lend(node, draft, draft.arguments, [None] * len(draft.arguments))
            return self.follow_goto(block, draft, fact)
        if type(draft) is Values:
            self._lend(node, draft, draft.values, results_of(node))
            return self.follow_values(node, draft.values, fact)
        assert isinstance(draft, Flow)
        used = [*(value for value, _ in draft.hidden_uses), *draft.results]
        self._lend(node, draft, used, [*(use.operation for _, use in draft.hidden_uses), *results_of(node)])
        return self.follow_flow(block, draft, fact)

    def _lend(self, node: Node, draft: Draft, values: Sequence[object], users: Sequence[Any]) -> None:
        for position, (value, user) in enumerate(zip(values, users)):
            if isinstance(value, SSAValue):
                self.ir.lend(value, node, draft, user, position)

    def leave_replacements(self, source: BlockState, target: BlockState, fact: Any) -> tuple[BlockState, Any]:
        """For an edge out of a replacement: the block that holds it in the target's graph, and the fact."""
        while source.flow is not target.flow and (owner := source.flow.owner) is not None:
            flow = source.flow
            if flow.open_exit is None and flow.node is not None and fact is not UNREACHED:
                for old, new in zip(results_of(flow.node), flow.results):
                    fact = self.analysis.substitute(old, new, fact)
            source = owner
        return source, fact
