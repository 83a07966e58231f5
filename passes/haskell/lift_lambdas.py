"""`hoopl-lift-lambdas`: closure conversion. Each lambda becomes a function that takes what it captures first.

What is left is calls, closures and primitives on SSA values, which the rule engine and the inliner work on.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, TypeAlias, cast

from xdsl.context import Context
from xdsl.dialects.builtin import FunctionType, ModuleOp, StringAttr, i1, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from ...dataflow import Diagnostic
from ...dataflow.diagnostics import current_reporter
from ...dialects import hs, rules
from ...semantics import CompileError, raw, verify
from ...semantics.hs_models import FUNCTION, application
from ...semantics.hs_phases import Lifted, Program, Specialized
from ...semantics.hs_prelude import ARITIES, COMBINATORS
from ...semantics.registry import folded


@dataclass(frozen=True)
class LiftLambdas(ModulePass):
    name = "hoopl-lift-lambdas"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        lift_lambdas(Program(op, Specialized))


def lift_lambdas(program: Program[Specialized]) -> Program[Lifted]:
    return program.become(Lifted, _Lifter(program).run())


class _Named(NamedTuple):
    value: SSAValue
    is_delayed: bool = False
    """It is a recursive value that is no lambda. So it is a function, of an `Int` that it ignores."""


_Scope: TypeAlias = Mapping[SSAValue, _Named]
_Head: TypeAlias = hs.GlobalOp | hs.BuiltinOp


def _merged(region: Region) -> tuple[list[SSAValue], SSAValue]:
    """Its parameters with those of the lambdas that it at once gives, and the body of the last."""
    parameters, body = [*hs.parameters(region)], hs.yielded(region)
    while isinstance(body.owner, hs.LambdaOp):
        parameters += hs.parameters(body.owner.body)
        body = hs.yielded(body.owner.body)
    return parameters, body


def _spine(value: SSAValue) -> tuple[Operation, list[SSAValue]]:
    """What an expression applies, and to what."""
    arguments: list[SSAValue] = []
    while isinstance(op := cast(Operation, value.owner), hs.ApplyOp):
        value, arguments = op.function, [*op.arguments, *arguments]
    return op, arguments


class _Lifter:
    def __init__(self, program: Program[Specialized]):
        self.program, self.block, self.at = program, Block(), cast(Operation, program.module)
        self.stem, self.numbers = "", count(1)
        self.arities = {name: len(_merged(op.body)[0]) for name, op in program.definitions.items()}
        self.made: list[Operation] = []
        self.distinct: dict[Hashable, str] = {}
        heads = (hs.head_of(hs.yielded(rule.body)) for rule in program.rules)
        self.rewritten = {op.symbol.string_value() for op in heads if isinstance(op, hs.GlobalOp)}

    def run(self) -> list[Operation]:
        for op in self.program.module.ops:
            self.at = op
            if isinstance(op, hs.DefinitionOp):
                self.definition(op)
            else:
                self.rule(cast(hs.RuleOp, op))
        return self.made

    def definition(self, op: hs.DefinitionOp) -> None:
        self.stem, (parameters, body) = op.sym_name.data, _merged(op.body)
        function = self.function(
            self.stem, parameters, lambda *new: self.value(body, _bound(parameters, new))
        )
        function.attributes = dict(op.attributes)
        self.made.append(function)

    def add(self, *ops: Operation) -> SSAValue:
        for op in ops:
            op.location = self.at.location
            self.block.add_op(op)
        return ops[-1].results[0]

    def filled(
        self, types: Sequence[Attribute], end: type[Operation], build: Callable[..., SSAValue]
    ) -> Region:
        outer, self.block = self.block, (block := Block(arg_types=types))
        result = build(*block.args)
        self.block.add_op(raw.create(end, [result]))
        self.block = outer
        return Region(block)

    def function(
        self, name: str, parameters: Sequence[SSAValue], build: Callable[..., SSAValue]
    ) -> hs.FunctionOp:
        """Its parameters have the names and the types of these."""

        def named(*new: SSAValue) -> SSAValue:
            for pair in zip(parameters, new):
                raw.copy_name(*pair)
            return build(*new)

        location, body = self.at.location, self.filled([each.type for each in parameters], hs.ReturnOp, named)
        of = FunctionType.from_lists(body.block.arg_types, [hs.yielded(body).type])
        op = hs.FunctionOp.create(
            properties={"sym_name": StringAttr(name), "function_type": of},
            attributes={"sym_visibility": StringAttr("private")},
            regions=[body],
        )
        op.location = location
        return op

    def shared(self, function: hs.FunctionOp) -> str:
        """Functions that are written alike are one, so that a rule can match a lambda."""
        numbers = dict[SSAValue, int](zip(function.body.block.args, count()))
        key: list[Hashable] = [function.function_type]
        for op in function.body.walk():
            key.append((type(op), *op.properties.values(), *op.result_types, *map(numbers.get, op.operands)))
            numbers.update(zip(op.results, count(len(numbers))))
        name = self.distinct.setdefault(tuple(key), function.sym_name.data)
        if name == function.sym_name.data:
            self.made.append(function)
        return name

    def fresh(self, stem: str) -> str:
        return f"{stem}.{next(self.numbers)}"

    def value(self, source: SSAValue, scope: _Scope, more: Sequence[SSAValue] = ()) -> SSAValue:
        """Applied to `more`, which are lifted already."""
        op, arguments = _spine(source)
        if isinstance(op, hs.BuiltinOp) and op.function.data in ("&&", "||") and len(arguments) == 2:
            first = self.value(arguments[0], scope)
            return self.logic(op.function.data, first, lambda: self.value(arguments[1], scope))
        head = op if isinstance(op, _Head) else self.operand(op, scope)
        values = [*(self.value(each, scope) for each in arguments), *more]
        self.at = op
        return self.apply(head, *values) if isinstance(head, SSAValue) else self.call(head, values)

    def operand(self, op: Operation, scope: _Scope) -> SSAValue:
        operands = [] if isinstance(op, hs.LocalOp) else [self.value(each, scope) for each in op.operands]
        self.at = op
        match op:
            case hs.LocalOp():
                value, is_delayed = scope[op.variable]
                return self.apply(value, self.literal(0, i64)) if is_delayed else value
            case hs.LambdaOp():
                return self.closure(op.result, scope).value
            case hs.LetOp():
                (inner,) = hs.parameters(op.bound)
                (outer,) = hs.parameters(op.body)
                bound = hs.yielded(op.bound)
                is_lambda = isinstance(bound.owner, hs.LambdaOp)
                named = (
                    self.closure(bound, scope, inner)
                    if inner.first_use or is_lambda
                    else _Named(self.value(bound, scope))
                )
                if named.value.name_hint is None:
                    raw.copy_name(outer, named.value)
                return self.value(hs.yielded(op.body), {**scope, outer: named})
            case hs.IfOp():
                yes, no = map(hs.yielded, op.regions)
                return self.choice(operands[0], lambda: self.value(yes, scope), lambda: self.value(no, scope))
            case _:
                return self.add(raw.clone(op, operands))

    def literal(self, number: int, of: Attribute) -> SSAValue:
        return self.add(FUNCTION.build.constant(number, of))

    def choice(self, condition: SSAValue, *arms: Callable[[], SSAValue]) -> SSAValue:
        regions = [self.filled([], hs.YieldOp, arm) for arm in arms]
        return self.add(
            hs.IfOp.create(operands=[condition], result_types=[hs.yielded(regions[0]).type], regions=regions)
        )

    def logic(self, name: str, first: SSAValue, second: Callable[[], SSAValue]) -> SSAValue:
        arms = (second, lambda: self.literal(name == "||", i1))
        return self.choice(first, *(arms if name == "&&" else arms[::-1]))

    def apply(self, function: SSAValue, *arguments: SSAValue) -> SSAValue:
        if not arguments:
            return function
        _, result = hs.split_arrows(function.type, len(arguments))
        return self.add(raw.create(hs.ApplyOp, [function, *arguments], [result]))

    def closure(self, source: SSAValue, scope: _Scope, itself: SSAValue | None = None) -> _Named:
        """For a lambda, or for what a `let` binds to `itself`."""
        op = cast(Operation, source.owner)
        own, body = (
            _merged(op.body) if isinstance(op, hs.LambdaOp) else ([*Block(arg_types=[i64]).args], source)
        )
        inside = op.walk() if itself is None else cast(Block, op.parent).walk()
        used = (each.variable for each in inside if isinstance(each, hs.LocalOp))
        free, is_delayed = [each for each in dict.fromkeys(used) if each in scope], body is source
        name = self.fresh(f"{self.stem}.{(itself and itself.name_hint) or 'lambda'}")
        parameters = [*(scope[each].value for each in free), *own]
        of = hs.arrows([each.type for each in parameters], body.type)

        def build(*new: SSAValue) -> SSAValue:
            inner = {old: scope[old]._replace(value=value) for old, value in zip(free, new)}
            if itself is not None and itself.first_use is not None:
                inner[itself] = _Named(
                    self.add(*application(name, len(new), of, new[: len(free)])), is_delayed
                )
            return self.value(body, {**inner, **_bound(own, new[len(free) :])})

        shared = self.shared(self.function(name, parameters, build))
        self.at = op
        return _Named(
            self.add(*application(shared, len(parameters), of, parameters[: len(free)])), is_delayed
        )

    def arity(self, head: _Head) -> int:
        return (
            self.arities[head.symbol.string_value()]
            if isinstance(head, hs.GlobalOp)
            else ARITIES[head.function.data]
        )

    def call(self, head: _Head, arguments: Sequence[SSAValue]) -> SSAValue:
        """A closure of what a rule may rewrite is one of a function that calls it, for the rule to see."""
        arity, of = self.arity(head), head.result.type
        if isinstance(head, hs.GlobalOp):
            name = head.symbol.string_value()
            if len(arguments) < arity and name in self.rewritten:
                name = self.wrapper(head, name, lambda *all: self.call(head, all))
        elif (builtin := head.function.data) in COMBINATORS:
            name = self.wrapper(head, _stem(builtin), lambda *all: self.combine(builtin, *all), head.function)
        elif len(arguments) < arity:
            name = self.wrapper(head, _stem(builtin), lambda *all: self.call(head, all))
        else:
            _, result = hs.split_arrows(of, arity)
            op = raw.create(hs.PrimitiveOp, arguments[:arity], [result], {"function": head.function})
            return self.apply(self.folded(op), *arguments[arity:])
        return self.add(*application(name, arity, of, arguments))

    def folded(self, op: hs.PrimitiveOp) -> SSAValue:
        """The program's `-1` comes to be a constant, so a rule's must be one too."""
        if (result := folded(op)) is None:
            return self.add(op)
        op.drop_all_references()
        return self.literal(cast(int, result), op.result.type)

    def wrapper(
        self, head: _Head, stem: str, build: Callable[..., SSAValue], builtin: StringAttr | None = None
    ) -> str:
        if (key := (*head.properties.values(), head.result.type)) not in self.distinct:
            parameters = Block(arg_types=hs.split_arrows(head.result.type, self.arity(head))[0]).args
            function = self.function(self.fresh(f"{stem}.all"), parameters, build)
            function.builtin = builtin
            self.distinct[key] = self.shared(function)
        return self.distinct[key]

    def combine(self, name: str, first: SSAValue, *rest: SSAValue) -> SSAValue:
        match name:
            case "id" | "const":
                return first
            case "$":
                return self.apply(first, *rest)
            case "flip":
                return self.apply(first, *reversed(rest))
            case ".":
                return self.apply(first, self.apply(*rest))
            case _:
                return self.logic(name, first, lambda: rest[0])

    def rule(self, op: hs.RuleOp) -> None:
        """Both sides get the arguments that the left's function still lacks, so that it matches calls."""
        variables, sides = hs.parameters(op.body), [hs.yielded(op.body, side) for side in (0, 1)]
        self.stem, (head, arguments) = "rule", _spine(sides[0])
        lacking, _ = hs.split_arrows(sides[0].type, self.arity(cast(_Head, head)) - len(arguments))
        self.block = block = Block(arg_types=[*(each.type for each in variables), *lacking])
        for old, new in zip(variables, block.args):
            raw.copy_name(old, new)
        for side, mark in zip(sides, (rules.LeftOp, rules.RightOp)):
            value = self.value(side, _bound(variables, block.args), block.args[len(variables) :])
            block.add_op(mark.create(operands=[value]))
        for each in raw.ops_in(block):
            if isinstance(each, hs.LiteralOp) and each.result.first_use is None:
                raw.erase(each)
        rule = rules.RuleOp(op.rule_name.data, Region(block), op.activation and op.activation.data)
        rule.location = op.location
        try:
            verify(rule)
        except CompileError:
            message = f"the rule '{op.rule_name.data}' can never fire: its left side branches or has a 'let'"
            current_reporter.get()(Diagnostic(op, message, "warning"))
        else:
            self.made.append(rule)


def _bound(old: Sequence[SSAValue], new: Sequence[SSAValue]) -> _Scope:
    return {variable: _Named(value) for variable, value in zip(old, new)}


def _stem(builtin: str) -> str:
    return builtin if builtin.isidentifier() else "operator"
