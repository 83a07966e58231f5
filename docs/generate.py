"""Writes the pages that come from the code. Run `uv run docs/generate.py` when a test says so."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

from xdsl_hoopl import dataflow
from xdsl_hoopl.passes.table import PASSES
from xdsl_hoopl.tools.universe import UNIVERSE

NOTE = "[generate.py](generate.py) writes this page from the code."
VALUES = {
    "BOTTOM": "The least fact of `flat()` and `with_bottom()`.",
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
    "semantics": ["verify", "register", "model_of", "literal", "CompileError", "Phase"],
    "passes.rules": ["make_rule", "using_rules"],
    "passes.surroundings": ["function_pass"],
    "backends.jit": ["jit"],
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
    options = [
        field.name + ("" if field.default is dataclasses.MISSING else f"={str(field.default).lower()}")
        for field in dataclasses.fields(entry.load())
    ]
    return (
        code([entry.name]),
        entry.summary,
        code(options),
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
        is_class = inspect.isclass(item) and not (item.__doc__ or "").startswith(f"{name}(")
        return code([name]), summary(item) if is_class else VALUES[name]
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(item).parameters.values()]
    return code(
        [name + re.sub(r"=<.*?0x\w+>|=<.*?>|=[a-z]\w+", "=…", str(inspect.Signature(parameters)))]
    ), summary(item)


def python():
    guides = "[Writing an analysis](writing-analyses.md) and [Writing a pass](writing-passes.md)"
    parts = ["# The Python interface", f"{NOTE} {guides} show how the parts fit."]
    rows = (name_row(name, getattr(dataflow, name)) for name in sorted(dataflow.__all__, key=str.lower))
    parts += "## `xdsl_hoopl.dataflow`", table(["Name", "Summary"], rows)
    rows = (
        (code([module]), *name_row(name, getattr(import_module(f"xdsl_hoopl.{module}"), name)))
        for module, names in ENTRY_POINTS.items()
        for name in names
    )
    return [
        *parts,
        "## Reading, writing and running",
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
