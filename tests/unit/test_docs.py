"""The manual's examples work."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

import generate
import pytest
from helpers import ROOT, TOOLS, call, op_names, optimize, parse, printed

from xdsl_hoopl import dataflow
from xdsl_hoopl.dataflow import reporting_to
from xdsl_hoopl.frontends.haskell.frontend import parse_haskell
from xdsl_hoopl.frontends.llvm.frontend import parse_llvm
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.const_prop import Constants, propagate
from xdsl_hoopl.passes.rules.driver import Rules

PAGES = sorted((ROOT / "docs").glob("*.md"))
COMMAND = re.compile(r"(?m)^    ((?:opt-tool|clang|cc) [^[\n]*)$")


def listings(page):
    return re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text())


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
    for name, language, body in re.findall(r"(?s)(?:<!-- (\S+) -->\n)?```(\w*)\n(.*?)```", text):
        if language != "console":
            with (tmp_path / name).open("a") as file:
                file.write(body)
            continue
        for command, output in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", body):
            done = shell(command, tmp_path)
            assert (done.stdout, done.stderr, done.returncode) == (output, "", 0), command
            commands += 1
    assert commands == text.count("\n$ ")
    assert (tmp_path / "sum.html").exists()


def shell(command, folder):
    environment = {**os.environ, "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_readme(tmp_path):
    text = (ROOT / "README.md").read_text()
    command, output = re.search(r"uv run (opt-tool .*?) +# prints (.*)", text).groups()
    assert shell(command, ROOT).stdout == f"{output}\n"
    (tmp_path / "doubling.py").write_text(re.search(r"(?s)```python\n(.*?)```", text)[1])
    command, output = re.search(r"(?s)```console\n\$ (.*?)\n(.*?)```", text).groups()
    assert shell(command.replace("uv run ", ""), tmp_path).stdout == output


@pytest.mark.parametrize(
    "page", [page for page in PAGES if COMMAND.search(page.read_text())], ids=lambda page: page.stem
)
def test_the_commands_of_each_page(page, tmp_path):
    commands = COMMAND.findall(page.read_text())
    if not all(
        shutil.which(each.split()[0], path=f"{TOOLS}{os.pathsep}{os.environ['PATH']}") for each in commands
    ):
        pytest.skip("needs a C compiler")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "program.hs").write_text(first_listing("haskell.md"))
    (tmp_path / "program.c").write_text("int main(int count, char **words) { return count != 3; }")
    shutil.copy(ROOT / "examples" / "smallest.mlir", tmp_path / "program.mlir")
    for command in commands:
        done = shell(command, tmp_path)
        assert done.returncode == 0, f"{command}\n{done.stderr}"


def test_the_fragments():
    (options,) = (each for each in listings("writing-passes.md") if "class Limited" in each)
    names = {**vars(dataflow), "dataclass": dataclass, "Constants": Constants, "my_rewrite": propagate}
    exec(options, names)
    names.update(MyPass=names["Limited"], context=None, module=parse_proc("f() { L: ret (1 + 2) }"))
    names.update(lattice=dataflow.flat(), facts=[dataflow.BOTTOM, 1, 2, dataflow.TOP])
    exec(*listings("debugging.md"), names)
    assert "arith.addi" not in op_names(names["module"]) and names["Limited"](limit=3).limit == 3


def test_the_generated_pages_are_up_to_date():
    for path, text in generate.pages().items():
        assert path.read_text() == text, "run docs/generate.py"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "README.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles], (
                name,
                anchor,
            )
