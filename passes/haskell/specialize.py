"""`hoopl-specialize`: copies each definition, `let` and rule for each type that it is used at."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, cast

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from ...dialects import hs
from ...semantics import CompileError, raw
from ...semantics.hs_phases import Program, Specialized, Typed
from ..surroundings import exported

MAX_NESTED_INSTANCES = 8
"""How often a definition may lead to itself at yet another type, and rules to more rules."""

Types: TypeAlias = Mapping[Attribute, Attribute]
"""For type variables."""


@dataclass(frozen=True)
class Specialize(ModulePass):
    name = "hoopl-specialize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        specialize(Program(op, Typed))


def specialize(program: Program[Typed]) -> Program[Specialized]:
    """It keeps what `main` and the exported definitions need, or with no `main` all."""
    names = program.definitions
    roots = [name for name in names if name in exported() or "main" not in names]
    return program.become(Specialized, _Specializer(program).run(roots))


def _substitute(of: Attribute, types: Types) -> Attribute:
    """A variable that nothing fixes could be any type, and becomes `Int`."""
    if isinstance(of, hs.ArrowType | hs.ListType):
        return of.new([_substitute(part, types) for part in of.parameters])
    return types.get(of, i64) if isinstance(of, hs.VariableType) else of


class _Scope(NamedTuple):
    types: Types
    values: Mapping[SSAValue, SSAValue | dict[Attribute, Block]]
    """The copy of each variable. What a `let` names has one for each type, as the argument of a block."""
    lineage: tuple[str, ...]
    """The definitions whose copying has led here."""


class _Specializer:
    def __init__(self, program: Program[Typed]):
        self.program = program
        self.instances: defaultdict[str, dict[Attribute, str]] = defaultdict(dict)
        """For each definition, its name at each type."""
        self.builtins: defaultdict[str, dict[Attribute, None]] = defaultdict(dict)
        self.pending: deque[tuple[str, Attribute, tuple[str, ...]]] = deque()
        self.copies: dict[Operation, list[Operation]] = {op: [] for op in program.module.ops}
        self.rules: set[tuple[Operation, frozenset[tuple[Attribute, Attribute]]]] = set()

    def run(self, roots: Collection[str]) -> list[Operation]:
        for name in roots:
            self.instance(name, _substitute(self.signature(name), {}), ())
        self.copy_definitions()
        self.copy_rules()
        for rule in self.program.rules:  # One that fits no use can still be checked and explained.
            if not self.copies[rule]:
                self.copy_rule(rule, {})
        self.copy_definitions()
        copies = [copy for each in self.copies.values() for copy in each]
        for op in copies:
            if isinstance(op, hs.DefinitionOp) and op.sym_name.data not in roots:
                op.attributes["sym_visibility"] = StringAttr("private")
        return copies

    def signature(self, name: str) -> Attribute:
        body, type_of = self.program.definitions[name].body, self.program.type_of
        return hs.arrows([*map(type_of, hs.parameters(body))], type_of(hs.yielded(body)))

    def instance(self, name: str, of: Attribute, lineage: tuple[str, ...]) -> str:
        if of not in (known := self.instances[name]):
            if lineage.count(name) > MAX_NESTED_INSTANCES:
                raise CompileError(
                    f"'{name}' needs itself at ever larger types: polymorphic recursion is not supported",
                    self.program.definitions[name],
                )
            known[of] = f"{name}.{len(known) + 1}" if known else name
            self.pending.append((name, of, (*lineage, name)))
        return known[of]

    def copy_definitions(self) -> None:
        while self.pending:
            name, of, lineage = self.pending.popleft()
            op, types = self.program.definitions[name], hs.match_type(self.signature(name), of, {})
            self.copies[op].append(copy := self.copy(op, _Scope(types or {}, {}, lineage)))
            copy.properties.update(sym_name=StringAttr(self.instances[name][of]), signature=of)

    def copy_rules(self) -> None:
        for _ in range(MAX_NESTED_INSTANCES):
            count = len(self.rules)
            for rule in self.program.rules:
                for types in self.uses_that_fit(rule):
                    self.copy_rule(rule, types)
            self.copy_definitions()
            if len(self.rules) == count:
                break

    def uses_that_fit(self, rule: hs.RuleOp) -> list[Types]:
        """The types at which the program has all the functions that its left side names."""
        found: list[Types] = [{}]
        for op in _ops_of(hs.yielded(rule.body)):
            if isinstance(op, hs.GlobalOp | hs.BuiltinOp):
                is_global = isinstance(op, hs.GlobalOp)
                uses = (
                    self.instances[op.symbol.string_value()] if is_global else self.builtins[op.function.data]
                )
                matches = (hs.match_type(op.result.type, use, types) for types in found for use in uses)
                found = [types for types in matches if types is not None]
        return found

    def copy_rule(self, rule: hs.RuleOp, types: Types) -> None:
        if (key := (rule, frozenset(types.items()))) not in self.rules:
            self.rules.add(key)
            self.copies[rule].append(self.copy(rule, _Scope(types, {}, ())))

    def copy(self, op: Operation, scope: _Scope, operands: Collection[SSAValue] = ()) -> Operation:
        copy = op.create(
            operands=[*operands],
            result_types=[_substitute(of, scope.types) for of in op.result_types],
            properties=dict(op.properties),
            attributes=dict(op.attributes),
            regions=[self.region(region, scope) for region in op.regions],
        )
        copy.location = op.location
        return copy

    def region(self, source: Region, scope: _Scope) -> Region:
        block = Block(arg_types=[_substitute(of, scope.types) for of in source.block.arg_types])
        for old, new in zip(source.block.args, block.args):
            raw.copy_name(old, new)
        scope = scope._replace(values={**scope.values, **dict(zip(source.block.args, block.args))})
        results = cast(Operation, source.block.last_op).operands
        block.add_op(hs.YieldOp.create(operands=[self.value(each, scope, block) for each in results]))
        return Region(block)

    def value(self, source: SSAValue, scope: _Scope, block: Block) -> SSAValue:
        op = cast(Operation, source.owner)
        if isinstance(op, hs.LetOp):
            copy = self.let(op, scope)
        elif isinstance(op, hs.LocalOp):
            copy = self.copy(op, scope, [_variable(op, scope)])
        else:
            copy = self.copy(op, scope, [self.value(each, scope, block) for each in op.operands])
        if isinstance(copy, hs.GlobalOp):
            copy.symbol = SymbolRefAttr(
                self.instance(copy.symbol.string_value(), copy.result.type, scope.lineage)
            )
        elif isinstance(copy, hs.BuiltinOp):
            self.builtins[copy.function.data][copy.result.type] = None
        block.add_op(copy)
        return copy.results[0]

    def let(self, op: hs.LetOp, scope: _Scope) -> Operation:
        """One `let` for each type that the body uses. What is not used is still evaluated."""
        (variable,), bodies, rest = hs.parameters(op.body), dict[Attribute, Block](), Block()
        result = self.value(
            hs.yielded(op.body), scope._replace(values={**scope.values, variable: bodies}), rest
        )
        for body in bodies.values() or [Block(arg_types=[_substitute(variable.type, scope.types)])]:
            raw.copy_name(variable, body.args[0])
            body.add_ops([*raw.take_ops(rest), hs.YieldOp.create(operands=[result])])
            types = hs.match_type(variable.type, body.args[0].type, scope.types)
            regions = [self.region(op.bound, scope._replace(types=types or {})), Region(body)]
            rest.add_op(let := hs.LetOp.create(result_types=[result.type], regions=regions))
            let.location, result = op.location, let.result
        return raw.take_ops(rest)[0]


def _variable(op: hs.LocalOp, scope: _Scope) -> SSAValue:
    if isinstance(found := scope.values[op.variable], SSAValue):
        return found
    of = _substitute(op.result.type, scope.types)
    return found.setdefault(of, Block(arg_types=[of])).args[0]


def _ops_of(value: SSAValue) -> Iterator[Operation]:
    if isinstance(op := value.owner, Operation):
        yield from op.walk()
        for operand in op.operands:
            yield from _ops_of(operand)
