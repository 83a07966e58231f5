"""What is left of the guesses once the facts have settled."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import islice
from operator import itemgetter
from typing import Any

from xdsl.ir import Operation, SSAValue

from ..semantics import Edge, model_of, raw
from ..semantics.models import HasEdges
from .errors import DataflowError
from .flow import BlockState, Flow, describe, results_of, site
from .journal import Entry
from .rewrite import Constant, Goto, Values
from .solver import Solver


class Outcome:
    """The blocks that the final drafts' edges reach, with their drafts.

    A discarded guess may have sent facts to other blocks. Those were visited, but are not here.
    """

    def __init__(self, solver: Solver):
        self.solver = solver
        self.reached: set[BlockState] | None = None
        """None if all blocks count, as they do going backward."""
        self.cut: set[BlockState] = set()
        """The blocks in which a replacement takes control away for good."""
        self.falls_out = solver.flow.open_exit is not None
        if not solver.is_backward:
            self.reached = set()
            self.falls_out, outside = self._reach(solver.flow, list(solver.starts), self.reached)
            self.reached.update(outside)

    def _reach(
        self, flow: Flow, pending: list[BlockState], reached: set[BlockState]
    ) -> tuple[bool, list[BlockState]]:
        """Gives whether control gets to the flow's open exit, and the labels outside that it gets to."""
        falls_out, outside = False, list[BlockState]()
        has_replacements = bool(self.solver.drafter.flows)
        while pending:
            block = pending.pop()
            if block in reached:
                continue
            if block.flow is not flow or block.rank < 0:
                outside.append(block)
                continue
            reached.add(block)
            if not has_replacements or self._reach_end(block, pending, reached):
                pending += block.out
                if block.after is not None and self.solver.rewrites:
                    pending.append(block.after)
                falls_out = falls_out or block.terminator is None
        return falls_out, outside

    def _reach_end(self, block: BlockState, pending: list[BlockState], reached: set[BlockState]) -> bool:
        for index, (_, draft) in enumerate(block.drafts.values()):
            if type(draft) is Flow and draft.first is not None:
                falls_out, targets = self._reach(draft, [draft.first], reached)
                pending += targets
                if not falls_out:
                    block.drafts = dict(islice(block.drafts.items(), index + 1))
                    self.cut.add(block)
                    return False
        return True

    def is_reached(self, block: BlockState) -> bool:
        return self.reached is None or block in self.reached

    def blocks(self, flow: Flow) -> Iterator[BlockState]:
        """The reached blocks of `flow`, each followed by those of its replacements."""
        has_replacements = bool(self.solver.drafter.flows)
        for block in filter(self.is_reached, flow.blocks):
            yield block
            for _, draft in block.drafts.values() if has_replacements else ():
                if type(draft) is Flow:
                    yield from self.blocks(draft)

    def sites(self, flow: Flow) -> Iterator[Hashable]:
        """The sites of the rewrites that stand, each before those nested in it."""
        for block in filter(self.is_reached, flow.blocks):
            for node, draft in block.drafts.values():
                yield site(flow, node)
                if type(draft) is Flow:
                    yield from self.sites(draft)

    def effects(self) -> list[Any]:
        """What the last visits to the blocks that stand reported or did to the state, in program order."""
        by_block: dict[BlockState, list[Entry]] = {}
        for entry in self.solver.ir.journal.last_visits():
            by_block.setdefault(entry.block, []).append(entry)
        return self._effects(self.solver.flow, by_block) if by_block else []

    def _effects(self, flow: Flow, by_block: dict[BlockState, list[Entry]]) -> list[Any]:
        effects: list[Any] = []
        for block in filter(self.is_reached, flow.in_program_order):
            end = len(block.drafts) + (block not in self.cut)
            parts = [
                (entry.drafts, [entry.effect]) for entry in by_block.get(block, ()) if entry.drafts < end
            ]
            for index, (_, draft) in enumerate(block.drafts.values()):
                if type(draft) is Flow:
                    parts.append((index, self._effects(draft, by_block)))
            parts.sort(key=itemgetter(0))
            for _, part in reversed(parts) if self.solver.is_backward else parts:
                effects += part
        return effects

    def check(self) -> None:
        """Refuse to delete a value that the final program still uses."""
        if not self.solver.ir.may_delete_used:
            return
        used = self._used_values()
        for block in self.blocks(self.solver.flow):
            for node, draft in block.drafts.values():
                has_values = type(draft) in (Constant, Values) or (type(draft) is Flow and draft.results)
                has_values = has_values or (type(draft) is Goto and block.after is not None)
                if not has_values and not used.isdisjoint(map(id, results_of(node))):
                    message = f"{self.solver.client} deletes {describe(node)}, whose value is still used"
                    raise DataflowError(message, node, block.flow)
                for op in draft.absorbed if type(draft) is Flow else ():
                    if id(op) in block.drafts or not used.isdisjoint(map(id, op.results)):
                        message = f"{self.solver.client} absorbs {describe(op)}, which is still needed"
                        raise DataflowError(message, node, block.flow)

    def _used_values(self) -> set[int]:
        blocks = list(self.blocks(self.solver.flow))
        drafts: dict[int, Any] = {
            id(node): draft for block in blocks for node, draft in block.drafts.values()
        }
        drafts |= {id(op): flow for flow in drafts.values() if type(flow) is Flow for op in flow.absorbed}
        replacements: dict[int, object] = {}
        pending: list[object] = [*(self.solver.graph.results or ())]
        for block in blocks:
            for node, draft in block.drafts.values():
                if type(draft) in (Values, Flow):
                    values = draft.values if type(draft) is Values else draft.results
                    replacements.update(zip(map(id, results_of(node)), values))
            for op in block.ops:
                pending += self._operands_kept(block, op, drafts)
        used: set[int] = set()
        while pending:
            if (key := id(pending.pop())) not in used:
                used.add(key)
                pending.append(replacements.get(key))
        return used

    def _operands_kept(self, block: BlockState, op: Operation, drafts: dict[int, Any]) -> list[SSAValue]:
        draft, model = drafts.get(id(op)), model_of(op)
        if type(draft) is Goto:
            operands, edges = [], [Edge(op, draft.target, draft.arguments)]
        elif draft is not None:
            return []
        elif isinstance(model, HasEdges) and (edges := block.edges or model.edges(op)):
            operands = list(model.inputs(op))
            for region in op.regions:
                if region.first_block and not self.is_reached(self.solver.lifter.state(region.first_block)):
                    operands += (value for inner in region.walk() for value in raw.operands(inner))
        else:
            return list(raw.all_operands(op))
        passed = (pair for edge in edges for pair in zip(edge.parameters, edge.arguments or ()))
        return [*operands, *(value for parameter, value in passed if id(parameter) not in drafts)]
