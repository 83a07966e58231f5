"""The prover agrees with the evaluator and the JIT, refutes wrong rules, and proves the built-in ones."""

import operator
import random
from itertools import product

import pytest
import z3
from helpers import optimize, parse
from rule_helpers import (
    add,
    and_,
    ashr,
    both_sides,
    compare,
    integer_rule,
    lshr,
    mul,
    number,
    sdiv,
    shl,
    side_function,
    srem,
    sub,
    udiv,
)
from xdsl.dialects import arith, math
from xdsl.dialects.builtin import IntegerType, ModuleOp, i1
from xdsl.ir import Block

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.dataflow import reporting_to
from xdsl_hoopl.passes.rules import using_rules
from xdsl_hoopl.passes.rules.driver import Rules
from xdsl_hoopl.passes.rules.encoding import Encoder, Term
from xdsl_hoopl.passes.rules.identities import identities
from xdsl_hoopl.passes.rules.proofs import prove
from xdsl_hoopl.passes.rules.rule import Rule, rules_in
from xdsl_hoopl.semantics import model_of, verify
from xdsl_hoopl.semantics.constants import signed, unsigned, wrap
from xdsl_hoopl.semantics.evaluate import DIVISIONS

Flag = arith.IntegerOverflowFlag
NSW, NUW = (arith.IntegerOverflowAttr([flag]) for flag in (Flag.NSW, Flag.NUW))


def integer_ops(of):
    a, b, c = Block(arg_types=[of, of, i1]).args
    kinds = [op for op in arith.Arith.operations if issubclass(op, arith.SignlessIntegerBinaryOperation)]
    kinds += [arith.AddUIExtendedOp, arith.MulSIExtendedOp, arith.MulUIExtendedOp]
    yield from (kind(a, b) for kind in kinds)
    yield from (arith.CmpiOp(a, b, predicate) for predicate in range(10))
    yield from (kind(a) for kind in (math.CtPopOp, math.CountLeadingZerosOp, math.CountTrailingZerosOp))
    yield from (arith.ExtSIOp(a, IntegerType(9)), arith.ExtUIOp(a, IntegerType(9)), arith.TruncIOp(a, i1))
    yield arith.SelectOp(c, a, b)


def encode(op, operands):
    """The results, whether they are poison, and whether the op is undefined."""
    terms = {
        v: Term(z3.BitVecVal(n, v.type.bitwidth), z3.BoolVal(False)) for v, n in zip(op.operands, operands)
    }
    undefined = Encoder(terms, {}).run([op])
    results = tuple(wrap(z3.simplify(terms[r].bits).as_long(), r.type.bitwidth) for r in op.results)
    return results, z3.is_true(z3.simplify(terms[op.results[0]].poison)), z3.is_true(z3.simplify(undefined))


def all_values(of):
    return [wrap(n, of.bitwidth) for n in range(1 << of.bitwidth)]


@pytest.mark.parametrize("width", [1, 3])
def test_the_encoding_agrees_with_the_evaluator(width):
    for op in integer_ops(IntegerType(width)):
        model = model_of(op)
        for operands in product(*(all_values(value.type) for value in op.operands)):
            exact, (results, is_poison, is_undefined) = model.evaluate(op, operands), encode(op, operands)
            if exact is None:
                assert is_undefined if model.operation in DIVISIONS else is_poison, (op.name, operands)
            else:
                assert (results, is_poison, is_undefined) == (tuple(exact), False, False), (op.name, operands)


@pytest.mark.parametrize(("flag", "view"), [(NSW, signed), (NUW, unsigned)])
def test_a_flag_makes_poison_just_where_the_result_wraps(flag, view):
    of = IntegerType(3)
    a, b = Block(arg_types=[of, of]).args
    exact = {arith.AddiOp: int.__add__, arith.SubiOp: int.__sub__, arith.MuliOp: int.__mul__}
    for (kind, function), (x, y) in product(exact.items(), product(all_values(of), repeat=2)):
        (result,), is_poison, _ = encode(kind(a, b, overflow=flag), (x, y))
        assert is_poison == (view(result, 3) != function(view(x, 3), view(y, 3)))


