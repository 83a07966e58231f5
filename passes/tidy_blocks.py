"""Makes a graph smaller without copying code: folds branches, forwards edges and merges blocks."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import (
    erase_blocks,
    first_op,
    insert_at,
    reached_and_not,
    regions_of,
    replace_terminator,
    set_ways,
    terminator,
    ways,
)
from ..semantics import raw
from ..semantics.builder import Way
from ..semantics.registry import MODELS, operation_of


def tidy_blocks(editor: Editor) -> None:
    for region in regions_of(editor.body):
        before = None
        while before != editor.count and region.first_block is not region.last_block:
            before = editor.count
            _tidy(editor, region)


def remove_unreached(editor: Editor, region: Region) -> list[Block]:
    """Gives the other blocks, in postorder."""
    order, unreached = reached_and_not(region)
    if unreached and editor.may("remove unreachable blocks", unreached[0]):
        erase_blocks(unreached)
    return order


def _tidy(editor: Editor, region: Region) -> None:
    order = remove_unreached(editor, region)
    # From the end, an edge is forwarded to a block that has had its turn. From the start, an op moves once.
    for block in order:
        if block.parent is not None and isinstance(MODELS[type(op := terminator(block))], sem.Terminator):
            _forward(editor, op)
            _fold(editor, op)
    for block in reversed(order):
        while block.parent is not None and _absorb_target(editor, block):
            pass


def _forward(editor: Editor, op: Operation) -> None:
    if not any(map(_only_jumps, raw.successors(op))):
        return
    old = ways(op)
    new = [_past_jumps(op, way) for way in old]
    if any(a[0] is not b[0] for a, b in zip(old, new)) and editor.may("skip blocks that only jump", op):
        set_ways(op, new, editor.build)
        _erase_unused([target for target, _ in old])


def _only_jumps(block: Block) -> bool:
    jump = terminator(block)
    if not isinstance(MODELS[type(jump)], sem.Jump) or first_op(block) is not jump:
        return False
    return all(use.operation is jump for argument in raw.arguments(block) for use in argument.uses)


def _past_jumps(op: Operation, way: Way) -> Way:
    seen, takes_arguments = set[int](), cast(sem.Terminator, MODELS[type(op)]).takes_arguments
    while _only_jumps(block := way[0]):
        seen.add(id(block))
        ((target, arguments),) = ways(terminator(block))
        if id(target) in seen or (not takes_arguments and len(arguments) != len(way[1])):
            break
        if any(isinstance(value, OpResult) and value.op is op for value in arguments):
            break
        way = target, _substituted(arguments, way)
    return way


def _substituted(values: Sequence[SSAValue], way: Way) -> list[SSAValue]:
    """What values of the target are on this edge."""
    passed = dict(zip(map(id, raw.arguments(way[0])), way[1]))
    return [passed.get(id(value), value) for value in values]


def _erase_unused(blocks: list[Block]) -> None:
    """Only those that define nothing for others. The rest go when the unreachable blocks do."""
    while blocks:
        block = blocks.pop()
        if block.parent is not None and block.first_use is None and _only_jumps(block):
            blocks += raw.successors(terminator(block))
            erase_blocks([block])


def _fold(editor: Editor, op: Operation) -> None:
    model = MODELS[type(op)]
    if not isinstance(model, sem.Branch):
        return
    selector, targets = model.selector(op), raw.successors(op)
    if (constant := sem.literal(selector)) is not None:
        _jump_instead(editor, "take the decided edge", op, ways(op)[model.taken(op, constant)])
    elif all(target is targets[0] for target in targets):
        first, *others = ways(op)
        differing = {
            at for _, values in others for at, value in enumerate(values) if not _same(value, first[1][at])
        }
        if not differing:
            _jump_instead(editor, "join equal edges", op, first)
        elif len(differing) == 1 and isinstance(model, sem.Conditional) and len(raw.users(first[0])) == 2:
            _select_instead(editor, op, selector, *differing)
    elif (negated := _negated(selector)) is not None and isinstance(model, sem.Conditional):
        _swap_edges(editor, op, selector, negated)


def _swap_edges(editor: Editor, op: Operation, selector: SSAValue, negated: SSAValue) -> None:
    if editor.may("swap the edges of a negated test", op):
        raw.set_operands(op, [negated, *tuple(raw.operands(op))[1:]])
        set_ways(op, ways(op)[::-1], editor.build)
        erase_if_dead([selector])


def _same(a: SSAValue, b: SSAValue) -> bool:
    """If they are equal constants, either will do on all the edges of one terminator."""
    return a is b or ((constant := sem.literal(a)) is not None and constant == sem.literal(b))


def _negated(value: SSAValue) -> SSAValue | None:
    if isinstance(value, OpResult) and operation_of(value.op) == "xor":
        a, b = raw.operands(value.op)
        return a if sem.literal(b) == 1 else b if sem.literal(a) == 1 else None
    return None


def _jump_instead(editor: Editor, edit: str, op: Operation, way: Way) -> None:
    if editor.may(edit, op):
        jump_instead(op, way, editor.build)


def jump_instead(op: Operation, way: Way, build: sem.OpBuilder) -> None:
    operands = list(raw.operands(op))
    replace_terminator(op, build.jump(*way))
    erase_if_dead(operands)


def _select_instead(editor: Editor, op: Operation, condition: SSAValue, at: int) -> None:
    (target, yes), (_, no) = ways(op)
    if (select := editor.build.select(condition, yes[at], no[at])) is None:
        return
    insert_at(op, select)
    if editor.may("select in place of a branch", op):
        jump_instead(op, (target, [*yes[:at], *select.results, *yes[at + 1 :]]), editor.build)
    else:
        raw.erase(select)


def erase_if_dead(values: list[SSAValue]) -> None:
    """The arithmetic that fed only what has just gone."""
    while values:
        value = values.pop()
        if isinstance(value, OpResult) and (op := value.op).parent is not None:
            model = MODELS[type(op)]
            is_pure = isinstance(model, sem.Compute | sem.Literal) and model.is_removable(op, sem.literal)
            if is_pure and all(result.first_use is None for result in op.results):
                values += raw.operands(op)
                raw.erase(op)


def _absorb_target(editor: Editor, block: Block) -> bool:
    """Merge a block that only this one jumps to, or take over a return."""
    jump = terminator(block)
    if not isinstance(MODELS[type(jump)], sem.Jump):
        return False
    (way,) = ways(jump)
    target, first = way[0], first_op(way[0])
    is_cycle = target is block or any(value.owner is target for value in way[1])  # If so, nothing reaches it.
    if target.has_one_use() and not is_cycle and editor.may("merge blocks", jump):
        raw.erase(jump)
        raw.replace_uses(raw.arguments(target), dict(zip(map(id, raw.arguments(target)), way[1])))
        raw.move_tail(first, block)
        erase_blocks([target])
        return True
    if isinstance(MODELS[type(first)], sem.Return) and editor.may("return in place of a jump", jump):
        replace_terminator(jump, raw.clone(first, _substituted(raw.operands(first), way)))
    return False
