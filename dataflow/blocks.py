"""Reading and editing the edges between blocks, for any terminator with a model."""

from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar, cast

from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from ..semantics import Global, Label, Literal, Null, OpBuilder, Structured, Terminator, raw
from ..semantics.builder import Way
from ..semantics.registry import MODELS
from .order import depth_first

FREE = (Literal, Global, Null)
"""The kinds of op that have no operands and cost nothing."""
OpT = TypeVar("OpT", bound=Operation)


def terminator(block: Block) -> Operation:
    return cast(Operation, raw.last_op(block))


def first_op(block: Block) -> Operation:
    """The first that is not a label."""
    first = cast(Operation, block.first_op)
    return cast(Operation, first.next_op) if isinstance(MODELS[type(first)], Label) else first


def insert_at(anchor: Operation, op: OpT) -> OpT:
    """Put `op` before `anchor`, with the same place in the source."""
    op.location = anchor.location
    raw.insert_before(anchor, op)
    return op


def hoist_if_free(value: SSAValue, entry: Block) -> bool:
    """Define `value` at the function's `entry` if that costs nothing, as for a constant."""
    if not isinstance(value, OpResult) or not isinstance(MODELS[type(value.op)], FREE):
        return False
    if value.op is not (first := first_op(entry)):
        raw.move_before(first, value.op)
    return True


def ways(op: Operation) -> list[Way]:
    return list(zip(raw.successors(op), cast(Terminator, MODELS[type(op)]).edge_arguments(op)))


def set_ways(op: Operation, new: Sequence[Way], build: OpBuilder) -> None:
    """An edge that cannot carry its arguments gets a block of its own."""
    model = cast(Terminator, MODELS[type(op)])
    if not model.takes_arguments:
        sizes = model.edge_sizes(op)
        new = [way if len(way[1]) == size else (detour(op, *way, build), ()) for way, size in zip(new, sizes)]
    raw.set_successors(op, [target for target, _ in new])
    model.set_edge_arguments(op, [arguments for _, arguments in new])


def senders_to(block: Block) -> list[Operation]:
    """The terminators with an edge to `block`, each once, oldest first."""
    return list(dict.fromkeys(reversed(raw.users(block))))


def retarget(op: Operation, old: Block, new: Block, indices: Collection[int] | None = None) -> None:
    """Send the edges of `op` that go to `old`, or only those with these indices, to `new`."""
    op.successors = [
        new if target is old and (indices is None or index in indices) else target
        for index, target in enumerate(raw.successors(op))
    ]


def block_like(block: Block) -> Block:
    """An empty block with the same names and argument types, in no region."""
    new = Block(arg_types=[raw.type_of(argument) for argument in raw.arguments(block)])
    for source, copy in zip((block, *raw.arguments(block)), (new, *raw.arguments(new))):
        raw.copy_name(source, copy)
    return new


def detour(op: Operation, target: Block, arguments: Sequence[SSAValue], build: OpBuilder) -> Block:
    """A new block after that of `op`, which jumps to `target`."""
    block, source = Block(), cast(Block, op.parent)
    raw.append(block, jump := build.jump(target, arguments))
    jump.location = op.location
    cast(Region, source.parent).insert_block_after(block, source)
    return block


def replace_terminator(old: Operation, new: Operation) -> None:
    new.location = old.location
    raw.insert_before(old, new)
    raw.erase(old)


def reached_and_not(region: Region) -> tuple[list[Block], list[Block]]:
    """The blocks that its entry reaches, in postorder, and the others."""
    blocks = raw.blocks_in(region)
    numbers = {id(block): number for number, block in enumerate(blocks)}
    successors = [[numbers[id(target)] for target in raw.successors(terminator(block))] for block in blocks]
    order = depth_first(successors, [0]).postorder
    return [blocks[n] for n in order], [blocks[n] for n in sorted(set(range(len(blocks))).difference(order))]


def erase_blocks(blocks: Sequence[Block]) -> None:
    for block in blocks:
        cast(Region, block.parent).detach_block(block).drop_all_references()


def regions_of(body: Region) -> Iterator[Region]:
    """A function's body, and the regions of the `Structured` ops in it."""
    pending = [body]
    while pending:
        yield (region := pending.pop())
        for block in raw.blocks_in(region):
            for op in raw.ops_in(block):
                if op.regions and isinstance(MODELS[type(op)], Structured):
                    pending += op.regions
