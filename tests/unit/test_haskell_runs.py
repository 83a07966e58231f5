import re
import resource

import pytest
from helpers import ROOT, opt_tool, optimize, printed, shared_programs

from xdsl_hoopl.backends.jit import jit
from xdsl_hoopl.backends.llvm_text import llvm_text
from xdsl_hoopl.frontends.haskell.frontend import parse_haskell
from xdsl_hoopl.passes.optimize import Optimize
from xdsl_hoopl.semantics import CompileError

STREAMS = [pytest.param(path, id=path.stem) for path in sorted(ROOT.glob("benchmarks/streams/*.hs"))]
OPAQUE = "{-# NOINLINE opaque #-}\nopaque x = x\n"
LEAST = -(1 << 63)


def optimized(text):
    return optimize(parse_haskell(text).module, Optimize)


def run(text):
    """What it does both unoptimized at LLVM's level 0, and optimized at its level 3."""
    plain = printed(parse_haskell(text).module)
    assert printed(optimized(text), 3) == plain
    return plain


@pytest.mark.parametrize("path", shared_programs("haskell", "*.hs"))
def test_programs_print_what_they_do_under_ghc(path):
    assert printed(optimized(path.read_text()), 3) == (0, path.with_suffix(".out").read_text())


@pytest.mark.parametrize("path", STREAMS)
def test_pipelines_have_no_allocation_and_no_indirect_call(path):
    module = optimized(path.read_text())
    callees = re.findall(r"\bcall [^@%\n]*([@%][\w.]+)\(", llvm_text(module))
    assert "@printI64" in callees and "@malloc" not in callees
    assert not [callee for callee in callees if callee.startswith("%")]
    assert printed(module, 3) == (0, path.with_suffix(".out").read_text())


def test_nested_uses_of_a_recursive_function_are_specialized():
    text = "total f n = if n == 0 then 0 else f n + total f (n - 1)\n"
    text += "main = print (total (\\a -> total (* a) 9) 9)"
    assert "@malloc" not in llvm_text(parse_haskell(text).module)
    assert run(text) == (0, "2025\n")


def test_a_list_that_escapes_does_allocate():
    assert "@malloc(" in llvm_text(optimized(OPAQUE + "main = print (opaque [1 .. 3])"))


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("take 2 (map (div 6) [1, 2, 0])", "[6,3]"),
        ("take 1 (iterate (div 1) 0)", "[0]"),
        ("[False && div 1 0 > 0, (||) True (div 1 0 > 0)]", "[False,True]"),
        ("zipWith (+) [1, 2] (opaque (map (div 6) [1, 2, 0]))", "[7,5]"),
        ("opaque (map (const (opaque 4)) [1 .. 3])", "[4,4,4]"),
        (
            "[[9223372036854775806 ..], [3 .. 2], drop 9 [1], take (-1) [1]]",
            f"[[{~LEAST - 1},{~LEAST}],[],[],[]]",
        ),
        (f"zipWith (+) (filter odd [1 .. 3]) [opaque ({LEAST + 1} - 1) ..]", f"[{LEAST + 1},{LEAST + 4}]"),
        ("let ones = concatMap (\\b -> if b then [1] else ones) [True, False] in take 3 ones", "[1,1,1]"),
        ("drop 7 (opaque [1, 2, 3, 4, 5, 6, 7, 8, -9])", "[8,-9]"),
        ("[dropWhile (< 3) (filter odd [1 .. 7]), take 2 (drop 2 (iterate (* 2) 1))]", "[[3,5,7],[4,8]]"),
        ("foldl (\\f x -> f . (+ x)) id [1 .. 4] 0", "10"),
        ("let twice f x = f (f x) in twice twice twice twice (+ 1) 0", "65536"),
        ("let down n = if n == 0 then 0 else opaque (down (n - 1)) + 1 in down 2000000", "2000000"),
        # With no sharing this would take 2 ^ 60 steps.
        ("let step xs = zipWith max xs (drop 1 xs) in foldl (\\xs _ -> step xs) [1 .. 61] [1 .. 60]", "[61]"),
    ],
)
def test_expressions(expression, wanted):
    assert run(f"{OPAQUE}main = print ({expression})") == (0, f"{wanted}\n")


@pytest.mark.parametrize("hide", ["", "opaque"])
def test_divisions_round_as_in_haskell(hide):
    dividends, divisors = [7, -7, -8, 0, LEAST + 1], [1, 3, 4, -1, -3]
    rows = ", ".join(
        f"map (\\a -> [{', '.join(f'{name} a ({hide} ({b}))' for name in ('div', 'mod', 'quot', 'rem'))}]) xs"
        for b in divisors
    )

    def results(a, b):
        quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        return [a // b, a % b, quotient, a - quotient * b]

    wanted = str([[results(a, b) for a in dividends] for b in divisors]).replace(" ", "")
    assert run(f"{OPAQUE}xs = {dividends}\nmain = print [{rows}]") == (0, f"{wanted}\n")


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("let unused = rem 1 (opaque 0) in 2", "division by zero"),
        ("length (drop 1 (map (mod 1) [0, 1]))", "division by zero"),
        ("2 ^ opaque (-1)", "exponent must not be negative"),
    ],
)
def test_failures_stop_with_a_message(expression, message):
    status, output = run(f"{OPAQUE}main = print ({expression})")
    assert status == 1 and message in output


def test_only_the_action_that_main_gives_is_performed():
    assert run(OPAQUE + "main = const (opaque (print 1)) (print 2)") == (0, "1\n")


def test_a_top_level_number_is_found_once():
    fibonacci = "fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)\n"
    assert run(
        f"{fibonacci}limit = fib 30\nmain = print (length (filter (\\x -> x <= limit) [1 .. 900000]))"
    ) == (0, "832040\n")


def test_tail_calls_closures_and_lists_run_in_bounded_memory():
    text = (
        OPAQUE
        + """
isEven n = n == 0 || isOdd (n - 1)
isOdd n = n /= 0 && opaque (\\m -> isEven m) (n - 1)
main = print [isEven 20000000, sum (opaque (filter (> 9000000) long)) == 9000001]
long = concatMap id [opaque [1 .. 9000001], [1]]
"""
    )

    def limit():
        for kind, size in ((resource.RLIMIT_STACK, 8 << 20), (resource.RLIMIT_DATA, 300 << 20)):
            resource.setrlimit(kind, (size, size))

    result = opt_tool("-f", "hs", "--run", "--jit-opt=0", text=text, preexec_fn=limit)
    assert (result.stdout, result.stderr) == ("[True,True]\n", "")


def test_functions_on_numbers_can_be_called_from_outside():
    text = "triangle n = sum [1 .. n]\nupTo n = [1 .. n]\n"
    assert jit(parse_haskell(text).module).triangle(100) == 5050
    text += "main = print 0"
    assert opt_tool("-f", "hs", "--run", "--entry=triangle", "--args=4", text=text).stdout == "10\n"
    assert "only Int and Bool" in opt_tool("-f", "hs", "--run", "--entry=upTo", "--args=4", text=text).stderr


def test_polymorphic_recursion_is_refused():
    with pytest.raises(CompileError, match="'nest' needs itself at ever larger types"):
        optimized("nest :: a -> Int\nnest x = nest [x]\nmain = print (nest 1)")