def true():
    return number(1, i1)


WRONG = {
    "x * 2 / 2 = x": (lambda x: sdiv(mul(x, 2), 2), lambda x: x),
    "x + 1 > x": (lambda x: compare("sgt", add(x, 1), x), lambda x: true()),
    "x / 2 = x >> 1": (lambda x: sdiv(x, 2), lambda x: ashr(x, 1)),
    "x % 4 = x & 3": (lambda x: srem(x, 4), lambda x: and_(x, 3)),
    "x << 1 >> 1 = x": (lambda x: lshr(shl(x, 1), 1), lambda x: x),
    "x - y < 0 is x < y": (lambda x, y: compare("slt", sub(x, y), 0), lambda x, y: compare("slt", x, y)),
    "x * x >= 0": (lambda x: compare("sge", mul(x, x), 0), lambda x: true()),
    "-x < 0 is x > 0": (lambda x: compare("slt", sub(0, x), 0), lambda x: compare("sgt", x, 0)),
    "x / y * y = x": (lambda x, y: mul(udiv(x, y), y), lambda x, y: x),
    "(x + y) / 2 by halves": (lambda x, y: udiv(add(x, y), 2), lambda x, y: add(udiv(x, 2), udiv(y, 2))),
    "x * 2 = y * 2 is x = y": (
        lambda x, y: compare("eq", mul(x, 2), mul(y, 2)),
        lambda x, y: compare("eq", x, y),
    ),
    "-x / 2 = -(x / 2)": (lambda x: sdiv(sub(0, x), 2), lambda x: sub(0, sdiv(x, 2))),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_rule_gets_a_counterexample_that_the_jit_confirms(name):
    example = prove(Rule(integer_rule(*WRONG[name])), 5).counterexample
    program = Program(both_sides(example.instance), ["left", "right"], level=0)
    (left,), (right,) = (program.call(side, *example.inputs) for side in ("left", "right"))
    assert left != right and (str(left), str(right)) == (example.left, example.right)


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        (
            lambda x: compare("sgt", add(x, 1, overflow=NSW), x),
            lambda x: compare("sgt", number(1), 0),
            "proved",
        ),
        (lambda x, y: add(x, y), lambda x, y: add(x, y, overflow=NSW), "the right is poison"),
        (lambda x, y: add(x, y, overflow=NSW), lambda x, y: add(x, y), "proved"),
        (lambda x: udiv(x, x), lambda x: number(1), "proved"),
        (lambda x: and_(x, 0), lambda x: srem(x, x), "the right is undefined behaviour"),
        (
            lambda x, y: arith.SelectOp(compare("eq", x, 0), x, y),
            lambda x, y: and_(y, sub(0, arith.MinUIOp(x, number(1)))),
            "= poison",
        ),
    ],
)
def test_poison_and_undefined_behaviour(left, right, verdict):
    assert verdict in str(prove(Rule(integer_rule(left, right)), 5, widths=[4, 8]))


def test_what_cannot_be_decided_is_never_proved():
    module = parse("""
      hoopl.rule "opaque" forall (%x: i8) {
        %a = func.call @g(%x) : (i8) -> i8  hoopl.left %a : i8  hoopl.right %x : i8 }
      hoopl.rule "float" forall (%x: f32) {
        %a = arith.minimumf %x, %x : f32  hoopl.left %a : f32  hoopl.right %x : f32 }
      func.func @g(%x: i8) -> i8 { %y = arith.andi %x, %x : i8  func.return %y : i8 }""")
    opaque, floating = map(Rule, rules_in(module))
    hard = next(rule for rule in identities() if rule.name == "divsi-product")
    for verdict in (prove(opaque, 5), prove(floating, 5), prove(hard, 0.01, widths=[4, 64])):
        assert not verdict.is_proved and str(verdict).startswith("unproved")
    assert prove(opaque, 5, {"g": module.body.block.last_op}).is_proved


