"""The worklist solver that both directions share.

A visit takes a fact through the nodes of a block, and through the draft wherever a rewrite fires.
A draft that is a graph is a `Flow` of its own, which the same solver settles during the visit.
See Note [A rewrite is a guess until the facts settle].
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import partial
from heapq import heappop
from typing import Any, ClassVar, NamedTuple, Self, cast

from xdsl.ir import Block, BlockArgument, Operation

from ..semantics import OpBuilder
from .analysis import Analysis, Forward
from .dispatch import plans_for
from .drafts import Draft, Drafter
from .errors import DataflowError, note_failure
from .flow import UNREACHED, BlockState, Flow, Node, describe, results_of
from .graph import EMPTY, Graph
from .guess import Guess
from .lattice import Lattice
from .lift import Lifter
from .observer import current_observers
from .rewrite import Constant, Goto, Rewrite, Values
from .speculation import Recorder

MAX_VISITS, MAX_VISITS_PER_OP = 1000, 4
"""A block may be visited this often, and this often again for each op of the graph."""
MAX_NARROWINGS = 8
"""How often the fact at the head of one cycle may narrow. Each time may be followed by a widening."""


class Problem(NamedTuple):
    """What stays the same when a graph has to be solved again."""

    analysis: Analysis[Any]
    graph: Graph[Any, Any]
    entries: Sequence[Block]
    rewrite: Rewrite[Any] | None
    build: OpBuilder
    env: Any
    cache: dict[Any, Any]


class Solver(ABC):
    is_backward: ClassVar[bool]

    def __init__(
        self, problem: Problem, recorder: Recorder, allowed: Collection[Hashable] | None, minds_regions: bool
    ):
        analysis, graph, entries, rewrite, build, env, cache = problem
        self.analysis, self.graph = analysis, graph
        self.name = type(analysis).__name__
        self.client = self.name + ("" if rewrite is None else f" with {rewrite.name}")
        self.rewrites = rewrite is not None
        self.observers = [make(self) for make in current_observers.get()]
        minds_regions = minds_regions or graph.region is None or bool(self.observers)
        self.ir = Guess(build, self.is_backward, minds_regions, env, cache, analysis.initial_state)
        analysis.attach(self.ir)
        self.lattice = analysis.lattice
        self.values = analysis.values if isinstance(analysis, Forward) else None
        for observer in self.observers:
            self.lattice = observer.watched_lattice(self.lattice, of_values=False)
            self.values = self.values and observer.watched_lattice(self.values, of_values=True)
            rewrite = rewrite and rewrite.map(observer.watched_rewrite)
        self.join, self.widen = self.lattice.join, self.lattice.widen
        plans = plans_for(type(analysis), rewrite)
        self.lifter = Lifter(graph, entries, plans, self.ir, allowed, minds_regions, self.observers)
        self.drafter = Drafter(self.client, type(analysis), self.ir, self.lifter, recorder)
        self.flow = self.lifter.flow
        self.starts: Sequence[BlockState] = ()
        """The blocks that were given a fact, going forward."""
        self.max_visits = MAX_VISITS
        self.narrowings: dict[BlockState, int] = {}

    @abstractmethod
    def run(self, open_end: Any, labels: Mapping[Block, Any], /) -> Self:
        """Solve from the facts that flow in at the graph's open end and at labels."""

    @abstractmethod
    def visit(self, block: BlockState) -> None: ...

    @abstractmethod
    def inflow(self, block: BlockState) -> Any:
        """The fact that a visit to `block` starts from."""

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
        for observer in self.observers:
            visit = partial(observer.visit, visit)
        effects = ir.journal.entries
        flow.is_running = True
        while worklist:
            block = ir.block = blocks[heappop(worklist)]
            block.is_queued = False
            block.visits += 1
            if block.visits > self.max_visits:
                self._check_patience(block)
            if effects:
                ir.journal.rewind(block)
            try:
                visit(block)
            except Exception as error:  # From an edge's handler or a join, if it has no note yet.
                note_failure(error, self.client, block.terminator, flow)
                raise
        flow.is_running = False
        if flow.owner is not None:
            ir.block = flow.owner

    def _check_patience(self, block: BlockState) -> None:
        if self.max_visits == MAX_VISITS:
            self.max_visits += 1 + MAX_VISITS_PER_OP * sum(1 for _ in self.graph.walk())
            return
        node = block.ops[0] if block.ops else block.label
        raise DataflowError(
            f"{self.client} does not converge: the facts at {describe(node)} in {describe(block.label)} "
            f"still change after {self.max_visits} visits. Make its transfers monotone, or give its "
            "lattice a `widen`",
            node,
            block.flow,
        )

    def run_nodes(self, block: BlockState, nodes: Sequence[Any], fact: Any) -> Any:
        """Take `fact` through the block. Gives UNREACHED if, going forward, a draft takes control away."""
        analysis, ir, drafts = self.analysis, self.ir, block.drafts
        drafts.clear()
        node = None
        try:
            for node, plan in zip(nodes, block.plans):
                if (rewrite := plan.rewrite) is None or (draft := rewrite(ir, node, fact)) is None:
                    if (uses := plan.uses) is not None:
                        ir.mark_used(uses(node))
                    if (transfer := plan.transfer) is not None and (
                        fact := transfer(analysis, node, fact)
                    ) is None:
                        raise self.no_fact("transfer", node)
                elif draft is EMPTY and plan.is_ordinary:
                    drafts[id(node)] = node, EMPTY
                    ir.delete(node.results)
                elif type(draft) is Constant and plan.is_ordinary and self.drafter.stays_light(node, draft):
                    drafts[id(node)] = node, draft
                    ir.bind_result(node, draft.value)
                elif draft is EMPTY and type(node) is BlockArgument:
                    drafts[id(node)] = node, EMPTY
                    ir.delete((node,))
                elif (
                    type(node) is BlockArgument
                    and type(draft) is Constant
                    and self.drafter.stays_light(node, draft)
                ):
                    drafts[id(node)] = node, draft
                    fact = self.follow_values(node, (draft.value,), fact)
                else:
                    drafts[id(node)] = node, (draft := self.drafter.draft(block, node, draft))
                    if (fact := self.follow(block, node, draft, fact)) is UNREACHED:
                        break
        except Exception as error:
            note_failure(error, self.client, node, block.flow)
            raise
        return fact

    def no_fact(self, handler: str, node: Node | None) -> DataflowError:
        message = f"the {handler} of {self.name} gives None at {describe(node)}, and not a fact"
        return DataflowError(f"{message}. Does it lack a `return`?", node, self.ir.block.flow)

    def follow(self, block: BlockState, node: Node, draft: Draft, fact: Any) -> Any:
        """Take `fact` through the draft of `node`."""
        if block.after is None or node is not block.terminator:
            return self._follow(block, node, draft, fact)
        assert isinstance(node, Operation)
        if type(draft) is Goto:
            self.ir.lend(node, draft, [(value, None) for value in draft.arguments])
            return self.follow_goto(block, draft, fact)
        # In place of a `Structured` op, control passes the draft and skips the regions.
        if self.is_backward:
            return self._follow(block, node, draft, self.follow_goto(block, Goto(node), fact))
        fact = self._follow(block, node, draft, fact)
        return fact if fact is UNREACHED else self.follow_goto(block, Goto(node), fact)

    def _follow(self, block: BlockState, node: Node, draft: Draft, fact: Any) -> Any:
        if type(draft) is Constant:
            return self.follow_values(node, (draft.value,), fact)
        if not (type(draft) is Values or (type(draft) is Flow and draft.results)):
            self.ir.delete(results_of(node))
        if type(draft) is Goto:
            self.ir.lend(node, draft, [(value, None) for value in draft.arguments])
            return self.follow_goto(block, draft, fact)
        if type(draft) is Values:
            self.ir.lend(node, draft, zip(draft.values, results_of(node)))
            return self.follow_values(node, draft.values, fact)
        if type(draft) is Flow:
            uses = ((value, use.operation) for value, use in draft.hidden_uses)
            self.ir.lend(node, draft, [*uses, *zip(draft.results, results_of(node))])
            self.ir.journal.rewind(draft)
            return self.follow_flow(block, draft, fact)
        return fact

    def replay(self, block: BlockState) -> list[tuple[Node | None, Any, Any]]:
        """Each node with the facts that flowed into and out of it on the last visit, after one for none."""
        fact, visiting = self.inflow(block), self.ir.block
        points: list[tuple[Node | None, Any, Any]] = [(None, fact, fact)]
        self.ir.block = block
        with self.ir.probing():
            for node, plan in zip(block.nodes or (), block.plans):
                before, draft = fact, block.drafts.get(id(node), (node, None))[1]
                if draft is None:
                    fact = fact if plan.transfer is None else plan.transfer(self.analysis, node, fact)
                elif type(draft) is Flow and self.is_backward:
                    fact = cast(BlockState, draft.first).fact
                elif type(draft) is Flow and node is not block.terminator:
                    fact = self.follow_values(node, draft.results, draft.exit_fact)
                elif self.is_backward or node is not block.terminator:
                    fact = self.follow(block, node, draft, fact)
                points.append((node, before, fact))
                if fact is UNREACHED:
                    break
        self.ir.block = visiting
        return points

    def narrowed(self, block: BlockState, lattice: Lattice[Any], old: Any, new: Any) -> Any:
        """The fact at the head of a cycle, where what arrives is no more than what is there."""
        count = self.narrowings.get(block, 0)
        if lattice.narrow is None or count >= MAX_NARROWINGS or new == old:
            return old
        fact = lattice.narrow(old, new)
        self.narrowings[block] = count + (fact != old)
        return fact

    def __del__(self) -> None:
        for flow in (self.flow, *self.drafter.flows.values()) if hasattr(self, "flow") else ():
            flow.dispose()

    def leave_replacements(self, source: BlockState, target: BlockState, fact: Any) -> tuple[BlockState, Any]:
        """For an edge out of a replacement: the block that holds it in the target's graph, and the fact."""
        while source.flow is not target.flow and (owner := source.flow.owner) is not None:
            flow = source.flow
            if flow.open_exit is None and flow.node is not None and fact is not UNREACHED:
                for old, new in zip(results_of(flow.node), flow.results):
                    fact = self.analysis.substitute(old, new, fact)
            source = owner
        return source, fact
