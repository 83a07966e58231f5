"""Lowers `arith` on scalars and vectors of one dimension, and the casts that other lowerings leave."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from xdsl.dialects import arith, llvm, ub
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FixedBitwidthType,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    UnrealizedConversionCastOp,
    VectorType,
    i1,
)
from xdsl.ir import Attribute, Operation, SSAValue

from ...dialects import hoopl_llvm
from ...semantics import raw
from ...semantics.constants import integer_type
from ...semantics.flags import OVERFLOW_BITS
from .emitter import Emitter, lowers
from .instructions import OVERFLOW_FLAGS, Instructions
from .types import Unsupported, lane_type, lower_type, suffix, with_lanes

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


def _result_type(op: Operation) -> Attribute:
    return lower_type(raw.nth(op.results, 0).type)


def fast_math(op: Operation) -> dict[str, Attribute]:
    """The property that carries the op's fast-math flags, if it has any."""
    flags = cast(arith.FastMathFlagsAttr | None, op.properties.get("fastmath"))
    return {} if flags is None else {"fastmathFlags": llvm.FastMathAttr(flags.data)}


def as_intrinsic(out: Emitter, op: Operation, name: str, *more: SSAValue) -> Sequence[SSAValue]:
    """A call of the intrinsic of this name for the op's type, on the op's operands and `more`."""
    of = _result_type(op)
    return out.intrinsic(f"{name}.{suffix(of)}", [*out.all(raw.operands(op)), *more], of, **fast_math(op))


def _lane_width(of: Attribute) -> int:
    return cast(FixedBitwidthType, lane_type(of)).bitwidth


def bits_type(of: Attribute) -> IntegerType:
    """Dense constants are kept as integers, since xDSL's text loses infinities, NaNs and signs of zero."""
    return integer_type(_lane_width(of))


def _check_widening(narrow: Attribute, wide: Attribute) -> None:
    if _lane_width(narrow) >= _lane_width(wide) or with_lanes(narrow, lane_type(wide)) != wide:
        raise Unsupported(f"{wide} is not a wider form of {narrow}")


def _check_scalar(operand: Attribute, result: Attribute) -> None:
    if isinstance(operand, VectorType):
        raise Unsupported("it has no lowering for vectors")


_CHECKS: dict[type[Operation], Callable[[Attribute, Attribute], None]] = {
    arith.ExtFOp: _check_widening,
    arith.TruncFOp: lambda wide, narrow: _check_widening(narrow, wide),
    arith.CmpfOp: _check_scalar,
}
"""Of the operand's type and the result's, where xDSL's `arith` allows more than its `llvm` or LLVM does."""


@lowers(*_TWINS)
def _twin(out: Emitter, op: Operation) -> SSAValue:
    properties = fast_math(op)
    if (check := _CHECKS.get(type(op))) is not None:
        check(lower_type(op.operand_types[0]), _result_type(op))
    if (overflow := op.properties.get("overflowFlags")) is not None:
        flags = cast(arith.IntegerOverflowAttr, overflow).data
        properties["overflowFlags"] = OVERFLOW_FLAGS[sum(OVERFLOW_BITS[flag.value] for flag in flags)]
    if "predicate" in op.properties:
        properties["predicate"] = op.properties["predicate"]
    return out.value(_TWINS[type(op)], out.all(raw.operands(op)), _result_type(op), **properties)


@lowers(arith.ConstantOp)
def _constant(out: Emitter, op: arith.ConstantOp) -> SSAValue:
    result_type, value = _result_type(op), op.value
    if isinstance(value, FloatAttr):
        return out.value(llvm.ConstantOp, (), result_type, value=cast(Attribute, value))
    if isinstance(value, IntegerAttr):
        return out.constant(value.value.data, result_type)
    if not isinstance(value, DenseIntOrFPElementsAttr) or not isinstance(result_type, VectorType):
        raise Unsupported(f"a constant of type {op.result.type} has no lowering")
    bits = cast(Any, with_lanes(cast(Attribute, result_type), bits_type(cast(Attribute, result_type))))
    integers = out.value(llvm.ConstantOp, (), bits, value=DenseIntOrFPElementsAttr(bits, value.data))
    return _reinterpret(out, integers, cast(Attribute, result_type))