SLOW_WHEN_WIDE = {
    "divsi-product",
    "divui-product",
    *(f"{op}-by-power-of-two" for op in ("divsi", "divui", "remsi", "remui")),
    *(f"spelt-rem{sign}i{end}" for sign in "su" for end in ("", "-eq-zero", "-ne-zero")),
}
"""z3 cannot prove these in seconds at i32 and i64, so the JIT tests them there."""
each_identity = pytest.mark.parametrize("rule", identities(), ids=lambda rule: rule.name)


@each_identity
def test_an_identity_is_proved(rule):
    verify(rule.op)
    verdict = prove(rule, 30, widths=[1, 4, 8] if rule.name in SLOW_WHEN_WIDE else [1, 4, 8, 32, 64])
    assert verdict.is_proved, str(verdict)


def fired_in(module):
    remarks = []
    with using_rules(dump_firings=True), reporting_to(remarks.append):
        optimize(module, Rules)
    return {remark.message.split("'")[1] for remark in remarks}


def test_every_identity_fires_on_its_own_left_side():
    choices = {"least": -(2**31), "greatest": 2**31 - 1, "two": 8, "shrsi": 24}
    missed = set()
    for rule in identities():
        constants = {
            each: choices.get(rule.name.rpartition("-")[2], 5 + each.index) for each in rule.constants
        }
        if rule.name.startswith("spelt-with"):
            constants = dict(zip(sorted(rule.constants, key=lambda each: each.index), (3, 8)))
        module = ModuleOp([side_function("f", rule, rule.left, rule.root.results, constants)])
        missed |= {rule.name} - fired_in(module)
    # These two need a range, which the next test gives them.
    assert missed == {"divsi-by-power-of-two", "remsi-by-power-of-two"}


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("name", sorted(SLOW_WHEN_WIDE))
def test_an_identity_that_is_slow_to_prove_agrees_with_the_jit(name, width):
    rule, rng = next(rule for rule in identities() if rule.name == name), random.Random(width)
    body = rule.instance({0: IntegerType(width)})
    view, top = (signed, width - 1) if "si" in name else (unsigned, width)
    edges = [0, 1, 2, 3, -1, -2, 2 ** (width - 1), 2 ** (width - 1) - 1]
    numbers = [
        view(wrap(n, width), width)
        for n in (*edges, *(rng.getrandbits(rng.randint(1, width)) for _ in range(60)))
    ]
    if body.constants:
        # math.cttz has no lowering, so the pass itself makes the right side. The mask gives the range.
        for shift in (1, 2, 7, top - 2, top - 1):
            text = f"""func.func @f(%n: T) -> T {{
              %mask = arith.constant {2**top - 1} : T  %c = arith.constant {2**shift} : T
              %x = arith.andi %n, %mask : T  %r = arith.{name[:5]} %x, %c : T  func.return %r : T }}"""
            before, after = (parse(text.replace("T", f"i{width}")) for _ in range(2))
            assert name in fired_in(after)
            old, new = (Program(module, ["f"], level=0) for module in (before, after))
            assert [old.call("f", n) for n in numbers] == [new.call("f", n) for n in numbers]
    else:
        program = Program(both_sides(body), ["left", "right"], level=0)
        exact = operator.mul if "product" in name else operator.floordiv
        pairs = [(x, y) for x, y in product(numbers, repeat=2) if y]
        pairs = [(x, y) for x, y in pairs if view(wrap(exact(x, y), width), width) == exact(x, y)]
        assert len(pairs) > 500
        assert all(program.call("left", x, y) == program.call("right", x, y) for x, y in pairs)
