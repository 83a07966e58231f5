"""A rule made ready for matching: its left side as strings of keys, and its instances at given types."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ArrayAttr, IndexType
from xdsl.ir import Attribute, Operation, OpResult, SSAValue, TypeAttribute

from ... import semantics as sem
from ...dialects.rules import RuleOp, parts_of
from ...semantics import CompileError, raw
from ...semantics.constants import fit, float_width, int_width, to_attribute
from ...semantics.evaluate import COMMUTATIVE, DIVISIONS

ANY, CONSTANT = "any value", "any constant"
_UNIFORM = {"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", *DIVISIONS}
"""The common operations whose operands have the type of their result."""
MAX_ORDERS = 1024
"""A left side is indexed once for each order of the operands of its commutative ops."""


_operations: dict[type[Operation], str] = {}
"""The keys that depend on nothing but the class."""


def key_of(op: Operation, model_of: Callable[[Operation], sem.Model | None] = sem.model_of) -> Hashable:
    """Equal for ops that may match, such as `arith.addi` and `llvm.add`. It fixes the operand count."""
    if (operation := _operations.get(type(op))) is not None:
        return operation
    model = model_of(op)
    if isinstance(model, sem.Compare):
        return model.operation, model.predicate(op)
    if isinstance(model, sem.Compute) and isinstance(model.operation, str):
        return _operations.setdefault(type(op), model.operation)
    if isinstance(model, sem.Read | sem.Write | sem.Declare):
        return None
    return type(op), len(raw.operands(op)), model and model.variant(op)


class Term(NamedTuple):
    """One node of a left side."""

    key: Hashable
    """`ANY`, `CONSTANT`, a constant, or the key of an op."""
    value: SSAValue | None
    """None at the root."""
    op: Operation | None = None
    """If it is an op to match."""
    is_typed: bool = False
    """Its type is that of its user's result, so it needs no check of its own."""
    has_details: bool = False
    """It is an op that must be checked for more than its key."""


class Body:
    """The parts of a rule op. Its values have numbers, which are the same in all its instances."""

    def __init__(self, op: RuleOp):
        self.op, self.variables = op, op.body.block.args
        self.left, self.guard, self.condition, self.right, self.results = op.sections()
        self.root = self.left[-1]
        self.values = [*self.variables, *(result for each in op.body.block.ops for result in each.results)]
        self.constants = {self.variables[index] for index in op.constants.get_values()}

    @cached_property
    def to_build(self) -> list[Operation]:
        """The ops of the right side, with the constants and the ops of the guard that it borrows."""
        needed = {*self.results, *(value for op in self.right for value in raw.all_operands(op))}
        borrowed: list[Operation] = []
        for op in reversed([*(op for op in self.left if is_literal(op)), *self.guard]):
            if not needed.isdisjoint(op.results):
                borrowed.append(op)
                needed.update(op.operands)
        return [*reversed(borrowed), *self.right]

    @cached_property
    def reused(self) -> set[Operation]:
        """The ops of the left side that the right side uses, directly or not."""
        used = {*self.results, *(value for op in self.to_build for value in raw.all_operands(op))}
        reused: set[Operation] = set()
        for op in reversed(self.left):
            if not used.isdisjoint(op.results):
                reused.add(op)
                used.update(op.operands)
        return reused

    @cached_property
    def work(self) -> int:
        """How many ops the right side adds, leaving out those that fold."""
        constants, count = set[SSAValue](self.constants), 0
        for op in self.to_build:
            if is_literal(op) or (isinstance(sem.model_of(op), sem.Compute) and constants >= {*op.operands}):
                constants.update(op.results)
            else:
                count += sum(1 for _ in op.walk())
        return count


