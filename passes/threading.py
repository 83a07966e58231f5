"""Jump threading: an edge that decides the branch of its target goes to a copy that has no branch."""

from collections.abc import Iterator
from typing import cast

from xdsl.ir import Block, Operation

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import retarget, senders_to, terminator, ways
from ..semantics import raw
from ..semantics.models import MODELS
from .copying import Temporaries, copy_block, cost_of_copy
from .evaluation import Known
from .loops import Loops
from .surroundings import Surroundings
from .tidy_blocks import jump_instead, tidy_blocks

MAX_THREADED, MAX_JOIN = 8, 6
"""The ops of a block that may be copied."""
MAX_LOOK_BACK = 4
"""How many blocks before an edge are searched for a branch that tells something."""


def thread_jumps(editor: Editor, surroundings: Surroundings) -> bool:
    """One round. To copy the head of a loop would give the loop a second entry, so that is left out."""
    before, loops = editor.count, Loops(editor.function)
    if not loops.graph.has_known_edges:
        return False
    heads = {id(loop.head) for loop in loops.loops}
    with Temporaries(editor.function) as temporaries:
        for block in loops.in_order(loops.graph.starts):
            if isinstance(block, Block) and id(block) not in heads and block.has_more_than_one_use():
                _thread(editor, surroundings, temporaries, block)
    return editor.count > before


def _thread(editor: Editor, surroundings: Surroundings, temporaries: Temporaries, block: Block) -> None:
    branch = terminator(block)
    if (
        not isinstance(MODELS[type(branch)], sem.Branch)
        or (cost := cost_of_copy([block], MAX_THREADED)) is None
    ):
        return
    groups: dict[int, dict[Operation, set[int]]] = {}
    unfolded: dict[int, int] = {}
    ops = raw.ops_in(block)[:-1]
    for sender in senders_to(block):
        for index, known in _edges_to(block, sender):
            folded = sum(known.folds(op) and isinstance(MODELS[type(op)], sem.Compute) for op in ops)
            if (taken := known.taken(branch)) is not None:
                groups.setdefault(taken, {}).setdefault(sender, set()).add(index)
                unfolded[taken] = max(cost - folded, unfolded.get(taken, 0))
    for taken, senders in groups.items():
        if surroundings.for_blocks.take(unfolded[taken]) and editor.may("thread a jump", branch):
            temporaries.isolate([block])
            copy = copy_block(block, after=block)
            jump_instead(terminator(copy), ways(terminator(copy))[taken], editor.build)
            for sender, indices in senders.items():
                retarget(sender, block, copy, indices)


def copy_joins(function: Operation, surroundings: Surroundings) -> bool:
    """Saves a jump to a short block that ends in a branch or a return.

    That is done only after a call or a division. Other arms may yet become selects, which needs the join.
    """
    editor, loops = Editor(function), Loops(function)
    if not loops.graph.has_known_edges:
        return False
    heads = {id(loop.head) for loop in loops.loops}
    with Temporaries(function) as temporaries:
        for block in reversed(loops.in_order(loops.graph.starts)):
            if not isinstance(block, Block) or id(block) in heads or not block.has_more_than_one_use():
                continue
            cost = cost_of_copy([block], MAX_JOIN) if len(raw.successors(terminator(block))) <= 2 else None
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


def _edges_to(block: Block, sender: Operation) -> Iterator[tuple[int, Known]]:
    """The index of each edge, and what is known at its end."""
    earlier: list[sem.Edge] = []
    source = cast(Block, sender.parent)
    for _ in range(MAX_LOOK_BACK):
        if (use := source.get_unique_use()) is None or len(raw.successors(use.operation)) > 2:
            break
        earlier.append(sem.edges_of(use.operation)[use.index])
        source = cast(Block, use.operation.parent)
    for index, edge in enumerate(sem.edges_of(sender)):
        if edge.target is block:
            known = Known()
            for each in (edge, *earlier):
                if each.selector is not None and each.value is not None:
                    known.set([each.selector], [each.value])
            known.set(raw.arguments(block), known.all(edge.arguments or ()))
            yield index, known
