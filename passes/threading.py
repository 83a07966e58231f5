"""Jump threading: an edge that decides the branch of its target goes to a copy that has no branch."""

from collections.abc import Iterator
from typing import cast

from xdsl.ir import Block, Operation

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import retarget, senders_to, terminator, ways
from ..semantics import raw
from ..semantics.registry import MODELS
from .cloning import Temporaries, copy_block, cost_of_copy
from .evaluation import Path
from .loops import Loops
from .surroundings import Surroundings
from .tidy_blocks import jump_instead

MAX_THREADED = 8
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


def _edges_to(block: Block, sender: Operation) -> Iterator[tuple[int, Path]]:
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
            known = Path()
            for each in (edge, *earlier):
                if each.selector is not None and each.value is not None:
                    known.set([each.selector], [each.value])
            known.set(raw.arguments(block), known.all(edge.arguments or ()))
            yield index, known
