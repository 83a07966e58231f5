"""Counts the references to objects: adds the ops that retain and release them.

Each value owns one count, for as long as it is live. A call, a return, an edge and an object's field each
take a count, so a value that is needed afterwards is retained first. A callee owns its parameters, so nothing
is left to do after a tail call, and a list is freed behind the function that walks it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import cast

from xdsl.ir import Block, Operation, SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition, operand_def

from ... import semantics as sem
from ...dataflow import analyze
from ...dataflow.blocks import detour, first_op, reached_and_not, set_ways, ways
from ...dialects import heap
from ...semantics import raw
from ...semantics.builder import Way
from ...semantics.variables import cell_type, is_variable
from ..liveness import Liveness, Used
from ..to_ssa import promote


@irdl_op_definition
class RetainOp(IRDLOperation):
    name = "hoopl.retain"

    object = operand_def(heap.REF)


@irdl_op_definition
class ReleaseOp(IRDLOperation):
    name = "hoopl.release"

    object = operand_def(heap.REF)


def count_references(function: Operation) -> None:
    """The function must have no regions inside it."""
    cells = (value for op in raw.ops_under(function) for value in op.results)
    promote(function, [cell for cell in cells if cell_type(cell) == heap.REF and is_variable(cell)])
    facts, (blocks, _) = analyze(Liveness(), function), reached_and_not(function.regions[0])
    live = {block: _references(cast(Used, facts.at(block)).values) for block in blocks}
    for block in blocks:
        *ops, last = raw.ops_in(block)
        needed = _leave(last, live, sem.function_model(function).build)
        for op in reversed(ops):
            _balance(op, needed)
        for argument in _references(block.args):
            _adjust(first_op(block), argument, -(argument not in needed))


def _references(values: Iterable[SSAValue]) -> list[SSAValue]:
    return [value for value in values if isinstance(value.type, heap.RefType)]


def _adjust(before: Operation, value: SSAValue, change: int) -> None:
    for _ in range(abs(change)):
        raw.insert_before(before, raw.create(RetainOp if change > 0 else ReleaseOp, [value]))


def _taken(op: Operation) -> Sequence[SSAValue]:
    """The operands whose counts it takes. It only looks at the others."""
    if isinstance(model := sem.model_of(op), sem.Call):
        return model.arguments(op)
    if isinstance(op, heap.NewOp | heap.RenewOp):
        return op.fields
    return op.operands if isinstance(model, sem.Return) else ()


def _give(op: Operation, kept: Collection[SSAValue]) -> None:
    for value, count in Counter(_references(_taken(op))).items():
        _adjust(op, value, count - (value not in kept))


def _balance(op: Operation, needed: dict[SSAValue, None]) -> None:
    """Takes `needed` from what is live after the op to what is live before it."""
    following = cast(Operation, op.next_op)
    is_owned = isinstance(op, heap.NewOp) or isinstance(sem.model_of(op), sem.Call)
    for result in _references(op.results):
        _adjust(following, result, (result in needed) - is_owned)
        needed.pop(result, None)
    looked_at = Counter(_references(op.operands)) - Counter(_taken(op))
    _give(op, {*needed, *looked_at})
    for value in looked_at:
        _adjust(following, value, -(value not in needed))
    needed.update(dict.fromkeys(_references(op.operands)))


def _leave(op: Operation, live: dict[Block, list[SSAValue]], build: sem.OpBuilder) -> dict[SSAValue, None]:
    """Balances each edge of a terminator. Gives what is live before it."""
    edges, balanced = ways(op), list[Way]()
    wants = [Counter([*live[target], *_references(arguments)]) for target, arguments in edges]
    owned = dict.fromkeys([*(value for each in wants for value in each), *_references(op.results)])
    _give(op, owned)
    for (target, arguments), wanted in zip(edges, wants):
        if any(wanted[value] != 1 for value in owned):
            target, arguments = detour(op, target, arguments, build), ()
            for value in sorted(owned, key=lambda value: -wanted[value]):
                _adjust(cast(Operation, target.last_op), value, wanted[value] - 1)
        balanced.append((target, arguments))
    if balanced != edges:
        set_ways(op, balanced, build)
    return dict.fromkeys(value for value in (*owned, *_references(_taken(op))) if value not in op.results)
