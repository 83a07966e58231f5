"""The solver's contract with rewrites: guesses, replacements, combinators and fuel."""

import pytest
from helpers import assert_use_lists_match, call, first_function, op_names, optimize, parse
from xdsl.dialects import arith, cf, func
from xdsl.dialects.builtin import i64
from xdsl.ir import Block

from xdsl_hoopl.dataflow import (
    Constant,
    DataflowError,
    Goto,
    Graph,
    ShapeError,
    Values,
    dataflow_pass,
    fresh_label,
    goto,
    limited_fuel,
    rewrite,
    solve_function,
    while_do,
)
from xdsl_hoopl.dialects import hoopl
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.const_prop import Constants, ConstProp, fold_argument, fold_branch, fold_op, propagate
from xdsl_hoopl.passes.dead_code import DeadCode, drop_dead
from xdsl_hoopl.passes.liveness import LiveVariables

# Sums i * 3 for i below n. On the first trip, i appears to be 0.
LOOP = """func.func @f(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  cf.br ^head(%zero, %zero : i64, i64)
^head(%i: i64, %sum: i64):
  %more = arith.cmpi slt, %i, %n : i64
  cf.cond_br %more, ^body, ^done
^body:
  %product = arith.muli %i, %three : i64 loc("sum.c":4:9)
  %total = arith.addi %sum, %product : i64
  %next = arith.addi %i, %one : i64
  cf.br ^head(%next, %total : i64, i64)
^done:
  func.return %sum : i64
}"""


def run(text, rule, analysis=Constants, fuel=None):
    module = parse(text) if text.startswith("func") else parse_proc(text)
    return optimize(module, dataflow_pass("test", analysis, rule), fuel=fuel)


@rewrite(arith.MuliOp)
def multiply_by_adding(ir, op, fact):
    """A loop over two new variables. The right operand must not be negative."""
    build = ir.build
    made = [build.variable(i64), build.variable(i64)]
    total, left = (ops[-1].results[0] for ops in made)
    zero, one = build.constant(0, i64), build.constant(1, i64)
    now, old, result = build.read(left, i64), build.read(total, i64), build.read(total, i64)
    more, added, less = arith.CmpiOp(now, zero, "sgt"), arith.AddiOp(old, op.lhs), arith.SubiOp(now, one)
    setup = Graph.middle(
        *made[0], *made[1], zero, one, build.write(total, zero.result), build.write(left, op.rhs)
    )
    body = Graph.middle(old, added, build.write(total, added.result), less, build.write(left, less.result))
    return setup + while_do(build, Graph.middle(now, more), more.result, body) + Graph.middle(result)


@pytest.mark.parametrize(
    ("analysis", "rule"),
    [
        (Constants, multiply_by_adding),
        (Constants, multiply_by_adding.then(propagate)),
        (LiveVariables, multiply_by_adding),
        (LiveVariables, multiply_by_adding.then(drop_dead)),
    ],
)
@pytest.mark.parametrize(
    "text",
    [LOOP, "f(n) { H: if i < n then goto B else goto D  B: s = s + i * 3  i = i + 1  goto H  D: ret (s) }"],
)
def test_a_replacement_with_a_loop_inside_a_loop(analysis, rule, text):
    module = run(text, rule, analysis)
    assert "arith.muli" not in op_names(module)
    entry = first_function(module).body.first_block
    assert all(op.parent is entry for op in module.walk() if op.name in ("memref.alloca", "hoopl.declare"))
    assert call(module, 5) == [30]


def test_locations_and_name_hints_carry_over():
    module = run(LOOP, multiply_by_adding)
    (load,) = (op for op in module.walk() if op.results and op.results[0].name_hint == "product")
    assert (load.name, str(load.location)) == ("memref.load", 'loc("sum.c":4:9)')


def test_facts_flow_through_a_replacement_and_later_nodes_see_its_values():
    module = run("f(a) { L: x = a * 0  ret (x + 7) }", multiply_by_adding.then(propagate))
    returned = first_function(optimize(module, DeadCode)).body.last_block.last_op.operands[0]
    assert returned.owner.value.value.data == 7
    assert "hoopl.cond" not in op_names(module)


