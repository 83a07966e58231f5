import re

import pytest
from helpers import ill_typed_lines, opt_tool, parse, shared_programs

from xdsl_hoopl.backends.haskell import haskell_text
from xdsl_hoopl.frontends.haskell.frontend import parse_haskell
from xdsl_hoopl.passes.haskell.infer_types import infer_types
from xdsl_hoopl.semantics import CompileError, verify
from xdsl_hoopl.semantics.hs_phases import Program, Typed
from xdsl_hoopl.semantics.hs_prelude import type_text
from xdsl_hoopl.semantics.phases import set_phase

KEEP = """
keep :: ({0} -> {1}) -> [{0}] -> [{0}]
keep f xs = xs
{{-# RULES "keep/keep" forall f g xs. keep f (keep g xs) = keep (f . g) xs #-}}
"""


def typed(text):
    program = infer_types(parse_haskell(text))
    verify(program.module)
    return program


@pytest.mark.parametrize("path", shared_programs("haskell", "*.hs") + shared_programs("streams", "*.hs"))
def test_printed_programs_read_back(path):
    plain = haskell_text(parse_haskell(path.read_text()).module)
    assert haskell_text(parse_haskell(plain).module) == plain
    module = typed(path.read_text()).module
    assert haskell_text(typed(haskell_text(module)).module) == haskell_text(module)
    assert haskell_text(parse(str(module))) == haskell_text(module)


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        ("(1 - 2) - (3 - 4)", "1 - 2 - (3 - 4)"),
        ("(2 ^ 3) ^ (4 ^ 5)", "(2 ^ 3) ^ 4 ^ 5"),
        ("(1 + (2 * 3)) * 4", "(1 + 2 * 3) * 4"),
        ("1 + 7 `div` 2", "1 + div 7 2"),
        ("map (> 3) [1 ..]", "map (> 3) [1 ..]"),
        ("let x = 1; in x;", "let x = 1 in x"),
        ("\\(x: Int) -> x", "\\(x :: Int) -> x"),
        ("1 {- a {- nested -} comment -}\n  + 2 -- and a line", "1 + 2"),
    ],
)
def test_expressions_group_as_in_haskell(source, printed):
    assert haskell_text(parse_haskell(f"f = {source}").module).endswith(f"\nf = {printed}\n")


@pytest.mark.parametrize(
    ("source", "signature"),
    [
        ("f g x = g (g x)", "(a -> a) -> a -> a"),
        ("f = map (> 3) . filter odd", "[Int] -> [Bool]"),
        ("f n = if n == 0 then [] else f (n - 1)", "Int -> [a]"),
        ("f = let i x = x in i i True", "Bool"),
        ("f x = g x + 1\ng y = if y then 0 else f True", "Bool -> Int"),
    ],
)
def test_inferred_signatures(source, signature):
    assert type_text(typed(source).definitions["f"].signature) == signature


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("f = 1 + True", "expected Int, but found Bool"),
        ("f x = x x", "infinite"),
        ("f g = if g True then g 1 else False", "expected Bool, but found Int"),
        ("f :: a -> a\nf x = x + 1", "but found"),
        ("f = not == not", "Bool -> Bool"),
        ("f = 1 == 2 == 3", "=="),
        ("f = lenght [1]", "length"),
        (KEEP.format("Int", "Bool"), "the rule 'keep/keep' is ill-typed"),
        ("f = (1, 2)", "a tuple is outside"),
        ("f (x:xs) = x", "a pattern is outside"),
        ("f = \\(x:_) -> x", "a pattern is outside"),
        ("f (x, y) = x", "a tuple is outside"),
        ("f :: Num a => a -> a\nf x = x", "a class constraint is outside"),
        ("f :: Maybe Int -> Int\nf x = 1", "a type with arguments is outside"),
        ("x `plus` y = x", "an infix definition is outside"),
        ("(<+>) x y = x", "the definition of an operator is outside"),
        ("f 0 = 1", "a pattern is outside"),
        ("f = x where x = 1", "'where' is outside"),
        ("f = [x | x <- [1]]", "a list comprehension is outside"),
        ("f = [1, 3 .. 9]", "a range with a step is outside"),
        ("f = 1.5", "a fractional number is outside"),
        ("{-# LANGUAGE GADTs #-}", "the extension GADTs is outside"),
    ],
)
def test_errors_name_their_cause(source, message):
    with pytest.raises(CompileError, match=re.escape(message)):
        typed(source)


def test_a_type_error_gives_its_place():
    result = opt_tool("-f", "hs", "-p", "hoopl-infer-types", text="f x =\n  x + True\n")
    assert result.returncode == 1
    assert ":2:7" in result.stderr


def test_a_rule_may_narrow_a_polymorphic_function():
    (rule,) = typed(KEEP.format("a", "Bool")).rules
    assert type_text(rule.body.block.args[2].type) == "[Bool]"


def test_a_parsed_program_does_not_pass_for_a_typed_one():
    module = parse_haskell("f x = x").module
    with pytest.raises(CompileError, match="in the phase 'parsed'"):
        Program(module, Typed)
    set_phase(module, "typed")
    with pytest.raises(CompileError, match="a parameter must have a type"):
        verify(module)


def test_the_type_checker_tells_the_phases_apart(tmp_path):
    client = """from xdsl.ir import SSAValue
from xdsl_hoopl.passes.haskell.infer_types import infer_types
from xdsl_hoopl.passes.haskell.specialize import specialize
from xdsl_hoopl.semantics.hs_phases import Parsed, Program
def use(program: Program[Parsed], value: SSAValue) -> None:
    _good = specialize(infer_types(program)).type_of(value).name
    _too_soon = specialize(program)
    _twice = infer_types(infer_types(program))
    _may_have_none = program.type_of(value).name
"""
    assert ill_typed_lines(client, tmp_path) == {7, 8, 9}


def test_users_declare_phases(tmp_path):
    (tmp_path / "phases.py").write_text("""
from xdsl.dialects import arith
from xdsl.passes import ModulePass
from xdsl_hoopl.semantics import Phase

Phase("constants", adds=[arith.ConstantOp])

class Fold(ModulePass):
    name, gives = "fold", "constants"
    def apply(self, ctx, op): pass

class Count(ModulePass):
    name, takes = "count", "constants"
    def apply(self, ctx, op): pass
""")

    def errors(pipeline, text="%one = arith.constant 1 : i32"):
        return opt_tool("--load", tmp_path / "phases.py", "-p", pipeline, text=text).stderr

    assert errors("fold,count") == ""
    assert "run fold before it" in errors("count")
    assert "the phase 'constants' has no 'func.func'" in errors("fold", "func.func private @f()")
