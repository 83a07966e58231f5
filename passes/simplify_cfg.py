"""Simplifies the graph of blocks."""

from xdsl.ir import Operation

from ..dataflow import Editor
from .rotation import rotate_loops
from .surroundings import Surroundings, function_pass
from .switches import join_tests
from .threading import thread_jumps
from .tidy_blocks import tidy_blocks

MAX_ROUNDS = 4
"""Of threading. Each may show the next a branch to decide."""


def simplify_blocks(function: Operation, surroundings: Surroundings) -> bool:
    editor = Editor(function)
    tidy_blocks(editor)
    for _ in range(MAX_ROUNDS):
        if not thread_jumps(editor, surroundings):
            break
        tidy_blocks(editor)
    return editor.count > 0


def _rotate_and_tidy(function: Operation, surroundings: Surroundings) -> bool:
    return rotate_loops(function, surroundings) and simplify_blocks(function, surroundings)


SimplifyCFG = function_pass("hoopl-simplify-cfg", simplify_blocks, _rotate_and_tidy, join_tests)
