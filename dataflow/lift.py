"""Turns blocks of IR into what the solver works on: linked states, ranked, each with its steps."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from typing import Any

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from ..dialects.shapes import C, shape_of
from ..semantics import Terminator, edges_of, raw
from ..semantics.models import MODELS
from .dispatch import Plans
from .flow import BlockState, Flow, Step, site
from .graph import BasicBlock, Graph
from .order import loop_order
from .view import View


class Lifter:
    def __init__(
        self,
        graph: Graph[Any, Any],
        entries: Sequence[Block],
        plans: Plans,
        ir: View,
        is_backward: bool,
        allowed: Collection[Hashable] | None,
    ):
        """`allowed` holds the only sites that may be rewritten, if not all may."""
        self.graph, self.ir, self.is_backward, self.allowed = graph, ir, is_backward, allowed
        self.entries = {id(label) for label in entries}
        self.states: dict[int, BlockState] = {}
        self.flow = flow = Flow(plans)
        if graph.region is None:
            self.add_blocks(flow, graph.blocks, entries)
        else:
            labels = raw.blocks_in(graph.region)
            self._link(flow, [BlockState(flow, label, None, raw.last_op(label)) for label in labels], entries)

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

    def steps(self, block: BlockState) -> list[Step]:
        """The steps of a block in program order, less those at which there is nothing to do."""
        plans: Plans = block.flow.plans
        label, works_on_variable, is_backward = block.label, self.ir.works_on_variable, self.is_backward
        if block.ops is None:
            assert label is not None
            block.ops = raw.ops_in(label)
        steps: list[Step] = []
        for op in block.ops:
            plan = plans[type(op)]
            if plan.on_variable is not None and works_on_variable(op):
                plan = plan.on_variable
            if is_backward:
                steps.append(
                    (op, plan.rewrite, plan.transfer, all_operands(op) if op.regions else raw.operands(op))
                )
            elif plan.rewrite is not None or plan.transfer is not None:
                steps.append((op, plan.rewrite, plan.transfer, ()))
        if label is not None and (plans.sees_labels or raw.arguments(label)):
            after_label_op = 1 if steps and starts_block(block, steps[0][0]) else 0
            steps[after_label_op:after_label_op] = self._head_steps(block, label)
        if block.terminator is not None:
            block.edge_transfer = plans[type(block.terminator)].edge
            if block.edge_transfer is not None or any(map(raw.arguments, raw.successors(block.terminator))):
                block.edges = edges_of(block.terminator)
        if (allowed := self.allowed) is not None:
            return [(node, r if site(block.flow, node) in allowed else None, t, u) for node, r, t, u in steps]
        return steps

    def _head_steps(self, block: BlockState, label: Block) -> list[Step]:
        plans: Plans = block.flow.plans
        argument, start = plans[BlockArgument], plans[Block]
        rewrite = argument.rewrite if argument.rewrite and self._owns_edges_into(block, label) else None
        steps: list[Step] = [(value, rewrite, argument.transfer, ()) for value in raw.arguments(label)]
        steps.append((label, start.rewrite, start.transfer, ()))
        return [step for step in steps if step[1] is not None or step[2] is not None]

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
    return bool(block.ops) and node is block.ops[0] and shape_of(block.ops[0])[0] is C  # pyright: ignore


def all_operands(op: Operation) -> list[SSAValue]:
    """The operands of `op` and of the ops in its regions."""
    return [value for inner in op.walk() for value in raw.operands(inner)]
