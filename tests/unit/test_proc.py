"""Errors in `.proc` programs, and the corners of writing them."""

import pytest
from helpers import call, optimize, parse

from xdsl_hoopl.backends.proc import proc_text
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.dead_code import DeadCode
from xdsl_hoopl.semantics import CompileError


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("`", "expected a procedure, found the end of the file"),
        ("f() { `}", "expected a label, found '}'"),
        ("f() { L: x = 1 `M: ret () }", "a block ends with goto, if, ret or a call"),
        ("f() { L: x = (1 + 2 `ret () }", "expected ')', found 'ret'"),
        ("f() { L: x = m[1`) ret () }", "expected ']'"),
        ("f() { L: x = `-y ret () }", "expected an expression, found '-'"),
        ("f() { L: x = 1 `% 2 ret () }", "found '%'"),
        ("f() { L: ret (`9223372036854775808) }", "does not fit in 64 bits"),
        ("f() { L: ret (`0x10) }", "not a decimal integer"),
        ("f() { L: ret () } `{- open", "never closed"),
        ("f() { L: goto `M }", "'f' has no label 'M'"),
        ("f() { L: goto L `L: ret () }", "the label 'L' appears twice"),
        ("f(a, `a) { L: ret () }", "the parameter 'a' appears twice"),
        ("f() { L: ret () } `f() { L: ret () }", "the procedure 'f' appears twice"),
        ("f() { L: () = `g() goto L }", "there is no procedure 'g'"),
        ("f(a) { L: () = `f() goto L }", "'f' has 1 argument, not 0"),
        ("f() { L: `(a, b) = f() goto M M: ret (1) }", "'f' has 1 result, not 2"),
        ("f() { L: ret (1) M: `ret () }", "the procedure has 1 result, not 0"),
        ("f() { L: x = 1 `x = True ret () }", "the value for 'x' must be an integer, but is a boolean"),
        (
            "f(a) { L: `if a + 1 then goto L else goto L }",
            "the condition must be a boolean, but is an integer",
        ),
        ("f(a) { L: ret (1 < a `< 3) }", "the left operand of '<' must be an integer"),
        ("f() { L: `m[0] = True ret () }", "a word of memory must be an integer"),
        ("f() { L: ret (1) M: `ret (False) }", "result 1 of the procedure must be an integer"),
        ("g(b) { L: ret (b + 1) } f() { L: (x) = `g(True) goto L }", "argument 1 of 'g' must be an integer"),
    ],
)
def test_an_error_has_its_cause_and_place(text, message):
    """The backtick marks the place."""
    with pytest.raises(CompileError) as raised:
        parse_proc("-- first line\n" + text.replace("`", ""), "a.proc")
    assert message in str(raised.value)
    assert str(raised.value.at) == f"a.proc:2:{text.index('`') + 1}"


def test_deep_nesting_does_not_recurse():
    module = parse_proc(f"f(x) {{ L: ret ({'1 + (' * 3000}x{')' * 3000}) }}")
    assert call(parse_proc(proc_text(module)), 1) == [3001]


def test_a_returned_boolean_stays_one_when_its_last_test_goes():
    module = optimize(parse_proc("f(b) { L: unused = b = True  ret (b) }"), DeadCode)
    assert "ret (b = True)" in proc_text(module)


def test_a_dead_parameter_keeps_its_name_and_a_live_variable_its_zero():
    assert "f(a)" in proc_text(optimize(parse_proc("f(a) { L: a = m[0]  ret (a) }")))
    module = parse("""hoopl.proc @f(%a: i64) -> i64 attributes {params = ["a"]} {
      %v = hoopl.declare "a" : !hoopl.var<i64>
      %zero = hoopl.get %v : i64
      hoopl.return %zero : i64
    }""")
    assert call(parse_proc(proc_text(module)), 9) == [0]


def test_writing_keeps_the_order_of_reads_and_assigns_arguments_at_once():
    module = parse("""hoopl.proc @"not a name"(%a: i64, %b: i64) -> (i64, i64) {
      %v = hoopl.declare "if" : !hoopl.var<i64>
      %before = hoopl.get %v : i64
      hoopl.set %v, %a : i64
      %after = hoopl.get %v : i64
      %difference = arith.subi %after, %before : i64
      hoopl.goto ^swap(%difference, %b : i64, i64)
    ^swap(%x: i64, %y: i64):
      %less = arith.cmpi slt, %x, %y : i64
      hoopl.cond %less, ^swap(%y, %x : i64, i64), ^done
    ^done:
      hoopl.return %x, %y : i64, i64
    }""")
    assert call(parse_proc(proc_text(module)), 1, 2) == call(module, 1, 2, name="not a name") == [2, 1]
