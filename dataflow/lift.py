"""Turns blocks of IR into what the solver works on: states that are linked and ranked, with their plans."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from typing import Any, cast

from xdsl.ir import Block, BlockArgument, Operation

from ..dialects.shapes import C, shape_of
from ..semantics import Structured, Terminator, Yield, edges_of, raw
from ..semantics.registry import MODELS
from ..semantics.segments import Segment, add_segments
from ..semantics.structured import exits
from .dispatch import Plans
from .flow import BlockState, Flow, Node, Plan, site
from .graph import BasicBlock, Graph
from .guess import Guess
from .observer import Observer
from .order import loop_order

_UNREAD: Sequence[Operation] = []
"""A block of a region is read when it is first visited, so that its ops are fetched from memory once."""


class Lifter:
    def __init__(
        self,
        graph: Graph[Any, Any],
        entries: Sequence[Block],
        plans: Plans,
        ir: Guess,
        allowed: Collection[Hashable] | None,
        opens_regions: bool,
        observers: Sequence[Observer],
    ):
        """`allowed` holds the only sites that may be rewritten, if not all may."""
        self.graph, self.ir, self.is_backward, self.allowed = graph, ir, plans.is_backward, allowed
        self.observers = observers
        self.entries = {id(label) for label in entries}
        self.states: dict[int, BlockState] = {}
        self.structured: list[BlockState] = []
        """The segments that end in a `Structured` op."""
        self.flow = flow = Flow(plans)
        if graph.region is None or opens_regions:
            self.add_blocks(flow, graph.blocks, entries)
        else:
            labels = raw.blocks_in(graph.region)
            self._link(
                flow, [BlockState(flow, label, _UNREAD, raw.last_op(label)) for label in labels], entries
            )

    def add_blocks(
        self, flow: Flow, blocks: Sequence[BasicBlock[Any, Any]], entries: Sequence[Block] = ()
    ) -> None:
        segments: list[Segment] = []
        for block in blocks:
            add_segments(segments, block.label, block.ops, block.terminator is not None)
        states = [BlockState(flow, *segment) for segment in segments]
        follows = {id(state.label): state for state in states if isinstance(state.label, Operation)}
        for state in states:
            if state.terminator is None:
                continue
            if (after := follows.get(id(state.terminator))) is not None:
                state.after, state.edges = after, edges_of(state.terminator)
                self.structured.append(state)
            elif isinstance(MODELS[type(state.terminator)], Yield):
                state.edges = exits(state.context, state.terminator)
        self._link(flow, states, entries)

    def _link(self, flow: Flow, blocks: list[BlockState], entries: Sequence[Block]) -> None:
        states = self.states
        for number, block in enumerate(blocks):
            block.rank = number
            if block.label is not None:
                states[id(block.label)] = block
        successors: list[list[int]] = []
        for block in blocks:
            numbers: list[int] = []
            if block.terminator is not None:
                targets = block.targets = []
                edges = block.edges
                for label in raw.successors(block.terminator) if edges is None else (e.target for e in edges):
                    targets.append(target := states.get(id(label)) or self.state(label))
                    if target.flow is flow and target.rank >= 0:
                        numbers.append(target.rank)
            successors.append(numbers)
        roots = [states[id(label)].rank for label in entries if id(label) in states]
        order = loop_order(successors, [*(r for r in roots if r >= 0), *range(len(blocks))], self.is_backward)
        flow.in_program_order = blocks
        flow.blocks = [blocks[number] for number in order]
        for rank, block in enumerate(flow.blocks):
            block.rank = rank
        if blocks:
            flow.first = blocks[0]
            flow.open_exit = blocks[-1] if blocks[-1].terminator is None else None

    def state(self, label: Block | Operation) -> BlockState:
        """The state of a label. One that the graph does not define holds a fact, and is never visited."""
        if id(label) not in self.states:
            outside = self.states[id(label)] = BlockState(self.flow, label, (), None)
            outside.is_queued, outside.dropped = True, frozenset()
        return self.states[id(label)]

    def plan(self, block: BlockState) -> list[Node]:
        """Fill in the nodes of a block and their plans, in program order."""
        table: Plans = block.flow.plans
        label, ir = block.label, self.ir
        nodes: list[Any] = []
        plans: list[Plan] = []
        for op in read_ops(block):
            plan = table[type(op)]
            if plan.is_special:
                if plan.on_variable is not None:
                    if ir.works_on_variable(op):
                        plan = plan.on_variable
                elif op is not block.terminator or block.after is None:
                    ir.check_regions(op)
            if not plan.is_idle:
                nodes.append(op)
                plans.append(plan)
        if label is not None and (type(label) is not Block or table.sees_labels or raw.arguments(label)):
            at = 1 if nodes and starts_block(block, nodes[0]) else 0
            nodes[at:at], plans[at:at] = self._plan_start(block, label)
        if block.terminator is not None:
            block.edge_transfer = table[type(block.terminator)].edge
            if block.edges is None and (
                block.edge_transfer is not None or any(map(raw.arguments, raw.successors(block.terminator)))
            ):
                block.edges = edges_of(block.terminator)
        if (allowed := self.allowed) is not None:
            plans = [
                p if site(block.flow, n) in allowed else p.without_rewrite() for n, p in zip(nodes, plans)
            ]
        block.nodes, block.plans = nodes, plans
        for observer in self.observers:
            observer.watch(block)
        self.ir.unindexed.append(block)
        return nodes

    def _plan_start(self, block: BlockState, label: Block | Operation) -> tuple[list[Node], list[Plan]]:
        table: Plans = block.flow.plans
        argument = table[BlockArgument]
        if isinstance(label, Operation):
            block.parameters = tuple(label.results)
            return list(block.parameters), [argument] * len(block.parameters)
        values = block.parameters = raw.arguments(label)
        if block.is_region_entry:
            block.parameters = cast(Structured, MODELS[type(cast(Operation, block.holder))]).parameters(label)
        elif argument.rewrite is not None and not self._owns_edges_into(block, label):
            argument = argument.without_rewrite()
        counters = [argument.without_rewrite() for _ in values[len(block.parameters) :]]
        return [*values, label], [*counters, *[argument] * len(block.parameters), table[Block]]

    def may_rewrite(self, block: BlockState, node: Node) -> bool:
        is_allowed = self.allowed is None or site(block.flow, node) in self.allowed
        return is_allowed and block.flow.plans.rewrite is not None

    def _owns_edges_into(self, block: BlockState, label: Block) -> bool:
        """Whether we know, and can edit, every edge into the block."""
        if block is block.flow.first or id(label) in self.entries:
            return False
        jumps = raw.users(label)
        is_fragment = block.flow is self.flow and self.graph.region is None
        if is_fragment and not (jumps and self._terminators.issuperset(map(id, jumps))):
            return False
        return all(isinstance(MODELS[type(jump)], Terminator) for jump in jumps)

    @cached_property
    def _terminators(self) -> set[int]:
        return {id(block.terminator) for block in self.flow.blocks}


def read_ops(block: BlockState) -> Sequence[Operation]:
    if block.ops is _UNREAD:
        block.ops = raw.ops_in(cast(Block, block.label))
    return block.ops


def starts_block(block: BlockState, node: object) -> bool:
    """Whether `node` is the block's C/O op."""
    return bool(block.ops) and node is block.ops[0] and shape_of(block.ops[0])[0] is C
