"""The command line: streams, files and errors."""

import re
import shutil
import subprocess
import sys

import pytest
from choices import Choices
from helpers import BOTH, ROOT, opt_tool
from programs import program
from xdsl.universe import XDSL_UNIVERSE

from xdsl_hoopl.tools.universe import UNIVERSE

SMALLEST = ROOT / "examples" / "smallest.mlir"


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["missing.mlir"], "", "missing.mlir: error: cannot read the file: No such file"),
        (["notes.txt"], "", "no front end reads '.txt' files"),
        ([], "func.func @f( {", "<stdin>:1:15: error: "),
        ([], "%0 = arith.constant 300 : i8", "<stdin>:1:"),
        (["-f", "proc"], "f() {\n L: }", "<stdin>:2:5: error: expected a statement"),
        (
            ["-p", "hoopl-constprop"],
            "",
            "there is no pass 'hoopl-constprop'; did you mean 'hoopl-const-prop'?",
        ),
        (["-p", "hoopl-const-prop{"], "", "cannot parse"),
        (["-p", "hoopl-const-prop{x=1}"], "", "bad options for 'hoopl-const-prop'"),
        (["-t", "nothing"], "", "there is no target 'nothing'"),
        (["--fuel", "-1"], "", "expected a whole number"),
        (["--run"], "", "there is no function @main"),
        (["--run", "--shared-libs", "missing.so"], SMALLEST.read_text(), "cannot load a shared library"),
    ],
)
def test_bad_input_gets_one_line_and_status_1(arguments, text, message):
    done = opt_tool(*arguments, text=text)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


def test_the_output_file_is_replaced_only_on_success(tmp_path):
    output = tmp_path / "out.mlir"
    output.write_text("precious")
    assert opt_tool(SMALLEST, "-t", "proc", "-o", output).returncode == 1
    assert output.read_text() == "precious"
    assert opt_tool(SMALLEST, "-o", output).stdout == ""
    assert "func.func @main" in output.read_text()
    assert list(tmp_path.iterdir()) == [output]


def test_standard_output_carries_the_result_alone():
    done = opt_tool(SMALLEST, "-p", BOTH, "--run", "--time-passes", "--print-between-passes")
    assert done.stdout == "*\n1723\n"
    timed = set(re.findall(r"(?m)^(\w+ \S+) took [\d.]+ seconds$", done.stderr))
    stages = {f"Stage {name}" for name in ("read", "verify", "compile", "run")}
    assert timed == stages | {f"Pass {name}" for name in BOTH.split(",")}
    assert "IR after hoopl-dead-code:" in done.stderr


def test_xdsl_s_own_passes_run():
    assert "arith.muli" not in opt_tool(SMALLEST, "-p", "canonicalize").stdout


def test_xdsl_follows_our_terminators():
    program = "f(a) { A: if a < 1 then goto B else goto C  B: ret (1)  C: ret (2) }"
    assert (
        opt_tool("-f", "proc", "-p", "dce,canonicalize", "--run", "--args", "5", text=program).stdout == "2\n"
    )


def test_a_carriage_return_ends_a_comment(tmp_path):
    path = tmp_path / "old.mlir"
    path.write_bytes(SMALLEST.read_bytes().replace(b"\n", b"\r"))
    assert opt_tool(path).stdout == opt_tool(SMALLEST).stdout


def test_a_private_function_does_not_capture_what_llvm_calls():
    program = """func.func private @fmodf(%a: f32, %b: f32) -> f32 { func.return %a : f32 }
    func.func @main(%a: f32, %b: f32) -> (f32, f32) {
      %ours = func.call @fmodf(%a, %b) : (f32, f32) -> f32
      %remainder = llvm.frem %a, %b : f32
      func.return %ours, %remainder : f32, f32
    }"""
    assert opt_tool("--run", "--args", "7,4", "--jit-opt", "0", text=program).stdout == "7.0\n3.0\n"


@pytest.mark.parametrize("literal", ["0x7F800001 : f32", "dense<[0x7F800001, 0.0]> : tensor<2xf32>"])
def test_a_signalling_nan_is_not_quietened_in_silence(literal):
    assert "cannot hold a signalling f32 NaN" in opt_tool(text=f"%x = arith.constant {literal}").stderr


@pytest.mark.skipif(shutil.which("cc") is None, reason="needs a C compiler")
def test_an_object_links_and_a_shared_library_is_called(tmp_path):
    library = "func.func @answer() -> i64 { %x = arith.constant 42 : i64 func.return %x : i64 }"
    assert opt_tool("-t", "obj", "-o", tmp_path / "answer.o", text=library).returncode == 0
    subprocess.run(["cc", "-shared", "answer.o", "-o", "answer.so"], cwd=tmp_path, check=True)
    program = """func.func private @answer() -> i64
      func.func @main() -> i64 { %x = func.call @answer() : () -> i64 func.return %x : i64 }"""
    assert opt_tool("--run", "--shared-libs", "answer.so", text=program, cwd=tmp_path).stdout == "42\n"


@pytest.mark.parametrize("table", ["all_dialects", "all_passes", "all_targets", "all_frontends"])
def test_the_plugin_s_names_are_right_and_clash_with_none_of_xdsl_s(table):
    ours = getattr(UNIVERSE, table)
    assert not ours.keys() & getattr(XDSL_UNIVERSE, table).keys()
    assert [load().name for load in ours.values()] == list(ours)


def test_the_plugin_is_lazy():
    code = """import sys, xdsl_hoopl.tools.universe
print([name for name in sys.modules if 'dataflow' in name or 'llvm' in name])"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_output_does_not_depend_on_the_hash_seed():
    text = "".join(f"module {{ {program(Choices(seed), seed)} }}" for seed in range(6))
    runs = [
        opt_tool("-p", f"{BOTH},hoopl-optimize", "--fuel", 1500, text=text, env={"PYTHONHASHSEED": seed})
        for seed in "123"
    ]
    assert len({done.stdout for done in runs}) == 1
    assert "func.func @f5" in runs[0].stdout
