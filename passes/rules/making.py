"""Builds a rule from Python."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from xdsl.builder import ImplicitBuilder
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects.rules import GuardOp, LeftOp, RightOp, RuleOp
from ...semantics import verify

Side: TypeAlias = Callable[..., Operation | SSAValue | Sequence[SSAValue]]


def make_rule(
    name: str,
    variables: Sequence[Attribute],
    left: Side,
    right: Side,
    *,
    guard: Side | None = None,
    activation: str | None = None,
    widths: Sequence[Attribute] = (),
    constants: Sequence[int] = (),
) -> RuleOp:
    """Each side is a function of the variables, which builds ops and gives its value or its last op.

    `variables` has their types, and `constants` the indices of those that match only constants.
    """
    block = Block(arg_types=variables)
    with ImplicitBuilder(block):
        for mark, side in ((LeftOp, left), (GuardOp, guard), (RightOp, right)):
            if side is not None:
                made = side(*block.args)
                values = made.results if isinstance(made, Operation) else made
                mark.create(operands=[values] if isinstance(values, SSAValue) else values)
    rule = RuleOp(name, Region(block), activation, widths, constants)
    verify(rule)
    return rule
