"""Makes one switch of a chain of tests on one value."""

from typing import NamedTuple, cast

from xdsl.ir import Block, Operation, OpResult, SSAValue

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import (
    erase_blocks,
    first_op,
    reached_and_not,
    regions_of,
    replace_terminator,
    terminator,
    ways,
)
from ..semantics import raw
from ..semantics.builder import Way
from ..semantics.registry import MODELS
from .surroundings import Surroundings
from .tidy_blocks import erase_if_dead


class _Choice(NamedTuple):
    """A branch, seen as a switch."""

    flag: SSAValue
    cases: dict[int, Way]
    default: Way


def join_tests(function: Operation, surroundings: Surroundings) -> bool:
    editor = Editor(function)
    for region in regions_of(editor.body):
        for block in reversed(reached_and_not(region)[0]) if region.first_block else ():
            if block.parent is not None and (choice := _choice(terminator(block))) is not None:
                _join_chain(editor, terminator(block), choice)
    return editor.count > 0


def _choice(op: Operation) -> _Choice | None:
    model = MODELS[type(op)]
    if not isinstance(model, sem.Branch):
        return None
    selector = model.selector(op)
    if not isinstance(model, sem.Conditional):
        cases = dict(reversed([*zip(model.cases(op), ways(op))]))  # Of equal cases the first is taken.
        default = cases.pop(None, None)
        return default and _Choice(selector, cast(dict[int, Way], dict(reversed(cases.items()))), default)
    test = selector.op if isinstance(selector, OpResult) else None
    compare = test and MODELS[type(test)]
    if test is not None and isinstance(compare, sem.Compare) and compare.predicate(test) in ("eq", "ne"):
        equal, different = ways(op)[:: 1 if compare.predicate(test) == "eq" else -1]
        for value, other in (test.operands, test.operands[::-1]):
            if isinstance(constant := sem.literal(other), int):
                return _Choice(value, {constant: equal}, different)
    return None


def _join_chain(editor: Editor, branch: Operation, choice: _Choice) -> None:
    flag, cases, default = choice
    links: list[Block] = []
    while (block := default[0]).has_one_use() and not block.args and _only_tests(block):
        if (following := _choice(terminator(block))) is None or following.flag is not flag:
            break
        links.append(block)
        cases.update((case, way) for case, way in following.cases.items() if case not in cases)
        default = following.default
    if not (links and cases) or (switch := editor.build.switch(flag, default, cases)) is None:
        return
    if not editor.may("join tests into a switch", branch):
        switch.drop_all_references()
        return
    for op in (
        op for block in links for op in raw.ops_in(block) if isinstance(MODELS[type(op)], sem.Literal)
    ):
        raw.move_before(branch, op)
    selector = branch.operands[0]
    replace_terminator(branch, switch)
    erase_blocks(links)
    erase_if_dead([selector])


def _only_tests(block: Block) -> bool:
    last, op = terminator(block), first_op(block)
    while op is not last:
        is_test = (
            op.results and last.operands and op.results[0] is last.operands[0] and op.results[0].has_one_use()
        )
        model = MODELS[type(op)]
        if not (isinstance(model, sem.Literal) or (is_test and isinstance(model, sem.Compare))):
            return False
        op = cast(Operation, op.next_op)
    return True
