"""Removes a loop of blocks that is sure to end, has no effect and gives no value."""

from typing import cast

from xdsl.ir import Block, Operation, Region

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import block_like, erase_blocks, regions_of, retarget, terminator, ways
from ..semantics import raw
from ..semantics.builder import Way
from .counted_loops import is_counted
from .effects import Effects, own_effects
from .loops import Loop, Loops
from .surroundings import Surroundings, function_pass
from .tidy_blocks import remove_unreached


def remove_dead_loops(function: Operation, surroundings: Surroundings) -> bool:
    editor, busy = Editor(function), set[Loop | None]()
    loops = loops_to_remove(editor)
    if not (loops.loops and loops.graph.has_known_edges):
        return False
    for loop in reversed(loops.loops):
        ops = (op for start in loop.own for op in loops.graph.segment(start).ops)
        if loop in busy or not all(_is_idle(op, surroundings) for op in ops) or not is_counted(loops, loop):
            busy.update((loop, loop.parent))
    pending = [loop for loop in loops.loops if loop.parent is None]
    while pending:
        loop = pending.pop()
        blocks = [] if loop in busy else cast(list[Block], [*loop.nodes()])
        if blocks and (way := _only_way_out(blocks)) is not None and editor.may("remove a loop", blocks[0]):
            head = blocks[0]
            skip = block_like(head)
            raw.append(skip, editor.build.jump(*way))
            cast(Region, head.parent).insert_block_before(skip, head)
            for entry in loops.entries(loop):
                retarget(entry, head, skip)
            erase_blocks(blocks)
        else:
            pending += loop.children
    return editor.count > 0


def loops_to_remove(editor: Editor) -> Loops:
    """The function's loops, with no block that could jump into the middle of one."""
    loops = Loops(editor.function)
    if not loops.loops or len(loops.reached) == len(loops.graph.starts):
        return loops
    for region in regions_of(editor.body):
        if region.first_block is not None:
            remove_unreached(editor, region)
    return Loops(editor.function)


def _is_idle(op: Operation, surroundings: Surroundings) -> bool:
    is_structure = op.regions or isinstance(sem.model_of(op), sem.Yield)
    return not is_structure and not own_effects(op, surroundings.effects) & ~Effects.READS


def _only_way_out(blocks: list[Block]) -> Way | None:
    """None if there are several, or if any value of these blocks is needed after them."""
    inside = set(map(id, blocks))
    values = [
        v for block in blocks for v in (*block.args, *(r for op in raw.ops_in(block) for r in op.results))
    ]
    exits = {
        (to, tuple(passed))
        for block in blocks
        for to, passed in ways(terminator(block))
        if id(to) not in inside
    }
    if len(exits) != 1 or any(id(user.parent) not in inside for value in values for user in raw.users(value)):
        return None
    (way,) = exits
    return way if set(way[1]).isdisjoint(values) else None


DeadLoops = function_pass("hoopl-dead-loops", remove_dead_loops)
