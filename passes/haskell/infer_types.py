"""`hoopl-infer-types`: Hindley-Milner inference, which takes a parsed program to a typed one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import cast

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i1, i64
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from ...dataflow.order import components
from ...dialects import hs
from ...semantics import CompileError, raw
from ...semantics.hs_phases import TYPED, Parsed, Program, Typed
from ...semantics.hs_prelude import PRELUDE, type_text
from ...semantics.phases import set_phase
from .unification import (
    GENERIC,
    MAX_PARTS,
    Mismatch,
    Namer,
    TooLarge,
    Type,
    Variable,
    from_attribute,
    generalize,
    instantiate,
    unify,
    variables_in,
)


@dataclass(frozen=True)
class InferTypes(ModulePass):
    name = "hoopl-infer-types"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        infer_types(Program(op, Parsed))


def infer_types(program: Program[Parsed]) -> Program[Typed]:
    """It changes the module, unless that has an error."""
    inference = _Inference(program)
    try:
        inference.run()
        for of in inference.types.values():
            variables_in(of)
    except TooLarge:
        raise CompileError(f"a type here has over {MAX_PARTS:,} parts", inference.at) from None
    inference.record()
    set_phase(program.module, TYPED.name)
    return Program(program.module, Typed)


def _arrows(arguments: Sequence[Type], result: Type) -> Type:
    return reduce(lambda rest, argument: (argument, rest), reversed(arguments), result)


class _Inference:
    def __init__(self, program: Program[Parsed]):
        self.program, self.level = program, 1
        self.types: dict[SSAValue, Type] = {}
        self.definitions: dict[str, Type] = {}
        self.signatures: dict[str, Type] = {}
        """The type that each definition was checked at."""
        self.scope: dict[str, Variable] = {}
        """The type variables that annotations can name."""
        self.context, self.at = "", cast(Operation, program.module)

    def run(self) -> None:
        for name, op in self.program.definitions.items():
            if op.signature is not None:
                self.definitions[name] = from_attribute(op.signature, {}, GENERIC, is_rigid=False)
        for group in self.groups():
            for op in (op for op in group if op.signature is None):
                self.definitions[op.sym_name.data] = Variable(self.level)
            for op in group:
                self.define(op)
            for op in group:
                generalize(self.signatures[op.sym_name.data], 0)
        for rule in self.program.rules:
            self.scope, self.context = {}, f"the rule '{rule.rule_name.data}' is ill-typed: "
            self.bind(rule.body)
            self.check(hs.yielded(rule.body, 1), left := self.infer(hs.yielded(rule.body)))
            generalize(_arrows([self.types[each] for each in hs.parameters(rule.body)], left), 0)

    def groups(self) -> list[list[hs.DefinitionOp]]:
        """Those that use one another, after those that they use. A signature makes a use need no order."""
        ops = list(self.program.definitions.values())
        numbers = {op.sym_name.data: number for number, op in enumerate(ops) if op.signature is None}
        names = (
            [each.symbol.string_value() for each in op.walk() if isinstance(each, hs.GlobalOp)] for op in ops
        )
        uses = [[numbers[name] for name in each if name in numbers] for each in names]
        return [[ops[number] for number in group] for group in components(uses)]

    def define(self, op: hs.DefinitionOp) -> None:
        name, self.scope = op.sym_name.data, {}
        whole = (
            self.definitions[name] if op.signature is None else self.annotation(op.signature, is_rigid=True)
        )
        self.signatures[name] = whole
        if name == "main":
            self.equate(hs.IO, whole, op)
        self.check_function(op.body, whole, op)

    def annotation(self, of: Attribute, is_rigid: bool = False) -> Type:
        return from_attribute(of, self.scope, self.level, is_rigid)

    def bind(self, region: Region) -> list[Type]:
        self.types.update((each, self.annotation(each.type)) for each in hs.parameters(region))
        return [self.types[each] for each in hs.parameters(region)]

    def check_function(self, body: Region, expected: Type, at: Operation) -> None:
        """What is expected goes in first, so that an error is found at the expression that has it."""
        self.equate(expected, _arrows(self.bind(body), result := Variable(self.level)), at)
        self.check(hs.yielded(body), result)

    def infer(self, value: SSAValue) -> Type:
        self.check(value, found := Variable(self.level))
        return found

    def check(self, value: SSAValue, expected: Type) -> None:
        op = value.owner
        if not isinstance(op, Operation) or value in self.types:
            raise CompileError(
                "an expression must be a tree, with 'hs.local' for a name", next(iter(raw.users(value)), None)
            )
        self.types[value] = expected
        match op:
            case hs.LambdaOp():
                self.check_function(op.body, expected, op)
            case hs.IfOp():
                self.check(op.condition, i1)
                for arm in op.regions:
                    self.check(hs.yielded(arm), expected)
            case hs.LetOp():
                self.check_let(op, expected)
            case hs.ApplyOp():
                self.check_application(op, expected)
            case hs.ListOp():
                self.equate(expected, (element := Variable(self.level),), op)
                for each in op.elements:
                    self.check(each, element)
            case hs.AnnotateOp():
                self.check(op.value, stated := self.annotation(op.stated))
                self.equate(expected, stated, op)
            case _:
                self.equate(expected, instantiate(self.scheme(op), self.level, {}), op)

    def scheme(self, op: Operation) -> Type:
        match op:
            case hs.LiteralOp():
                return op.value.type
            case hs.BuiltinOp():
                return from_attribute(PRELUDE[op.function.data], {}, GENERIC, is_rigid=False)
            case hs.GlobalOp() if op.symbol.string_value() in self.definitions:
                return self.definitions[op.symbol.string_value()]
            case hs.LocalOp() if op.variable in self.types:
                return self.types[op.variable]
            case _:
                raise CompileError(f"'{op.name}' names nothing that is defined", op)

    def check_application(self, op: hs.ApplyOp, expected: Type) -> None:
        function = self.infer(op.function)
        for argument in op.arguments:
            self.equate(
                (parameter := Variable(self.level), result := Variable(self.level)),
                function,
                op,
                "it has too many arguments",
            )
            self.check(argument, parameter)
            function = result
        self.equate(expected, function, op)

    def check_let(self, op: hs.LetOp, expected: Type) -> None:
        (inner,), (outer,), scope = hs.parameters(op.bound), hs.parameters(op.body), self.scope
        self.level, self.scope = self.level + 1, dict(scope)
        self.types[inner] = self.types[outer] = bound = self.annotation(inner.type, is_rigid=True)
        self.check(hs.yielded(op.bound), bound)
        self.level, self.scope = self.level - 1, scope
        generalize(bound, self.level)
        self.check(hs.yielded(op.body), expected)

    def equate(self, expected: Type, found: Type, at: Operation, note: str = "") -> None:
        self.at = at
        try:
            unify(expected, found)
        except Mismatch as mismatch:
            variables_in((expected, found))
            namer, cause = Namer(), str(mismatch) or note
            wanted, given = (type_text(namer.attribute(each)) for each in (expected, found))
            raise CompileError(
                f"{self.context}expected {wanted}, but found {given}{cause and f' ({cause})'}", at
            ) from None

    def record(self) -> None:
        """A variable that nothing has fixed or generalized could be any type, and becomes `Int`."""
        for top in self.program.module.ops:
            namer = Namer()
            if isinstance(top, hs.DefinitionOp):
                top.signature = namer.attribute(self.signatures[top.sym_name.data])
            for op in list(top.walk()):
                for value in (
                    *op.results,
                    *(each for region in op.regions for each in hs.parameters(region)),
                ):
                    of = self.types.get(value, i64)
                    for variable in variables_in(of):
                        variable.value = None if variable.level == GENERIC else i64
                    raw.set_type(value, namer.attribute(of))
                if isinstance(op, hs.AnnotateOp):
                    op.result.replace_all_uses_with(op.value)
                    raw.erase(op)
