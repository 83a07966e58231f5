"""Ops with regions that control runs through, such as `scf.if` and `scf.for`.

Such an op has edges into its regions, and the `Yield` that ends a region has edges to another region
or to the point after the op. All edges of one op pass the same values, which are its last operands.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import Block, Operation, Region, SSAValue

from . import raw
from .models import Edge, HasEdges, Terminator
from .registry import MODELS


@dataclass(frozen=True, eq=False)
class Structured(HasEdges):
    """An O/O op whose regions run as its edges say, and which does nothing else."""

    own_operands: int = 0
    """How many of its first operands no edge carries."""
    selects: bool = False
    """Its edges have a selector."""
    runs_once: bool = False
    """It runs at most one region, once."""
    always_ends: bool = True
    has_single_blocks: bool = True

    def inputs(self, op: Operation) -> Sequence[SSAValue]:
        return tuple(raw.operands(op))[: self.own_operands]

    def passed(self, op: Operation) -> Sequence[SSAValue]:
        return tuple(raw.operands(op))[self.own_operands :]

    @abstractmethod
    def exits(self, op: Operation, terminator: Operation) -> list[Edge]:
        """The edges of a `Yield` in one of the regions of `op`."""

    @abstractmethod
    def enclose(self, region: Region, last: Block, results: Sequence[SSAValue]) -> Operation:
        """One op that runs `region`, and gives `results` when control falls out of its block `last`."""

    def complete(self, op: Operation) -> None:
        """Fill any region that `op` leaves out, so that it can be given results."""

    def refusal(self, op: Operation) -> str | None:
        """Why this model does not describe `op`, if it does not."""
        return None

    def parameters(self, entry: Block) -> Sequence[SSAValue]:
        """The arguments of a region that edges pass values to."""
        return raw.arguments(entry)


class Bounds(NamedTuple):
    counter: SSAValue
    start: SSAValue
    stop: SSAValue
    step: SSAValue


class Counted(Structured):
    """Runs its body while a counter, which goes up by a positive step, is less than a signed bound."""

    def bounds(self, op: Operation) -> Bounds:
        return Bounds(op.regions[0].block.args[0], *self.inputs(op))

    def parameters(self, entry: Block) -> Sequence[SSAValue]:
        return raw.arguments(entry)[1:]

    def edges(self, op: Operation) -> list[Edge]:
        return [Edge(op, target, self.passed(op)) for target in (op.regions[0].block, op)]

    def exits(self, op: Operation, terminator: Operation) -> list[Edge]:
        return [Edge(terminator, target, raw.operands(terminator)) for target in (op.regions[0].block, op)]


@dataclass(frozen=True, eq=False)
class Yield(Terminator):
    """Ends a region of a `Structured` op, whose model says where control goes."""

    selects: bool = False
    """Its first operand is the selector of its edges."""

    def inputs(self, op: Operation) -> Sequence[SSAValue]:
        return tuple(raw.operands(op))[: self.selects]

    def edges(self, op: Operation) -> list[Edge]:
        return exits(op.parent_op(), op)


def exits(holder: Operation | None, terminator: Operation) -> list[Edge]:
    """The edges of a `Yield`, as if it were in a region of `holder`."""
    if holder is not None and isinstance(model := MODELS[type(holder)], Structured):
        return model.exits(holder, terminator)
    return []


def loop_entered(edge: Edge) -> Bounds | None:
    """The bounds of the `Counted` loop whose body this edge goes to, if it goes to one."""
    loop = edge.target.parent_op() if isinstance(edge.target, Block) else None
    model = None if loop is None else MODELS[type(loop)]
    return model.bounds(loop) if loop is not None and isinstance(model, Counted) else None


def runs_within(op: Operation, region: Region | None) -> bool:
    """Whether `op` is in `region`, with nothing but `Structured` ops between them."""
    while (parent := op.parent_region()) is not region:
        if parent is None or parent.parent is None or not isinstance(MODELS[type(parent.parent)], Structured):
            return False
        op = parent.parent
    return True


def is_in_scope(value: SSAValue, at: Operation) -> bool:
    """Whether a value whose definition dominates `at` can be used there. It ends with its region."""
    owner = value.owner
    return runs_within(at, owner.parent if isinstance(owner, Block) else owner.parent_region())


def senders(op: Operation) -> list[tuple[Operation, HasEdges]]:
    """A `Structured` op and the `Yield`s of its regions, each with its model."""
    last_ops = (raw.last_op(block) for region in op.regions for block in raw.blocks_in(region))
    models = ((each, MODELS[type(each)]) for each in (op, *last_ops) if each is not None)
    return [(each, model) for each, model in models if each is op or isinstance(model, Yield)]  # pyright: ignore
