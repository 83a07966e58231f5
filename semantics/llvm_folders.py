"""Folders for the pointers, casts, aggregates and vectors of LLVM."""

from typing import cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, VectorType
from xdsl.ir import Attribute, Operation, SSAValue

from ..dialects import hoopl_llvm
from . import raw
from .constants import int_width
from .folders import Folded, Values, folds
from .models import Compare
from .registry import model_of


@folds(llvm.GEPOp)
def _no_offset(op: llvm.GEPOp, ir: Values) -> Folded:
    is_zero = all(at in (0, llvm.GEP_USE_SSA_VAL) for at in op.rawConstantIndices.get_values())
    return op.ptr if is_zero and all(ir.constant(index) == 0 for index in op.ssa_indices) else None


@folds(llvm.BitcastOp)
def _two_bitcasts(op: llvm.BitcastOp, ir: Values) -> Folded:
    source = inner.arg if isinstance(inner := ir.definition(op.arg), llvm.BitcastOp) else op.arg
    if source.type == op.result.type:
        return source
    return None if source is op.arg else llvm.BitcastOp(source, op.result.type)


@folds(llvm.PtrToIntOp)
def _there_and_back(op: llvm.PtrToIntOp, ir: Values) -> Folded:
    """The other way round is not sound: an integer may point into another buffer than it came from."""
    inner = ir.definition(op.input)
    if (
        isinstance(inner, llvm.IntToPtrOp)
        and inner.input.type == op.output.type
        and int_width(op.output.type) <= 64
    ):
        return inner.input
    return 0 if isinstance(inner, llvm.ZeroOp) else None


@folds(hoopl_llvm.ICmpOp)
def _same_or_apart(op: hoopl_llvm.ICmpOp, ir: Values) -> Folded:
    predicate, (a, b) = cast(Compare, model_of(op)).predicate(op), map(ir.resolve, op.args)
    if predicate not in ("eq", "ne") or not int_width(op.result.type):
        return None
    kinds = {type(ir.definition(a)), type(ir.definition(b))}
    if a is b or kinds == {llvm.ZeroOp}:
        return int(predicate == "eq")
    return int(predicate == "ne") if kinds == {llvm.ZeroOp, llvm.AllocaOp} else None


@folds(llvm.ExtractValueOp)
def _just_inserted(op: llvm.ExtractValueOp, ir: Values) -> Folded:
    path, inner = op.position.get_values(), ir.definition(op.container)
    while isinstance(inner, llvm.InsertValueOp):
        if (other := inner.position.get_values()) == path:
            return inner.value
        if other[0] == path[0]:
            break
        inner = ir.definition(inner.container)
    return None


def _constant_of(value: SSAValue, ir: Values) -> Attribute | None:
    op = ir.definition(value)
    if isinstance(op, llvm.UndefOp):
        return hoopl_llvm.UNDEF
    return op.properties["value"] if isinstance(op, llvm.ConstantOp | hoopl_llvm.ConstantOp) else None


@folds(llvm.InsertElementOp)
def _constant_lanes(op: Operation, ir: Values) -> Folded:
    vector, lane, index = raw.operands(op)
    old, new, at = _constant_of(vector, ir), _constant_of(lane, ir), ir.constant(index)
    count = cast(VectorType, vector.type).element_count()
    if new is None or not isinstance(old, ArrayAttr | hoopl_llvm.SpellingAttr) or at not in range(count):
        return None
    lanes: list[Attribute] = list(old) if isinstance(old, ArrayAttr) else [old] * count
    lanes[cast(int, at)] = new
    return hoopl_llvm.ConstantOp.create(result_types=[vector.type], properties={"value": ArrayAttr(lanes)})
