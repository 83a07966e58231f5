"""Copies blocks, and keeps the function in SSA form.

A value that is used outside the blocks that get copied will have several definitions. So it first goes
into a variable of our own, which each copy writes, and `promote` then finds where the copies meet.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import cast

from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition, operand_def, result_def

from .. import semantics as sem
from ..dataflow.blocks import FREE, block_like, first_op, hoist_if_free, terminator
from ..semantics import raw
from ..semantics.registry import MODELS
from .to_ssa import promote


@irdl_op_definition
class _CellOp(IRDLOperation):
    name = "temporary.cell"
    cell = result_def()


@irdl_op_definition
class _ReadOp(IRDLOperation):
    name = "temporary.read"
    cell, value = operand_def(), result_def()


@irdl_op_definition
class _WriteOp(IRDLOperation):
    name = "temporary.write"
    cell, value = operand_def(), operand_def()


sem.register(sem.Slot(lambda op: op.results[0].type, sealed=True), _CellOp)
sem.register(sem.Load(address=0, is_typed=True), _ReadOp)
sem.register(sem.Store(address=0, value=1, is_typed=True), _WriteOp)


class Temporaries:
    """Variables of any type, which last until the end of a `with` block."""

    def __init__(self, function: Operation):
        self.function = function
        self.cells: list[SSAValue] = []

    def __enter__(self) -> "Temporaries":
        return self

    def __exit__(self, *error: object) -> None:
        if self.cells:
            promote(self.function, self.cells)

    def declare(self, before: Operation, like: SSAValue) -> SSAValue:
        raw.insert_before(before, op := raw.create(_CellOp, (), (raw.type_of(like),)))
        raw.copy_name(like, op.cell)
        self.cells.append(op.cell)
        return op.cell

    def read(self, before: Operation, cell: SSAValue) -> SSAValue:
        raw.insert_before(before, op := raw.create(_ReadOp, (cell,), (raw.type_of(cell),)))
        return op.value

    def write(self, before: Operation, cell: SSAValue, value: SSAValue) -> None:
        raw.insert_before(before, raw.create(_WriteOp, (cell, value)))

    def isolate(self, blocks: Sequence[Block]) -> None:
        """Let no value of these blocks be used outside them."""
        region, inside = cast(Region, blocks[0].parent), set(map(id, blocks))
        entry = cast(Block, region.first_block)
        for block in blocks:
            for value in (*raw.arguments(block), *(r for op in raw.ops_in(block) for r in op.results)):
                users = _users_outside(value, region, inside)
                if users and not hoist_if_free(value, entry):
                    cell = self.declare(first_op(entry), value)
                    for user, top in users:
                        read = self.read(top, cell)
                        raw.set_operands(user, [read if v is value else v for v in raw.operands(user)])
                    self.write(terminator(block), cell, value)


def _users_outside(
    value: SSAValue, region: Region, inside: Collection[int]
) -> list[tuple[Operation, Operation]]:
    """Each with itself, or with the op of `region` that holds it."""
    found: list[tuple[Operation, Operation]] = []
    for user in dict.fromkeys(raw.users(value)):
        top = user
        while top.parent_region() is not region:
            top = cast(Operation, top.parent_op())
        if id(top.parent) not in inside:
            found.append((user, top))
    return found


def cost_of_copy(blocks: Iterable[Block], limit: int) -> int | None:
    """The ops of a copy, less constants and terminators. None if over `limit`, or if there can be none."""
    cost, blocks = 0, list(blocks)
    inside = set(map(id, blocks))
    for block in blocks:
        op = block.first_op
        while op is not None:
            model = MODELS[type(op)]
            if model is None or op.regions or isinstance(model, sem.Slot | sem.Yield):
                return None
            if op.next_op is not None:
                cost += not isinstance(op, _ReadOp | _WriteOp) and not isinstance(model, (*FREE, sem.Label))
            elif any(_users_outside(result, cast(Region, block.parent), inside) for result in op.results):
                return None  # There is no place for the write.
            if cost > limit:
                return None
            op = op.next_op
    return cost


def copy_block(block: Block, after: Block) -> Block:
    """A copy of an isolated block, with no label. It has the same successors."""
    copy = block_like(block)
    values = dict(zip(map(id, raw.arguments(block)), raw.arguments(copy)))
    for op in raw.ops_in(block):
        if not isinstance(MODELS[type(op)], sem.Label):
            new = raw.clone(
                op, [values.get(id(value), value) for value in raw.operands(op)], raw.successors(op)
            )
            values.update(zip(map(id, op.results), new.results))
            raw.append(copy, new)
    cast(Region, block.parent).insert_block_after(copy, after)
    return copy
