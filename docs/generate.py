"""Writes the pages that come from the code. Run `uv run docs/generate.py` when a test says so."""

import inspect
import re
from importlib import import_module
from pathlib import Path

from xdsl_hoopl import dataflow, semantics
from xdsl_hoopl.passes.table import PASSES
from xdsl_hoopl.tools.catalogue import options_of
from xdsl_hoopl.tools.universe import UNIVERSE

NOTE = "[generate.py](generate.py) writes this page from the code."
VALUES = {
    "BOTTOM": "The least fact of `flat()` and `with_bottom()`.",
    "ConstProp": "The pass `hoopl-const-prop`: `Constants` with the rewrite `propagate`.",
    "DeadCode": "The pass `hoopl-dead-code`.",
    "Const": "The type of a constant: an `int`, signed at the width of its type, or a `Float`.",
    "TOP": "The greatest fact of `flat()` and `with_top()`.",
    "UNREACHED": "What an edge's handler gives for an edge that cannot be taken.",
    "Replacement": "The type of what a rewrite gives: a `Graph`, `Constant`, `Values` or `Goto`.",
}
"""For the names that can have no docstring."""
ENTRY_POINTS = {
    "frontends.mlir": ["parse_mlir", "MLIRReader", "full_context"],
    "frontends.proc": ["parse_proc"],
    "frontends.llvm.frontend": ["parse_llvm"],
    "frontends.haskell.frontend": ["parse_haskell"],
    "passes.optimize": ["Optimize"],
    "passes.const_prop": ["ConstProp", "Constants"],
    "passes.dead_code": ["DeadCode"],
    "passes.rules": ["make_rule", "using_rules"],
    "passes.surroundings": ["function_pass", "exporting"],
    "backends.jit": ["jit", "Program", "ProgramFailure"],
    "backends.llvm_text": ["llvm_text"],
    "backends.proc": ["proc_text"],
    "backends.haskell": ["haskell_text"],
}


def summary(item):
    return " ".join((item.__doc__ or "").split("\n\n")[0].split())


def table(titles, rows):
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in (titles, *rows)]
    return "\n".join([f"| {lines[0]} |", "|---" * len(titles) + "|", *(f"| {line} |" for line in lines[1:])])


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def pass_row(entry):
    return (
        code([entry.name]),
        entry.summary,
        code(options_of(entry.load())),
        code(entry.takes),
        code(filter(None, [entry.gives])),
    )


def op_row(op):
    parts = op.get_irdl_definition()
    fields = (
        [name for name, _ in each]
        for each in (parts.operands, parts.results, [*parts.regions, *parts.successors])
    )
    properties = (name for name in parts.properties if name != "operandSegmentSizes")
    return code([op.name]), summary(op), *map(code, fields), code(properties)


def reference():
    parts = [
        "# Reference of passes and ops",
        f"{NOTE} [Passes](passes.md) and [Dialects](dialects.md) say more.",
    ]
    parts += (
        "## Passes",
        table(["Pass", "Does", "Options", "Takes the phase", "Gives, if another"], map(pass_row, PASSES)),
    )
    titles = ["Op", "Meaning", "Operands", "Results", "Regions and successors", "Properties"]
    for name, load in UNIVERSE.all_dialects.items():
        parts += f"## `{name}`", table(titles, map(op_row, load().operations))
    return parts


def name_row(name, item):
    if not inspect.isfunction(item):
        assert name in VALUES or (inspect.isclass(item) and not item.__doc__.startswith(f"{name}(")), name
        return code([name]), VALUES.get(name) or summary(item)
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(item).parameters.values()]
    return code(
        [name + re.sub(r"=<.*?0x\w+>|=<.*?>|=[a-z]\w+", "=…", str(inspect.Signature(parameters)))]
    ), summary(item)


def python():
    guides = "[Writing an analysis](writing-analyses.md) and [Writing a pass](writing-passes.md)"
    parts = ["# The Python interface", f"{NOTE} {guides} show how the parts fit."]
    for package in (dataflow, semantics):
        rows = (name_row(name, getattr(package, name)) for name in sorted(package.__all__, key=str.lower))
        parts += f"## `{package.__name__}`", table(["Name", "Summary"], rows)
    rows = (
        (code([module]), *name_row(name, getattr(import_module(f"xdsl_hoopl.{module}"), name)))
        for module, names in ENTRY_POINTS.items()
        for name in names
    )
    return [
        *parts,
        "## Reading, optimizing, writing and running",
        table(["Module of `xdsl_hoopl`", "Name", "Summary"], rows),
    ]


def pages():
    return {
        Path(__file__).with_name(f"{make.__name__}.md"): "\n\n".join(make()) + "\n"
        for make in (reference, python)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
