"""The built-in analyses and summaries, as other passes query them."""

import random
from itertools import product

import pytest
from helpers import first_function, named, parse
from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Block

from xdsl_hoopl.dataflow import Interval, Lattice, Summaries, analyze, tracing
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.available_expressions import AvailableExpressions
from xdsl_hoopl.passes.dominators import Dominators, PostDominators
from xdsl_hoopl.passes.interval_arithmetic import assume, compute, limits
from xdsl_hoopl.passes.liveness import Liveness
from xdsl_hoopl.passes.loops import Loops
from xdsl_hoopl.passes.ranges import Ranges
from xdsl_hoopl.passes.reaching_definitions import ReachingDefinitions
from xdsl_hoopl.semantics import Call, CompileError, defined_functions, model_of

MAX = 2**63 - 1


def range_of_i(body):
    """The interval of `i` where the program reads it into `seen`."""
    function = first_function(parse_proc(f"f(n) {{ {body} }}"))
    write = next(op for op in function.walk() if op.name == "hoopl.set" and op.var.name_hint == "seen")
    return analyze(Ranges(), function).of(write.value, before=write)


def counted(start, test, step):
    head = f"A: i = {start} goto H  H: if {test} then goto B else goto X"
    return f"{head}  B: seen = i  i = i + {step} goto H  X: ret (i)"


def rotated(test, step):
    return f"A: i = 0 goto B  B: seen = i  i = i + {step}  if {test} then goto B else goto X  X: ret (i)"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (counted(0, "i < 100", 1), (0, 99)),
        (counted(0, "100 > i", 3), (0, 99)),
        (counted(0, "i <= 99", 1), (0, 99)),
        (counted(0, "i /= 100", 1), (0, 99)),
        (counted(99, "i >= 0", -1), (0, 99)),
        (counted(0, "i < n", 1), (0, MAX - 1)),
        (counted("0  k = 100", "i < k", 1), (0, 99)),
        (counted(0, "m[0] = 0", 1), (-MAX - 1, MAX)),
        (rotated("i < 100", 1), (0, 99)),
        (rotated("i < 100", 7), (0, 99)),
        (rotated("i /= 100", 1), (0, 99)),
        (rotated("i < n", 1), (0, MAX - 1)),
        (counted(0, "i < 100", 1).replace("seen = i", "").replace("X:", "X: seen = i"), (100, 100)),
        (
            counted(0, "i < 100", 1).replace(
                "seen = i",
                "j = 0 goto I  I: if j < i then goto J else goto K  J: j = j + 1 goto I  K: seen = i",
            ),
            (0, 99),
        ),
        (
            rotated("n < 0", 1).replace("i + 1", "n / 2000000000000000000"),
            (-5, 4),
        ),
    ],
)
def test_ranges_of_loops(body, expected):
    assert range_of_i(body) == expected


def test_ranges_end_at_once_with_no_known_bound():
    steps = []
    with tracing(lambda _, step: steps.append(step.kind)):
        range_of_i(counted(0, "m[0] = 0", 1))
    assert steps.count("visit") < 20


def some_intervals(rng, width):
    low, high = limits(width)
    return [Interval(*sorted(rng.randint(low, high) for _ in range(2))) for _ in range(2)]


def members(interval):
    return range(interval.low, interval.high + 1)


BINARY = [op for op in arith.Arith.operations if issubclass(op, arith.SignlessIntegerBinaryOperation)]


@pytest.mark.parametrize("width", [1, 4])
def test_interval_arithmetic_holds_every_result(width):
    rng, of = random.Random(width), IntegerType(width)
    a, b = Block(arg_types=[of, of]).args
    ops = [*(kind(a, b) for kind in BINARY), *(arith.CmpiOp(a, b, predicate) for predicate in range(10))]
    ops += [
        arith.ExtSIOp(a, IntegerType(6)),
        arith.ExtUIOp(a, IntegerType(6)),
        arith.TruncIOp(a, IntegerType(1)),
    ]
    for op, _ in product(ops, range(60)):
        model, operands = model_of(op), some_intervals(rng, width)[: len(op.operands)]
        found = compute(op, model, operands, op.results[0].type.bitwidth)
        for numbers in product(*map(members, operands)):
            exact = model.evaluate(op, numbers)
            assert exact is None or exact[0] in members(found), (op.name, operands, numbers)
            if isinstance(op, arith.CmpiOp) and exact[0]:
                left = assume(model.predicate(op), *operands, width=width)
                assert all(n in members(side) for n, side in zip(numbers, left)), (op, operands, numbers)