def test_a_discarded_guess_leaves_no_block_and_spends_no_fuel():
    guesses = []

    @rewrite(arith.MuliOp)
    def expand_if_known(ir, op, fact):
        if ir.fact_of(op.lhs) is None:
            return None
        guesses.append(op)
        return multiply_by_adding.options[0].function(ir, op, fact)

    module = parse(LOOP)
    with limited_fuel(5) as fuel:
        solve_function(Constants(), first_function(module), expand_if_known | fold_argument).commit()
    assert guesses and fuel.remaining == 5
    assert str(module) == str(parse(LOOP))
    assert_use_lists_match(module)


def test_a_block_that_only_a_discarded_guess_reached_is_removed():
    @rewrite(cf.ConditionalBranchOp)
    def wander(ir, op, fact):
        if op.then_block.name_hint == "body" and ir.constant(op.parent.args[0]) == 0:
            return Goto(next(block for block in op.parent_region().blocks if block.name_hint == "lost"))
        return None

    lost = LOOP.replace(
        "^done:",
        "^lost:\n  %two = arith.addi %one, %one : i64\n  cf.br ^head(%two, %zero : i64, i64)\n^done:",
    )
    module = parse(lost)
    with limited_fuel(100) as fuel:
        solve_function(Constants(), first_function(module), wander | propagate).commit()
    assert (str(module), fuel.remaining) == (str(parse(LOOP)), 100)


def test_the_ir_is_untouched_until_commit_and_after_an_exception():
    @rewrite(func.ReturnOp)
    def fail(ir, op, fact):
        assert [use.operation.name for use in op.operands[0].uses].count("arith.addi") == 1
        arith.AddiOp(op.operands[0], op.operands[0])
        raise KeyError("the client's own")

    module = parse(LOOP)
    solve_function(Constants(), first_function(module), multiply_by_adding.then(propagate))
    with pytest.raises(KeyError) as raised:
        solve_function(Constants(), first_function(module), multiply_by_adding | propagate | fail)
    assert "at 'func.return'" in raised.value.__notes__[0]
    assert str(module) == str(parse(LOOP))
    assert_use_lists_match(module)


@rewrite(arith.MuliOp)
def peel(ir, op, fact):
    """x * n is x * (n - 1) + x."""
    if not (count := ir.constant(op.rhs)):
        return None
    fewer = ir.build.constant(count - 1, i64)
    product = arith.MuliOp(op.lhs, fewer)
    return Graph.middle(fewer, product, arith.AddiOp(product, op.lhs))


@rewrite(arith.MuliOp)
def times_zero(ir, op, fact):
    return Constant(0) if ir.constant(op.rhs) == 0 else None


@pytest.mark.parametrize(
    ("rule", "products", "sums"),
    [
        (peel, 1, 1),
        (peel.then(peel), 1, 2),
        (times_zero.then(peel), 1, 1),
        (peel.iter(), 1, 3),
        (peel.iter().then(times_zero), 0, 3),
        ((times_zero | peel).iter(), 0, 3),
        (rewrite(arith.MuliOp, deep=True)(peel.options[0].function), 1, 3),
    ],
)
def test_combinators(rule, products, sums):
    module = run("f(x) { L: ret (x * 3) }", rule)
    assert (op_names(module).count("arith.muli"), op_names(module).count("arith.addi")) == (products, sums)
    assert call(module, 7) == [21]


@pytest.mark.parametrize("fuel", range(5))
def test_each_nested_rewrite_costs_fuel(fuel):
    module = run("f(x) { L: ret (x * 3) }", peel.iter(), fuel=fuel)
    assert op_names(module).count("arith.addi") == min(fuel, 3)
    assert call(module, 7) == [21]


def test_a_rewrite_that_feeds_itself_is_an_error():
    @rewrite(arith.MuliOp, deep=True)
    def commute(ir, op, fact):
        return Graph.middle(arith.MuliOp(op.rhs, op.lhs))

    with pytest.raises(DataflowError, match=r"Constants with commute replaces 'arith.muli' .* feeds itself"):
        run(LOOP, commute)


