"""Lowers `arith` on scalars."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import arith, llvm, ub
from xdsl.dialects.builtin import FixedBitwidthType, FloatAttr, IntegerAttr, IntegerType, i1, i32
from xdsl.ir import Attribute, Operation, SSAValue

from ..dialects import hoopl_llvm
from ..semantics import raw
from ..semantics.constants import integer_type
from .lowering import Emitter, Unsupported, lower_type, lowers

_TWINS: dict[type[Operation], type[Operation]] = {
    arith.AddiOp: llvm.AddOp,
    arith.SubiOp: llvm.SubOp,
    arith.MuliOp: llvm.MulOp,
    arith.DivSIOp: llvm.SDivOp,
    arith.DivUIOp: llvm.UDivOp,
    arith.RemSIOp: llvm.SRemOp,
    arith.RemUIOp: llvm.URemOp,
    arith.AndIOp: llvm.AndOp,
    arith.OrIOp: llvm.OrOp,
    arith.XOrIOp: llvm.XOrOp,
    arith.ShLIOp: llvm.ShlOp,
    arith.ShRUIOp: llvm.LShrOp,
    arith.ShRSIOp: llvm.AShrOp,
    arith.AddfOp: llvm.FAddOp,
    arith.SubfOp: llvm.FSubOp,
    arith.MulfOp: llvm.FMulOp,
    arith.DivfOp: llvm.FDivOp,
    arith.NegfOp: llvm.FNegOp,
    arith.MinnumfOp: llvm.VectorFMinOp,
    arith.MaxnumfOp: llvm.VectorFMaxOp,
    arith.CmpiOp: llvm.ICmpOp,
    arith.CmpfOp: llvm.FCmpOp,
    arith.ExtSIOp: llvm.SExtOp,
    arith.ExtUIOp: llvm.ZExtOp,
    arith.ExtFOp: llvm.FPExtOp,
    arith.TruncFOp: llvm.FPTruncOp,
    arith.SIToFPOp: llvm.SIToFPOp,
    arith.UIToFPOp: hoopl_llvm.UIToFPOp,
    arith.FPToSIOp: hoopl_llvm.FPToSIOp,
    arith.FPToUIOp: hoopl_llvm.FPToUIOp,
}
_OVERFLOW_BITS = {"nsw": 1, "nuw": 2}
_OVERFLOW_FLAGS = [IntegerAttr(bits, i32) for bits in range(4)]


def _result_type(op: Operation) -> Attribute:
    return lower_type(raw.nth(op.results, 0).type)


def _fast_math(op: Operation) -> Attribute:
    return llvm.FastMathAttr(cast(arith.FastMathFlagsAttr, op.properties["fastmath"]).data)


@lowers(*_TWINS)
def _twin(out: Emitter, op: Operation) -> SSAValue:
    properties: dict[str, Attribute] = {}
    if (overflow := op.properties.get("overflowFlags")) is not None:
        flags = cast(arith.IntegerOverflowAttr, overflow).data
        properties["overflowFlags"] = _OVERFLOW_FLAGS[sum(_OVERFLOW_BITS[flag.value] for flag in flags)]
    if "fastmath" in op.properties:
        properties["fastmathFlags"] = _fast_math(op)
    if "predicate" in op.properties:
        properties["predicate"] = op.properties["predicate"]
    return out.value(_TWINS[type(op)], out.all(raw.operands(op)), _result_type(op), **properties)


@lowers(arith.ConstantOp)
def _constant(out: Emitter, op: arith.ConstantOp) -> SSAValue:
    result_type, value = _result_type(op), op.value
    if isinstance(value, FloatAttr):
        return out.value(llvm.ConstantOp, (), result_type, value=cast(Attribute, value))
    return out.constant(cast(IntegerAttr, value).value.data, result_type)


@lowers(ub.PoisonOp)
def _poison(out: Emitter, op: Operation) -> SSAValue:
    return out.value(llvm.UndefOp, (), _result_type(op))


@lowers(arith.SelectOp)
def _select(out: Emitter, op: Operation) -> SSAValue:
    return out.select(*out.all(raw.operands(op)))


_EXTREMA: dict[type[Operation], str] = {
    arith.MinSIOp: "slt",
    arith.MaxSIOp: "sgt",
    arith.MinUIOp: "ult",
    arith.MaxUIOp: "ugt",
}


@lowers(*_EXTREMA)
def _extremum(out: Emitter, op: Operation) -> SSAValue:
    a, b = out.all(raw.operands(op))
    return out.select(out.compare(_EXTREMA[type(op)], a, b), a, b)


@lowers(arith.MinimumfOp, arith.MaximumfOp)
def _float_extremum(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    name, result_type = op.name.removeprefix("arith.").removesuffix("f"), _result_type(op)
    call = out.add(
        llvm.CallIntrinsicOp(f"llvm.{name}.{result_type}", out.all(raw.operands(op)), [result_type])
    )
    call.properties["fastmathFlags"] = _fast_math(op)
    return call.results


def rounded_quotient(out: Emitter, a: SSAValue, b: SSAValue, up: bool, is_signed: bool = True) -> SSAValue:
    """Moves the truncated quotient by one if it is inexact and lies on the wrong side."""
    divide, remain = (llvm.SDivOp, llvm.SRemOp) if is_signed else (llvm.UDivOp, llvm.URemOp)
    quotient, remainder, zero = out.binary(divide, a, b), out.binary(remain, a, b), out.constant(0, a.type)
    moves = out.compare("ne", remainder, zero)
    if is_signed:
        wrong_side = out.compare("sge" if up else "slt", out.binary(llvm.XOrOp, a, b), zero)
        moves = out.binary(llvm.AndOp, moves, wrong_side)
    return out.select(
        moves, out.binary(llvm.AddOp, quotient, out.constant(1 if up else -1, a.type)), quotient
    )


@lowers(arith.FloorDivSIOp, arith.CeilDivSIOp, arith.CeilDivUIOp)
def _rounded_division(out: Emitter, op: Operation) -> SSAValue:
    a, b = out.all(raw.operands(op))
    return rounded_quotient(out, a, b, type(op) is not arith.FloorDivSIOp, type(op) is not arith.CeilDivUIOp)


def _resize(out: Emitter, value: SSAValue, to: Attribute, extend: type[Operation] = llvm.SExtOp) -> SSAValue:
    growth = cast(IntegerType, to).bitwidth - cast(IntegerType, value.type).bitwidth
    if growth < 0:
        return out.add(llvm.TruncOp(value, to)).res
    return out.value(extend, (value,), to) if growth else value


@lowers(arith.IndexCastOp, arith.TruncIOp)
def _resize_integer(out: Emitter, op: Operation) -> SSAValue:
    return _resize(out, out[op.operands[0]], _result_type(op))


@lowers(arith.AddUIExtendedOp, arith.MulSIExtendedOp, arith.MulUIExtendedOp)
def _extended(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    narrow = cast(IntegerType, _result_type(op))
    wide, is_sum = integer_type(2 * narrow.bitwidth), type(op) is arith.AddUIExtendedOp
    extend = llvm.SExtOp if type(op) is arith.MulSIExtendedOp else llvm.ZExtOp
    a, b = (_resize(out, value, wide, extend) for value in out.all(raw.operands(op)))
    exact = out.binary(llvm.AddOp if is_sum else llvm.MulOp, a, b)
    high = out.binary(llvm.LShrOp, exact, out.constant(narrow.bitwidth, wide))
    return _resize(out, exact, narrow), _resize(out, high, i1 if is_sum else narrow)


@lowers(arith.BitcastOp)
def _bitcast(out: Emitter, op: arith.BitcastOp) -> SSAValue:
    value, to = out[op.input], _result_type(op)
    if value.type == to:
        return value
    if cast(FixedBitwidthType, value.type).bitwidth != cast(FixedBitwidthType, to).bitwidth:
        raise Unsupported("an index has 64 bits")
    return out.value(llvm.BitcastOp, (value,), to)
