"""Copies a short block in place of a jump to it."""

from typing import cast

from xdsl.ir import Block, Operation

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import retarget, senders_to, terminator
from ..semantics import raw
from ..semantics.registry import MODELS
from .cloning import Temporaries, copy_block, cost_of_copy
from .loops import Loops
from .surroundings import Surroundings
from .tidy_blocks import tidy_blocks

MAX_JOIN = 6
"""The ops of a block that may be copied."""


def copy_joins(function: Operation, surroundings: Surroundings) -> bool:
    """Only after a call or a division. LLVM may yet make selects of other arms, and that needs the join."""
    editor, loops = Editor(function), Loops(function)
    if not loops.graph.has_known_edges:
        return False
    heads = {id(loop.head) for loop in loops.loops}
    with Temporaries(function) as temporaries:
        for block in reversed(loops.in_order(loops.graph.starts)):
            if not isinstance(block, Block) or id(block) in heads or not block.has_more_than_one_use():
                continue
            # LLVM takes a loop with two latches for two loops, and may then vectorize one that ends at once.
            targets = raw.successors(terminator(block))
            is_latch = not heads.isdisjoint(map(id, targets))
            cost = cost_of_copy([block], MAX_JOIN) if len(targets) <= 2 and not is_latch else None
            for jump in senders_to(block) if cost is not None else ():
                is_wanted = isinstance(MODELS[type(jump)], sem.Jump) and _is_slow(cast(Block, jump.parent))
                if (
                    is_wanted
                    and block.has_more_than_one_use()
                    and surroundings.for_blocks.take(cost or 0)
                    and editor.may("copy a join", jump)
                ):
                    temporaries.isolate([block])
                    retarget(jump, block, copy_block(block, after=cast(Block, jump.parent)))
    if editor.count:
        tidy_blocks(editor)
    return editor.count > 0


def _is_slow(block: Block) -> bool:
    models = (MODELS[type(op)] for op in raw.ops_in(block))
    return any(
        isinstance(model, sem.Call) or (isinstance(model, sem.Compute) and model.undefined)
        for model in models
    )