@pytest.mark.parametrize(
    ("kind", "replace", "error", "message"),
    [
        (arith.MuliOp, lambda op: Graph.last(func.ReturnOp()), ShapeError, "is O/O, by a graph that is O/C"),
        (func.ReturnOp, lambda op: Graph.empty(), ShapeError, "is O/C, by a graph that is O/O"),
        (func.ReturnOp, lambda op: Constant(1), ShapeError, "is O/C, by a graph that is O/O"),
        (Block, lambda label: Graph.empty(), ShapeError, "is C/O, by a graph that is O/O"),
        (Block, lambda label: Graph.first(fresh_label()), DataflowError, "own label"),
        (
            arith.MuliOp,
            lambda op: Graph.empty(),
            DataflowError,
            "deletes 'arith.muli', whose value is still used",
        ),
        (arith.MuliOp, lambda op: Constant(1.5), DataflowError, "not a constant of type i64"),
        (arith.CmpiOp, lambda op: Values(op.lhs), DataflowError, "type i64 where i1 is needed"),
        (arith.MuliOp, lambda op: Values(op.result), DataflowError, "its own result"),
        (arith.MuliOp, lambda op: Values(arith.SubiOp(op.lhs, op.rhs).result), DataflowError, "in no graph"),
        (
            arith.MuliOp,
            lambda op: Graph.middle(arith.AddiOp(op.lhs, arith.SubiOp(op.lhs, op.rhs))),
            DataflowError,
            "a new 'arith.subi' that is in no graph",
        ),
        (
            func.ReturnOp,
            lambda op: Goto(op.parent_region().first_block, op.operands),
            DataflowError,
            "a jump to the entry block",
        ),
        (arith.MuliOp, lambda op: 7, DataflowError, "by a int"),
        (func.ReturnOp, lambda op: Goto(fresh_label()), DataflowError, "not in the graph"),
        (cf.BranchOp, lambda op: Goto(op.successor), DataflowError, "0 values where 2 are needed"),
    ],
)
@pytest.mark.parametrize("analysis", [Constants, LiveVariables])
def test_a_bad_replacement_is_refused_and_changes_nothing(kind, replace, error, message, analysis):
    module = parse(LOOP)
    with pytest.raises(error, match=message):
        solve_function(
            analysis(), first_function(module), rewrite(kind)(lambda ir, node, fact: replace(node))
        ).commit()
    assert str(module) == str(parse(LOOP))
    assert_use_lists_match(module)


def test_a_client_sees_a_light_draft_as_the_op_that_it_becomes():
    class Seen(Constants):
        ops = ()

        def transfer(self, op, fact):
            Seen.ops += (op.name,)
            return fact

    module = run("f() { A: if 1 < 2 then goto B else goto A  B: ret () }", propagate, Seen)
    assert list(Seen.ops) == op_names(module)


def test_a_withdrawn_substitution_reaches_its_readers_in_other_blocks():
    @rewrite(arith.AddiOp)
    def add_zero(ir, op, fact):
        return Values(op.rhs) if ir.constant(op.lhs) == 0 else None

    module = run(LOOP, add_zero | propagate)
    assert str(module) == str(parse(LOOP))


def test_queries_describe_the_guess():
    seen = {}

    @rewrite(arith.MuliOp)
    def times_one(ir, op, fact):
        return Values(op.lhs)

    @rewrite(func.ReturnOp)
    def look(ir, op, fact):
        (value,) = op.operands
        seen.update(
            resolved=ir.resolve(value).name_hint,
            definition=ir.definition(value).name,
            uses=ir.use_count(value),
        )

    text = """func.func @f(%a: i64) -> i64 {
      %one = arith.constant 1 : i64
      %sum = arith.addi %a, %a : i64
      %same = arith.muli %sum, %one : i64
      %other = arith.subi %sum, %same : i64
      func.return %same : i64
    }"""
    run(text, times_one | look)
    assert seen == {"resolved": "sum", "definition": "arith.addi", "uses": 3}


@pytest.mark.parametrize("is_returned", [False, True])
def test_going_backward_a_replaced_result_passes_on_its_liveness(is_returned):
    @rewrite(arith.MuliOp)
    def times_one(ir, op, fact):
        return Values(op.lhs)

    module = run(
        f"f(a) {{ L: x = (a + 2) * 1  ret ({'x' if is_returned else 'a'}) }}",
        times_one | drop_dead,
        LiveVariables,
    )
    assert ("arith.addi" in op_names(module)) == is_returned
    assert call(module, 5) == [7 if is_returned else 5]


