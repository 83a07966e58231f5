"""Edits of blocks and `Structured` ops that a commit is made of."""

from collections.abc import Collection, Iterable, Sequence

from xdsl.ir import Block, Operation, SSAValue

from ..semantics import Terminator, model_of, raw
from ..semantics.structured import senders


def drop_parameters(owners: Iterable[Block | Operation], dropped: Collection[int]) -> None:
    """Remove values, given by their ids, with the operands that edges pass to them."""
    labels: list[Block] = []
    for owner in owners:
        if isinstance(owner, Block):
            labels.append(owner)
        elif owner.parent is not None:
            _thin(owner, dropped)
    for op in {id(op): op for label in labels for op in raw.users(label) if op.parent}.values():
        model = model_of(op)
        assert isinstance(model, Terminator)
        ways = zip(raw.successors(op), model.edge_arguments(op))
        model.set_edge_arguments(
            op, [_kept(values, raw.arguments(target), dropped) for target, values in ways]
        )
    for label in labels:
        raw.drop_values(label, dropped)


def _kept(
    values: Sequence[SSAValue], parameters: Sequence[SSAValue], gone: Collection[int]
) -> list[SSAValue]:
    return [value for value, parameter in zip(values, parameters) if id(parameter) not in gone]


def _thin(op: Operation, dropped: Collection[int]) -> None:
    """An operand may feed both a loop's argument and its result, and then all three go or none does."""
    edges = [(sender, model, model.edges(sender)) for sender, model in senders(op)]
    gone: set[int] = set()
    for _, _, ways in edges:
        for fed in zip(*(edge.parameters for edge in ways)):
            if all(id(value) in dropped for value in fed):
                gone.update(map(id, fed))
    gone.update(id(result) for result in op.results if len(edges) == 1 and id(result) in dropped)
    for sender, model, ways in edges:
        if ways[0].arguments:
            sender.operands = [*model.inputs(sender), *_kept(ways[0].arguments, ways[0].parameters, gone)]
    for owner in (op, *(region.first_block for region in op.regions)):
        if owner is not None:
            raw.drop_values(owner, gone)


def inline(entry: Block, op: Operation) -> Sequence[SSAValue]:
    """Move the ops of the region of `op` that starts at `entry` to before it, and give what they yield."""
    last = entry.last_op
    assert last is not None
    values = tuple(last.operands)
    raw.erase(last)
    for inner in raw.take_ops(entry):
        raw.insert_before(op, inner)
    return values