@lowers(ub.PoisonOp)
def _poison(out: Emitter, op: Operation) -> SSAValue:
    return out.value(llvm.UndefOp, (), _result_type(op))


@lowers(arith.SelectOp)
def _select(out: Emitter, op: Operation) -> SSAValue:
    return out.select(*out.all(raw.operands(op)))


_EXTREMA: dict[type[Operation], str] = {
    arith.MinSIOp: "smin",
    arith.MaxSIOp: "smax",
    arith.MinUIOp: "umin",
    arith.MaxUIOp: "umax",
    arith.MinimumfOp: "minimum",
    arith.MaximumfOp: "maximum",
    arith.MinnumfOp: "minnum",
    arith.MaxnumfOp: "maxnum",
}


@lowers(*_EXTREMA)
def _extremum(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    return as_intrinsic(out, op, _EXTREMA[type(op)])


def rounded_quotient(
    out: Instructions, a: SSAValue, b: SSAValue, up: bool, is_signed: bool = True
) -> SSAValue:
    """Moves the truncated quotient by one if it is inexact and lies on the wrong side."""
    divide, remain = (llvm.SDivOp, llvm.SRemOp) if is_signed else (llvm.UDivOp, llvm.URemOp)
    quotient, remainder, zero = out.binary(divide, a, b), out.binary(remain, a, b), out.constant(0, a.type)
    moves = out.compare("ne", remainder, zero)
    if is_signed:
        wrong_side = out.compare("sge" if up else "slt", out.binary(llvm.XOrOp, a, b), zero)
        moves = out.binary(llvm.AndOp, moves, wrong_side)
    return out.binary(llvm.AddOp if up else llvm.SubOp, quotient, resize(out, moves, a.type, llvm.ZExtOp))


@lowers(arith.FloorDivSIOp, arith.CeilDivSIOp, arith.CeilDivUIOp)
def _rounded_division(out: Emitter, op: Operation) -> SSAValue:
    a, b = out.all(raw.operands(op))
    return rounded_quotient(out, a, b, type(op) is not arith.FloorDivSIOp, type(op) is not arith.CeilDivUIOp)


def resize(
    out: Instructions, value: SSAValue, to: Attribute, extend: type[Operation] = llvm.SExtOp
) -> SSAValue:
    growth = _lane_width(to) - _lane_width(value.type)
    if growth < 0:
        return out.add(llvm.TruncOp(value, to)).res
    return out.value(extend, (value,), to) if growth else value


@lowers(arith.IndexCastOp, arith.TruncIOp)
def _resize_integer(out: Emitter, op: Operation) -> SSAValue:
    return resize(out, out[op.operands[0]], _result_type(op))


@lowers(arith.AddUIExtendedOp, arith.MulSIExtendedOp, arith.MulUIExtendedOp)
def _extended(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    narrow, is_sum = _result_type(op), type(op) is arith.AddUIExtendedOp
    wide = with_lanes(narrow, integer_type(2 * _lane_width(narrow)))
    extend = llvm.SExtOp if type(op) is arith.MulSIExtendedOp else llvm.ZExtOp
    a, b = (resize(out, value, wide, extend) for value in out.all(raw.operands(op)))
    exact = out.binary(llvm.AddOp if is_sum else llvm.MulOp, a, b)
    high = out.binary(llvm.LShrOp, exact, out.constant(_lane_width(narrow), wide))
    return resize(out, exact, narrow), resize(out, high, with_lanes(narrow, i1) if is_sum else narrow)


def _reinterpret(out: Emitter, value: SSAValue, to: Attribute) -> SSAValue:
    return value if value.type == to else out.value(llvm.BitcastOp, (value,), to)


@lowers(arith.BitcastOp)
def _bitcast(out: Emitter, op: arith.BitcastOp) -> SSAValue:
    value, to = out[op.input], _result_type(op)
    if value.type != to and _lane_width(value.type) != _lane_width(to):
        raise Unsupported("an index has 64 bits")
    return _reinterpret(out, value, to)


@lowers(UnrealizedConversionCastOp)
def _unrealized_cast(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    values = out.all(raw.operands(op))
    if [value.type for value in values] != [*map(lower_type, op.result_types)]:
        raise Unsupported("its operands and its results do not lower to the same types")
    return values
