"""Closures and lists that leave the view, as objects on the heap.

An object's tag stands for its shape, and its fields are its leaves. All the tags of a type are known in the
end, so one procedure for each type tests the tag and does what that shape does: there is no indirect call. A
list starts as such an object. When it is first asked for, it becomes `NIL`, or `CONS` of an item and a list.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple, Protocol, cast

from xdsl.dialects.builtin import IntegerAttr, i32, i64
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...dataflow import analyze
from ...dialects import heap, hs
from ...semantics import raw
from ...semantics.variables import cell_type
from ..liveness import Live, LiveVariables
from . import streams
from .code import Code
from .linking import Linker
from .values import (
    CHOICE,
    LITERAL,
    Branching,
    Call,
    Known,
    Leaf,
    Result,
    Shape,
    Value,
    element_type,
    filled,
    leaf_types,
    leaves,
    representation,
    shape_of,
)

NIL, CONS = 0, 1
MAX_FIELDS = 24
"""A list with more leaves is stored stage by stage, since each item copies them."""


class Evaluator(streams.Evaluator, Protocol):
    linker: Linker
    streams: streams.Streams

    @property
    def may_specialize(self) -> bool: ...
    def finish(self, result: Result) -> None: ...
    def later(self, code: Code, build: Callable[[], object]) -> None: ...


class _Dispatcher(NamedTuple):
    code: Code
    cases: dict[int, Block]


class Storage:
    def __init__(self, evaluator: Evaluator):
        self.evaluator, self.tags = evaluator, count(CONS + 1)
        self.shapes: defaultdict[Attribute, dict[Shape, int]] = defaultdict(dict)
        """For each type, the tags of those that are stored."""
        self.appliers: dict[tuple[Attribute, int], _Dispatcher] = {}
        """For each type of function and number of arguments."""
        self.producers: defaultdict[Attribute, dict[int, Code]] = defaultdict(dict)
        """For each type of list and each tag, what makes such an object `NIL` or `CONS`."""
        self.forcers: dict[Attribute, Code] = {}

    @property
    def code(self) -> Code:
        return self.evaluator.code

    def new(self, tag: int, fields: Sequence[SSAValue]) -> SSAValue:
        return self.code.add(raw.create(heap.NewOp, fields, [heap.REF], {"tag": IntegerAttr(tag, i32)}))[0]

    def renew(self, object: SSAValue, tag: int, *fields: SSAValue) -> None:
        self.code.add(raw.create(heap.RenewOp, [object, *fields], [], {"tag": IntegerAttr(tag, i32)}))

    def tag(self, object: SSAValue) -> SSAValue:
        return self.code.add(raw.create(heap.TagOp, [object], [i64]))[0]

    def fields(self, object: SSAValue, types: Sequence[Attribute]) -> Sequence[SSAValue]:
        return self.code.add(raw.create(heap.FieldsOp, [object], types)) if types else ()

    def load(self, object: SSAValue, shape: Shape) -> Value:
        return filled([shape], self.fields(object, leaf_types(shape)))[0]

    def stored(self, value: Value) -> Leaf:
        if isinstance(value, Leaf):
            return value
        self.evaluator.note_effect()
        form, parts, of = value
        if form == CHOICE:
            arms = [partial(self.stored, each) for each in parts[1:]]
            return cast(Leaf, self.evaluator.settle(Branching(leaves(value)[0], arms)))
        if form == LITERAL:
            rest = self.new(NIL, ())
            for item in reversed(parts):
                rest = self.new(CONS, [self.stored(item).value, rest])
            return Leaf(rest, of)
        # A closure of a closure of a closure would be a shape too many. What is dropped from is shared.
        is_fused = isinstance(of, hs.ListType) and form not in ("drop", "dropWhile")
        if not (is_fused and self.evaluator.may_specialize and len(leaves(value)) <= MAX_FIELDS):
            value = Known(form, (*(each if _is_closed(each) else self.stored(each) for each in parts),), of)
        if (shape := shape_of(value)) not in self.shapes[of]:
            self.shapes[of][shape] = tag = next(self.tags)
            if isinstance(of, hs.ListType):
                self.producers[of][tag] = code = self.evaluator.linker.procedure("next", [heap.REF], [])
                self.evaluator.later(code, partial(self.produce, shape, of, tag))
        return Leaf(self.new(self.shapes[of][shape], leaves(value)), of)

    def apply(self, function: Leaf, arguments: Sequence[Value]) -> Call:
        key, (types, result) = (function.type, len(arguments)), hs.split_arrows(function.type, len(arguments))
        given = [self.stored(each).value for each in arguments]
        if key not in self.appliers:
            code = self.evaluator.linker.procedure(
                "apply", [heap.REF, *map(representation, types)], [representation(result)]
            )
            self.appliers[key] = _Dispatcher(code, {})
        return Call(self.appliers[key].code, [function.value, *given], result)

    def split(self, cell: Leaf, empty: Block) -> tuple[Leaf, Leaf]:
        """The first item and the rest."""
        code, of = self.code, element_type(cell)
        if cell.type not in self.forcers:
            self.forcers[cell.type] = self.evaluator.linker.procedure("force", [heap.REF], [])
        code.leave_if(code.compare("sle", self.tag(cell.value), CONS), forced := code.new_block())
        code.call(self.forcers[cell.type].name, [cell.value])
        code.goto(forced)
        code.block = forced
        code.go_on_if(code.compare("ne", self.tag(cell.value), NIL), empty)
        item, rest = self.fields(cell.value, [representation(of), heap.REF])
        return Leaf(item, of), Leaf(rest, cell.type)

    def produce(self, shape: Shape, of: Attribute, tag: int) -> None:
        """It runs the stream up to one item. The variables that are then live are the fields of the rest."""
        code, resumed_tag = self.code, next(self.tags)
        (cell,), fresh, resumed = code.start.args, code.new_block(), code.new_block()
        code.branch(code.compare("eq", self.tag(cell), tag), fresh, resumed)
        code.block = fresh
        stream = self.load(cell, shape)
        self.renew(cell, NIL)  # At once, so that it does not keep alive what the stream has passed.
        cursor = self.evaluator.streams.open(stream, code.aside(code.return_))
        code.goto(cursor.first)
        code.block = cursor.ready
        item = code.holding("item", self.stored(cursor.item).value)  # A use, so what it needs is saved.
        if cursor.rest is not None:
            rest = cursor.rest.value
            with code.at(resumed):
                code.return_()
        else:
            self.producers[of][resumed_tag] = code
            state = self.suspend(cursor.again, resumed)
            rest = self.new(resumed_tag, [*map(code.get, state)])
            with code.at(resumed):
                for variable, value in zip(
                    state, self.fields(cell, [cast(Attribute, cell_type(each)) for each in state])
                ):
                    code.set(variable, value)
                self.renew(cell, NIL)
                code.goto(cursor.again)
        self.renew(cell, CONS, code.get(item), rest)
        code.return_()

    def suspend(self, again: Block, resumed: Block) -> list[SSAValue]:
        """The variables that it takes to leave off here, and go on at `again` by way of `resumed`."""
        code = self.code
        for block in (code.block, resumed):
            with code.at(block):
                code.goto(again)
        code.restore_dominance()
        live = cast(Live, analyze(LiveVariables(), code.proc).at(again))
        for block in (code.block, resumed):
            raw.erase(cast(Operation, block.last_op))
        return [variable for op in code.entry.ops for variable in op.results if variable in live]

    def add_cases(self) -> bool:
        """For the shapes that are new. Gives whether there were any."""
        is_new = False
        for (of, arity), (code, cases) in self.appliers.items():
            for shape, tag in self.shapes[of].items():
                if tag not in cases:
                    cases[tag], is_new = code.new_block(), True
                    self.evaluator.later(
                        code, partial(self.case, cases[tag], shape, hs.split_arrows(of, arity)[0])
                    )
        return is_new

    def case(self, block: Block, shape: Shape, types: Sequence[Attribute]) -> None:
        self.code.block, (closure, *arguments) = block, self.code.start.args
        self.evaluator.finish(self.evaluator.apply(self.load(closure, shape), *filled(types, arguments)))

    def close(self) -> None:
        """Once there are no more shapes."""
        dispatchers = [*self.appliers.values()]
        for of, code in self.forcers.items():
            blocks = {producer: code.new_block() for producer in dict.fromkeys(self.producers[of].values())}
            for producer, code.block in blocks.items():
                self.evaluator.linker.tail_call(code, producer, code.start.args)
            dispatchers.append(
                _Dispatcher(code, {tag: blocks[each] for tag, each in self.producers[of].items()})
            )
        for self.evaluator.code, cases in dispatchers:
            code = self.code
            code.block = code.start
            if cases:
                code.switch(self.tag(code.start.args[0]), cases)
            else:  # The program makes no such object, so this never runs.
                code.return_(*(code.constant(None, of) for of in code.proc.function_type.outputs))


def _is_closed(value: Value) -> bool:
    return isinstance(value, Known) and isinstance(value.form, hs.FunctionOp) and not value.parts
