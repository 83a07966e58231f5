"""Edits the IR, once, to match the drafts that stand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import UNKNOWN_LOC, LocationAttr
from xdsl.ir import Block, BlockArgument, Operation, OpResult, Region, SSAValue

from ..dialects.shapes import C, shape_of
from ..semantics import Function, Slot, Terminator, initial_value, model_of, raw
from ..semantics.variables import cell_type
from .flow import Flow, Node, results_of
from .graph import EMPTY
from .outcome import Outcome
from .rewrite import Constant, Goto, Values


class Commit:
    """`region` must hold the blocks of the solved graph, an open entry first."""

    def __init__(self, outcome: Outcome, region: Region):
        self.outcome, self.region = outcome, region
        self.ir = outcome.solver.ir
        self.replaced: dict[int, tuple[SSAValue, SSAValue]] = {}
        self.dropped: dict[int, tuple[Block, set[int]]] = {}
        self.unreached: list[Block] = []
        self.declarations: list[Operation] = []

    def run(self) -> None:
        self.apply(self.outcome.solver.flow, self.region)
        for block in self.unreached:
            assert block.parent is not None
            block.parent.detach_block(block).drop_all_references()
        self.drop_arguments()
        for old, new in self.replaced.values():
            old.replace_all_uses_with(self.final(new))
        if self.region.parent is not None and isinstance(model_of(self.region.parent), Function):
            for declaration in self.declarations:
                self.hoist(declaration)

    def final(self, value: SSAValue) -> SSAValue:
        """The value that stands for `value` after the commit."""
        chain: list[SSAValue] = []
        while id(value) in self.replaced and len(chain) < len(self.replaced):
            chain.append(value)
            value = self.replaced[id(value)][1]
        for old in chain:
            self.replaced[id(old)] = old, value
        return value

    def apply(self, flow: Flow, region: Region) -> None:
        is_backward, is_reached = self.outcome.solver.is_backward, self.outcome.is_reached
        # The blocks visited last are still in the cache, and what is erased is freed while it is.
        for block in reversed(flow.blocks):
            drafts, block.drafts, block.ops, block.nodes = block.drafts.values(), {}, (), None
            label = region.first_block if block.label is None else block.label
            assert label is not None
            if not is_reached(block):
                self.unreached.append(label)
                continue
            # From the end of the block, so that a split moves each op once.
            for node, draft in drafts if is_backward else reversed(drafts):
                if type(node) is BlockArgument or node is label:
                    self.replace_at_start(label, node, draft)
                elif draft is EMPTY:
                    raw.erase(node)
                else:
                    self.replace_op(label, node, draft)

    def replace_op(self, label: Block, op: Operation, draft: Any) -> None:
        if type(draft) is Constant:
            (result,) = op.results
            constant = self.ir.build.constant(draft.value, raw.type_of(result))
            constant.location = op.location
            raw.take_results(constant, op)
            raw.insert_before(op, constant)
        else:
            self.insert(label, op, op, draft, op.location)
        raw.erase(op)

    def replace_at_start(self, label: Block, node: Node, draft: Any) -> None:
        anchor = label.first_op
        if anchor is not None and shape_of(anchor)[0] is C:
            anchor = anchor.next_op
        location = UNKNOWN_LOC if anchor is None else anchor.location
        if isinstance(node, BlockArgument):
            self.dropped.setdefault(id(label), (label, set()))[1].add(node.index)
            location = node.location
        if draft is not EMPTY:
            self.insert(
                label, anchor, node, Values(draft.value) if type(draft) is Constant else draft, location
            )

    def insert(
        self, label: Block, anchor: Operation | None, node: Node, draft: Any, location: LocationAttr
    ) -> None:
        """Put the draft of `node` before `anchor`, or at the end of the block."""
        build, results = self.ir.build, results_of(node)
        ops: list[Operation] = []
        values: list[SSAValue] = []
        if type(draft) is Goto:
            ops.append(build.jump(draft.target, draft.arguments))
        elif type(draft) is Values:
            for value, result in zip(draft.values, results):
                if not isinstance(value, SSAValue):
                    ops.append(build.constant(value, result.type))
                    (value,) = ops[-1].results
                values.append(value)
        else:
            ops, values = self.splice(label, anchor, draft, location), draft.results
            anchor = anchor if anchor is not None and anchor.parent is label else None
        for op in ops:
            if op.location is UNKNOWN_LOC:
                op.location = location
            if anchor is None:
                raw.append(label, op)
            else:
                raw.insert_before(anchor, op)
        for old, new in zip(results, values):
            self.replaced[id(old)] = old, new

    def splice(
        self, label: Block, anchor: Operation | None, flow: Flow, location: LocationAttr
    ) -> list[Operation]:
        """Put a replacement's blocks after `label`, and give the ops of its open entry."""
        for used, use in flow.hidden_uses:
            used.add_use(use)
        for op in flow.region.walk():
            if op.location is UNKNOWN_LOC:
                op.location = location
            if isinstance(model_of(op), Slot) and self.ir.works_on_variable(op):
                self.declarations.append(op)
        self.apply(flow, flow.region)
        entry, *others = (flow.region.detach_block(block) for block in raw.blocks_in(flow.region))
        if others:
            if flow.open_exit is not None and anchor is not None:
                raw.move_tail(anchor, others[-1])
            assert label.parent is not None
            label.parent.insert_block_after(others, label)
        return raw.take_ops(entry)

    def drop_arguments(self) -> None:
        jumps = {id(op): op for label, _ in self.dropped.values() for op in raw.users(label) if op.parent}
        for op in jumps.values():
            model = model_of(op)
            assert isinstance(model, Terminator)
            edges = zip(raw.successors(op), model.edge_arguments(op))
            model.set_edge_arguments(op, [self.kept(target, values) for target, values in edges])
        for label, indices in self.dropped.values():
            raw.drop_arguments(label, indices)

    def kept(self, target: Block, values: Sequence[SSAValue]) -> list[SSAValue]:
        _, indices = self.dropped.get(id(target), (target, ()))
        return [value for index, value in enumerate(values) if index not in indices]

    def hoist(self, declaration: Operation) -> None:
        """Move a new variable to the entry block, so that a loop round it does not grow the stack."""
        entry, build = self.region.first_block, self.ir.build
        if entry is None or declaration.parent in (None, entry):
            return
        (variable,) = declaration.results
        initial, element = initial_value(declaration), cell_type(variable)
        if initial is not None and element is not None:
            zero = build.constant(initial, element)
            raw.insert_before(declaration, zero)
            raw.insert_before(declaration, build.write(variable, zero.results[0]))
        declaration.detach()
        sizes = [operand.op.clone() for operand in declaration.operands if isinstance(operand, OpResult)]
        declaration.operands = [size.results[0] for size in sizes]
        assert entry.last_op is not None
        entry.insert_ops_before([*sizes, declaration], entry.last_op)
