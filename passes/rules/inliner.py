"""Decides which calls to inline in a phase, and gives the graph that replaces one."""

from collections.abc import Collection
from itertools import islice
from math import prod
from typing import Any, NamedTuple, cast

from xdsl.dialects.builtin import ArrayAttr, IntAttr, StringAttr, UnitAttr, UnrankedMemRefType
from xdsl.ir import Attribute, Block, Operation, SSAValue, TypeAttribute
from xdsl.utils.exceptions import VerifyException

from ... import semantics as sem
from ...dataflow import BasicBlock, Graph, View, fresh_label, goto
from ...dataflow.call_graph import CallGraph, function_name
from ...dataflow.order import depth_first, loop_heads
from ...dialects.rules import Activation, parts_of
from ...semantics import CompileError, raw
from ...semantics.variables import is_variable

SMALL = 30
"""A function with no mark is inlined if it has at most this many ops, not counting labels and variables."""
MAX_STACK = 8192
"""Inlining does not grow the cells of a function, variables aside, past this many scalars."""


class Mark(NamedTuple):
    is_inline: bool
    activation: Activation
    """When it must be inlined, or for `noinline` when it may be."""


def mark_of(function: Operation) -> Mark:
    marks = {
        name: function.attributes[name]
        for name in ("hoopl.inline", "hoopl.noinline")
        if name in function.attributes
    }
    if not marks:
        return Mark(False, Activation(is_before=function.get_attr_or_prop("no_inline") is not None))
    try:
        (name, value), *others = marks.items()
        if others or not isinstance(value, UnitAttr | StringAttr):
            raise VerifyException('write one of hoopl.inline and hoopl.noinline, alone or as in = "[1]"')
        is_inline = name == "hoopl.inline"
        return Mark(
            is_inline,
            Activation.parse(value.data)
            if isinstance(value, StringAttr)
            else Activation(is_before=not is_inline),
        )
    except VerifyException as error:
        raise CompileError(f"@{function_name(function)} has a bad mark: {error}", function) from None


class Inliner:
    def __init__(self, calls: CallGraph):
        self.marks = [mark_of(function) for function in calls.functions]
        self.chosen: set[Operation] = set()
        """The functions that count as small, whatever their size."""
        # As in GHC, one marked `inline` is pasted as it was written, so that rules find what they expect.
        self._written = {n: each.clone() for n, each in enumerate(calls.functions) if self.marks[n].is_inline}
        among_marked = [[n for n in callees if n in self._written] for callees in calls.callees]
        self._breakers = loop_heads(among_marked, depth_first(among_marked, self._written).loop_head)

    def source(
        self, calls: CallGraph, number: int, phase: float, spared: Collection[int]
    ) -> Operation | None:
        """What to paste for a function in this phase, or None. Only a mark inlines one that is `spared`."""
        is_inline, activation = self.marks[number]
        function = self._written.get(number, calls.functions[number])
        if not activation.is_active(phase) or number in self._breakers:
            return None
        is_unwanted = number in calls.recursive or number in spared
        if not is_inline and (is_unwanted or not (function in self.chosen or is_small(function))):
            return None
        return function if can_inline(function) else None


def is_small(function: Operation) -> bool:
    ops = (op for op in function.regions[0].walk() if not isinstance(sem.model_of(op), sem.Label | sem.Slot))
    return next(islice(ops, SMALL, None), None) is None


def can_inline(function: Operation) -> bool:
    model, entry = sem.function_model(function), function.regions[0].first_block
    if not model.is_plain(function):
        return False
    for op in function.regions[0].walk():
        op_model = sem.model_of(op)
        # A cell is moved to the caller's entry, so it must be made once and have a fixed size.
        if isinstance(op_model, sem.Slot) and not is_variable(op.results[0]):
            if op.parent is not entry or any(sem.literal(size) is None for size in op.operands):
                return False
        elif op_model is None and op.parent_op() is function and op.next_op is None:
            return False
        # The first is valid only in the right scope, and the second holds stack until the function returns.
        if op.name.startswith("affine.") or any(type(each.type) is UnrankedMemRefType for each in op.results):
            return False
    return True


def stack_of(function: Operation) -> int:
    """How many scalars its cells of a fixed size hold, variables aside."""
    slots = (op for op in raw.ops_under(function) if isinstance(sem.model_of(op), sem.Slot))
    total = 0
    for op in (op for op in slots if not is_variable(op.results[0])):
        counts = [count for size in op.operands if isinstance(count := sem.literal(size), int)]
        total += prod(counts) * _scalars(op.properties.get("elem_type", op.results[0].type))
    return total


def _scalars(of: Attribute) -> int:
    """An array type has its lengths and its element among its parts, and a struct its fields."""
    parts = [part for each in parts_of(of) for part in (each.data if isinstance(each, ArrayAttr) else [each])]
    inner = sum(_scalars(part) for part in parts if isinstance(part, TypeAttribute))
    return inner * prod(max(1, part.data) for part in parts if isinstance(part, IntAttr)) if inner else 1


def pasted(ir: View, call: Operation, function: Operation) -> Graph[Any, Any]:
    """The body of `function` in place of `call`."""
    model = cast(sem.Call, sem.model_of(call))
    entry, *others = raw.blocks_in(function.regions[0].clone())
    for parameter, argument in zip(entry.args, model.arguments(call)):
        parameter.replace_all_uses_with(argument)
    returning = [block for block in (entry, *others) if isinstance(sem.model_of(_last(block)), sem.Return)]
    if returning[:1] == [entry]:
        others, returning = [], [entry]

    def body(block: Block) -> Graph[Any, Any]:
        ops = raw.ops_in(block)[:-1]
        if block is not entry:
            return BasicBlock(block, ops, False)
        return Graph.middle(*(op for op in ops if not isinstance(sem.model_of(op), sem.Label)))

    # With one return, its block comes last and stays open, so a small function needs no new block.
    open_end = returning[0] if len(returning) == 1 else None
    done, graph = fresh_label("returned", call.result_types), None
    for block in (each for each in (entry, *others) if each is not open_end):
        last = _last(block)
        piece = body(block) + (
            goto(ir.build, done, last.operands) if block in returning else Graph.last(last)
        )
        graph = piece if graph is None else graph + piece
    end = Graph.first(done) if open_end is None else body(open_end)
    graph = end if graph is None else graph + end
    results = done.args if open_end is None else tuple(_last(open_end).operands)
    if isinstance(model, sem.Invoke):
        (edge,), given = model.edges(call), dict[SSAValue, SSAValue](zip(call.results, results))
        graph += goto(ir.build, cast(Block, edge.target), [given.get(v, v) for v in edge.arguments or ()])
    return graph.giving(*results).owning_cells()


def _last(block: Block) -> Operation:
    assert block.last_op is not None
    return block.last_op