def test_a_cast_may_narrow_and_may_differ_by_its_source():
    text = """func.func @f(%n: index, %b: i1) {
      %byte = arith.index_cast %n : index to i8
      %wide = arith.index_cast %byte : i8 to index
      %sign = arith.index_cast %b : i1 to index
      %a = arith.constant -1 : i8
      %c = arith.constant -1 : i16
      %x = arith.extui %a : i8 to i32
      %y = arith.extui %c : i16 to i32
      func.return
    }"""
    function = first_function(parse(text))
    ops, facts = named(function), analyze(Ranges(), function)
    assert [facts.of(ops[name].result) for name in ("byte", "wide", "sign")] == [
        (-128, 127),
        (-128, 127),
        (-1, 0),
    ]
    available = analyze(AvailableExpressions(), function)
    assert available.analysis.expression(ops["y"]) not in available.before(ops["y"])


NEST = """func.func @f(%n: i64, %c: i1) -> i64 {
  %one = arith.constant 1 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %n, %cell[] : memref<i64>
  %early = arith.muli %n, %n : i64
  cf.br ^head
^head:
  %old = memref.load %cell[] : memref<i64>
  scf.for %i = %one to %n step %one : i64 {
    %inner = arith.addi %old, %i : i64
    memref.store %inner, %cell[] : memref<i64>
  }
  cf.cond_br %c, ^head, ^done
^done:
  %late = arith.muli %n, %n : i64
  func.return %late : i64
}"""


def test_queries():
    function = first_function(parse(NEST))
    ops, (entry, head, done) = named(function), function.body.blocks
    cell, old = ops["cell"].results[0], ops["old"].results[0]
    live = analyze(Liveness(), function)
    assert old in live.after(ops["inner"]) and cell not in live.after(ops["inner"])
    assert cell in live.at(head) and old not in live.at(head)
    assert set(analyze(ReachingDefinitions(), function).at(head).get(cell)) == {
        ops["cell"].next_op,
        ops["inner"].next_op,
    }
    available = analyze(AvailableExpressions(), function)
    assert list(available.before(ops["late"])) == [available.analysis.expression(ops["late"])]
    dominators, post = Dominators(function), PostDominators(function)
    assert dominators.dominates(ops["old"], ops["inner"]) and not dominators.dominates(ops["inner"], done)
    assert dominators.dominates(ops["one"], ops["early"]) and not dominators.dominates(
        ops["early"], ops["one"]
    )
    assert post.dominates(ops["late"], ops["inner"]) and not post.dominates(ops["inner"], head)
    assert (dominators.immediate(head), dominators.immediate(entry), post.immediate(entry)) == (
        entry,
        None,
        head,
    )
    loops = Loops(function)
    inner = loops.innermost(ops["inner"])
    assert (inner.depth, inner.parent.head, loops.innermost(done)) == (2, head, None)


CALLS = """
main() { L: (x) = even(1) goto M  M: (x) = leaf() goto N  N: ret (x) }
even(n) { L: (x) = odd(n) goto M  M: ret (x) }
odd(n) { L: (x) = even(n) goto M  M: (x) = leaf() goto N  N: ret (x) }
leaf() { L: ret (1) }"""


def calls(function):
    return [op for op in function.walk() if isinstance(model_of(op), Call)]


def test_summaries_go_bottom_up_and_round_recursion():
    order = []

    def reachable(function, summaries):
        order.append(function.sym_name.data)
        return frozenset(order[-1:]).union(*map(summaries.of_call, calls(function)))

    module = parse_proc(CALLS)
    summaries = Summaries(module, Lattice(frozenset.union, frozenset), reachable, unknown=None)
    main, even, odd, leaf = defined_functions(module)
    assert summaries.of(even) == summaries.of(odd) == {"even", "odd", "leaf"}
    assert (order[0], order[-1], order.count("main")) == ("leaf", "main", 1)
    assert [summaries.is_recursive(each) for each in (main, even, odd, leaf)] == [False, True, True, False]


def test_a_summary_that_grows_for_ever_widens_or_is_an_error():
    def depth(function, summaries):
        return 1 + max(map(summaries.of_call, calls(function)), default=0)

    module = parse_proc(CALLS)
    with pytest.raises(CompileError, match="does not converge"):
        Summaries(module, Lattice(max, lambda: 0), depth, unknown=0)
    widening = Lattice(max, lambda: 0, lambda old, new: old if old == new else float("inf"))
    summaries = Summaries(module, widening, depth, unknown=0)
    assert [summaries.of(each) for each in summaries.functions] == [float("inf")] * 3 + [1]
