"""Matching, choice, phases and types of rewrite rules."""

import random

import pytest
from choices import Choices
from helpers import call, op_names, optimize, parse
from programs import program
from rule_helpers import add, and_, compare, integer_rule, mul, or_, shl, side_function, smin, sub
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.dataflow import limited_fuel, reporting_to
from xdsl_hoopl.passes.rules import using_rules
from xdsl_hoopl.passes.rules.driver import Inline, Rules
from xdsl_hoopl.passes.rules.rule import Rule
from xdsl_hoopl.semantics import CompileError

NSW = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])


def function(body, of="i32"):
    return f"func.func @f(%x: T, %y: T) -> T {{ {body}  func.return %r : T }}".replace("T", of)


def fire(text, *rules, each=None, fuel=None):
    """The module after the pass, and the rules that fired, each with its phase."""
    remarks = []
    with using_rules(*rules, dump_firings=True), reporting_to(remarks.append):
        module = optimize(parse(text), lambda: each or Rules(identities=False), fuel=fuel)
    fired = [each.message for each in remarks if each.severity == "remark"]
    return module, [(message.split("'")[1], message.rpartition(", in ")[2]) for message in fired]


def names(text, *rules, **options):
    return [name for name, _ in fire(text, *rules, **options)[1]]


@pytest.mark.parametrize("of", ["i2", "i8", "i64", "i128", "index"])
def test_one_rule_covers_every_width_either_way_round(of):
    double = integer_rule(lambda x: mul(x, 2), lambda x: shl(x, 1))
    module, _ = fire(function("%c = arith.constant 2 : T  %r = arith.muli %c, %x : T", of), double)
    assert op_names(module) == ["arith.constant", "arith.shli", "func.return"]
    assert call(module, -1, 0) == [-2]


def test_a_rule_has_no_instance_at_a_width_that_its_constants_do_not_fit():
    rule = integer_rule(lambda x: and_(x, 0), lambda x: and_(x, 256))
    text = "%c = arith.constant 0 : T  %r = arith.andi %x, %c : T"
    assert [names(function(text, of), rule) for of in ("i8", "i16")] == [[], ["test"]]


def test_a_rule_matches_the_same_operation_in_another_dialect():
    assert names(function("%r = llvm.sub %x, %x : T"), each=Rules()) == ["subtract-self"]


def test_flags_on_the_left_are_required():
    rule = integer_rule(lambda x, y: add(x, y, overflow=NSW), lambda x, y: or_(x, y))
    texts = [
        function(f"%r = arith.addi %x, %y {flags} : T")
        for flags in ("", "overflow<nuw>", "overflow<nsw, nuw>")
    ]
    assert [names(text, rule) for text in texts] == [[], [], ["test"]]


SPECIFIC = [
    integer_rule(lambda x, y: smin(x, y), lambda x, y: x, "any"),
    integer_rule(lambda x, y: smin(x, y), lambda x, y: x, "constant", constants=[1]),
    integer_rule(lambda x: smin(x, 7), lambda x: x, "seven"),
    integer_rule(lambda x: smin(x, 7), lambda x: x, "seven at i32", widths=[]),
]


@pytest.mark.parametrize("count", range(1, 5))
@pytest.mark.parametrize("step", [1, -1])
def test_the_most_specific_rule_wins(count, step):
    text = function("%c = arith.constant 7 : T  %r = arith.minsi %c, %x : T")
    assert names(text, *SPECIFIC[:count][::step]) == [SPECIFIC[count - 1].rule_name.data]


def test_otherwise_the_earlier_wins_and_the_users_before_ours():
    first = integer_rule(lambda x, y: sub(mul(x, x), y), lambda x, y: x, "first")
    second = integer_rule(lambda x: sub(x, 0), lambda x: x, "second")
    text = function("%c = arith.constant 0 : T  %s = arith.muli %x, %x : T  %r = arith.subi %s, %c : T")
    assert (names(text, first, second), names(text, second, first)) == (["first"], ["second"])
    assert names(text, first, each=Rules()) == ["first"]


def test_activations():
    def step(n, activation):
        return integer_rule(lambda x: smin(x, n), lambda x: smin(x, n + 1), str(n), activation=activation)

    rules = [step(*each) for each in enumerate(["[~2]", "[2]", "[~1]", "[0]", "[~0]"])]
    text = function("%c = arith.constant 0 : T  %r = arith.minsi %x, %c : T")
    phases = ["the initial phase", "phase 2", "phase 2", "phase 0"]
    assert fire(text, *rules)[1] == list(zip("0123", phases))
    assert names(text, step(0, "[~]")) == []


def test_shared_arithmetic_is_looked_through_only_at_no_cost():
    spread = integer_rule(lambda x, y: mul(add(x, y), 3), lambda x, y: add(mul(x, 3), y), "spread")
    start = "%c = arith.constant 3 : T  %s = arith.addi %x, %y : T  %p = arith.muli %s, %c : T "
    assert names(function(start + "%r = arith.xori %p, %x : T"), spread) == ["spread"]
    assert names(function(start + "%r = arith.xori %p, %s : T"), spread) == []
    chain = "%c = arith.constant 3 : T  %s = arith.addi %x, %c : T  %p = arith.addi %s, %c : T "
    assert names(function(chain + "%r = arith.xori %p, %s : T"), each=Rules()) == ["(x+a)+b"]


