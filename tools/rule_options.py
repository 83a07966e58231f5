"""`--rules`, `--dump-rules` and `--verify-rules`."""

from io import StringIO
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, ModuleOp, StringAttr
from xdsl.printer import Printer

from ..dialects.phase_names import FUNCTIONAL
from ..dialects.rules import RuleOp
from ..frontends.mlir import MLIRReader
from ..frontends.text import decode
from ..passes.rules.rule import Rule, rules_in
from ..semantics import CompileError, functions_by_name, functions_in, verify
from ..semantics.phases import phase_of


def read_rules(context: Context, name: str) -> list[RuleOp]:
    try:
        reader = MLIRReader(context, decode(Path(name).read_bytes(), name), name)
    except OSError as error:
        raise CompileError(f"cannot read {name}: {error.strerror}") from None
    module = reader.read()
    for op in module.walk():  # Errors and warnings at these ops must name this file, and not the input.
        if (place := reader.location_of(op)) is not None:
            op.location = FileLineColLoc(StringAttr(name), IntAttr(place.line), IntAttr(place.col))
    verify(module)
    functions = {
        function for function, model in functions_in(module) if model.body(function).first_block is None
    }
    for op in module.ops:
        if not isinstance(op, RuleOp) and op not in functions:
            raise CompileError(
                f"a file of rules holds rules and declarations, and so no '{op.name}' like this", op
            )
    return rules_in(module)


def rules_text(module: ModuleOp, given: list[RuleOp]) -> str:
    printer = Printer(text := StringIO())
    if phase_of(module) in FUNCTIONAL:
        from ..backends.haskell import haskell_text

        text.writelines(
            line for line in haskell_text(module).splitlines(True) if line.startswith("{-# RULES")
        )
    for rule in given if phase_of(module) in FUNCTIONAL else (*rules_in(module), *given):
        printer.print_op(rule)
        printer.print_string("\n")
    return text.getvalue()


def verify_rules(module: ModuleOp, given: list[RuleOp], seconds: float) -> tuple[str, int]:
    """A line for each rule, and the exit status."""
    try:
        from ..passes.rules.proofs import prove
    except ModuleNotFoundError:
        raise CompileError("--verify-rules needs z3: install xdsl-hoopl[proofs], or z3-solver") from None
    if phase_of(module) in FUNCTIONAL:
        from ..passes.haskell.pipeline import lifted

        lifted(module)
    rules = [*rules_in(module), *given]
    functions = functions_by_name(module)
    verdicts = [(op.rule_name.data, prove(Rule(op), seconds, functions)) for op in rules]
    wrong = sum(verdict.counterexample is not None for _, verdict in verdicts)
    proved = sum(verdict.is_proved for _, verdict in verdicts)
    lines = [f"{name}: {verdict}\n" for name, verdict in verdicts]
    lines.append(f"{proved} proved, {len(rules) - proved - wrong} unproved, {wrong} wrong\n")
    return "".join(lines), 1 if wrong else 0
