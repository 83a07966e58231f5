"""Lowers `math` to LLVM's intrinsics where it has them, and otherwise to calls of libm."""

from collections.abc import Sequence

from xdsl.dialects import llvm, math
from xdsl.dialects.builtin import IntegerType, VectorType, f32, f64, i1
from xdsl.ir import Operation, SSAValue

from ...semantics import raw
from .arith import as_intrinsic, fast_math
from .emitter import Emitter, lowers
from .instructions import Instructions
from .types import Unsupported, lane_type, lower_type

_INSTRUCTIONS = "absf ceil copysign ctpop floor fma round roundeven sqrt trunc"
_LIBM_BY_INTRINSIC = "acos asin atan atan2 cos cosh exp exp2 log log10 log2 powf sin sinh tan tanh"
_LIBM_BY_NAME = "acosh asinh atanh cbrt erf expm1 log1p"
_RENAMED = {"absf": "fabs", "absi": "abs", "powf": "pow"}


def _name(op: Operation) -> str:
    """As LLVM and libm have it."""
    name = op.name.removeprefix("math.")
    return _RENAMED.get(name, name)


def _named(names: str) -> list[type[Operation]]:
    return [op for op in math.Math.operations if op.name.removeprefix("math.") in names.split()]


def _libm_function(out: Emitter, op: Operation) -> str:
    is_double = lane_type(op.result_types[0]) == f64
    name = _name(op) + ("" if is_double else "f")
    if out.symbols.hides(name):
        raise Unsupported(f"it calls libm's {name}, which the program's @{name} hides: make that private")
    return name


def _scalar_operands(out: Emitter, op: Operation) -> list[SSAValue]:
    if isinstance(lower_type(op.result_types[0]), VectorType):
        raise Unsupported("it has no lowering for vectors")
    return out.all(raw.operands(op))


@lowers(*_named(_INSTRUCTIONS))
def _instruction(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    return as_intrinsic(out, op, _name(op))


@lowers(math.AbsIOp, math.CountLeadingZerosOp, math.CountTrailingZerosOp)
def _defined_everywhere(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    # The flag would make the least integer, or zero, give poison.
    return as_intrinsic(out, op, _name(op), out.constant(0, i1))


@lowers(*_named(_LIBM_BY_INTRINSIC))
def _libm_by_intrinsic(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    _libm_function(out, op)
    return as_intrinsic(out, op, _name(op))


@lowers(*_named(_LIBM_BY_NAME))
def _libm_by_name(out: Emitter, op: Operation) -> SSAValue:
    (value,), name = _scalar_operands(out, op), _libm_function(out, op)
    if value.type in (f32, f64):
        return out.call_external(name, [value], [value.type])[0]
    wide = out.call_external(name, [out.value(llvm.FPExtOp, (value,), f32)], [f32])
    return out.value(llvm.FPTruncOp, wide, value.type)


@lowers(math.RsqrtOp)
def _reciprocal_root(out: Emitter, op: Operation) -> SSAValue:
    (root,) = as_intrinsic(out, op, "sqrt")
    return out.value(llvm.FDivOp, (out.constant(1, root.type), root), root.type, **fast_math(op))


@lowers(math.IPowIOp, math.FPowIOp)
def _integer_power(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    base, exponent = _scalar_operands(out, op)
    return out.call_helper(_power, [base, exponent], [base.type])


def _power(out: Instructions, base: SSAValue, exponent: SSAValue) -> SSAValue:
    """By squaring. LLVM's `powi` takes only an i32, and folds to other results than it runs to."""
    is_integer = isinstance(base.type, IntegerType)
    multiply = llvm.MulOp if is_integer else llvm.FMulOp
    zero = out.constant(0, exponent.type)
    one = out.constant(1, exponent.type)
    unit = out.constant(1, base.type)
    is_negative = out.compare("slt", exponent, zero)

    def trip(product: SSAValue, square: SSAValue, bits: SSAValue) -> list[SSAValue]:
        is_odd = out.compare("ne", out.binary(llvm.AndOp, bits, one), zero)
        is_last = out.compare("eq", bits, one)  # An i1 cannot be shifted by one.
        return [
            out.select(is_odd, out.binary(multiply, product, square), product),
            out.binary(multiply, square, square),
            out.select(is_last, zero, out.binary(llvm.LShrOp, bits, one)),
        ]

    magnitude = out.select(is_negative, out.binary(llvm.SubOp, zero, exponent), exponent)
    power, *_ = out.loop([unit, base, magnitude], lambda state: out.compare("ne", state[2], zero), trip)
    if is_integer:  # Only 1 and -1 have a reciprocal that does not round to zero, and each is its own.
        is_unit = out.binary(
            llvm.OrOp, out.compare("eq", base, unit), out.compare("eq", base, out.constant(-1, base.type))
        )
        reciprocal = out.select(is_unit, power, out.constant(0, base.type))
    else:
        reciprocal = out.binary(llvm.FDivOp, unit, power)
    return out.select(is_negative, reciprocal, power)
