"""Files as people save them, input past the limits, and the ways in which a run can be cut short."""

import os
import resource
import signal
import subprocess
import sys

import pytest
from helpers import ROOT, TOOLS, opt_tool

from xdsl_hoopl import dataflow as df
from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.frontends.haskell.frontend import parse_haskell
from xdsl_hoopl.frontends.llvm.frontend import parse_llvm
from xdsl_hoopl.frontends.mlir import parse_mlir
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.const_prop import Constants
from xdsl_hoopl.semantics import Compute

PROGRAMS = {
    "mlir": '// größe\nfunc.func @"größe"() -> i64 {\n  %x = arith.constant 42 : i64\n'
    "  func.return %x : i64\n}\n"
    'func.func @main() -> i64 {\n  %x = func.call @"größe"() : () -> i64\n  func.return %x : i64\n}\n',
    "proc": "-- größe\nmain() {\nL:\n  größe = 42\n  ret (größe)\n}\n",
    "ll": '; größe\ndefine i64 @main() {\n  %"größe" = add i64 40, 2\n  ret i64 %"größe"\n}\n',
    "hs": "-- größe\ngröße x =\n  x + 2\nmain = print (größe 40)\n",
}
DEEP = 20_000
PAST_LIMITS = {
    "regions.mlir": ("func.func @f(%c: i1) {\n" + "scf.if %c {\n" * DEEP, "too deep"),
    "width.mlir": ("func.func private @f(i99999999999)", "at most 4,096 bits"),
    "splat.mlir": ("memref.global @g : memref<100000000000xi64> = dense<1>", "at most 134,217,728 elements"),
    "string.mlir": ('"' + "not closed " * 20, "closing string"),
    "brackets.hs": ("main = print " + "(1 + " * 5000 + "1" + ")" * 5000, "too deep"),
    "parentheses.hs": ("main = print " + "(" * 5000 + "1" + ")" * 5000, "too deep"),
    "tokens.hs": ("main = print [" + "1, " * 60_000 + "1]", "at most 100,000 tokens"),
    "types.hs": ("main = print (" + "id " * 40 + "1)", "over 5,000 parts"),
    "types.ll": ("@g = global " + "[1 x " * 10 * DEEP + "i8" + "]" * 10 * DEEP + " undef", "LLVM fails"),
    "width.ll": ("declare void @f(i8000000)", "over 4,096 bits"),
    "value.ll": (
        "@g = global [9999999 x i8] undef define void @main() { load [9999999 x i8], ptr @g ret void }",
        "at most 16,384 lanes or fields",
    ),
    "assembly.ll": (
        'define void @main() { call void asm sideeffect "nonsense", ""() ret void }',
        "LLVM fails",
    ),
}


def with_two_gigabytes():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_file_as_windows_saves_it(language, tmp_path):
    text = "\ufeff" + PROGRAMS[language].replace("  ", "\t").replace("\n", "\r\n").rstrip()
    (path := tmp_path / f"my größe file.{language}").write_bytes(text.encode())
    assert opt_tool(path, "-p", "hoopl-optimize", "--run").stdout == "42\n"


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused(name, tmp_path):
    text, message = PAST_LIMITS[name]
    (tmp_path / name).write_text(text)
    done = opt_tool(name, "--run", cwd=tmp_path, preexec_fn=with_two_gigabytes)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and message in done.stderr


def test_endless_input_is_refused():
    assert "limit of 128 MiB" in opt_tool("/dev/zero", "-f", "mlir", preexec_fn=with_two_gigabytes).stderr


def test_the_nesting_that_is_promised_works():
    regions = "func.func @main(%c: i1) {\n" + "scf.if %c {\n" * 500 + "}\n" * 500 + "func.return }"
    assert opt_tool("--run", "--args", "1", text=regions).returncode == 0
    depth = 300 if (3, 12) <= sys.version_info < (3, 12, 3) else 500  # As docs/limits.md says.
    nested_sum = "main = print " + "(1 + " * depth + "0" + ")" * depth
    assert opt_tool("-f", "hs", "--run", text=nested_sum).stdout == f"{depth}\n"


