"""Runs a lifted program as far as closures and lists go, and leaves the code for the rest."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import cast

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import (
    IntegerType,
    i1,
    i64,
)
from xdsl.ir import Attribute, Operation, Region, SSAValue

from ... import semantics as sem
from ...dataflow.call_graph import CallGraph
from ...dataflow.order import depth_first, loop_heads
from ...dialects import heap, hs
from ...dialects.rules import PHASES
from ...semantics import raw
from ...semantics.hs_prelude import CONSUMERS
from ..rules.inliner import mark_of
from .arithmetic import ARITHMETIC
from .code import Code
from .linking import Linker
from .printing import print_line
from .storage import Storage
from .streams import Streams
from .values import (
    CHOICE,
    LITERAL,
    Branching,
    Call,
    Known,
    Leaf,
    Result,
    Shape,
    Table,
    Value,
    filled,
    is_built_on,
    join,
    leaf_types,
    leaves,
    number,
    representation,
    shape_of,
    size,
)

MAX_SIZE = 150
"""A value with more closures and stages is stored. A list that is used twice at each step doubles at each."""
MAX_DEPTH = 50
LEAST_TABLE = 8
STEPS_PER_OP = 1500
"""How many ops are run for one op of a procedure, in the functions that it unfolds."""
STEPS_IN_ALL, SPARE_STEPS = 40, 4000
"""The same for each op of the program, and that many more. After that, nothing is unfolded or specialized."""


class _HasEffect(Exception):
    pass


class Evaluator:
    def __init__(self, module: Operation, linker: Linker):
        calls = CallGraph(module)
        self.functions = {op.sym_name.data: op for op in cast(list[hs.FunctionOp], calls.functions)}
        heads = loop_heads(calls.callees, depth_first(calls.callees, range(len(calls.functions))).loop_head)
        self.recursive = {calls.functions[number] for number in heads}
        """One on each cycle."""
        self.opaque = {op for op in calls.functions if not mark_of(op).activation.is_active(PHASES[-1])}
        self.linker, self.streams, self.storage = linker, Streams(self), Storage(self)
        self.stored, self.split = self.storage.stored, self.storage.split
        self.tables: dict[tuple[Attribute, tuple[int, ...]], Table] = {}
        self.procedures: dict[tuple[hs.FunctionOp, tuple[Shape, ...]], Code] = {}
        self.code = Code("nothing", [], [])
        self.callers: Mapping[hs.FunctionOp, tuple[Shape, ...]] = {}
        """The shapes that the procedures which lead to this one were made for."""
        self.steps_left = SPARE_STEPS + STEPS_IN_ALL * len(raw.ops_under(module))
        self.floor = self.depth = 0
        """What `steps_left` may fall to for the present op, and how many bodies it is inside."""
        self.is_trial = False

    def later(
        self,
        code: Code,
        build: Callable[[], object],
        callers: Mapping[hs.FunctionOp, tuple[Shape, ...]] | None = None,
    ) -> None:
        callers = {**self.callers, **(callers or {})}

        def run() -> None:
            self.code, self.callers, self.floor = code, callers, self.steps_left - STEPS_PER_OP
            build()

        self.linker.pending.append(run)

    def run(self) -> None:
        while self.linker.pending or self.storage.add_cases():
            self.linker.pending.popleft()()
        self.storage.close()

    @property
    def may_specialize(self) -> bool:
        return self.steps_left > 0

    def note_effect(self) -> None:
        """What comes next may fail, take long or allocate."""
        if self.is_trial:
            raise _HasEffect

    def is_harmless(self, work: Callable[[], object]) -> bool:
        """Whether the code that `work` would make has no effect. None of it is kept."""
        before = self.code, self.is_trial, self.steps_left, self.depth
        self.code, self.is_trial = (scratch := Code("trial", [], [])), True
        try:
            work()
        except _HasEffect:
            return False
        finally:
            scratch.proc.drop_all_references()
            self.code, self.is_trial, self.steps_left, self.depth = before
        return True

    def settle(self, result: Result) -> Value:
        code = self.code
        if isinstance(result, Call):
            return Leaf(
                code.call(result.callee.name, result.arguments, [representation(result.type)])[0], result.type
            )
        if isinstance(result, Branching):
            ends = [(self.settle(each), code.block) for each in self.arms(result)]
            return self.bounded(join(code, result.selector, ends))
        return result

    def finish(self, result: Result) -> None:
        """Return it from the procedure."""
        if isinstance(result, Call):
            self.linker.tail_call(self.code, result.callee, result.arguments)
        elif isinstance(result, Branching):
            for each in self.arms(result):
                self.finish(each)
        else:
            self.code.return_(self.stored(result).value)

    def arms(self, branching: Branching) -> Iterator[Result]:
        """Runs each in its own block."""
        blocks = [self.code.new_block() for _ in branching.arms]
        self.code.switch(branching.selector, dict(enumerate(blocks)))
        for self.code.block, arm in zip(blocks, branching.arms):
            yield arm()

    def bounded(self, value: Value) -> Value:
        return self.stored(value) if size(value) > MAX_SIZE else value

    def region(self, region: Region, values: dict[SSAValue, Value], depth: int) -> Result:
        """`depth` counts the unfolded bodies that it is in."""
        *ops, last = raw.ops_in(region.block)
        for op in ops:
            self.steps_left -= 1
            self.floor = self.floor if depth else self.steps_left - STEPS_PER_OP
            self.code.location = op.location
            with self.inside(depth):
                result = self.op(op, values)
                if op is ops[-1] and op.results and tuple(op.results) == tuple(last.operands):
                    return result
                values.update(zip(op.results, [self.settle(result)]))
        return values[last.operands[0]] if last.operands else Leaf(self.code.constant(None), i64)

    @contextmanager
    def inside(self, depth: int) -> Generator[None]:
        outer, self.depth = self.depth, max(depth, self.depth)
        yield
        self.depth = outer

    def op(self, op: Operation, values: dict[SSAValue, Value]) -> Result:
        operands = tuple([values[each] for each in op.operands])
        match op:
            case hs.LiteralOp():
                return Leaf(
                    self.code.constant(cast(int, sem.literal(op.result)), op.result.type), op.result.type
                )
            case hs.IfOp():
                arms = [partial(self.region, arm, values, self.depth) for arm in reversed(op.regions)]
                known = sem.literal(condition := number(operands[0]))
                return arms[known]() if isinstance(known, int) else Branching(condition, arms)
            case hs.ListOp():
                return self.literal(operands, op.result.type)
            case hs.ClosureOp():
                return self.bounded(Known(self.functions[op.callee.string_value()], operands, op.result.type))
            case hs.CallOp():
                return self.call(self.functions[op.callee.string_value()], operands, is_direct=True)
            case hs.PrimitiveOp():
                return self.primitive(op, operands)
            case _:
                return self.apply(*operands)

    def literal(self, items: tuple[Value, ...], of: Attribute) -> Value:
        constants = [sem.literal(each.value) if isinstance(each, Leaf) else None for each in items]
        if len(items) < LEAST_TABLE or None in constants:
            return self.bounded(Known(LITERAL, items, of))
        if (key := (of, cast(tuple[int, ...], tuple(constants)))) not in self.tables:
            self.tables[key] = Table(
                self.linker.data("table", cast(IntegerType, items[0].type), [len(items)], key[1]), len(items)
            )
        return Known(self.tables[key], (), of)

    def primitive(self, op: hs.PrimitiveOp, operands: tuple[Value, ...]) -> Value:
        name, code, of = op.function.data, self.code, op.result.type
        if name in ARITHMETIC:
            known = dict(zip(op.operands, map(sem.literal, leaves(*operands))))
            if not cast(sem.Model, sem.model_of(op)).is_removable(op, known.get):
                self.note_effect()
            return Leaf(ARITHMETIC[name](code, *leaves(*operands)), of)
        if name not in CONSUMERS:
            return self.bounded(Known(name, operands, of))
        if name == "foldl":
            return self.streams.fold(partial(self.streams.call, operands[0]), *operands[1:])

        def step(total: Leaf, item: Value) -> Leaf:
            kind = arith.MuliOp if name == "product" else arith.AddiOp
            return Leaf(code.compute(kind, total.value, 1 if name == "length" else number(item)), i64)

        return self.streams.fold(step, Leaf(code.constant(name == "product"), i64), operands[0])

    def apply(self, function: Value, *arguments: Value) -> Result:
        """An action is applied to nothing, which performs it."""
        if isinstance(function, Leaf):
            self.note_effect()
            return self.storage.apply(function, arguments)
        form, parts, of = function
        if form == CHOICE:
            return Branching(number(parts[0]), [partial(self.apply, each, *arguments) for each in parts[1:]])
        if not isinstance(form, hs.FunctionOp):
            print_line(self.streams, *parts)
            return Leaf(self.code.constant(None, heap.REF), of)
        given, arity = (*parts, *arguments), len(form.body.block.args)
        if len(given) < arity:
            return self.bounded(Known(form, given, hs.split_arrows(of, len(arguments))[1]))
        result = self.call(form, given[:arity], is_direct=False)
        return self.apply(self.settle(result), *given[arity:]) if given[arity:] else result

    def call(self, function: hs.FunctionOp, arguments: Sequence[Value], is_direct: bool) -> Result:
        """A direct call of a function on numbers stays, for the ordinary inliner to decide on."""
        values: dict[SSAValue, Value] = dict(zip(function.body.block.args, arguments))
        unfold = partial(self.region, function.body, values, self.depth + 1)
        is_affordable = self.steps_left > max(self.floor, 0) and self.depth < MAX_DEPTH
        is_wanted = self.is_trial or not is_direct or not is_first_order(function)
        is_unfoldable = is_affordable and function not in self.recursive and function not in self.opaque
        if is_unfoldable and (
            is_wanted or (not arguments and self.is_harmless(lambda: self.settle(unfold())))
        ):
            return unfold()
        self.note_effect()
        # A shape that is built on the one from the last trip round a cycle would grow for ever.
        earlier = self.callers.get(function, [None] * len(arguments))
        is_specialized = function in self.recursive and function not in self.opaque and self.may_specialize
        arguments = [
            each if is_specialized and not is_built_on(each, shape) else self.stored(each)
            for each, shape in zip(arguments, earlier)
        ]
        callee = self.procedure(function, (*map(shape_of, arguments),))
        return Call(callee, leaves(*arguments), hs.yielded(function.body).type)

    def procedure(self, function: hs.FunctionOp, shapes: tuple[Shape, ...], is_public: bool = False) -> Code:
        if (function, shapes) not in self.procedures:
            result = hs.yielded(function.body).type
            code = self.linker.procedure(
                function.sym_name.data, leaf_types(*shapes), [representation(result)], is_public
            )
            code.proc.location = function.location
            code.proc.attributes.update(
                (name, mark) for name, mark in function.attributes.items() if name.startswith("hoopl.")
            )
            self.procedures[function, shapes] = code
            self.later(code, partial(self.define, function, shapes), {function: shapes})
        return self.procedures[function, shapes]

    def define(self, function: hs.FunctionOp, shapes: tuple[Shape, ...]) -> None:
        values = dict[SSAValue, Value](zip(function.body.block.args, filled(shapes, self.code.start.args)))
        for parameter, value in values.items():
            if isinstance(value, Leaf):
                raw.copy_name(parameter, value.value)
        if shapes or not is_first_order(function):
            self.finish(self.region(function.body, values, 0))
        else:
            self.once(
                lambda: self.settle(self.region(function.body, values, 0)),
                cast(IntegerType, hs.yielded(function.body).type),
            )

    def once(self, evaluate: Callable[[], Value], of: IntegerType) -> None:
        """A top-level number is found on its first use, and then remembered."""
        code = self.code
        is_found, cell = self.cell("found", i1), self.cell("value", of)
        code.leave_if(code.add(memref.LoadOp.get(is_found, []))[0], done := code.new_block())
        code.add(memref.StoreOp.get(number(evaluate()), cell, []))
        code.add(memref.StoreOp.get(code.constant(1, i1), is_found, []))
        code.goto(done)
        code.block = done
        code.return_(*code.add(memref.LoadOp.get(cell, [])))

    def cell(self, stem: str, of: IntegerType) -> SSAValue:
        return self.code.data(self.linker.data(f"{self.code.name}.{stem}", of, [], [0]), of, [])


def is_first_order(function: hs.FunctionOp) -> bool:
    return all(
        isinstance(of, IntegerType)
        for of in (*function.function_type.inputs, *function.function_type.outputs)
    )