def test_a_long_unrolling_ends_but_a_doubling_is_an_error():
    text = function("%c = arith.constant 100 : T  %r = arith.muli %x, %c : T")
    peel = integer_rule(
        lambda x, c: mul(x, c),
        lambda x, c: add(mul(x, sub(c, 1)), x),
        "peel",
        guard=lambda x, c: compare("sgt", c, 1),
        constants=[1],
    )
    module, fired = fire(text, peel)
    assert (len(fired), call(module, 3, 0)) == (99, [300])
    grow = integer_rule(lambda x, y: mul(x, y), lambda x, y: mul(mul(x, y), y), "grow")
    with pytest.raises(CompileError, match=r"do not end in @f. They fired:\n  \d+ grow"):
        fire(text, grow)


TYPED = """
hoopl.rule "twice" forall (%g: (A) -> A, %x: A) {
  %a = "test.op"(%g, %x) : ((A) -> A, A) -> A
  hoopl.left %a : A
  %b = "test.op"() ({
  ^bb0(%y: A):
    "test.termop"(%g, %x, %y) : ((A) -> A, A, A) -> ()
  }) : () -> A
  hoopl.right %b : A
}
func.func @f(%same: (f32) -> f32, %other: (f32) -> i8, %v: f32) -> (f32, f32) {
  %yes = "test.op"(%same, %v) : ((f32) -> f32, f32) -> f32
  %no = "test.op"(%other, %v) : ((f32) -> i8, f32) -> f32
  func.return %yes, %no : f32, f32
}""".replace("A", '!hoopl.type<"a">')


def test_function_types_type_variables_and_capture_by_a_region():
    module, fired = fire(TYPED)
    text = str(module.body.block.last_op)
    assert len(fired) == 1
    assert (
        '"test.termop"(%same, %v, %0) : ((f32) -> f32, f32, f32)' in text and '"test.op"(%other, %v)' in text
    )


FUSING = """
hoopl.rule "fuse" forall (%x: i32) {
  %a = func.call @g(%x) : (i32) -> i32
  %b = func.call @g(%a) : (i32) -> i32
  hoopl.left %b : i32
  %c = func.call @gg(%x) : (i32) -> i32
  hoopl.right %c : i32
}
func.func @g(%x: i32) -> i32 attributes {hoopl.noinline} {
  %r = arith.muli %x, %x : i32
  func.return %r : i32
}
func.func @gg(%x: i32) -> i32 {
  %a = func.call @g(%x) : (i32) -> i32
  %b = func.call @g(%a) : (i32) -> i32
  func.return %b : i32
}
func.func @f(%x: i32) -> i32 {
  %a = func.call @g(%x) : (i32) -> i32
  %b = func.call @g(%a) : (i32) -> i32
  func.return %b : i32
}"""


@pytest.mark.parametrize("inline", [False, True])
def test_a_right_side_may_be_written_as_its_left(inline):
    module, fired = fire(FUSING, each=Rules(inline=inline))
    assert (len(fired), call(module, 2)) == (1, [16])


def test_a_long_chain_of_calls_is_no_loop():
    rule = FUSING[: FUSING.index("func.func @gg")].replace("@gg", "@g")
    calls = "".join(f"%v{n + 1} = func.call @g(%v{n}) : (i32) -> i32\n" for n in range(60))
    _, fired = fire(f"{rule} func.func @f(%v0: i32) -> i32 {{ {calls} func.return %v60 : i32 }}")
    assert len(fired) == 59


def test_an_inner_value_with_more_flags_is_not_reused():
    rule = """hoopl.rule "wraps" forall (%x: i8, %y: i8) {
      %s = arith.addi %x, %y : i8  %n = arith.xori %s, %x : i8  %r = arith.minsi %n, %n : i8
      hoopl.left %r : i8  hoopl.right %n : i8 }"""
    body = "%s = arith.addi %x, %y {} : T  %n = arith.xori %s, %x : T  %r = arith.minsi %n, %n : T"
    fired = [names(rule + function(body.format(flags), "i8")) for flags in ("", "overflow<nsw>")]
    assert fired == [["wraps"], []]


@pytest.mark.parametrize(
    ("calls", "operands", "fired"), [("pq", "%p, %q", ["both"]), ("qp", "%p, %q", []), ("p", "%p, %p", [])]
)
def test_effects_match_once_each_and_in_order(calls, operands, fired):
    lines = {"p": "%p = func.call @put(%x) : (T) -> T ", "q": "%q = func.call @put(%y) : (T) -> T "}
    rule = f"""hoopl.rule "both" forall (%x: T, %y: T) {{
      {lines["p"]} {lines["q"]} %r = arith.subi %p, %q : T  hoopl.left %r : T
      %two = func.call @two(%x, %y) : (T, T) -> T  hoopl.right %two : T }}
    func.func private @put(T) -> T  func.func private @two(T, T) -> T """.replace("T", "i32")
    assert names(rule + function("".join(map(lines.get, calls)) + f"%r = arith.subi {operands} : T")) == fired