def test_a_failing_pass_shows_its_own_traceback(tmp_path):
    (tmp_path / "mine.py").write_text("""from xdsl.dialects import arith
from xdsl_hoopl.dataflow import dataflow_pass, rewrite
from xdsl_hoopl.passes.const_prop import Constants

@rewrite(arith.MuliOp)
def broken(ir, op, fact):
    return 1 // 0

Mine = dataflow_pass("mine", Constants, broken)
""")
    done = opt_tool(
        "-f", "proc", "--load", tmp_path / "mine.py", "-p", "mine", text="f(x) {\nL: ret (x * x) }"
    )
    first, _, *frames = done.stderr.splitlines()
    assert (
        done.returncode == 1
        and first.startswith("<stdin>:2:")
        and "the pass mine failed at 'arith.muli'" in first
    )
    assert [line for line in frames if "File" in line] == [
        f'  File "{tmp_path / "mine.py"}", line 7, in broken'
    ]
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize("stop", ["interrupt", "close"])
def test_a_program_that_prints_for_ever_stops_in_silence(stop, tmp_path):
    (tmp_path / "endless.hs").write_text("main = print [1 ..]")
    command, pipe = [TOOLS / "opt-tool", tmp_path / "endless.hs", "--run"], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, start_new_session=True) as tool:
        assert tool.stdout.read(5) == b"[1,2,"
        os.killpg(tool.pid, signal.SIGINT) if stop == "interrupt" else tool.stdout.close()
        assert tool.stderr.read() == b""
        assert tool.wait(20) == 128 + (signal.SIGINT if stop == "interrupt" else signal.SIGPIPE)


def test_a_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [TOOLS / "opt-tool", ROOT / "examples" / "smallest.mlir"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


MISTAKES = """from xdsl.dialects import arith
from xdsl.passes import ModulePass
from xdsl_hoopl.dataflow import Forward, Lattice, dataflow_pass, rewrite
from xdsl_hoopl.passes.const_prop import Constants

@rewrite(arith.MuliOp)
def too_few(op, fact):
    return None

class Raising(Forward):
    lattice = Lattice(join=max)
    def start(self):
        return {}[3]

class Invalid(ModulePass):
    name = "invalid"
    def apply(self, ctx, op):
        arith.ConstantOp.from_int_and_width(1000, 8)

Few, Raises = dataflow_pass("few", Constants, too_few), dataflow_pass("raises", Raising, too_few)
"""


@pytest.mark.parametrize(
    ("option", "first", "cause"),
    [
        ("-pfew", "the pass few failed at 'arith.muli'", "takes 2 positional arguments"),
        ("-pinvalid", "the pass invalid failed", "line 18, in apply"),
        ("-tdot{analysis=raises}", "loaded code failed", "line 13, in start"),
        ("-tobj{level=1}", "bad options for 'obj'", "it takes none"),
    ],
)
def test_mistakes_show_none_of_our_frames(option, first, cause, tmp_path):
    (tmp_path / "mine.py").write_text(MISTAKES)
    done = opt_tool("-f", "proc", "--load", tmp_path / "mine.py", option, text="f(x) {\nL: ret (x * x) }")
    assert done.returncode == 1 and first in done.stderr.splitlines()[0]
    assert cause in done.stderr and "opt_tool.py" not in done.stderr


def branching(*labels, end="func.return %x : i64"):
    blocks = "".join(f"  cf.br {label}\n{label}:\n" for label in labels)
    return f"func.func @main(%x: i64) -> i64 {{\n{blocks}  {end}\n}}"


@pytest.mark.parametrize("labels", [("^bb1", "^bb1_2_3", "^bb1_1"), ("^1", "^a", "^2", "^b")])
def test_any_labels_are_printed_so_that_they_read_back(labels):
    printed = opt_tool(text=branching(*labels)).stdout
    assert opt_tool("--run", "--args", "7", text=printed).stdout == "7\n"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (branching("^a", "^b", "^a"), "<stdin>:7:1: error: the block ^a is already defined"),
        (branching("^a", "^b", end="cf.br ^c\n^d:"), "<stdin>:6:9: error: the block ^c is not defined"),
    ],
)
def test_a_bad_label_is_named_at_its_place(text, error):
    assert opt_tool(text=text).stderr.startswith(error)


