"""How to make the few ops that dialect-independent passes need."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, TypeAlias

from xdsl.ir import Attribute, Block, Operation, SSAValue

from . import raw
from .constants import Const, fit, to_attribute

Way: TypeAlias = tuple[Block, Sequence[SSAValue]]
"""The target of an edge, and its arguments."""


class OpBuilder(ABC):
    """Makes ops in the dialects that suit one kind of function.

    By default, ops are built as those of `arith` and `cf` are, from the classes below.
    """

    constant_op: ClassVar[type[Operation]]
    jump_op: ClassVar[type[Operation]]
    conditional_op: ClassVar[type[Operation]]
    select_op: ClassVar[type[Operation] | None] = None

    def constant(self, value: Const | float, value_type: Attribute) -> Operation:
        fitted = fit(value, value_type)
        if fitted is None:
            raise TypeError(f"{value!r} is not a constant of type {value_type}")
        return raw.create(self.constant_op, (), (value_type,), {"value": to_attribute(fitted, value_type)})

    def jump(self, target: Block, arguments: Sequence[SSAValue] = ()) -> Operation:
        return self.jump_op.create(operands=arguments, successors=(target,))

    def conditional(
        self,
        condition: SSAValue,
        if_true: Block,
        if_false: Block,
        true_arguments: Sequence[SSAValue] = (),
        false_arguments: Sequence[SSAValue] = (),
    ) -> Operation:
        return self.conditional_op(condition, if_true, true_arguments, if_false, false_arguments)  # pyright: ignore

    def select(self, condition: SSAValue, yes: SSAValue, no: SSAValue) -> Operation | None:
        """None if these dialects have no such op."""
        return self.select_op and self.select_op(condition, yes, no)  # pyright: ignore

    def switch(self, flag: SSAValue, default: Way, cases: Mapping[int, Way]) -> Operation | None:
        """None if these dialects have no such op, or none for this type."""
        return None

    @abstractmethod
    def variable(self, value_type: Attribute) -> Sequence[Operation]:
        """Ops whose last declares a variable. Write it before reading it."""

    @abstractmethod
    def read(self, variable: SSAValue, value_type: Attribute) -> Operation: ...

    @abstractmethod
    def write(self, variable: SSAValue, value: SSAValue) -> Operation: ...

    @abstractmethod
    def undefined(self, value_type: Attribute) -> Operation:
        """An op whose result may be any value of the type. Branching on it is not undefined behaviour."""
