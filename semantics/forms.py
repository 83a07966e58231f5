"""Finds the ops that are alike but for the values and blocks that they name, as most are."""

from collections.abc import Hashable
from functools import cache

from xdsl.dialects.builtin import IntegerAttr, IntegerType
from xdsl.ir import Attribute, Operation

from . import raw
from .registry import DIALECTS_WITH_MODELS


@cache
def has_own_dialect(op_class: type[Operation]) -> bool:
    """Whether it is of one that we know. How such an op prints depends on its form alone."""
    return op_class.dialect_name() in DIALECTS_WITH_MODELS


def spelling(attribute: Attribute) -> Hashable:
    """Equal for attributes that print alike. Equal ones may hold a dictionary in another order."""
    return attribute if isinstance(attribute, IntegerType | IntegerAttr) else (attribute, repr(attribute))  # pyright: ignore[reportUnknownVariableType]


class Forms:
    """The IR must not change while this is in use, since attributes are known by their ids."""

    def __init__(self) -> None:
        self._forms: dict[Hashable, int] = {}
        self._numbers: dict[int, int] = {}
        self._distinct: dict[Hashable, int] = {}

    def of(self, op: Operation) -> int:
        """Equal for ops of one class with the same types, properties, attributes and number of successors."""
        key = raw.outline(op)
        if (form := self._forms.get(key)) is None:
            attributes = (
                *op.operand_types,
                *op.result_types,
                *op.properties.values(),
                *op.attributes.values(),
            )
            for each in attributes:
                if id(each) not in self._numbers:  # To hash one is slow.
                    self._numbers[id(each)] = self._distinct.setdefault(spelling(each), len(self._distinct))
            counts = len(op.results), len(op.successors), (*op.properties,), (*op.attributes,)
            exact = type(op), counts, *(self._numbers[id(each)] for each in attributes)
            form = self._forms[key] = self._forms.setdefault(exact, len(self._forms))
        return form