NOT_ASCII = {
    "proc": "größe() { Ö: ä = 41  ret (ä + 1) }",
    "hs": "größe ä = ä + 1\nmain = print (größe 41)",
    "ll": '@"ä" = constant [2 x i8] c"\\C3\\A4" define i64 @main() { ret i64 42 }',
    "mlir": """llvm.mlir.global internal constant @"ä"("größe\\00")
        func.func @main() -> i64 { %t = arith.constant true  cf.assert %t, "größe"
          %r = arith.constant 42 : i64  return %r : i64 }""",
}


@pytest.mark.parametrize("language", NOT_ASCII)
def test_names_that_are_not_ascii_are_read_back(language):
    printed = opt_tool("-f", language, text=NOT_ASCII[language]).stdout
    assert "\\C3" in printed and opt_tool("--run", text=printed).stdout == "42\n"


@pytest.mark.parametrize(
    ("language", "parse"),
    [("proc", parse_proc), ("hs", parse_haskell), ("ll", parse_llvm), ("mlir", parse_mlir)],
)
def test_python_may_leave_the_byte_order_mark_in(language, parse):
    plain, marked = (parse(mark + PROGRAMS[language]) for mark in ("", "\ufeff"))
    assert str(getattr(marked, "module", marked)) == str(getattr(plain, "module", plain))


@pytest.mark.parametrize("use", [("-p", "hoopl-print-facts{analysis=bad}"), ("-t", "dot{analysis=bad}")])
def test_a_users_fault_with_no_frame_of_theirs_is_short(use, tmp_path):
    (tmp_path / "mine.py").write_text("""from xdsl_hoopl.dataflow import Backward, union_sets
class Bad(Backward):
    lattice = union_sets()
    def transfer(self, op): ...
""")
    done = opt_tool("-f", "proc", "--load", tmp_path / "mine.py", *use, text="f(x) {\nL: ret (x * x) }")
    assert done.stderr.startswith("<stdin>:2:") and "in Bad" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("options", ["> /dev/full", "--run > /dev/full", ">&-"])
def test_a_failed_write_is_an_error(options):
    command = f"{TOOLS}/opt-tool -f proc {options}"
    done = subprocess.run(command, shell=True, input=PROGRAMS["proc"], text=True, capture_output=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "cannot write" in done.stderr


def test_output_to_an_open_file_leaves_it_open(tmp_path):
    command = f"(echo before; {TOOLS}/opt-tool -f proc -t proc -o /dev/stdout; echo after) > log"
    subprocess.run(command, shell=True, input="f() { L: ret () }", text=True, cwd=tmp_path)
    assert (tmp_path / "log").read_text().split() == ["before", "f()", "{", "L:", "ret", "()", "}", "after"]


def test_the_source_is_replaced_only_in_its_own_language(tmp_path):
    (path := tmp_path / "f.proc").write_text(text := "f() { L: ret (1 + 1) }")
    assert "would replace the source" in opt_tool(path, "-o", path).stderr and path.read_text() == text
    opt_tool(path, "-p", "hoopl-const-prop", "-p", "hoopl-dead-code", "-t", "proc", "-o", path)
    assert "ret (2)" in path.read_text()
    assert "cannot write" in opt_tool(path, "-o", f"{tmp_path}/new/").stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "standard input is read as MLIR"),
        (("-p", "hoopl-optimize{inline=no}"), "it takes {inline=true}"),
        (("-p", "cse, dce"), "at character 5"),
    ],
)
def test_an_error_names_its_cause(options, cause):
    assert cause in opt_tool(*options, text=PROGRAMS["proc"]).stderr


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda f: df.analyze(Constants, f), "not the class"),
        (lambda f: df.pair(Constants(), Constants), "not an instance"),
        (lambda f: df.Graph.middle([f]), "not a list"),
        (lambda f: Program(f.parent_op(), "f"), "a list of names"),
        (
            lambda f: df.analyze(Constants(), f, df.rewrite(Compute)(lambda ir, op, _: ir.constant(op))),
            "a value",
        ),
    ],
)
def test_a_mistake_in_python_names_its_cause(mistake, cause):
    with pytest.raises(TypeError, match=cause):
        mistake(parse_proc("f(x) { L: ret (x * x) }").body.block.first_op)
