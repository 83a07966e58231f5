"""What the optimizer promises beside right results: its table, its fuel, and what it must leave alone."""

import re
import runpy
from itertools import product

import pytest
from helpers import OPTIMIZATIONS, ROOT, call, first_function, op_names, opt_tool, optimize, parse

from xdsl_hoopl.dataflow import limited_fuel, tracing
from xdsl_hoopl.frontends.mlir import full_context
from xdsl_hoopl.passes import optimize as optimizer
from xdsl_hoopl.passes.counted_loops import is_counted
from xdsl_hoopl.passes.cse import CSE
from xdsl_hoopl.passes.flatten import Flatten
from xdsl_hoopl.passes.licm import LICM
from xdsl_hoopl.passes.loops import Loops
from xdsl_hoopl.passes.optimize import Optimize
from xdsl_hoopl.passes.pipeline import FINISH, ORDER, PIPELINE, PREPARATION, check_order
from xdsl_hoopl.passes.to_ssa import ToSSA
from xdsl_hoopl.semantics.constants import integer_type, wrap
from xdsl_hoopl.semantics.evaluate import INT_COMPARISONS

SAMPLES = sorted((ROOT / "tests" / "filecheck" / "optimizer").glob("*.mlir"))
IDLE = """func.func private @idle() -> i64 {
  %one = arith.constant 1 : i64  %two = arith.addi %one, %one : i64  func.return %two : i64 }"""


def test_a_table_in_the_wrong_order_is_refused_with_the_reason():
    steps = [*PREPARATION, *PIPELINE, *FINISH]
    hoisting_first = sorted(steps, key=lambda step: step.name != "licm")
    with pytest.raises(ValueError, match="rotate must run before licm: a load or a division"):
        check_order(hoisting_first, ORDER)
    with pytest.raises(ValueError, match="no step called cse"):
        check_order([step for step in steps if step.name != "cse"], ORDER)


def test_only_the_work_that_a_change_calls_for_is_repeated(monkeypatch):
    runs = []

    def counted(step):
        def run(function, surroundings):
            runs.append((function.sym_name.data, step.name))
            return step.run(function, surroundings)

        return step._replace(run=step.run and run)

    monkeypatch.setattr(optimizer, "PIPELINE", [*map(counted, PIPELINE)])
    text = """func.func @done(%a: i64) -> i64 { func.return %a : i64 }
      func.func @twins(%a: i64) -> i64 {
        %x = arith.muli %a, %a : i64  %y = arith.muli %a, %a : i64  %z = arith.divui %x, %y : i64
        func.return %z : i64 }"""
    optimize(parse(text), Optimize)
    assert [run for run in dict.fromkeys(runs) if runs.count(run) > 1] == [("twins", "simplify-cfg")]


@pytest.mark.parametrize(
    "each", [each for each in OPTIMIZATIONS if each is not Flatten], ids=lambda e: e.name
)
def test_each_change_is_paid_for(each):
    spent = 0
    for module in (parse(path.read_text() + IDLE) for path in SAMPLES):
        assert str(optimize(module.clone(), each, fuel=0)) == str(module.clone())
        steps, copy = [], module.clone()
        with tracing(lambda _, step, steps=steps: steps.append(step.kind)), limited_fuel(3) as fuel:
            each().apply(None, copy)
        assert steps.count("edit") + steps.count("keep") <= 3 - fuel.remaining
        spent += 3 - fuel.remaining
    assert spent


def test_the_program_is_right_at_every_amount_of_fuel():
    module = parse((SAMPLES[0].parent / "optimize.mlir").read_text())
    with limited_fuel(1000) as fuel:
        Optimize().apply(None, module.clone())
    for amount in range(1001 - fuel.remaining):
        assert call(optimize(module.clone(), Optimize, fuel=amount), 10, name="main") == [285]


def test_bisect_names_a_direct_edit():
    command = """sh -c '! grep -q arith.select "$0"' {}"""
    done = opt_tool(
        SAMPLES[0].parent / "simplify-cfg.mlir", "-p", "hoopl-simplify-cfg", "--bisect-command", command
    )
    assert "pass: hoopl-simplify-cfg, by select in place of a branch" in done.stdout


def test_a_loop_is_counted_only_if_it_ends_from_every_start():
    width, counted = 3, 0
    of, numbers = integer_type(width), range(-4, 4)
    for predicate, step, bound in product(INT_COMPARISONS, numbers, [None, *numbers]):
        module = parse(f"""func.func @f(%start: i3, %n: i3) {{
            %step = arith.constant {step} : i3  %bound = arith.constant {bound or 0} : i3
            cf.br ^head(%start : i3)
          ^head(%i: i3):
            %next = arith.addi %i, %step : i3
            %more = arith.cmpi {predicate}, %i, {"%n" if bound is None else "%bound"} : i3
            cf.cond_br %more, ^head(%next : i3), ^done
          ^done:
            func.return }}""")
        loops = Loops(first_function(module))
        if is_counted(loops, loops.loops[0]):
            counted += 1
            for start, limit in product(numbers, numbers if bound is None else [bound]):
                met = [wrap(start + step * trip, width) for trip in range(8)]
                assert (0,) in [INT_COMPARISONS[predicate](of, of, (i, limit)) for i in met]
    assert counted > 400


