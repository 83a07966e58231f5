"""LLVM IR is read whole or refused by name. With clang, real C does what it does natively."""

import re
import shutil
from io import StringIO

import c_programs
import pytest
from helpers import CONTEXT, ROOT, opt_tool, optimize, parse
from llvmlite import binding

from xdsl_hoopl.backends.jit import jit
from xdsl_hoopl.backends.llvm_text import llvm_text
from xdsl_hoopl.backends.mlir import MLIRWriter
from xdsl_hoopl.dataflow import reporting_to
from xdsl_hoopl.frontends.llvm.frontend import parse_llvm
from xdsl_hoopl.passes.analyses import ANALYSES
from xdsl_hoopl.passes.check_null import CheckNull
from xdsl_hoopl.passes.optimize import Optimize
from xdsl_hoopl.passes.print_facts import PrintFacts
from xdsl_hoopl.semantics import CompileError, model_of, verify

SAMPLE = ROOT / "tests" / "filecheck" / "llvm" / "instructions.ll"
needs_clang = pytest.mark.skipif(c_programs.CLANG is None, reason="no clang")


def imported(text):
    verify(module := parse_llvm(text, "test.ll"))
    return module


def test_bitcode_gives_what_text_does():
    bitcode = binding.parse_assembly(SAMPLE.read_text(), binding.create_context()).as_bitcode()
    assert llvm_text(imported(bitcode)) == llvm_text(imported(SAMPLE.read_text()))
    with pytest.raises(CompileError, match="LLVM rejects"):
        parse_llvm(bitcode[:100])


def test_every_op_has_a_model_and_every_analysis_runs(capsys):
    module = imported(SAMPLE.read_text())
    assert {op.name for op in module.walk() if model_of(op) is None} == {"hoopl_llvm.alias"}
    for name in ANALYSES:
        PrintFacts(name).apply(CONTEXT, module)
        assert "@order" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("define void @f() personality ptr @f { ret void }", "exception handling 'personality'.*in @f"),
        ('define void @f() { callbr void asm "", "!i"() to label %a [label %a]\na: ret void }', "'callbr'"),
        ("define void @f(<vscale x 2 x i8> %v) { ret void }", "a scalable vector"),
        ("define void @f(ppc_fp128 %v) { ret void }", "the type 'ppc_fp128'"),
        ("define void @f() naked { unreachable }", "the attribute 'naked'"),
        ("define void @f(ptr swifterror %p) { ret void }", "the attribute 'swifterror'"),
        ("define win64cc void @f() { ret void }", "the calling convention 'win64cc'"),
        ('define void @f() { call void @f() [ "deopt"() ] ret void }', 'the operand bundle "deopt"'),
        ("@f = ifunc void (), ptr @g\ndefine ptr @g() { ret ptr null }", "'ifunc'"),
        ('module asm "nop"', "'module asm'"),
        ('target datalayout = "e-p:32:32"', "pointers do not have 64 bits"),
        ("define void @f() { ret void }\0 junk", "a NUL"),
        ("define i8 @f() {\n ret i8 %x }", "undefined value '%x'"),
        (
            "define i8 @f() { %y = add i8 %x, 1 %x = add i8 1, 1 ret i8 %y }\n"
            '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}',
            "does not dominate",
        ),
    ],
)
def test_what_is_not_imported_is_refused_by_name(text, message):
    with pytest.raises(CompileError, match=message):
        parse_llvm(text)


def test_a_value_may_have_the_name_of_a_type():
    text = """%0 = type { i8, i64 }  %x = type { %0, i64 }
      define i64 @f(i64 %x, ptr %0) {
        %2 = getelementptr %x, ptr %0, i64 %x, i32 1
        %3 = getelementptr %0, ptr %2, i64 1
        %n = ptrtoint ptr %3 to i64
        ret i64 %n }"""
    assert jit(imported(text)).f(2, 1000) == 1000 + 2 * 24 + 16 + 16


def test_constructors_run_once_and_in_order():
    module = imported("""@n = internal global i64 1
      @llvm.global_ctors = appending global [2 x {i32, ptr, ptr}]
        [{i32, ptr, ptr} {i32 9, ptr @triple, ptr null}, {i32, ptr, ptr} {i32 2, ptr @bump, ptr null}]
      define internal void @bump() { %a = load i64, ptr @n  %b = add i64 %a, 1
        store i64 %b, ptr @n  ret void }
      define internal void @triple() { %a = load i64, ptr @n  %b = mul i64 %a, 3
        store i64 %b, ptr @n  ret void }
      define i64 @f() { %a = load i64, ptr @n  ret i64 %a }
      define i64 @g() { %a = load i64, ptr @n  ret i64 %a }""")
    functions = jit(optimize(module, Optimize))
    assert (functions.f(), functions.g()) == (6, 6)


def test_a_call_with_no_prototype_names_its_function():
    module = imported("declare void @g(...)  define void @f() { call void (i32, ...) @g(i32 1)  ret void }")
    assert [model_of(op).callee(op) for op in module.walk() if op.name == "llvm.call"] == ["g"]


def test_the_bounds_of_a_section_are_refused_by_the_jit():
    with pytest.raises(CompileError, match="@__start_table, the bound of a section"):
        jit(imported("@__start_table = extern_weak global i8"))


def test_a_module_for_another_machine_is_read_and_not_run():
    module = imported('target triple = "riscv64-unknown-linux-gnu"\ndefine void @f() { ret void }')
    assert "riscv64" in llvm_text(module)
    with pytest.raises(CompileError, match="the module is for riscv64"):
        jit(module)


def test_a_syntax_error_has_its_place(tmp_path):
    (path := tmp_path / "bad.ll").write_text("define i8 @f() {\n  ret i8 nothing\n}")
    done = opt_tool(path)
    assert (done.returncode, done.stderr) == (1, f"{path}:2:10: error: expected value token\n")


@needs_clang
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_corners_of_c(level, tmp_path):
    source = ROOT / "tests" / "c" / "language.c"
    expected, text = c_programs.natively(source, level, tmp_path), c_programs.emit(source, level, "-g")
    assert c_programs.fault(text, expected, "-p", "hoopl-optimize") is None
    MLIRWriter().emit(CONTEXT, module := imported(text.decode()), printed := StringIO())
    before, after = (
        re.sub("(getelementptr( inbounds)?)( nusw)?( nuw)?", r"\1", llvm_text(each))
        for each in (module, parse(printed.getvalue()))
    )
    assert before == after


@needs_clang
@pytest.mark.skipif(shutil.which("csmith") is None, reason="no csmith")
@pytest.mark.parametrize("seed", [5, 6, 8])
def test_csmith(seed, tmp_path):
    faults, ratio = c_programs.check(c_programs.csmith(seed, tmp_path), tmp_path, is_random=True)
    assert faults == [] and (ratio is None or ratio <= 1)


@needs_clang
def test_the_null_checker_finds_what_is_marked_and_nothing_else():
    source, findings = ROOT / "tests" / "c" / "findings" / "null.c", []
    module = imported(c_programs.emit(source, "-O0", "-g").decode())
    before = str(module)
    with reporting_to(findings.append):
        CheckNull().apply(CONTEXT, module)
    marked = [number for number, line in enumerate(source.read_text().splitlines(), 1) if "// found" in line]
    assert sorted(finding.op.location.line.data for finding in findings) == marked
    assert str(module) == before