def test_two_rules_do_not_make_two_functions_call_each_other():
    sides = {"f": "%r = arith.addi %x, %x : i32", "g": "%r = arith.minsi %x, %x : i32"}
    text = "".join(
        f"""func.func @{name}(%x: i32) -> i32 {{ {sides[name]}  func.return %r : i32 }}
        hoopl.rule "to-{other}" forall (%x: i32) {{ {sides[name]}  hoopl.left %r : i32
          %c = func.call @{other}(%x) : (i32) -> i32  hoopl.right %c : i32 }}"""
        for name, other in ("fg", "gf")
    )
    assert names(text) == ["to-g"]


def test_a_left_side_may_share_its_values():
    def mix(x):
        for _ in range(8):
            x = or_(x, shl(x, 3))
        for _ in range(30):
            x = mul(x, x)
        return x

    rule = integer_rule(mix, lambda x: x)
    body = Rule(rule)
    module = ModuleOp([side_function("f", body, body.left, body.root.results)])
    assert (len(body.orders), names(str(module), rule)) == (256, ["test"])


@pytest.mark.parametrize(
    ("cell", "recursion", "left"),
    [
        ("memref.alloca() : memref<10x100xi64>", "", 2),
        ("memref.alloca() : memref<2xi64>", "%again = func.call @f(%x, %y) : (T, T) -> T", 10),
        ("llvm.alloca %two x !llvm.array<1000 x !llvm.struct<(i8, i64)>> : (i64) -> !llvm.ptr", "", 8),
    ],
)
def test_inlining_bounds_the_stack(cell, recursion, left):
    callee = f"""func.func @g() {{ %two = arith.constant 2 : i64  %m = {cell}
      "test.op"(%m) : ({cell.rpartition(" -> " if "llvm" in cell else " : ")[2]}) -> ()  func.return }}"""
    caller = function("func.call @g() : () -> () " * 10 + f"{recursion} %r = arith.addi %x, %y : T")
    assert str(optimize(parse(caller + callee), Inline)).count("call @g") == left


BIG = "".join(f"%v{n + 1} = arith.muli %v{n}, %v0 : i32\n" for n in range(40))
SIZED_AT_RUN_TIME = """%n = arith.index_cast %v0 : i32 to index
  %m = memref.alloca(%n) : memref<?xi8>
  %v40 = func.call @h(%m) : (memref<?xi8>) -> i32"""


@pytest.mark.parametrize(
    ("mark", "body", "is_inlined"),
    [
        ("", "", True),
        ("", BIG, False),
        ("hoopl.inline", BIG, True),
        ('hoopl.inline = "[0]"', BIG, True),
        ('hoopl.inline = "[~]"', "", False),
        ("hoopl.noinline", "", False),
        ("no_inline", "", False),
        ('hoopl.noinline = "[0]"', "", True),
        ('hoopl.noinline = "[~2]"', BIG, False),
        ("", SIZED_AT_RUN_TIME, False),
    ],
    ids=lambda value: str(value)[:24],
)
def test_marks_and_sizes(mark, body, is_inlined):
    end = f"func.return %v{40 * bool(body)} : i32"
    callee = f"func.func @g(%v0: i32) -> i32 attributes {{{mark}}} {{ {body} {end} }}"
    caller = function("%r = func.call @g(%x) : (T) -> T")
    module = optimize(parse(f"{caller} {callee} func.func private @h(memref<?xi8>) -> i32"), Inline)
    assert ("call @g" not in str(module)) == is_inlined


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_keep_their_results_at_any_fuel(seed):
    def results(module):
        compiled = Program(module, ["f"], level=0)
        return [compiled.call("f", *inputs) for inputs in [(0, 0), (1, 2), (-5, 3)]]

    rng = random.Random(seed)
    head = "@f0(%p: i64, %q: i64) -> i64"
    text = program(Choices(seed), 0).replace(head, head + " attributes {hoopl.inline}")
    caller = """%c = arith.constant 2 : T  %a = func.call @f0(%x, %c) : (T, T) -> T
      %r = scf.for %i = %x to %c step %c iter_args(%s = %a) -> (T) : T {
        %b = func.call @f0(%s, %y) : (T, T) -> T  scf.yield %b : T }"""
    module = parse(text + function(caller, "i64"))
    expected = results(module)
    with limited_fuel(10**9) as fuel:
        Rules(inline=True).apply(None, whole := module.clone())
    assert results(whole) == expected and "func.call @f0" not in str(whole)
    some = rng.randint(0, 10**9 - fuel.remaining)
    assert results(optimize(module, lambda: Rules(inline=True), fuel=some)) == expected
