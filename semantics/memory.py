"""The kinds of op that make, free and point into buffers. They tell the passes which accesses may overlap."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Attribute, Operation

from .constants import Const
from .models import Fixture, Plain, Stride


@dataclass(frozen=True, eq=False)
class Allocate(Plain):
    """Gives a new buffer, whose contents are undefined."""

    reads: bool = field(default=True, kw_only=True)
    """So that two allocations are never taken for one."""


@dataclass(frozen=True, eq=False)
class Free(Plain):
    """Ends the life of the buffer in its first operand."""

    reads: bool = field(default=True, kw_only=True)
    writes: bool = field(default=True, kw_only=True)
    undefined: bool = field(default=True, kw_only=True)


@dataclass(frozen=True, eq=False)
class Global(Plain):
    """Gives the buffer of the symbol in a property. Two symbols have two buffers."""

    property: str

    def symbol(self, op: Operation) -> str:
        symbol = op.properties[self.property]
        assert isinstance(symbol, SymbolRefAttr)
        return symbol.string_value()


class Null(Plain):
    """Gives a value whose bits are all zero, such as the null pointer."""


class Derive(Plain):
    """Its one result points into the buffer that its first operand does."""

    def steps(self, op: Operation) -> Sequence[Stride] | None:
        """How far the result is from the operand, in the unit of its accesses. None if that is not known."""
        return None


class Data(Fixture):
    """Defines a global."""

    @abstractmethod
    def constant_at(self, op: Operation, offset: int, of: Attribute) -> Const | None:
        """What a load of this type always gives there, in the unit of its `reach`, or else None."""


ALLOCATOR, DEALLOCATOR = "malloc", "free"
"""A call to one of these is an `Allocate` or a `Free`, unless the module defines the function."""
