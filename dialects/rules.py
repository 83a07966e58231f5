"""Rewrite rules, which are ops of the `hoopl` dialect.

    hoopl.rule "halve" "[1]" forall <i32> (%x: i32, const %c: i32) {
      ...ops of the left side...   hoopl.left %q : i32
      ...ops of the guard...       hoopl.guard %holds
      ...ops of the right side...  hoopl.right %r : i32
    }

Upstream ops reject a type variable, so a rule for every width is written at one width, here `i32`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple, Self

from xdsl.dialects.builtin import (
    I32,
    ArrayAttr,
    DenseArrayBase,
    IntegerType,
    SignlessIntegerConstraint,
    StringAttr,
    i1,
    i32,
)
from xdsl.ir import Attribute, Operation, ParametrizedAttribute, Region, SSAValue, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import HasParent, IsolatedFromAbove, IsTerminator
from xdsl.utils.exceptions import VerifyException

PHASES = (inf, 2, 1, 0)
"""In the order in which they run. The first is the initial phase."""


class Activation(NamedTuple):
    """`[n]` is from phase n on, `[~n]` is before it, and `[~]` is never. With no mark it is always."""

    phase: float = inf
    is_before: bool = False

    @staticmethod
    def parse(text: str) -> Activation:
        if not re.fullmatch(r"\[(~|~?[012])\]", text):
            raise VerifyException(
                f"'{text}' is not an activation: write [n], [~n] or [~], with n from 0 to 2"
            )
        return Activation(int(text[-2]) if text[-2].isdigit() else inf, "~" in text)

    def is_active(self, phase: float) -> bool:
        return (phase > self.phase) == self.is_before


@irdl_attr_definition
class TypeVariable(ParametrizedAttribute, TypeAttribute):
    """In a rule, any type at all."""

    name = "hoopl.type"

    variable: StringAttr


class Sections(NamedTuple):
    left: Sequence[Operation]
    """The last is the root, whose results are replaced."""
    guard: Sequence[Operation]
    condition: SSAValue | None
    right: Sequence[Operation]
    results: Sequence[SSAValue]


@irdl_op_definition
class RuleOp(IRDLOperation):
    """An equation, which rewrites from left to right. The arguments of its block are its variables."""

    name = "hoopl.rule"

    rule_name = prop_def(StringAttr)
    activation = opt_prop_def(StringAttr)
    widths = prop_def(ArrayAttr[IntegerType])
    """Each stands for an integer type of any width."""
    constants = prop_def(DenseArrayBase[I32])
    """The indices of the variables that match only constants."""
    body = region_def("single_block")

    traits = traits_def(IsolatedFromAbove())

    def __init__(
        self,
        name: str,
        body: Region,
        activation: str | None = None,
        widths: Sequence[Attribute] = (),
        constants: Sequence[int] = (),
    ):
        properties = {
            "rule_name": StringAttr(name),
            "activation": None if activation is None else StringAttr(activation),
            "widths": ArrayAttr(widths),
            "constants": DenseArrayBase.from_list(i32, constants),
        }
        super().__init__(properties=properties, regions=[body])

    def phases(self) -> Activation:
        return Activation() if self.activation is None else Activation.parse(self.activation.data)

    def sections(self) -> Sections:
        ops = list(self.body.block.ops)
        marks = [(at, op) for at, op in enumerate(ops) if isinstance(op, LeftOp | GuardOp | RightOp)]
        if [type(op) for _, op in marks] not in ([LeftOp, RightOp], [LeftOp, GuardOp, RightOp]):
            raise VerifyException("a rule has one hoopl.left, then at most one hoopl.guard, then hoopl.right")
        (left, _), (guard, test), (right, last) = marks[0], marks[-2], marks[-1]
        condition = test.condition if isinstance(test, GuardOp) else None
        return Sections(
            ops[:left], ops[left + 1 : guard], condition, ops[guard + 1 : right], tuple(last.operands)
        )

    def variable_types(self, attribute: Attribute) -> Iterator[Attribute]:
        """The type variables and the types of any width that occur in a type."""
        if isinstance(attribute, TypeVariable) or attribute in self.widths.data:
            yield attribute
        for part in parts_of(attribute):
            yield from self.variable_types(part)

    def verify_(self) -> None:
        try:
            self._check()
        except VerifyException as error:
            raise VerifyException(f"in the rule '{self.rule_name.data}', {error}") from None

    def _check(self) -> None:
        self.phases()
        variables, (left, guard, _, right, results) = self.body.block.args, self.sections()
        if any(each == i1 or not SignlessIntegerConstraint.verifies(each) for each in self.widths):
            raise VerifyException("only a signless integer type wider than i1 can stand for any width")
        if not set(self.constants.get_values()) <= set(range(len(variables))):
            raise VerifyException("'constants' names a variable that is not there")
        if not left or left[-1].name.endswith(".constant"):
            raise VerifyException("the left side must be more than a variable or a constant")
        root, mark = left[-1], left[-1].next_op
        if mark is None or tuple(mark.operands) != tuple(root.results):
            raise VerifyException("hoopl.left must give the results of the op before it")
        if (wanted := root.result_types) != (given := tuple(value.type for value in results)):
            sides = [", ".join(map(str, types)) for types in (wanted, given)]
            raise VerifyException(f"the left side has the type ({sides[0]}), but the right has ({sides[1]})")
        used = set(root.operands)
        for op in reversed(left):
            if op.regions:
                raise VerifyException(f"'{op.name}' has regions, which a left side cannot match")
            if op is not root and used.isdisjoint(op.results) and not op.name.endswith(".constant"):
                raise VerifyException(f"'{op.name}' is on the left side, but does not feed it")
            used.update(op.operands)
        for variable in variables:
            if variable not in used:
                raise VerifyException(
                    f"the variable %{variable.name_hint or variable.index} does not occur on the left"
                )
        if any(use.operation is not mark for result in root.results for use in result.uses):
            raise VerifyException("only hoopl.left may use the value of the left side")
        known = {each for value in (*used, *root.results) for each in self.variable_types(value.type)}
        others = [of for op in (*guard, *right) for inner in op.walk() for of in inner.result_types]
        for each in (*self.widths, *(each for of in others for each in self.variable_types(of))):
            if each not in known:
                raise VerifyException(f"the type {each} does not occur on the left")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name, activation = parser.parse_str_literal(), parser.parse_optional_str_literal()
        widths: Sequence[Attribute] = []
        variables: list[tuple[bool, Parser.Argument]] = []
        if parser.parse_optional_keyword("forall"):
            widths = (
                parser.parse_optional_comma_separated_list(parser.Delimiter.ANGLE, parser.parse_type) or []
            )
            variables = parser.parse_comma_separated_list(
                parser.Delimiter.PAREN,
                lambda: (bool(parser.parse_optional_keyword("const")), parser.parse_argument()),
            )
        body = parser.parse_region([argument for _, argument in variables])
        return cls(
            name, body, activation, widths, [at for at, (is_const, _) in enumerate(variables) if is_const]
        )

    def print(self, printer: Printer) -> None:
        for text in (self.rule_name,) if self.activation is None else (self.rule_name, self.activation):
            printer.print_string(" ")
            printer.print_attribute(text)
        printer.print_string(
            f" forall <{', '.join(map(str, self.widths))}> " if self.widths.data else " forall "
        )
        with printer.in_parens():
            for variable in self.body.block.args:
                printer.print_string(", " * bool(variable.index))
                printer.print_string("const " * (variable.index in self.constants.get_values()))
                printer.print_block_argument(variable)
        printer.print_string(" ")
        printer.print_region(self.body, print_entry_block_args=False)


def parts_of(attribute: Attribute) -> Sequence[Attribute]:
    if isinstance(attribute, ArrayAttr):
        return attribute.data
    return attribute.parameters if isinstance(attribute, ParametrizedAttribute) else ()


@irdl_op_definition
class LeftOp(IRDLOperation):
    """Ends the left side."""

    name = "hoopl.left"

    values = var_operand_def()

    traits = traits_def(HasParent(RuleOp))
    assembly_format = "attr-dict ($values^ `:` type($values))?"


@irdl_op_definition
class GuardOp(IRDLOperation):
    """Ends the guard. The rule fires only where the condition is known to hold."""

    name = "hoopl.guard"

    condition = operand_def(i1)

    traits = traits_def(HasParent(RuleOp))
    assembly_format = "$condition attr-dict"


@irdl_op_definition
class RightOp(IRDLOperation):
    """Ends the right side."""

    name = "hoopl.right"

    values = var_operand_def()

    traits = traits_def(HasParent(RuleOp), IsTerminator())
    assembly_format = "attr-dict ($values^ `:` type($values))?"
