"""Reading, optimizing and running small programs."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile

import pytest

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.backends.process import run_in_child
from xdsl_hoopl.dataflow import limited_fuel
from xdsl_hoopl.frontends.mlir import MLIRReader, full_context
from xdsl_hoopl.passes.const_prop import ConstProp
from xdsl_hoopl.passes.dead_code import DeadCode
from xdsl_hoopl.passes.table import PASSES
from xdsl_hoopl.semantics import verify
from xdsl_hoopl.tools.options import parse_options
from xdsl_hoopl.tools.run import compile_entry

ROOT = Path(__file__).parents[2]
TOOLS = Path(sys.executable).parent
BOTH = "hoopl-const-prop,hoopl-dead-code"
CONTEXT = full_context(allow_unregistered=True)
_OTHERS = ("hoopl-check-null", "hoopl-print-facts", "hoopl-to-llvm")
OPTIMIZATIONS = [entry.load() for entry in PASSES if "graphs" in entry.takes and entry.name not in _OTHERS]


def parse(text, context=CONTEXT):
    module = MLIRReader(context, text, "test.mlir").read()
    verify(module)
    return module


def optimize(module, *passes, fuel=None):
    with limited_fuel(fuel):
        for each in passes or (ConstProp, DeadCode):
            each().apply(CONTEXT, module)
            verify(module)
            assert_use_lists_match(module)
    return module


def random_pipeline(rng):
    """Some passes, and the fuel for them. It is spread over the orders of magnitude that they use."""
    first = [each for each in OPTIMIZATIONS if each.name == "hoopl-to-ssa"] * (rng.random() < 0.7)
    return [*first, *rng.choices(OPTIMIZATIONS, k=rng.randint(2, 7))], int(10 ** rng.uniform(0.5, 3.2))


def assert_use_lists_match(module):
    """Every use list holds exactly the uses that the ops of the module have."""
    values = [result for op in module.walk() for result in op.results]
    values += [item for block in module.walk_blocks() for item in (block, *block.args)]
    listed = sorted((id(value), id(use.operation), use.index) for value in values for use in value.uses)
    held = [
        (id(value), id(op), index)
        for op in module.walk()
        for used in (op.operands, op.successors)
        for index, value in enumerate(used)
    ]
    assert listed == sorted(held)


def call(module, *arguments, name="f"):
    return Program(module, [name], level=0).call(name, *arguments)


def printed(module, level=0):
    """The exit status of `main`, and what it writes to both streams."""
    main = compile_entry(module, parse_options(["--run", f"--jit-opt={level}"]), False)
    with TemporaryFile() as output:

        def captured():
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
            signal.alarm(60)
            return main()

        status = run_in_child(captured)
        output.seek(0)
        return status, output.read().decode()


def first_function(module):
    return module.body.block.first_op


def named(function):
    """Each op by the name of its first result."""
    return {op.results[0].name_hint: op for op in function.walk() if op.results}


def op_names(module):
    return [op.name for op in first_function(module).body.walk()]


def opt_tool(*arguments, text=None, **options):
    command = [TOOLS / "opt-tool", *map(str, arguments)]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120, **options)


def ill_typed_lines(client, folder):
    """Those at which the type checker finds an error in this use of the package."""
    (folder / "xdsl_hoopl").mkdir()
    for name in ("dataflow", "dialects", "passes", "semantics"):
        (folder / "xdsl_hoopl" / name).symlink_to(ROOT / name)
    (folder / "client.py").write_text(client)
    command = [TOOLS / "basedpyright", "--outputjson", "--level", "error", "--pythonpath", TOOLS / "python"]
    report = json.loads(subprocess.run([*command, "client.py"], cwd=folder, capture_output=True).stdout)
    return {error["range"]["start"]["line"] + 1 for error in report["generalDiagnostics"]}


def shared_programs(folder, pattern):
    """Other people's programs, which live beside the checkout and not in it."""
    paths = sorted((ROOT.parent / "shared" / "programs" / folder).glob(pattern))
    missing = pytest.param(None, marks=pytest.mark.skip(reason=f"no ../shared/programs/{folder}"))
    return [pytest.param(path, id=path.stem) for path in paths] or [missing]