@pytest.mark.parametrize("analysis", [Constants, LiveVariables])
def test_labels_and_terminators_are_rewritten_too(analysis):
    def count(ir):
        """Adds one to m[0]."""
        zero, one = ir.build.constant(0, i64), ir.build.constant(1, i64)
        old = hoopl.LoadOp(zero.result)
        new = arith.AddiOp(old, one)
        return Graph.middle(zero, one, old, new, hoopl.StoreOp(zero.result, new.result))

    @rewrite(Block)
    def count_blocks(ir, label, fact):
        return Graph.first(label) + count(ir)

    @rewrite(hoopl.LabelOp)
    def rename(ir, op, fact):
        return Graph.first(op.parent, hoopl.LabelOp("New" + op.label.data))

    @rewrite(hoopl.GotoOp)
    def detour(ir, op, fact):
        by = fresh_label()
        return goto(ir.build, by) + Graph.first(by) + count(ir) + Graph.last(op)

    module = run("f() { A: goto B  B: ret (m[0]) }", count_blocks | rename | detour, analysis)
    assert [op.label.data for op in module.walk() if isinstance(op, hoopl.LabelOp)] == ["NewA", "NewB"]
    assert call(module) == [5]


def test_code_after_a_replacement_that_never_falls_out_is_removed():
    @rewrite(hoopl.StoreOp)
    def stop(ir, op, fact):
        return Graph.last(hoopl.ReturnOp(op.value)) + Graph.first(fresh_label())

    module = run("f() { A: m[0] = 4  x = 1 + 1  goto B  B: ret (x) }", stop | propagate)
    assert (len(first_function(module).body.blocks), call(module)) == (2, [4])


def test_a_replacement_may_use_the_definition_of_a_folded_value():
    @rewrite(arith.MuliOp)
    def add(ir, op, fact):
        return Graph.middle(arith.AddiOp(op.lhs, ir.definition(op.rhs)))

    assert call(run("f(a) { L: ret (a * (2 + 3)) }", propagate | add), 10) == [15]


def test_a_function_is_not_a_rewrite():
    with pytest.raises(TypeError, match="mark it with @rewrite"):
        dataflow_pass("test", Constants, lambda ir, op, fact: None)


def test_a_replacement_may_not_let_a_variable_escape():
    @rewrite(hoopl.GetOp)
    def leak(ir, op, fact):
        return Graph.middle(func.CallOp("g", [op.var], [i64]))

    with pytest.raises(DataflowError, match="escape"):
        run("f(a) { L: ret (a) }", leak)


INTERLEAVED = """func.func @f(%again: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  %same = arith.cmpi eq, %x, %one : i32
  cf.cond_br %same, ^latch(%x : i32), ^bump
^bump:
  %y = arith.addi %x, %one : i32
  cf.br ^latch(%y : i32)
^latch(%z: i32):
  cf.cond_br %again, ^head(%z : i32), ^done
^done:
  func.return %z : i32
}"""


def test_only_interleaving_finds_the_constant_round_a_loop():
    class AlongEveryEdge(Constants):
        def learn_from_branch(self, edge, known):
            return known

    folding = dataflow_pass("fold", AlongEveryEdge, fold_argument | fold_op)
    branches = dataflow_pass("branches", AlongEveryEdge, fold_branch)
    module, before = parse(INTERLEAVED), None
    while before != (before := str(module)):
        optimize(module, folding, branches, DeadCode)
    assert "arith.addi" in op_names(module)
    together = run(INTERLEAVED, fold_argument | fold_op | fold_branch)
    assert "arith.addi" not in op_names(together)
    assert not any(block.args for block in list(first_function(together).body.blocks)[1:])


def test_every_amount_of_fuel_gives_a_right_program():
    with limited_fuel(1000) as fuel:
        best = parse(INTERLEAVED)
        for each in (ConstProp, DeadCode):
            each().apply(None, best)
    texts = []
    for amount in range(1000 - fuel.remaining + 1):
        module = optimize(parse(INTERLEAVED), fuel=amount)
        assert call(module, 0) == [1]
        texts.append(str(module))
    assert (texts[0], texts[-1]) == (str(parse(INTERLEAVED)), str(best))


def test_fuel_n_commits_n_independent_rewrites():
    for amount in range(5):
        module = optimize(
            parse_proc("f() { L: ret (1 + 1, 2 + 2) }  g() { L: ret (3 + 3) }"), ConstProp, fuel=amount
        )
        assert sum(isinstance(op, arith.AddiOp) for op in module.walk()) == max(0, 3 - amount)
