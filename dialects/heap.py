"""Objects on the heap, which are ops of the `hoopl` dialect.

An object has a tag and fields. The lowering counts the references to it, and frees it with the last.
"""

from xdsl.dialects.builtin import I32, IntegerAttr, i1, i64
from xdsl.ir import ParametrizedAttribute, TypeAttribute
from xdsl.irdl import (
    AnyOf,
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.utils.exceptions import VerifyException

from .shapes import OpenOpen

LEAST_ROOM = 2
"""Every object has room for this many fields."""


@irdl_attr_definition
class RefType(ParametrizedAttribute, TypeAttribute):
    """A reference to an object, or to none."""

    name = "hoopl.ref"


REF = RefType()
_FIELD = AnyOf.get(i1, i64, REF)


@irdl_op_definition
class NullOp(IRDLOperation):
    """A reference to no object. It can be passed and stored, and nothing else."""

    name = "hoopl.null"

    result = result_def(REF)

    traits = traits_def(OpenOpen())
    assembly_format = "attr-dict"


@irdl_op_definition
class NewOp(IRDLOperation):
    """Makes an object. If there is no memory for it, the run stops."""

    name = "hoopl.new"

    tag = prop_def(IntegerAttr[I32])
    fields = var_operand_def(_FIELD)
    result = result_def(REF)

    traits = traits_def(OpenOpen())
    assembly_format = "$tag (`(` $fields^ `:` type($fields) `)`)? attr-dict"


@irdl_op_definition
class RenewOp(IRDLOperation):
    """Gives an object another tag and other fields. A cycle that this closes is never freed."""

    name = "hoopl.renew"

    tag = prop_def(IntegerAttr[I32])
    object = operand_def(REF)
    fields = var_operand_def(_FIELD)

    traits = traits_def(OpenOpen())
    assembly_format = "$object `as` $tag (`(` $fields^ `:` type($fields) `)`)? attr-dict"

    def verify_(self) -> None:
        if len(self.fields) > LEAST_ROOM:
            raise VerifyException(f"an object is sure to have room for only {LEAST_ROOM} fields")


@irdl_op_definition
class TagOp(IRDLOperation):
    """The tag of an object."""

    name = "hoopl.tag"

    object = operand_def(REF)
    result = result_def(i64)

    traits = traits_def(OpenOpen())
    assembly_format = "$object attr-dict"


@irdl_op_definition
class FieldsOp(IRDLOperation):
    """All the fields of an object, which must have been given ones of just these types."""

    name = "hoopl.fields"

    object = operand_def(REF)
    fields = var_result_def(_FIELD)

    traits = traits_def(OpenOpen())
    assembly_format = "$object (`:` type($fields)^)? attr-dict"


HEAP_OPS = (NullOp, NewOp, RenewOp, TagOp, FieldsOp)
