"""The cached parser and printer give just what xDSL's own do."""

import random
import re
from io import StringIO

import extremes
import pytest
import workload
from helpers import CONTEXT, ROOT, assert_use_lists_match, shared_programs
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import ParseError

from xdsl_hoopl.backends.mlir_templates import TemplatePrinter
from xdsl_hoopl.frontends.mlir_templates import TemplateParser

OURS = [
    path
    for folder in ("tests", "examples", "benchmarks", "passes")
    for path in ROOT.glob(f"{folder}/**/*.mlir")
]
FILES = [pytest.param(path, id=path.stem) for path in sorted(OURS) if "Output" not in path.parts]
PROGRAM = "\n".join(line for proc in workload.generate("many", 25, 1) for line in workload.as_mlir(proc))


def text_of(module, printer=Printer, **options):
    printer(stream=(text := StringIO()), **options).print_op(module)
    return text.getvalue()


def outcome(parser, text):
    try:
        return parser(CONTEXT, text, "test").parse_module()
    except ParseError as error:
        return error.msg, error.span.start
    except (ValueError, KeyError, AssertionError) as error:
        return repr(error)


def check(text):
    ours, theirs = outcome(TemplateParser, text), outcome(Parser, text)
    if isinstance(theirs, tuple | str):
        assert ours == theirs
        return
    assert_use_lists_match(ours)
    exact = {"print_generic_format": True, "print_debuginfo": True}
    assert text_of(ours, **exact) == text_of(theirs, **exact)
    for result in (result for op in theirs.walk() for result in op.results):
        result.name_hint = result.name_hint  # xDSL would print the hint of `%x_1_2` as it does a second `%x`.
    assert text_of(ours, TemplatePrinter, print_generic_format=True) == text_of(
        theirs, print_generic_format=True
    )
    try:
        wanted = text_of(theirs)
    except Exception:  # A custom printer may count on an op that verifies.
        return
    assert text_of(ours, TemplatePrinter) == wanted


@pytest.mark.parametrize(
    "path", [*FILES, *shared_programs("bril", "*.mlir"), *shared_programs("traps", "*.mlir")]
)
def test_files(path):
    for part in path.read_text().split("// -----"):
        check(part)


def test_most_lines_are_stamped_out(monkeypatch):
    parsed, parse = [], Parser.parse_operation
    monkeypatch.setattr(Parser, "parse_operation", lambda self: parsed.append(1) or parse(self))
    module = TemplateParser(CONTEXT, "\n".join(extremes.blocks(400)), "test").parse_module()
    assert len(parsed) < 20 < 1000 < len([*module.walk()])


@pytest.mark.parametrize("make", extremes.SIZES)
def test_extremes(make):
    check("\n".join(make(12)))


@pytest.mark.parametrize(
    "lines",
    [
        "%a# = arith.addi %x, %y : i32  %b# = arith.subi %y, %x : i32",
        "%a# = arith.subi\n %x, %y\n : i32",
        "%a# = arith.subi %x, %x : i32\n%b# = arith.subi %x, %y : i32\n%c# = arith.subi %y, %x : i32",
        "%a# = arith.subi %x, %y : i32 // %b# ^c",
        '%a# = arith.subi %x, %y {note = "%a# ^b#"} : i32',
        '%a# = "test.op"(%x) {note = #other.thing<%a#>} : (i32) -> i32',
        "%a# = arith.subi %x, %b# : i32\n%b# = arith.subi %x, %y : i32",
        '%a# = arith.subi %x, %y : i32\n%b# = arith.subi %x, %y : i32\nloc("file":#:1)',
        '%a#:2 = "test.op"() : () -> (i32, i32)\n%b# = arith.subi %a##1, %a# : i32\n'
        "%c# = arith.subi %a#, %x : i32",
        "%a# = affine.load %m[%i, %j] : memref<4x4xi32>\n%b# = affine.load %m[%i, %i] : memref<4x4xi32>",
        '"test.op"() ({\n%a = arith.subi %x, %y : i32\n}) : () -> ()',
        "cf.br ^a#(%x : i32)\n^a#(%p#: i32):\ncf.br ^bb#\n^bb#:\n"
        'cf.br ^c#(%x : i32)\n^c#(%q_#: i32 loc("f":#:1)):',
        "cf.br ^#\n^#:",
        "%a# = arith.subi %x, %y {d = {p, q}} : i32\n%b# = arith.subi %x, %y {d = {q, p}} : i32",
        '%a#:2 = "test.op"() : () -> (tensor<2xf32, {p, q}>, tensor<2xf32, {q, p}>)',
        "%a# = arith.constant 0.0 : f64\n%b# = arith.constant -0.0 : f64",
        "%a = arith.subi %x, %y : i32",
        "cf.br ^a\n^a:",
        "cf.br ^missing#\n^a#:",
        "%a# = arith.subi %x, %y : i32\n%b# = arith.subi %i, %j : i32",
        "func.return\n^a#:\nfunc.return\n%x : i32\n^b#:",
    ],
)
def test_awkward_layouts(lines):
    """Each comes three times, with another number for `#`."""
    body = "\n".join(re.sub(r"#(?!other|1)", str(number), lines) for number in range(3))
    head = "func.func @f(%x: i32, %y: i32, %m: memref<4x4xi32>, %i: index, %j: index)"
    check(f"{head} {{\n{body}\nfunc.return\n}}")


@pytest.mark.parametrize("seed", range(40))
def test_damaged_programs(seed):
    rng, words = random.Random(seed), re.findall(r"[%^]?\w+|\s+|.", PROGRAM)
    place = rng.randrange(len(words) // 2, len(words))
    alike = [word for word in words if word[0] == words[place][0]]
    words[place] = rng.choice(["", "\n", rng.choice(words), *rng.choices(alike, k=4)])
    check("".join(words))
