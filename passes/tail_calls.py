"""Turns a function's calls to itself into a loop, where it only returns what they give.

It may first combine that with another value, as in `n * f(n - 1)`. The loop then carries the product.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import erase_blocks, first_op, reached_and_not, terminator, ways
from ..semantics import raw
from ..semantics.constants import int_width
from ..semantics.registry import operation_of
from ..semantics.variables import cell_type, is_variable
from .surroundings import Surroundings, function_pass

_UNITS = {"add": 0, "mul": 1, "and": -1, "or": 0, "xor": 0}
"""The operations whose operands can be taken in any order, with the value that changes nothing."""
ACCUMULATOR_OPS = 3
"""About what it adds to carry a total."""
MAX_HOPS = 8
"""How many blocks may lie between a call and the return."""


class _TailCall(NamedTuple):
    call: Operation
    combine: Operation | None
    """The op that combines its result with `other`."""
    other: SSAValue | None


def loop_tail_calls(function: Operation, surroundings: Surroundings) -> bool:
    editor = Editor(function)
    name = editor.model.name(function)
    calls = [
        op
        for block in raw.blocks_in(editor.body)
        for op in raw.ops_in(block)
        if isinstance(model := sem.model_of(op), sem.Call) and model.callee(op) == name
    ]
    found = [tail for call in calls if (tail := _tail_call(call)) is not None]
    if not found or not editor.model.is_plain(function) or name in surroundings.reserved:
        return False
    combine = next((tail.combine for tail in found if tail.combine is not None), None)
    if combine is not None and not surroundings.for_blocks.take(ACCUMULATOR_OPS):
        combine = None
    if combine is not None and not all(sem.model_of(terminator(block)) for block in editor.body.blocks):
        combine = None  # There may be a way out that we cannot give the total to.
    found = [tail for tail in found if tail.combine is None or type(tail.combine) is type(combine)]
    if found := [tail for tail in found if editor.may("loop in place of a tail call", tail.call)]:
        _make_loop(editor, found)
    return bool(found)


def _tail_call(call: Operation) -> _TailCall | None:
    """Follow the call to a return, past jumps, constants and at most one op that combines its result."""
    names: dict[int, SSAValue] = {}
    results: Sequence[SSAValue] = tuple(call.results)
    combine = other = None
    op, hops = call, 0
    while hops <= MAX_HOPS:
        model = sem.model_of(op)
        operands = [names.get(id(value), value) for value in raw.operands(op)]
        if isinstance(model, sem.Return):
            is_same = [*map(id, operands)] == [*map(id, results)]
            return _TailCall(call, combine, other) if is_same else None
        if isinstance(model, sem.Jump) or (op is call and raw.successors(op)):
            ((target, values),) = ways(op)
            names.update([(id(a), names.get(id(v), v)) for a, v in zip(target.args, values)])
            op, hops = first_op(target), hops + 1
            continue
        if op is not call and not isinstance(model, sem.Literal):
            is_integer = len(results) == 1 and int_width(results[0].type)
            if combine is not None or not is_integer or operation_of(op) not in _UNITS:
                return None
            others = [value for value in operands if value is not results[0]]
            if len(others) != 1:
                return None
            combine, (other,), results = op, others, tuple(op.results)
        op = cast(Operation, op.next_op)
    return None


def _make_loop(editor: Editor, tails: Sequence[_TailCall]) -> None:
    build, entry = editor.build, cast(Block, editor.body.first_block)
    like = next((tail.combine for tail in tails if tail.combine is not None), None)
    head = _split_entry(editor, entry)
    parameters, start = raw.add_values(head, entry.arg_types), list[SSAValue](entry.args)
    renamed = dict(zip(map(id, entry.args), parameters))
    for old, new in zip(entry.args, parameters):
        raw.copy_name(old, new)
    raw.replace_uses(entry.args, renamed)

    def combined(before: Operation, total: Sequence[SSAValue], value: SSAValue | None) -> Sequence[SSAValue]:
        if like is None or value is None:
            return total
        value = renamed.get(id(value), value)
        if (constant := sem.literal(value)) is not None:  # It may be defined after the call.
            raw.insert_before(before, made := build.constant(constant, value.type))
            value = made.results[0]
        # With no flags, since the sums on the way are new ones, and may overflow.
        raw.insert_before(
            before, op := like.create(operands=[total[0], value], result_types=like.result_types)
        )
        op.location = like.location
        return tuple(op.results)

    total = raw.add_values(head, () if like is None else like.result_types)
    if like is not None:
        unit = _UNITS[operation_of(like) or ""]
        raw.append(entry, constant := build.constant(unit, total[0].type))
        start += constant.results
        for op in map(terminator, raw.blocks_in(editor.body)[1:]):
            if isinstance(sem.model_of(op), sem.Return):
                raw.set_operands(op, combined(op, total, op.operands[0]))
    raw.append(entry, build.jump(head, start))
    for call, _, other in tails:
        arguments = cast(sem.Call, sem.model_of(call)).arguments(call)
        _end_with(call, build.jump(head, [*arguments, *combined(call, total, other)]))
    erase_blocks(reached_and_not(editor.body)[1])


def _split_entry(editor: Editor, entry: Block) -> Block:
    """Move all but the variables to a new block. Any other cell is made anew, as it was by each call."""
    head, build = Block(), editor.build
    head.name_hint = "again"
    editor.body.insert_block_after(head, entry)
    raw.move_tail(first_op(entry), head)
    for op in raw.ops_in(head):
        model = sem.model_of(op)
        if isinstance(model, sem.Slot) and is_variable(cell := model.cell(op)):
            if (initial := sem.initial_value(op)) is not None:
                raw.insert_before(op, zero := build.constant(initial, cell_type(cell) or cell.type))
                raw.insert_before(op, build.write(cell, zero.results[0]))
            for each in (*(size.op for size in op.operands if isinstance(size, OpResult)), op):
                if each.parent is head:
                    raw.detach(each)
                    raw.append(entry, each)
    return head


def _end_with(call: Operation, jump: Operation) -> None:
    """The call and the ops after it go to a block that nothing reaches."""
    block, rest = cast(Block, call.parent), Block()
    raw.move_tail(call, rest)
    jump.location = call.location
    raw.append(block, jump)
    cast(Region, block.parent).insert_block_after(rest, block)


TailCalls = function_pass("hoopl-tail-calls", loop_tail_calls)
