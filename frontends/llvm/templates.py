"""What an instruction becomes, apart from the names of its values. Most lines of a module share a few."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeAlias, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerAttr, UnitAttr, VectorType, i32
from xdsl.ir import Attribute, Operation
from xdsl.irdl import IRDLOperation, OptionalDef

from ...dialects import hoopl_llvm
from ...semantics.flags import ADDRESS_BITS
from ...semantics.sizes import sizes
from .types import Types

Operand: TypeAlias = "int | str | Template"
"""The index of a name among those that were blanked, a name that was not, or the op that gives a constant."""


class Template:
    __slots__ = ("attributes", "cls", "marks", "operands", "properties", "targets", "types")

    def __init__(
        self,
        cls: type[Operation] | None,
        operands: Sequence[Operand] = (),
        types: Sequence[Attribute] = (),
        properties: dict[str, Attribute] | None = None,
        attributes: dict[str, Attribute] | None = None,
        targets: Sequence[Operand] = (),
    ):
        self.cls = cls
        """None for what is no op here. It gives its operand if it has one."""
        self.operands, self.types, self.targets = operands, types, targets
        self.properties = {**_defaults(cls), **(properties or {})}
        self.attributes = attributes
        self.marks: Sequence[str] = ()
        """The attributes that it gives to its function."""


class Phi(Template):
    """It has a target for each operand: the block that the value comes from."""

    __slots__ = ()


@cache
def _defaults(cls: type[Operation] | None) -> dict[str, Attribute]:
    if cls is None or not issubclass(cls, IRDLOperation):
        return {}
    definitions = cls.get_irdl_definition().properties.items()
    given = ((name, each.default_value) for name, each in definitions if not isinstance(each, OptionalDef))
    return {name: value for name, value in given if value is not None}


class Typed(NamedTuple):
    type: Attribute
    operand: Operand


def element_pointer(
    types: Types, flags: Sequence[str], element: Attribute, operands: Sequence[Typed]
) -> Template:
    """For the instruction, and for the constant expression."""
    bits = sum({ADDRESS_BITS[flag] for flag in flags})
    properties: dict[str, Attribute] = {"elem_type": element, "noWrapFlags": IntegerAttr(bits, i32)}
    (pointer, _), *indices = operands
    constants = [_small_integer(operand) for _, operand in indices]
    lanes = [of.element_count() for of, _ in operands if isinstance(of, VectorType)]
    if lanes or _enters_vector(element, constants[1:]):
        result = types.vector(lanes[0], pointer) if lanes and not isinstance(pointer, VectorType) else pointer
        return Template(hoopl_llvm.GEPOp, [operand for _, operand in operands], [result], properties)
    properties["rawConstantIndices"] = sizes(
        *(llvm.GEP_USE_SSA_VAL if at is None else at for at in constants)
    )
    if "inbounds" in flags:
        properties["inbounds"] = UnitAttr()
    dynamic = [operand for (_, operand), constant in zip(indices, constants) if constant is None]
    return Template(llvm.GEPOp, [operands[0].operand, *dynamic], [pointer], properties)


def _small_integer(operand: Operand) -> int | None:
    value = operand.properties.get("value") if isinstance(operand, Template) else None
    return value.value.data if isinstance(value, IntegerAttr) and abs(value.value.data) < 1 << 28 else None


def _enters_vector(of: Attribute, indices: Sequence[int | None]) -> bool:
    for index in indices:
        if isinstance(of, VectorType):
            return True
        of = field_type(of, index or 0)
    return False


def field_type(of: Attribute, index: int) -> Attribute:
    return of.types.data[index] if isinstance(of, llvm.LLVMStructType) else cast(llvm.LLVMArrayType, of).type
