"""The evaluator agrees with the machine, on edge values of every scalar op and type."""

import itertools
import math

import pytest
from helpers import parse
from xdsl.dialects import arith

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.semantics import Compute, Float, model_of
from xdsl_hoopl.semantics.constants import float_width, int_width, wrap

INTEGERS = ["i1", "i2", "i7", "i8", "i32", "i33", "i64", "i128", "index"]
FLOATS = ["f32", "f64"]
INTEGER_OPS = """addi subi muli divsi divui remsi remui floordivsi ceildivsi ceildivui
    andi ori xori shli shrsi shrui minsi maxsi minui maxui"""
FLOAT_OPS = "addf subf mulf divf minimumf maximumf minnumf maxnumf"


def width(name):
    return 64 if name == "index" else int(name[1:])


def cases():
    """Each as the op's name, its operand and result types, and its properties."""
    for types, names in ((INTEGERS, INTEGER_OPS), (FLOATS, FLOAT_OPS)):
        yield from ((f"arith.{name}", [of, of], [of], "") for of in types for name in names.split())
    for name, types, count in (("cmpi", INTEGERS, 10), ("cmpf", FLOATS, 16)):
        for of, number in itertools.product(types, range(count)):
            yield f"arith.{name}", [of, of], ["i1"], f"<{{predicate = {number} : i64}}>"
    for of in INTEGERS:
        yield from ((f"arith.mul{sign}i_extended", [of, of], [of, of], "") for sign in "su")
        yield "arith.select", ["i1", of, of], [of], ""
    sized = INTEGERS[:-1]
    for narrow, wide in itertools.combinations(sized, 2):
        yield from ((f"arith.{name}", [narrow], [wide], "") for name in ("extsi", "extui"))
        yield "arith.trunci", [wide], [narrow], ""
    for of in sized:
        yield "arith.addui_extended", [of, of], [of, "i1"], ""
        yield from (("arith.index_cast", [a], [b], "") for a, b in ((of, "index"), ("index", of)))
        for real, sign in itertools.product(FLOATS, "su"):
            yield f"arith.{sign}itofp", [of], [real], ""
            yield f"arith.fpto{sign}i", [real], [of], ""
    for real in FLOATS:
        yield "arith.negf", [real], [real], ""
        yield "llvm.frem", [real, real], [real], ""
        yield from (
            ("arith.bitcast", [a], [b], "") for a, b in itertools.permutations([real, f"i{width(real)}"])
        )
    yield "arith.extf", ["f32"], ["f64"], ""
    yield "arith.truncf", ["f64"], ["f32"], ""
    yield "hoopl.div", ["i64", "i64"], ["i64"], ""


def edge_values(of):
    if bits := int_width(of):
        half = 1 << bits - 1
        # The last three round differently if they go to an f32 by way of an f64.
        values = [0, 1, 2, 7, -1, -2, -7, bits - 1, bits, half - 1, half, half + 1]
        return sorted({wrap(v, bits) for v in [*values, 2**24 + 1, 2**60 + 2**36 + 1, -(2**60) - 2**36 - 1]})
    values = [0.0, 1.0, 0.1, 1.5, 3.0, 127.9, 2.0**31, 2.0**63, 2.0**64, 1e-45, 5e-324, 3.4028235e38, 1.7e308]
    values += [1 + 2.0**-24, 3.4028235677973366e38, math.inf, math.nan]
    return list(dict.fromkeys(Float.of(sign * v, float_width(of)) for v in values for sign in (1, -1)))


def comparable(name, values):
    """Which NaN an arithmetic op gives is unspecified."""
    is_exact = name in ("arith.negf", "arith.bitcast")
    return ["nan" if isinstance(v, Float) and math.isnan(v) and not is_exact else v for v in values]


CASES = {name: list(group) for name, group in itertools.groupby(sorted(cases()), key=lambda case: case[0])}


@pytest.mark.parametrize("name", CASES)
def test_against_the_jit(name):
    functions = []
    for number, (_, inputs, outputs, properties) in enumerate(CASES[name]):
        arguments = [f"%a{index}" for index in range(len(inputs))]
        results = ", ".join(f"%r{index}" for index in range(len(outputs)))
        ins, outs = ", ".join(inputs), ", ".join(outputs)
        functions.append(
            f"""func.func @f{number}({", ".join(map(": ".join, zip(arguments, inputs)))}) -> ({outs}) {{
              {results} = "{name}"({", ".join(arguments)}) {properties} : ({ins}) -> ({outs})
              func.return {results} : {outs}
            }}"""
        )
    module = parse("\n".join(functions))
    program = Program(module, [function.sym_name.data for function in module.ops], level=0)
    for function in module.ops:
        op, defined = function.body.block.first_op, 0
        for operands in itertools.product(*map(edge_values, op.operand_types)):
            if (folded := model_of(op).evaluate(op, operands)) is not None:
                defined += 1
                ran = program.call(function.sym_name.data, *operands)
                assert comparable(name, folded) == comparable(name, ran), f"{op} on {operands}"
        assert defined, op


def test_every_arith_op_is_covered():
    assert {op.name for op in arith.Arith.operations} - CASES.keys() == {"arith.constant"}


@pytest.mark.parametrize(
    ("name", "of", "operands"),
    [
        *((name, "i8", (5, 0)) for name in ("divsi", "divui", "remsi", "remui", "floordivsi", "ceildivui")),
        *((name, "i8", (-128, -1)) for name in ("divsi", "remsi", "floordivsi", "ceildivsi")),
        *((name, "i8", (1, amount)) for name in ("shli", "shrsi", "shrui") for amount in (8, -1)),
        ("divsi", "i1", (1, 1)),
    ],
)
def test_what_is_undefined_is_not_folded(name, of, operands):
    module = parse(f"func.func @f(%a: {of}) {{ %r = arith.{name} %a, %a : {of} func.return }}")
    op = module.body.block.first_op.body.block.first_op
    assert isinstance(model := model_of(op), Compute)
    assert model.evaluate(op, operands) is None
