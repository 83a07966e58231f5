"""Makes selects of the short arms of a branch."""

from xdsl.ir import Block, Operation

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import (
    erase_blocks,
    reached_and_not,
    regions_of,
    terminator,
    ways,
)
from ..semantics import raw
from ..semantics.builder import Way
from ..semantics.registry import MODELS
from .surroundings import Surroundings
from .tidy_blocks import jump_instead, tidy_blocks

MAX_SPECULATED, MAX_SELECTS = 4, 3
"""The ops of both arms that come to run on either path, and the values that they may choose."""


def select_arms(function: Operation, surroundings: Surroundings) -> bool:
    """It makes the code smaller, though more of it runs."""
    editor = Editor(function)
    for region in regions_of(editor.body):
        for block in reached_and_not(region)[0] if region.first_block else ():
            if block.parent is not None and isinstance(MODELS[type(terminator(block))], sem.Conditional):
                _select(editor, terminator(block))
    if editor.count:
        tidy_blocks(editor)
    return editor.count > 0


def _select(editor: Editor, branch: Operation) -> None:
    (arm, (target, yes)), (other_arm, (other_target, no)) = map(_through_arm, ways(branch))
    arms = [each for each in (arm, other_arm) if each is not None]
    ops = [op for each in arms for op in raw.ops_in(each)[:-1] if not isinstance(MODELS[type(op)], sem.Label)]
    if not arms or target is not other_target:
        return
    differing = [at for at, value in enumerate(yes) if value is not no[at]]
    cost = sum(not isinstance(MODELS[type(op)], sem.Literal) for op in ops)
    # Where other edges meet these, each select comes on top of an argument that stays.
    if cost > MAX_SPECULATED or len(differing) > (MAX_SELECTS if len(raw.users(target)) == 2 else len(arms)):
        return
    selects = [op for at in differing if (op := editor.build.select(branch.operands[0], yes[at], no[at]))]
    if len(selects) < len(differing) or not editor.may("select in place of arms", branch):
        for op in selects:
            op.drop_all_references()
        return
    for op in ops:
        raw.detach(op)
    for op in (*ops, *selects):
        raw.insert_before(branch, op)
    chosen = {at: op.results[0] for at, op in zip(differing, selects)}
    jump_instead(branch, (target, [chosen.get(at, value) for at, value in enumerate(yes)]), editor.build)
    erase_blocks(arms)


def _through_arm(way: Way) -> tuple[Block | None, Way]:
    """The target if it only computes and jumps, with where it goes. Otherwise None, and the way itself."""
    block = way[0]
    if block.args or not block.has_one_use() or not isinstance(MODELS[type(terminator(block))], sem.Jump):
        return None, way
    for op in raw.ops_in(block)[:-1]:
        model = MODELS[type(op)]
        if not isinstance(model, sem.Literal | sem.Label | sem.Compute | sem.Plain) or op.regions:
            return None, way
        if model.reads or model.writes or model.undefined or model.fails:
            return None, way
    return block, ways(terminator(block))[0]
