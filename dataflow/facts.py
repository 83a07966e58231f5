"""The settled facts, for any point of the program.

The solver keeps one fact a block. The facts between ops are found by running that block's transfers again.
"""

from __future__ import annotations

from functools import cached_property, reduce
from typing import Any, Generic, TypeVar

from xdsl.ir import Block, Operation, SSAValue

from ..semantics import Const, Edge, edges_of
from ..semantics.registry import leaves_function
from .analysis import Forward
from .backward import BackwardSolver
from .diagnostics import Diagnostic
from .flow import UNREACHED, BlockState, Flow, describe
from .lift import read_ops
from .outcome import Outcome

F = TypeVar("F")


class Facts(Generic[F]):
    """Before and after are meant in program order, in either direction. None means unreached."""

    def __init__(self, outcome: Outcome):
        self._outcome, self._solver = outcome, outcome.solver
        self._replays: dict[BlockState, dict[int, tuple[Any, Any]]] = {}
        self._is_committed = False
        self.analysis = self._solver.analysis

    def show(self, fact: F | None) -> object:
        """What to print for one of these facts."""
        self.analysis.attach(self._solver.ir)
        return UNREACHED if fact is None else self.analysis.show(fact)

    def at(self, label: Block | Operation) -> F | None:
        """The fact at a label, in the graph or jumped to from it, or where a `Structured` op ends."""
        block = self._solver.lifter.states.get(id(label))
        return None if block is None or not self._is_reached(block) else block.fact

    def before(self, op: Operation) -> F | None:
        return self._around(self._home(op), op)[0]

    def after(self, op: Operation) -> F | None:
        """After a terminator, the fact before its edges part. After a `Structured` op, where they meet."""
        block = self._home(op)
        if block.after is None or op is not block.terminator:
            return self._around(block, op)[1]
        return self._around(block.after, None)[1]

    def along(self, op: Operation, index: int = 0) -> F | None:
        """The fact that `edges_of(op)[index]` delivers: to its target, or going backward to `op`."""
        block = self._home(op)
        if not self._is_reached(block):
            return None
        if op is not block.terminator:
            raise ValueError(f"{describe(op)} has no edges")
        edge = (block.edges or edges_of(op))[index]
        if self._solver.is_backward:
            return self._through(block, edge, block.targets[index].fact)
        fact = self._around(block, op)[1]
        targets = {*block.out}
        if type(draft := block.drafts.get(id(op), (op, None))[1]) is Flow:
            targets.update(target for inner in self._outcome.blocks(draft) for target in inner.out)
        return (
            None if fact is None or block.targets[index] not in targets else self._through(block, edge, fact)
        )

    @property
    def entry(self) -> F | None:
        """The fact at the start of the first block."""
        first = self._solver.flow.first
        return None if first is None or first.fact is UNREACHED else first.fact

    @property
    def exit(self) -> F | None:
        """The fact at the graph's open exit, or else at the one virtual exit that joins all its returns."""
        solver = self._solver
        if solver.flow.open_exit is not None:
            return solver.flow.exit_fact if self._outcome.falls_out else None
        if isinstance(solver, BackwardSolver):
            return solver.at_returns
        ends = ((block, block.terminator) for block in self._outcome.blocks(solver.flow))
        returns = [(block, op) for block, op in ends if op is not None and leaves_function(op)]
        facts = [self._around(block, op)[1] for block, op in returns if id(op) not in block.drafts]
        facts = [fact for fact in facts if fact is not None]
        return reduce(self.analysis.lattice.join, facts) if facts else None

    def of(self, value: SSAValue, before: Operation | None = None) -> Any:
        """What a forward analysis knows of an SSA value: everywhere, or just `before` an op."""
        if before is None or not isinstance(self.analysis, Forward):
            return self._solver.ir.fact_of(value)
        fact = self.before(before)
        self._focus(self._home(before))
        return None if fact is None else self.analysis.passed(value, fact)

    def constant(self, value: SSAValue) -> Const | None:
        """The constant that `value` is, or that the rewrites make it."""
        return self._solver.ir.constant(value)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What `ir.report` was told on the settled facts, each once, in program order."""
        return list(dict.fromkeys(effect for effect in self._effects if isinstance(effect, Diagnostic)))

    @property
    def state(self) -> Any:
        """The state after the updates that were made on the settled facts, in the order of the flow."""
        updates = [effect for effect in self._effects if not isinstance(effect, Diagnostic)]
        ordered = reversed(updates) if self._solver.is_backward else updates
        return reduce(lambda state, update: update(state), ordered, self._solver.ir.journal.initial_state)

    @cached_property
    def _effects(self) -> list[Any]:
        return self._outcome.effects()

    @cached_property
    def _homes(self) -> dict[int, BlockState]:
        return {id(op): block for block in self._solver.flow.blocks for op in read_ops(block)}

    def _home(self, op: Operation) -> BlockState:
        self._check_uncommitted()
        if id(op) in self._homes:
            return self._homes[id(op)]
        outer = op.parent_op()
        while outer is not None and id(outer) not in self._homes:
            outer = outer.parent_op()
        if outer is not None and not self._is_reached(self._homes[id(outer)]):
            return self._homes[id(outer)]
        where = "the graph" if outer is None else f"reach of the solver, since {describe(outer)} has no model"
        raise ValueError(f"{describe(op)} is not in {where}")

    def _check_uncommitted(self) -> None:
        if self._is_committed:
            raise ValueError("this solution is already committed")

    def _is_reached(self, block: BlockState) -> bool:
        return block.fact is not UNREACHED and self._outcome.is_reached(block)

    def _focus(self, block: BlockState) -> None:
        self.analysis.attach(self._solver.ir)
        self._solver.ir.block = block

    def _through(self, block: BlockState, edge: Edge, fact: Any) -> Any:
        if block.edge_transfer is not None and fact is not UNREACHED:
            self._focus(block)
            with self._solver.ir.probing():
                fact = block.edge_transfer(self.analysis, edge, fact)
        return None if fact is UNREACHED else fact

    def _around(self, block: BlockState, op: Operation | None) -> tuple[Any, Any]:
        """The facts before and after an op, or round the start of the block."""
        self._check_uncommitted()
        if not self._is_reached(block):
            return None, None
        if block not in self._replays:
            self._replays[block] = self._replay(block)
        before, after = self._replays[block][id(op)]
        return None if before is UNREACHED else before, None if after is UNREACHED else after

    def _replay(self, block: BlockState) -> dict[int, tuple[Any, Any]]:
        self._focus(block)
        (_, fact, _), *points = self._solver.replay(block)
        if self._solver.is_backward:
            fact = points[-1][2] if points else fact
            points = [(node, out, into) for node, into, out in reversed(points)]
        at_start = fact
        for node, _, after in points:
            at_start = at_start if isinstance(node, Operation) else after
        sides = {id(node): (before, after) for node, before, after in points}
        found = {id(None): (fact, at_start)}
        for index, op in enumerate(block.ops):
            fact = at_start if index == 0 else fact
            found[id(op)] = sides.get(id(op), (fact, fact))
            fact = found[id(op)][1]
        return found