class Rule(Body):
    def __init__(self, op: RuleOp, is_built_in: bool = False):
        super().__init__(op)
        self.name, self.activation, self.is_built_in = op.rule_name.data, op.phases(), is_built_in
        self.widths = tuple(dict.fromkeys(op.widths.data))
        self._instances: dict[Hashable, Body | None] = {}
        self._indices: dict[int, int | None] = {}
        """For the id of a type in the rule, which type variable it is."""
        for each in self.guard:
            if not isinstance(sem.model_of(each), sem.Literal | sem.Compute):
                raise self.error(f"the guard has '{each.name}', which cannot be evaluated")
        for each in self.left:
            if isinstance(sem.model_of(each), sem.Slot | sem.Label | sem.Terminator):
                raise self.error(f"a left side cannot match '{each.name}'")
        self.orders = list(islice(self._orders(), MAX_ORDERS + 1))
        """The left side in preorder, in each order that it may have."""
        if len(self.orders) > MAX_ORDERS:
            raise self.error(f"the left side has over {MAX_ORDERS} orders of its commutative operands")

    def error(self, cause: str) -> CompileError:
        return CompileError(f"in the rule '{self.name}', {cause}", self.op)

    def _orders(self) -> Iterator[tuple[Term, ...]]:
        """An op that is met again is like a variable that is already bound."""
        starts: list[tuple[tuple[Term, ...], tuple[tuple[SSAValue | None, bool], ...]]] = [
            ((), ((None, False),))
        ]
        while starts:
            terms, pending = starts.pop()
            if not pending:
                yield terms
                continue
            (value, is_typed), rest = pending[0], pending[1:]
            op = self.root if value is None else value.op if isinstance(value, OpResult) else None
            if value is not None and (constant := sem.literal(value)) is not None:
                starts.append(((*terms, Term(constant, value, None, is_typed)), rest))
            elif op is None or any(term.op is op for term in terms):
                starts.append(
                    (
                        (*terms, Term(CONSTANT if value in self.constants else ANY, value, None, is_typed)),
                        rest,
                    )
                )
            else:
                term = Term(key_of(op), value, op, is_typed, self._has_details(op))
                operands = tuple((each, term.key in _UNIFORM) for each in op.operands)
                for order in (operands[::-1], operands) if _commutes(op) else (operands,):
                    starts.append(((*terms, term), (*order, *rest)))

    def _has_details(self, op: Operation) -> bool:
        model = sem.model_of(op)
        if isinstance(model, sem.Compute) and isinstance(model.operation, str):
            return bool(model.flags(op)) or op in self.reused
        return not isinstance(model, sem.Call)

    @cached_property
    def type_variables(self) -> list[Attribute]:
        """Those for any width come first."""
        types = (*self.widths, *(value.type for value in self.values))
        return list(dict.fromkeys(each for of in types for each in self.op.variable_types(of)))

    @cached_property
    def has_casts(self) -> bool:
        return any(_cast_of(op) for op in self.op.walk())

    @cached_property
    def left_callees(self) -> list[str]:
        """The functions that the left side calls, the outermost last."""
        return _callees(self.left)

    @cached_property
    def right_callees(self) -> list[str]:
        """Those that only the right side calls."""
        return [name for name in _callees(self.right) if name not in self.left_callees]

    @cached_property
    def right_functions(self) -> list[str]:
        """Those, and the ones that it makes closures of."""
        return [*self.right_callees, *_callees(self.right, sem.Closure)]

    def unify(self, pattern: Attribute, actual: Attribute, types: dict[int, Attribute]) -> bool:
        """Whether a type of the rule matches a type, given and extending what `types` binds."""
        if id(pattern) not in self._indices:
            is_variable = pattern in self.type_variables
            self._indices[id(pattern)] = self.type_variables.index(pattern) if is_variable else None
        if (index := self._indices[id(pattern)]) is not None:
            # `arith` has casts of its own for `index`.
            if index < len(self.widths) and (
                not int_width(actual) or (self.has_casts and type(actual) is IndexType)
            ):
                return False
            return (bound := types.setdefault(index, actual)) is actual or bound == actual
        ours, theirs = parts_of(pattern), parts_of(actual)
        if (
            not (ours and self.type_variables)
            or type(pattern) is not type(actual)
            or len(ours) != len(theirs)
        ):
            return pattern == actual
        return all(self.unify(a, b, types) for a, b in zip(ours, theirs))

    def instance(self, types: Mapping[int, Attribute]) -> Body | None:
        """The rule at these types. None if a constant does not fit or a cast goes the wrong way there."""
        chosen = [types[index] for index in range(len(self.type_variables))]
        key = tuple([(type(each), int_width(each) or each) for each in chosen])  # xDSL's hashes are slow.
        if key not in self._instances:
            copy, given = self.op.clone(), dict(zip(self.type_variables, chosen))
            self._instances[key] = Body(copy) if all(_retype(op, given) for op in copy.walk()) else None
        return self._instances[key]


def rules_in(module: Operation) -> list[RuleOp]:
    return [op for op in module.regions[0].ops if isinstance(op, RuleOp)]


def is_literal(op: Operation) -> bool:
    return len(op.results) == 1 and sem.literal(op.results[0]) is not None


def _commutes(op: Operation) -> bool:
    model = sem.model_of(op)
    name = model.predicate(op) if isinstance(model, sem.Compare) else key_of(op)
    return name in COMMUTATIVE and op.operands[0] is not op.operands[1]


def _callees(ops: Sequence[Operation], kind: type[sem.Call | sem.Closure] = sem.Call) -> list[str]:
    calls = ((each, sem.model_of(each)) for op in ops for each in op.walk())
    return list(
        dict.fromkeys(name for op, model in calls if isinstance(model, kind) and (name := model.callee(op)))
    )


def _cast_of(op: Operation) -> str | None:
    model = sem.model_of(op)
    is_cast = isinstance(model, sem.Compute) and model.operation in (
        "sext",
        "zext",
        "trunc",
        "bitcast",
        "index_cast",
    )
    return str(model.operation) if is_cast else None  # pyright: ignore


def _retype(op: Operation, types: Mapping[Attribute, Attribute]) -> bool:
    constant = sem.literal(op.results[0]) if len(op.results) == 1 else None
    for value in (*op.results, *(a for region in op.regions for block in region.blocks for a in block.args)):
        raw.set_type(value, _substitute(value.type, types))
    for name, attribute in op.properties.items():
        if isinstance(attribute, TypeAttribute):
            op.properties[name] = _substitute(attribute, types)
    if isinstance(constant, int) and isinstance(model := sem.model_of(op), sem.Literal):
        of = op.results[0].type
        op.properties[model.property] = to_attribute(fit(constant, of) or 0, of)
        return -1 << int_width(of) - 1 <= constant < 1 << int_width(of)
    if (kind := _cast_of(op)) and not any(isinstance(v.type, IndexType) for v in (*op.operands, *op.results)):
        source, target = (int_width(v.type) or float_width(v.type) for v in (*op.operands, *op.results))
        return (
            source == target if kind == "bitcast" else source > target if kind == "trunc" else source < target
        )
    return True


def _substitute(attribute: Any, types: Mapping[Attribute, Attribute]) -> Attribute:
    if attribute in types:
        return types[attribute]
    parts = [_substitute(part, types) for part in parts_of(attribute)]
    if parts == list(parts_of(attribute)):
        return attribute
    return ArrayAttr(parts) if isinstance(attribute, ArrayAttr) else type(attribute).new(parts)
