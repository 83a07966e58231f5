"""Lowers the primitives on `Int` and `Bool`."""

from collections.abc import Callable
from functools import partial

from xdsl.dialects import arith, cf
from xdsl.dialects.builtin import i1, i64
from xdsl.ir import SSAValue

from ... import semantics as sem
from ...dialects import hoopl
from .code import Code


def _compare(predicate: str, code: Code, a: SSAValue, b: SSAValue) -> SSAValue:
    sign = "" if predicate in ("eq", "ne") else "u" if a.type == i1 else "s"
    return code.compare(sign + predicate, a, b)


def _extreme(predicate: str, code: Code, a: SSAValue, b: SSAValue) -> SSAValue:
    return code.compute(arith.SelectOp, _compare(predicate, code, a, b), a, b)


def _divide(code: Code, a: SSAValue, b: SSAValue, floors: bool, gives_quotient: bool) -> SSAValue:
    """The machine cannot divide by 0, nor always by -1. Those go to `hoopl.div`, which stops or negates."""
    divisor = sem.literal(b)
    if isinstance(divisor, int) and divisor not in (0, -1):
        return _divide_safely(code, a, b, floors, gives_quotient)
    done = code.new_block([i64])

    def unusual() -> None:
        (quotient,) = code.add(hoopl.DivOp(a, b))
        code.goto(done, quotient if gives_quotient else code.constant(0))

    code.leave_if(code.compare("ule", code.compute(arith.AddiOp, b, 1), 1), code.aside(unusual))
    code.goto(done, _divide_safely(code, a, b, floors, gives_quotient))
    code.block = done
    return done.args[0]


def _divide_safely(code: Code, a: SSAValue, b: SSAValue, floors: bool, gives_quotient: bool) -> SSAValue:
    if not floors:
        return code.compute(arith.DivSIOp if gives_quotient else arith.RemSIOp, a, b)
    if not isinstance(divisor := sem.literal(b), int) or divisor < 0:
        remainder = code.compute(arith.RemSIOp, a, b)
        has_other_sign = code.compare("slt", code.compute(arith.XOrIOp, remainder, b), 0)
        is_short = code.compute(arith.AndIOp, has_other_sign, code.compare("ne", remainder, 0))
        correction = code.compute(arith.SelectOp, is_short, -1 if gives_quotient else b, 0)
        return code.compute(
            arith.AddiOp, code.compute(arith.DivSIOp, a, b) if gives_quotient else remainder, correction
        )
    if divisor.bit_count() == 1:
        return (
            code.compute(arith.ShRSIOp, a, divisor.bit_length() - 1)
            if gives_quotient
            else code.compute(arith.AndIOp, a, divisor - 1)
        )
    # For a negative `a`, the quotient is the complement of that of its complement.
    sign = code.compute(arith.ShRSIOp, a, 63)
    quotient = code.compute(
        arith.XOrIOp, code.compute(arith.DivUIOp, code.compute(arith.XOrIOp, a, sign), b), sign
    )
    return (
        quotient if gives_quotient else code.compute(arith.SubiOp, a, code.compute(arith.MuliOp, quotient, b))
    )


def _power(code: Code, base: SSAValue, exponent: SSAValue) -> SSAValue:
    """By squaring."""
    if isinstance(known := sem.literal(exponent), int) and known >= 0:
        product = base if known else code.constant(1)
        for bit in f"{known:b}"[1:]:
            product = code.compute(arith.MuliOp, product, product)
            product = code.compute(arith.MuliOp, product, base) if bit == "1" else product
        return product
    code.add(cf.AssertOp(code.compare("sge", exponent, 0), "an exponent must not be negative"))
    head, done = code.new_block([i64] * 3), code.new_block()
    code.goto(head, code.constant(1), base, exponent)
    code.block, (product, square, bits) = head, head.args
    code.go_on_if(code.compare("ne", bits, 0), done)
    factor = code.compute(arith.SelectOp, ARITHMETIC["odd"](code, bits), square, 1)
    code.goto(
        head,
        code.compute(arith.MuliOp, product, factor),
        code.compute(arith.MuliOp, square, square),
        code.compute(arith.ShRUIOp, bits, 1),
    )
    code.block = done
    return product


_UNARY: dict[str, Callable[[Code, SSAValue], SSAValue]] = {
    "negate": lambda code, a: code.compute(arith.SubiOp, 0, a),
    "abs": lambda code, a: code.compute(arith.MaxSIOp, a, code.compute(arith.SubiOp, 0, a)),
    "signum": lambda code, a: code.compute(arith.MaxSIOp, code.compute(arith.MinSIOp, a, 1), -1),
    "even": lambda code, a: code.compare("eq", code.compute(arith.AndIOp, a, 1), 0),
    "odd": lambda code, a: code.compare("ne", code.compute(arith.AndIOp, a, 1), 0),
    "not": lambda code, a: code.compute(arith.XOrIOp, a, code.constant(1, i1)),
}
_PREDICATES = {"==": "eq", "/=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_BINARY: dict[str, Callable[[Code, SSAValue, SSAValue], SSAValue]] = {
    "+": lambda code, a, b: code.compute(arith.AddiOp, a, b),
    "-": lambda code, a, b: code.compute(arith.SubiOp, a, b),
    "*": lambda code, a, b: code.compute(arith.MuliOp, a, b),
    "subtract": lambda code, a, b: code.compute(arith.SubiOp, b, a),
    "^": _power,
    "min": partial(_extreme, "lt"),
    "max": partial(_extreme, "gt"),
    "div": partial(_divide, floors=True, gives_quotient=True),
    "mod": partial(_divide, floors=True, gives_quotient=False),
    "quot": partial(_divide, floors=False, gives_quotient=True),
    "rem": partial(_divide, floors=False, gives_quotient=False),
    **{name: partial(_compare, predicate) for name, predicate in _PREDICATES.items()},
}
ARITHMETIC: dict[str, Callable[..., SSAValue]] = {**_UNARY, **_BINARY}
