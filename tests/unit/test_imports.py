"""Imports run one way, and `opt-tool` loads only what it needs."""

import ast
import subprocess
import sys

import pytest
from helpers import ROOT

LAYERS = ["dialects", "semantics", "dataflow", "passes", "frontends", "backends", "tools"]


def imported_folders(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level > len(package):
            yield from [node.module.partition(".")[0]] if node.module else [each.name for each in node.names]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            assert "xdsl_hoopl" not in ast.unparse(node), f"{path} must use a relative import"


@pytest.mark.parametrize("folder", LAYERS)
def test_a_folder_imports_only_those_below_it(folder):
    below = LAYERS[: LAYERS.index(folder)]
    found = {(path, other) for path in (ROOT / folder).rglob("*.py") for other in imported_folders(path)}
    assert found or not below
    assert {(path, other) for path, other in found if other not in below} == set()


def test_optimizing_mlir_loads_no_other_front_end_and_no_compiler():
    code = f"""import sys
from xdsl_hoopl.tools.opt_tool import main
main([{str(ROOT / "examples" / "smallest.mlir")!r}, "-p", "hoopl-optimize", "-o", "/dev/null"])
print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    unwanted = (
        "llvmlite",
        "z3",
        "numpy",
        "lark",
        *(f"xdsl_hoopl.frontends.{each}" for each in ("proc", "llvm", "haskell")),
    )
    assert "xdsl_hoopl.passes.optimize" in loaded and not [
        name for name in loaded if name.startswith(unwanted)
    ]