def test_an_op_with_no_model_is_left_alone_and_may_write_what_it_can_reach():
    module = parse("""func.func @f(%m: memref<2xi64>, %i: index, %x: i64, %c: i1) -> i64 {
        %v = memref.alloca() : memref<i64>
        memref.store %x, %v[] : memref<i64>
        memref.store %x, %m[%i] : memref<2xi64>
        "other.jump"()[^head] : () -> ()
      ^head:
        "other.effect"() : () -> ()
        %a = memref.load %m[%i] : memref<2xi64>
        %b = memref.load %v[] : memref<i64>
        %s = arith.addi %a, %b : i64
        memref.store %s, %v[] : memref<i64>
        cf.cond_br %c, ^head, ^done
      ^done:
        func.return %s : i64 }""")
    before = op_names(module)
    for each in OPTIMIZATIONS:
        assert op_names(optimize(module.clone(), each)) == before, each.name


@pytest.mark.parametrize("each", [CSE, LICM, Optimize])
def test_volatile_accesses_stay(each):
    module = parse("""func.func @f(%p: !llvm.ptr, %c: i1) -> i64 {
        cf.br ^head
      ^head:
        %a = "llvm.load"(%p) {volatile_} : (!llvm.ptr) -> i64
        %b = "llvm.load"(%p) {volatile_} : (!llvm.ptr) -> i64
        "llvm.store"(%a, %p) <{volatile_}> : (i64, !llvm.ptr) -> ()
        "llvm.store"(%a, %p) <{volatile_}> : (i64, !llvm.ptr) -> ()
        cf.cond_br %c, ^head, ^done
      ^done:
        func.return %b : i64 }""")
    assert op_names(optimize(module.clone(), each)) == op_names(module)


def test_functions_that_are_named_keep_their_signatures():
    module = parse("""
      llvm.func internal @taken(%x: i64) -> i64 { llvm.return %x : i64 }
      llvm.func weak @replaceable(%x: i64) -> i64 {
        %one = llvm.mlir.constant(1 : i64) : i64
        llvm.return %one : i64 }
      func.func private @ruled(%x: i64) -> i64 { func.return %x : i64 }
      hoopl.rule "never" "[~]" forall (%x: i64) {
        %y = func.call @ruled(%x) : (i64) -> i64  hoopl.left %y : i64  hoopl.right %x : i64 }
      llvm.func @f() -> i64 {
        %two = llvm.mlir.constant(2 : i64) : i64
        %address = llvm.mlir.addressof @taken : !llvm.ptr
        %a = llvm.call %address(%two) : !llvm.ptr, (i64) -> i64
        %b = llvm.call @replaceable(%a) : (i64) -> i64
        llvm.return %b : i64 }""")
    text = str(optimize(module, Optimize))
    assert re.findall(r"@(\w+)\(%\w+: i64\)", text) == ["taken", "replaceable", "ruled"]
    assert "llvm.call @replaceable" in text


def test_an_edge_that_cannot_take_arguments_gets_a_block():
    dialect = runpy.run_path(str(ROOT / "examples" / "own_dialect.py"))["Calc"]
    context = full_context()  # The shared one may have met these ops as unregistered.
    context.load_dialect(dialect)
    text = """func.func @f(%x: i64) -> i64 {
        %v = memref.alloca() : memref<i64>
        memref.store %x, %v[] : memref<i64>
        "calc.if_zero"(%x)[^set, ^join] : (i64) -> ()
      ^set:
        %one = arith.constant 1 : i64
        memref.store %one, %v[] : memref<i64>
        "calc.jump"()[^join] : () -> ()
      ^join:
        %r = memref.load %v[] : memref<i64>
        func.return %r : i64 }"""
    module = optimize(parse(text, context), ToSSA)
    assert op_names(module) == ["calc.if_zero", "cf.br", "arith.constant", "calc.jump", "func.return"]
    assert "calc.if_zero" in op_names(optimize(module, Optimize))


def test_a_large_function_stays_out_of_the_frames_of_a_recursion():
    steps = "".join(f"%v{n + 1} = arith.muli %v{n}, %v{n // 2} : i64\n" for n in range(200))
    module = parse(f"""func.func private @large(%v0: i64) -> i64 {{ {steps} func.return %v200 : i64 }}
      func.func @f(%n: i64) -> i64 {{
        %a = func.call @large(%n) : (i64) -> i64  %b = func.call @f(%a) : (i64) -> i64
        %c = arith.subi %a, %b : i64  func.return %c : i64 }}""")
    assert "func.call @large" in str(optimize(module, Optimize))


def test_nothing_recurses_on_the_size_of_a_function():
    step = """%l{0} = memref.load %v[] : memref<i64>  %s{0} = arith.muli %l{0}, %a : i64
      memref.store %s{0}, %v[] : memref<i64>  %k{0} = arith.cmpi eq, %s{0}, %b : i64
      cf.cond_br %k{0}, ^end, ^b{0}\n^b{0}:\n"""
    module = parse(f"""func.func @f(%a: i64, %b: i64) -> i64 {{
      %v = memref.alloca() : memref<i64>  memref.store %a, %v[] : memref<i64>
      {"".join(map(step.format, range(1100)))} cf.br ^end
      ^end: %r = memref.load %v[] : memref<i64>  func.return %r : i64 }}""")
    assert call(optimize(module, Optimize), 3, 243) == [243]
    assert "memref.load" not in op_names(module)
