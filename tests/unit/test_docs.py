"""The manual's examples work."""

import os
import re
import subprocess

from helpers import ROOT, TOOLS, call, op_names, optimize, parse, printed

from xdsl_hoopl.dataflow import reporting_to
from xdsl_hoopl.frontends.haskell.frontend import parse_haskell
from xdsl_hoopl.frontends.llvm.frontend import parse_llvm
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.rules.driver import Rules


def first_listing(page):
    return re.search(r"(?s)```\w*\n(.*?)```", (ROOT / "docs" / page).read_text())[1]


def test_the_first_pass():
    names = {}
    exec(first_listing("writing-passes.md"), names)
    assert names["DeadAssignments"].name == "dead-assignments"


def test_the_pass_that_edits_directly():
    names = {}
    exec(
        re.search(
            r"(?s)## Direct edits.*?```python\n(.*?)```", (ROOT / "docs" / "writing-passes.md").read_text()
        )[1],
        names,
    )
    module = parse('func.func @f(%c: i1) { cf.assert %c, "a"  cf.assert %c, "b"  func.return }')
    assert op_names(optimize(module, names["DropAssertions"], fuel=1)) == ["cf.assert", "func.return"]


def test_the_analysis_of_c():
    names, findings = {}, []
    exec(first_listing("llvm.md"), names)
    module = parse_llvm("""declare void @pthread_mutex_lock(ptr)  declare void @free(ptr)
      define void @f(ptr %p) {
        call void @free(ptr %p)  call void @pthread_mutex_lock(ptr %p)  call void @free(ptr %p)
        ret void }""")
    with reporting_to(findings.append):
        optimize(module, names["SlowLocks"])
    assert [finding.op.next_op.name for finding in findings] == ["llvm.return"]


def test_the_haskell_program():
    assert printed(parse_haskell(first_listing("haskell.md")).module) == (0, "220\n")


def test_the_first_analysis():
    names = {}
    exec(first_listing("writing-analyses.md"), names)
    assert names["facts"].entry is False


def test_the_rule_and_its_python_twin():
    program = """func.func @f(%x: i8, %y: i8) -> i8 {
      %a = arith.andi %y, %x : i8  %b = arith.ori %a, %x : i8  func.return %b : i8 }"""
    assert op_names(optimize(parse(program + first_listing("rules.md")), Rules)) == ["func.return"]
    names = {"context": None, "module": parse(program)}
    exec(re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "rules.md").read_text())[1], names)
    assert op_names(names["module"]) == ["func.return"]


def test_the_first_procedure():
    assert call(parse_proc(first_listing("proc.md")), 84, 30, name="gcd") == [6, 0]


def test_the_tutorial_from_start_to_end(tmp_path):
    text, commands = (ROOT / "docs" / "tutorial.md").read_text(), 0
    environment = {**os.environ, "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
    for name, language, body in re.findall(r"(?s)(?:<!-- (\S+) -->\n)?```(\w*)\n(.*?)```", text):
        if language != "console":
            with (tmp_path / name).open("a") as file:
                file.write(body)
            continue
        for command, output in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", body):
            done = subprocess.run(
                command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert (done.stdout, done.stderr, done.returncode) == (output, "", 0), command
            commands += 1
    assert commands == text.count("\n$ ")
    assert (tmp_path / "sum.html").exists()
