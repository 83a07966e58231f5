"""`--load`, `--bisect`, `--check-laws`, and the pictures."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from helpers import BOTH, ROOT, TOOLS, opt_tool

EXAMPLES = ROOT / "examples"
PLANTED = [
    EXAMPLES / "planted_bug.proc",
    "--load",
    EXAMPLES / "planted_bug.py",
    "-p",
    "shifts,hoopl-dead-code",
]
FAULTY = """
from xdsl.dialects import arith
from xdsl_hoopl.dataflow import *
from xdsl_hoopl.passes.const_prop import Constants

def faulty(name, replace):
    return dataflow_pass(name, Constants, rewrite(arith.AddiOp)(lambda ir, op, fact: replace(op)))

Stalling = faulty("stalling", lambda op: Values(op.lhs))
Invalid = faulty("invalid", lambda op: Values(op.next_op.next_op.results[0]))

class Lopsided(Forward):
    lattice = Lattice(lambda old, new: new)

    def start(self):
        return 0

    def transfer(self, op, count):
        if op.name == "hoopl.return":
            self.ir.report(op, "no returning", "error")
        return min(count + 1, 50)

Strict = dataflow_pass("strict", Lopsided)
Deleting = faulty("deleting", lambda op: Graph.empty())

class Forgetful(Lopsided):
    def transfer(self, op, count):
        pass

class NoStart(Forward):
    lattice = flat()

class NoLattice(Backward):
    pass

class WithEnv(Lopsided):
    def transfer(self, op, count):
        return self.ir.env

