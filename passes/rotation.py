"""Loop rotation: a copy of the test at the head guards the loop, and the test itself comes last.

That saves a jump on each trip, and the body is then sure to run once the loop is entered.
"""

from xdsl.ir import Block, Operation

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import detour, retarget, set_ways, terminator, ways
from ..semantics import raw
from .cloning import Temporaries, copy_block, cost_of_copy
from .loops import Loop, Loops
from .surroundings import Surroundings

MAX_HEAD = 16
"""The ops of a head that may be copied."""


def rotate_loops(function: Operation, surroundings: Surroundings) -> bool:
    editor, loops = Editor(function), Loops(function)
    if not (loops.loops and loops.graph.has_known_edges):
        return False
    # Outer loops come first, so a new block with an edge to a head is outside that head's loop.
    with Temporaries(function) as temporaries:
        for loop, head, inward in [found for loop in loops.loops if (found := _rotatable(loops, loop))]:
            cost = cost_of_copy([head], MAX_HEAD)
            if (
                cost is None
                or not surroundings.for_blocks.take(cost + 1)
                or not editor.may("rotate a loop", head)
            ):
                continue
            edges = ways(test := terminator(head))
            # If that is the head of an inner loop, the two loops must not come to share it.
            if edges[inward][0].has_more_than_one_use():
                edges[inward] = detour(test, *edges[inward], editor.build), ()
                set_ways(test, edges, editor.build)
            temporaries.isolate([head])
            entries = loops.entries(loop)
            guard = copy_block(head, after=head.prev_block or head)
            for entry in entries:
                retarget(entry, head, guard)
    return editor.count > 0


def _rotatable(loops: Loops, loop: Loop) -> tuple[Loop, Block, int] | None:
    """The loop, its head, and the index of the one edge from there that stays in the loop."""
    head = loop.head
    if not (
        loop.is_natural and isinstance(head, Block) and isinstance(sem.model_of(terminator(head)), sem.Branch)
    ):
        return None
    targets = raw.successors(terminator(head))
    inward = [index for index, target in enumerate(targets) if loop.holds(loops.at(target))]
    is_rotated = any(loops.leaves(latch, loop) for latch in loops.latches(loop))
    return (loop, head, inward[0]) if len(inward) == 1 < len(targets) and not is_rotated else None
