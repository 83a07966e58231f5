"""Open and closed shapes.

Control can fall into a node that is open on entry, and out of one that is open on exit.
"""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar, TypeAlias, final

from xdsl.ir import Operation, OpTrait
from xdsl.traits import IsTerminator, NoTerminator
from xdsl.utils.exceptions import VerifyException


@final
class O:
    """Open: control falls through this end."""


@final
class C:
    """Closed: control passes this end only by a jump."""


End: TypeAlias = type[O] | type[C]
Shape: TypeAlias = tuple[End, End]


def shape_name(shape: Shape) -> str:
    return f"{shape[0].__name__}/{shape[1].__name__}"


@dataclass(frozen=True)
class HasShape(OpTrait):
    """The base of the three traits that give an op its shape. No op is C/C."""

    shape: ClassVar[Shape]

    def verify(self, op: Operation) -> None:
        entry, exit = self.shape
        subject = f"'{op.name}' is {shape_name(self.shape)}, so it"
        if exit is O and (op.successors or op.has_trait(IsTerminator)):
            raise VerifyException(f"{subject} cannot be a terminator")
        if op.parent is None:
            return
        if entry is C and op.prev_op is not None:
            raise VerifyException(f"{subject} must come first in its block")
        if exit is C and op.next_op is not None:
            raise VerifyException(f"{subject} must come last in its block")
        owner = op.parent_op()
        if exit is O and op.next_op is None and owner is not None and not owner.has_trait(NoTerminator):
            raise VerifyException(f"{subject} cannot end a block: an O/C op must follow it")


class ClosedOpen(HasShape):
    """A label: it starts a block."""

    shape = (C, O)


class OpenOpen(HasShape):
    """An ordinary op."""

    shape = (O, O)


class OpenClosed(HasShape, IsTerminator):
    """A terminator: it ends a block."""

    shape = (O, C)

    def __eq__(self, other: object) -> bool:
        # xDSL's traversals ask for `IsTerminator()` by equality, and `dce` deletes what they miss.
        return type(other) in (OpenClosed, IsTerminator)

    def __hash__(self) -> int:
        return hash(IsTerminator())


def shape_of(op: Operation) -> Shape:
    """The shape that `op` declares. Without a trait, a terminator is O/C and all else O/O."""
    shape = _declared_shape(type(op))
    if shape is not None:
        return shape
    return (O, C) if op.successors else (O, O)


@cache
def _declared_shape(op_class: type[Operation]) -> Shape | None:
    if (trait := op_class.get_trait(HasShape)) is not None:
        return trait.shape
    return (O, C) if op_class.has_trait(IsTerminator, value_if_unregistered=False) else None
