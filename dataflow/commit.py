"""Edits the IR, once, to match the drafts that stand."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any, cast

from xdsl.dialects.builtin import UNKNOWN_LOC, LocationAttr
from xdsl.ir import Block, BlockArgument, Operation, OpResult, Region, SSAValue

from ..dialects.shapes import C, shape_of
from ..semantics import Function, Slot, Structured, initial_value, model_of, raw
from ..semantics.variables import cell_type
from .commit_edits import drop_parameters, inline
from .flow import BlockState, Flow, Node, results_of
from .graph import EMPTY
from .outcome import Outcome
from .rewrite import Constant, Goto, Values


class Commit:
    """`region` must hold the blocks of the solved graph, an open entry first."""

    def __init__(self, outcome: Outcome, region: Region):
        self.outcome, self.region = outcome, region
        self.ir = outcome.solver.ir
        self.replaced: dict[int, tuple[SSAValue, SSAValue]] = {}
        self.dropped: set[int] = set()
        """The block arguments, and the results of `Structured` ops, that have been replaced."""
        self.thinned: dict[int, Block | Operation] = {}
        """The labels and the `Structured` ops that have some of those."""
        self.unreached: list[Block] = []
        self.declarations: list[Operation] = []

    def run(self) -> None:
        self.apply(self.outcome.solver.flow, self.region)
        for block in self.unreached:
            if block.parent is not None:
                block.parent.detach_block(block).drop_all_references()
        drop_parameters(self.thinned.values(), self.dropped)
        finals = {key: self.final(new) for key, (_, new) in self.replaced.items()}
        olds = [old for old, _ in self.replaced.values() if finals[id(old)] is not old]
        for old in olds:
            if raw.name_of(finals[id(old)]) is None:
                raw.copy_name(old, finals[id(old)])
        raw.replace_uses(olds, finals)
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
        solver, is_reached = self.outcome.solver, self.outcome.is_reached
        structures: dict[BlockState, tuple[Operation, Any]] = {}
        # The blocks visited last are still in the cache, and what is erased is freed while it is.
        for block in reversed(flow.blocks):
            drafts, block.drafts, block.ops, block.nodes = block.drafts.values(), {}, (), None
            label = region.first_block if block.label is None else block.label
            assert label is not None
            if not is_reached(block):
                if isinstance(label, Block) and self.is_in_reached_region(block, label):
                    self.unreached.append(label)
                continue
            last = None if block.after is None else block.terminator
            # From the end of the block, so that a split moves each op once.
            for node, draft in drafts if solver.is_backward else reversed(drafts):
                if node is last:
                    structures[block] = node, draft
                elif node is label or isinstance(node, SSAValue):
                    self.replace_at_start(block, label, node, draft)
                elif draft is EMPTY:
                    raw.erase(node)
                else:
                    self.replace_op(node, draft)
        # Inner ones first, and each when its regions have had all their edits.
        for block in reversed(flow.in_program_order) if structures else ():
            if block in structures:
                self.replace_op(*structures[block])

    def is_in_reached_region(self, block: BlockState, label: Block) -> bool:
        """A region that control never enters stays as it is."""
        if block.holder is None or label.parent is None or label.parent.first_block is None:
            return True
        return self.outcome.is_reached(self.outcome.solver.lifter.state(label.parent.first_block))

    def replace_op(self, op: Operation, draft: Any) -> None:
        if type(draft) is Constant:
            (result,) = op.results
            constant = self.ir.build.constant(draft.value, raw.type_of(result))
            constant.location = op.location
            raw.take_results(constant, op)
            raw.insert_before(op, constant)
        elif op.regions and type(draft) is Goto:
            self.substitute(
                op, draft.arguments if draft.target is op else inline(cast(Block, draft.target), op)
            )
        elif draft is not EMPTY:
            assert op.parent is not None
            self.insert(op.parent, op, op, draft, op.location)
        raw.erase(op)

    def replace_at_start(self, block: BlockState, start: Block | Operation, node: Node, draft: Any) -> None:
        label, anchor = (start, start.first_op) if isinstance(start, Block) else (start.parent, start.next_op)
        assert label is not None
        if anchor is not None and shape_of(anchor)[0] is C:
            anchor = anchor.next_op
        location = UNKNOWN_LOC if anchor is None else anchor.location
        if isinstance(node, SSAValue):
            self.dropped.add(id(node))
            owner = block.holder if block.holder is not None and block.is_region_entry else start
            self.thinned[id(owner)] = owner
            location = (node if isinstance(node, BlockArgument) else cast(Operation, start)).location
        if draft is not EMPTY:
            self.insert(
                label, anchor, node, Values(draft.value) if type(draft) is Constant else draft, location
            )

    def substitute(self, node: Node, values: Sequence[SSAValue]) -> None:
        for old, new in zip(results_of(node), values):
            self.replaced.setdefault(id(old), (old, new))

    def insert(
        self, label: Block, anchor: Operation | None, node: Node, draft: Any, location: LocationAttr
    ) -> None:
        """Put the draft of `node` before `anchor`, or at the end of the block."""
        build, results = self.ir.build, results_of(node)
        ops: list[Operation] = []
        values: Sequence[SSAValue] = []
        if type(draft) is Goto:
            ops.append(build.jump(cast(Block, draft.target), draft.arguments))
        elif type(draft) is Values:
            for value, result in zip(draft.values, results):
                if not isinstance(value, SSAValue):
                    ops.append(build.constant(value, result.type))
                    (value,) = ops[-1].results
                values.append(value)
        else:
            ops, values = self.splice(label, anchor, draft, location)
            anchor = anchor if anchor is not None and anchor.parent is label else None
        for op in ops:
            if op.location is UNKNOWN_LOC:
                op.location = location
            if anchor is None:
                raw.append(label, op)
            else:
                raw.insert_before(anchor, op)
        self.substitute(node, values)

    def splice(
        self, label: Block, anchor: Operation | None, flow: Flow, location: LocationAttr
    ) -> tuple[list[Operation], Sequence[SSAValue]]:
        """Put a replacement's blocks after `label`, and give the ops of its open entry and its results."""
        for used, use in flow.hidden_uses:
            used.add_use(use)
        for op in flow.region.walk():
            if op.location is UNKNOWN_LOC:
                op.location = location
            if isinstance(model_of(op), Slot) and (flow.owns_cells or self.ir.works_on_variable(op)):
                self.declarations.append(op)
        for op in flow.absorbed:
            raw.erase(op)
        self.apply(flow, flow.region)
        holder, last = label.parent_op(), flow.region.last_block
        model = None if holder is None else model_of(holder)
        if isinstance(model, Structured) and model.has_single_blocks and last is not flow.region.first_block:
            assert last is not None and flow.node is not None
            # Going backward, a result that nothing uses may have lost its definition.
            is_kept = [
                not self.outcome.solver.is_backward or id(old) in self.ir.used
                for old in results_of(flow.node)
            ]
            enclosing = model.enclose(flow.region, last, list(compress(flow.results, is_kept)))
            given = iter(enclosing.results)
            return [enclosing], [next(given) if kept else value for value, kept in zip(flow.results, is_kept)]
        entry, *others = (flow.region.detach_block(block) for block in raw.blocks_in(flow.region))
        if others:
            if flow.open_exit is not None and anchor is not None:
                raw.move_tail(anchor, others[-1])
            assert label.parent is not None
            label.parent.insert_block_after(others, label)
        return raw.take_ops(entry), flow.results

    @cached_property
    def after_declarations(self) -> Operation:
        ops = cast(Block, self.region.first_block).ops
        return next(op for op in ops if shape_of(op)[0] is not C and not isinstance(model_of(op), Slot))

    def hoist(self, declaration: Operation) -> None:
        """Move a new cell to the entry block, so that a loop round it does not grow the stack."""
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
        entry.insert_ops_before([*sizes, declaration], self.after_declarations)
