"""What `hoopl-optimize` does to a function, in what order, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Operation

from ..dataflow import Editor
from .calls import remove_dead_code_and_calls
from .cse import share_values
from .dead_loops import remove_dead_loops
from .dead_stores import remove_dead_stores
from .flatten import first_nested, flatten
from .fold_ranges import fold_ranges
from .forwarding import forward_memory
from .joins import copy_joins
from .licm import hoist_invariants
from .relations import fold_relations
from .rotation import rotate_loops
from .selects import select_arms
from .simplify_cfg import simplify_blocks
from .sink import sink_ops
from .split_cells import split_cells
from .surroundings import Optimization, Surroundings
from .switches import join_tests
from .tail_calls import loop_tail_calls
from .tidy_blocks import tidy_blocks
from .to_ssa import to_ssa
from .unroll import unroll_loops


class Step(NamedTuple):
    name: str
    run: Optimization | None
    """None for the rules and the inliner, which have a phase."""
    wakes: str = ""
    """The steps that a change by this one may give work to."""
    waits: bool = False
    """It copies code or is slow, so it waits until the steps before it have nothing to do."""


class Before(NamedTuple):
    first: str
    second: str
    why: str


def _flatten(function: Operation, surroundings: Surroundings) -> bool:
    """As a pass it is a lowering. Here it is a choice, and so spends fuel."""
    first = first_nested(function.regions[0])
    if is_flattened := first is not None and Editor(function).may("flatten the function", first):
        flatten(function)
    return is_flattened


def _tidy(function: Operation, surroundings: Surroundings) -> bool:
    tidy_blocks(editor := Editor(function))
    return editor.count > 0


PREPARATION = (
    Step("to-ssa", to_ssa),
    Step("flatten", _flatten),
    Step("tidy", _tidy),
    Step("tail-calls", loop_tail_calls),
)
"""Once for each function, before any is inlined."""

_LOOPS = "dead-loops unroll rotate licm"
_MEMORY = "split-cells forward dead-stores"

PIPELINE = (
    Step("rules", None, wakes=f"simplify-cfg cse relations ranges {_MEMORY} {_LOOPS}"),
    Step("simplify-cfg", simplify_blocks, wakes=f"rules cse {_LOOPS}"),
    Step("cse", share_values, wakes="rules simplify-cfg split-cells forward licm dead-stores"),
    Step("split-cells", split_cells, wakes="rules cse"),
    Step("forward", forward_memory, wakes="rules cse licm dead-stores"),
    Step("relations", fold_relations, wakes="rules simplify-cfg", waits=True),
    Step("dead-loops", remove_dead_loops, wakes="dead-code simplify-cfg"),
    Step("unroll", unroll_loops, wakes=f"rules simplify-cfg cse unroll {_MEMORY}", waits=True),
    Step("rotate", rotate_loops, wakes="rules simplify-cfg cse licm", waits=True),
    Step("licm", hoist_invariants, wakes="cse dead-loops", waits=True),
    Step("ranges", fold_ranges, wakes="rules simplify-cfg", waits=True),
    Step("dead-stores", remove_dead_stores, wakes="dead-code split-cells dead-loops", waits=True),
    Step("dead-code", remove_dead_code_and_calls, wakes="simplify-cfg dead-loops"),
)
"""Swept from the top for as long as a step is awake."""

FINISH = (Step("join-tests", join_tests), Step("sink", sink_ops), Step("copy-joins", copy_joins))
"""Once for each function, when no more is inlined."""

SMALL_FINISH = (FINISH[0], Step("select-arms", select_arms), Step("share-again", share_values))
"""In its place, where the code is to stay small."""

EARLY = PIPELINE[:2]
"""All that runs before the last phase of the rules. The rest would hide what they look for."""

# These never reorder the tables. They stop an edit to one from costing us quietly.
ORDER = (
    Before("to-ssa", "rules", why="rules do not see through variables"),
    Before("to-ssa", "tail-calls", why="a result that passes through a variable is not seen to be returned"),
    Before("flatten", "tail-calls", why="a call in a region is not seen to be followed by a return"),
    Before("flatten", "rotate", why="only a loop of blocks can be rotated"),
    Before("tail-calls", "rules", why="a function that is still recursive is not inlined"),
    Before("rules", "cse", why="a rule does not fire if an inner op of its left side has become shared"),
    Before("rules", "split-cells", why="a buffer escapes until the calls that it is passed to are inlined"),
    Before("cse", "forward", why="two addresses are the same only if their indices are one value"),
    Before("unroll", "rotate", why="a guard for a loop that then goes is a waste of the budget"),
    Before("rotate", "licm", why="a load or a division can leave only a loop that is sure to run it"),
    Before("rotate", "ranges", why="ranges often decide the guard that rotation adds"),
    Before("forward", "dead-stores", why="a store is dead once its loads have been forwarded"),
    Before("dead-stores", "dead-code", why="a store that goes leaves its address and its value unused"),
    Before("relations", "licm", why="a block before a loop hides what its guard says of the first trip"),
    Before("dead-loops", "unroll", why="a loop that can simply go need not be run"),
    Before("licm", "copy-joins", why="a loop whose test has been copied has no block that each trip passes"),
    Before("rotate", "join-tests", why="a loop whose exit is one case among many is not counted"),
    Before("cse", "sink", why="an op that has sunk into one arm is no longer there for the other"),
)


def check_order(steps: Sequence[Step], order: Sequence[Before]) -> None:
    """Raise a `ValueError`, with the reason, if `steps` break a constraint or name one that is not there."""
    position = {step.name: index for index, step in enumerate(steps)}
    named = {name for rule in order for name in rule[:2]} | {
        name for step in steps for name in step.wakes.split()
    }
    if unknown := named - position.keys():
        raise ValueError(f"there is no step called {', '.join(sorted(unknown))}")
    for first, second, why in order:
        if position[first] >= position[second]:
            raise ValueError(f"{first} must run before {second}: {why}")


check_order((*PREPARATION, *PIPELINE, *FINISH), ORDER)
