"""Moves arithmetic down to the one block that uses it, if that is behind a branch or after a loop."""

from typing import cast

from xdsl.ir import Block, Operation

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import first_op
from ..semantics import raw
from ..semantics.registry import MODELS
from .loops import Loops
from .surroundings import Surroundings, function_pass


def sink_ops(function: Operation, surroundings: Surroundings) -> bool:
    editor, loops = Editor(function), Loops(function)
    # Users move first, so that what feeds them can follow.
    for start in reversed(loops.in_order(loops.graph.starts)):
        loop = loops.at(start)
        for op in reversed(loops.graph.segment(start).ops):
            model = MODELS[type(op)]
            if not isinstance(model, sem.Compute | sem.Plain) or model.reads or op.regions:
                continue
            homes = {id(user.parent): user.parent for result in op.results for user in raw.users(result)}
            if (
                len(homes) != 1
                or (home := cast(Block, next(iter(homes.values())))) is op.parent
                or id(home) not in loops.ranks
            ):
                continue
            there = loops.at(home)
            is_rarer = _is_behind_branch(home) if there is loop else there is None or there.holds(loop)
            if is_rarer and model.is_removable(op, sem.literal) and editor.may("sink to its use", op):
                raw.move_before(first_op(home), op)
    return editor.count > 0


def _is_behind_branch(block: Block) -> bool:
    sender = block.get_user_of_unique_use() if block.prev_block is not None else block.parent_op()
    model = None if sender is None else sem.model_of(sender)
    return isinstance(model, sem.Branch) or (isinstance(model, sem.Structured) and model.selects)


Sink = function_pass("hoopl-sink", sink_ops)