GivenEnv = dataflow_pass("with-env", WithEnv, env=lambda module: "given")
"""
LOOP = "f(n) { A: if i < n then goto B else goto C  B: i = i + 1  j = i  goto A  C: ret (i) }"


@pytest.fixture
def faulty(tmp_path):
    (tmp_path / "types.py").write_text(FAULTY)  # It must not take the place of Python's own.
    return lambda *arguments: opt_tool("-f", "proc", "--load", tmp_path / "types.py", *arguments, text=LOOP)


def test_bisect_finds_an_endless_loop(faulty):
    done = faulty("-p", f"{BOTH},stalling", "--bisect", "--args", "3", "--bisect-timeout", "0.3")
    assert "does not end within 0.3 s" in done.stdout and "pass: stalling" in done.stdout


def test_bisect_finds_invalid_ir(faulty):
    done = faulty("-p", "invalid", "--bisect", "--args", "3")
    assert "does not compile: after invalid" in done.stdout and "arith.addi" in done.stdout


def test_bisect_shows_the_guess_that_stops_a_pass(faulty):
    done = faulty("-p", "deleting", "--bisect", "--args", "3")
    assert re.search(r"op:   %i_1 = arith.addi.*\n.*\n.*now:  nothing\n.*stops the pass", done.stdout)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("forgetful", "error: the transfer of Forgetful gives None at 'hoopl.declare'"),
        ("no-start", "error: NoStart runs forward, so it needs a method `start`"),
        ("no-lattice", "error: NoLattice needs a `lattice`"),
        ("with-env", "// exit | given"),
    ],
)
def test_loaded_analyses_by_name(faulty, name, message):
    done = faulty("-p", f"hoopl-print-facts{{analysis={name}}}")
    assert message in done.stderr + done.stdout


def test_bisect_needs_a_reference_that_ends():
    done = opt_tool("-f", "proc", "--bisect", "--bisect-timeout", "0.2", text="f() { L: goto L }")
    assert done.returncode == 1 and "nothing to compare with" in done.stderr


def test_a_command_can_judge():
    done = opt_tool(*PLANTED, "--bisect-command", "test $(grep -c arith.shli {}) -lt 2")
    assert "op:   %b_1 = arith.muli" in done.stdout


def test_check_laws_names_the_place_and_the_facts(faulty):
    done = faulty("-p", "hoopl-print-facts{analysis=lopsided}", "--check-laws")
    assert done.returncode == 1
    assert re.match(
        r"<stdin>:1:\d+: error: in Lopsided, join is not commutative\n  a = \d+\n  b = \d+", done.stderr
    )


def test_a_reported_error_fails_the_run(faulty):
    done = faulty("-p", "strict")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("error: no returning") == 1
    assert "error: no returning" in faulty("-p", "strict", "--verify-diagnostics").stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\nx.nothing\n", r'(?s)cannot load.*mine.py", line 2.*AttributeError'),
        ("def f(:\n", "SyntaxError"),
        (
            "from xdsl_hoopl.dataflow import *\nP = dataflow_pass('dce', Backward)",
            "'dce', but that name is taken",
        ),
        (None, "no such file"),
    ],
)
def test_a_file_that_does_not_load(tmp_path, source, message):
    if source is not None:
        (tmp_path / "mine.py").write_text(source)
    done = opt_tool("--load", tmp_path / "mine.py", text="")
    assert done.returncode == 1 and re.search(message, done.stderr) and "catalogue.py" not in done.stderr


NAME = r'</script><img src=x onerror="document.title=1">&amp;\N'
SPELLED = NAME.replace("\\", "\\5C").replace('"', "\\22")
HOSTILE = f"""func.func @"{SPELLED}"(%n: i64) -> i64 {{
  %zero = arith.constant {{note = "</table><b>{{}}"}} 0 : i64
  %one = arith.constant 1 : i64
  cf.br ^head(%zero : i64)
^head(%i: i64):
  %two = arith.addi %one, %one : i64
  %next = arith.addi %i, %two : i64
  %more = arith.cmpi slt, %next, %n : i64
  cf.cond_br %more, ^head(%next : i64), ^done
^done:
  func.return %i : i64
}}"""


@pytest.mark.skipif(shutil.which("dot") is None, reason="needs Graphviz")
def test_graphviz_draws_names_as_text():
    graph = opt_tool("-t", "dot{analysis=ranges}", text=HOSTILE).stdout
    done = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, text=True, check=True)
    texts = "".join(map(html.unescape, re.findall(r"<text[^>]*>(.*?)</text>", done.stdout))).replace(
        "\xa0", " "
    )
    assert NAME.replace(" ", "") in texts.replace(" ", "")
    assert "%two: [2, 2]" in texts and "O/C" in texts


DRIVE = """<script>
const seen = {}, texts = (query) => [...document.querySelectorAll(query)].map((each) => each.textContent);
const queries = [".draft.guess", ".draft.withdraw", ".draft.keep", "svg g.current"];
const look = (name) => (seen[name] = Object.fromEntries(queries.map((query) => [query, texts(query)])));
look("settled");
for (const id of ["first", "next-guess", "next-withdrawal", "last"]) {
  document.getElementById(id).click();
  look(id);
}
Object.assign(seen, { stages: texts("nav button"), views: texts("option"), nodes: texts("svg text") });
Object.assign(seen, { facts: texts(".fact"), ir: texts("#ir"), title: document.title });
seen.images = document.images.length;
document.body.textContent = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(shutil.which("chromium") is None, reason="needs Chromium")
def test_the_page_steps_through_guesses_in_a_browser(tmp_path):
    page = opt_tool("-p", BOTH, "-t", "html", text=HOSTILE).stdout
    assert not re.search(r"https?:", page)
    (tmp_path / "page.html").write_text(page.replace("</body>", DRIVE + "</body>"))
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    command = ["chromium", "--headless", "--no-first-run", *(f"--disable-{each}" for each in quiet)]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    command += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", (tmp_path / "page.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=90).stdout
    seen = json.loads(html.unescape(re.search(r"(?s)<body>(.*})\s*</body>", dom)[1]))
    assert seen["stages"] == ["input", *BOTH.split(","), "facts: constants"]
    assert (seen["views"], seen["title"], seen["images"]) == ([f"@{NAME}"], "<stdin>", 0)
    assert seen["nodes"] == ["^bb0", "^head", "^done"]
    assert "%two: 2 | {}" in seen["facts"] and "%two = arith.constant 2" in seen["ir"][0]
    assert seen["settled"][".draft.keep"] == ["\u21d2 2"]
    assert seen["first"][".draft.guess"] == seen["first"][".draft.keep"] == []
    assert seen["next-guess"][".draft.guess"] == ["%i \u21d2 0"]
    assert seen["next-withdrawal"][".draft.withdraw"] == ["%i \u21d2 0"]
    assert seen["next-withdrawal"]["svg g.current"] == ["^head"]


def test_xdsl_opt_writes_the_page_too():
    command = [TOOLS / "xdsl-opt", "-t", "hoopl-html{analysis=loops}"]
    done = subprocess.run(command, input=HOSTILE, capture_output=True, text=True)
    assert "in loop ^head" in done.stdout
