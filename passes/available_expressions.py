"""Which computations every path has already done, on operands that have not changed since."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from xdsl.ir import Attribute, Operation, SSAValue

from ..dataflow import BitSet, Forward, Phrase, intersection_sets, transfers
from ..semantics import Compare, Compute, Const, Declare, Write, model_of, raw


class Expression(NamedTuple):
    name: str
    operands: tuple[SSAValue | Const, ...]
    """Each a constant, a variable that it was just read from, or else the SSA value."""
    details: Hashable
    """The op's properties and types."""


Available: TypeAlias = BitSet[Expression]


class AvailableExpressions(Forward[Available]):
    lattice = intersection_sets()

    def __init__(self) -> None:
        self._nothing: Available = BitSet()
        self._users: dict[int, Available] = {}
        """For each variable, the expressions met so far that read it."""

    def start(self) -> Available:
        return self._nothing

    def expression(self, op: Operation) -> Expression:
        """What a `Compute` op computes."""
        model = model_of(op)
        name = f"{op.name} {model.predicate(op)}" if isinstance(model, Compare) else op.name
        details: tuple[Attribute, ...] = (
            *op.properties.values(),
            *map(raw.type_of, (*raw.operands(op), *op.results)),
        )
        return Expression(name, tuple([self._operand(value, op) for value in raw.operands(op)]), details)

    def _operand(self, value: SSAValue, op: Operation) -> SSAValue | Const:
        if (constant := self.ir.constant(value)) is not None:
            return constant
        return self.ir.variable_holding(value, before=op) or self.ir.resolve(value)

    @transfers(Compute)
    def compute(self, op: Operation, available: Available) -> Available:
        one = self._nothing.add(expression := self.expression(op))
        for operand in expression.operands:
            if isinstance(operand, SSAValue) and self.ir.is_variable(operand):
                self._users[id(operand)] = one.union(self._users.get(id(operand), one))
        return available.union(one)

    @transfers(Write, Declare)
    def overwrite(self, op: Operation, available: Available) -> Available:
        users = self._users.get(id(self.ir.variable(op)))
        return available if users is None else available.difference(users)

    def show(self, available: Available) -> object:
        return {Phrase("{}{}", expression.name, expression.operands) for expression in available}
