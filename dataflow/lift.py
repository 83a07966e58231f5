"""Turns blocks of IR into what the solver works on: states that are linked and ranked, with their plans."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from typing import Any, cast

from xdsl.ir import Block, BlockArgument, Operation

from ..dialects.shapes import C, shape_of
from ..semantics import Terminator, edges_of, raw
from ..semantics.models import MODELS
from .dispatch import Plans
from .flow import BlockState, Flow, Node, Plan, site
from .graph import BasicBlock, Graph
from .order import loop_order
from .view import Guess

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
    ):
        """`allowed` holds the only sites that may be rewritten, if not all may."""
        self.graph, self.ir, self.is_backward, self.allowed = graph, ir, plans.is_backward, allowed
        self.entries = {id(label) for label in entries}
        self.states: dict[int, BlockState] = {}
        self.flow = flow = Flow(plans)
        if graph.region is None:
            self.add_blocks(flow, graph.blocks, entries)
        else:
            labels = raw.blocks_in(graph.region)
            self._link(
                flow, [BlockState(flow, label, _UNREAD, raw.last_op(label)) for label in labels], entries
            )

    def add_blocks(
        self, flow: Flow, blocks: Sequence[BasicBlock[Any, Any]], entries: Sequence[Block] = ()
    ) -> None:
        self._link(flow, [BlockState(flow, b.label, b.ops, b.terminator) for b in blocks], entries)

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
                for label in raw.successors(block.terminator):
                    targets.append(target := states.get(id(label)) or self.state(label))
                    if target.flow is flow and target.rank >= 0:
                        numbers.append(target.rank)
            successors.append(numbers)
        roots = [states[id(label)].rank for label in entries if id(label) in states]
        order = loop_order(successors, [*(r for r in roots if r >= 0), *range(len(blocks))], self.is_backward)
        flow.blocks = [blocks[number] for number in order]
        for rank, block in enumerate(flow.blocks):
            block.rank = rank
        if blocks:
            flow.first = blocks[0]
            flow.open_exit = blocks[-1] if blocks[-1].terminator is None else None

    def state(self, label: Block) -> BlockState:
        """The state of a label. One that the graph does not define holds a fact, and is never visited."""
        if id(label) not in self.states:
            outside = self.states[id(label)] = BlockState(self.flow, label, (), None)
            outside.is_queued, outside.dropped = True, frozenset()
        return self.states[id(label)]

    def plan(self, block: BlockState) -> list[Node]:
        """Fill in the nodes of a block and their plans, in program order."""
        table: Plans = block.flow.plans
        label, ir = block.label, self.ir
        if block.ops is _UNREAD:
            block.ops = raw.ops_in(cast(Block, label))
        nodes: list[Any] = []
        plans: list[Plan] = []
        for op in block.ops:
            plan = table[type(op)]
            if plan.is_special:
                if plan.on_variable is None:
                    ir.check_regions(op)
                elif ir.works_on_variable(op):
                    plan = plan.on_variable
            if not plan.is_idle:
                nodes.append(op)
                plans.append(plan)
        if label is not None and (table.sees_labels or raw.arguments(label)):
            at = 1 if nodes and starts_block(block, nodes[0]) else 0
            argument = table[BlockArgument]
            if argument.rewrite is not None and not self._owns_edges_into(block, label):
                argument = argument.without_rewrite()
            nodes[at:at] = [*raw.arguments(label), label]
            plans[at:at] = [*[argument] * len(raw.arguments(label)), table[Block]]
        if block.terminator is not None:
            block.edge_transfer = table[type(block.terminator)].edge
            if block.edge_transfer is not None or any(map(raw.arguments, raw.successors(block.terminator))):
                block.edges = edges_of(block.terminator)
        if (allowed := self.allowed) is not None:
            plans = [
                p if site(block.flow, n) in allowed else p.without_rewrite() for n, p in zip(nodes, plans)
            ]
        block.nodes, block.plans = nodes, plans
        self.ir.unindexed.append(block)
        return nodes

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


def starts_block(block: BlockState, node: object) -> bool:
    """Whether `node` is the block's C/O op."""
    return bool(block.ops) and node is block.ops[0] and shape_of(block.ops[0])[0] is C
