"""Runs the passes, with what the options ask for round each."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import DiagnosticException, VerifyException

from ..dataflow import Diagnostic, checking_laws, limited_fuel, reporting_to, tracing
from ..semantics import CompileError
from ..semantics.phases import phase_of, set_phase
from .driver import Driver
from .failures import users_failure
from .pipeline import phases_of
from .tracebacks import users_traceback


def transform(driver: Driver, module: ModuleOp, reports: list[str]) -> str | None:
    """Run the pipeline. Gives the page of `-t html`, which is made on the way."""
    errors: list[Diagnostic] = []

    def report(diagnostic: Diagnostic) -> None:
        line = f"{driver.place(diagnostic.op)}: {diagnostic.severity}: {diagnostic.message}\n"
        (reports.append if driver.options.verify_diagnostics else sys.stderr.write)(line)
        if diagnostic.severity == "error":
            errors.append(diagnostic)

    def stop_on_errors(name: str, module: ModuleOp) -> None:
        if errors:
            raise CompileError(f"{name} reported {len(errors)} error{'s' * (len(errors) > 1)}")

    with limited_fuel(driver.options.fuel), reporting_to(report):
        if driver.target_name != "html":
            return _run_passes(driver, module, stop_on_errors)
        from ..backends.html import HTMLTarget, Page

        assert isinstance(driver.target, HTMLTarget)
        page = Page(driver.context, os.path.basename(driver.name))
        page.add_stage("input", module)
        with tracing(page.listen):
            _run_passes(driver, module, stop_on_errors, page.add_stage)
        page.add_analysis(driver.target.analysis, module)
        return page.text()


def _run_passes(driver: Driver, module: ModuleOp, *after_pass: Callable[[str, ModuleOp], None]) -> None:
    for each in driver.passes:
        apply_pass(driver, each, module)
        if driver.options.print_between_passes:
            print(f"IR after {each.name}:", file=sys.stderr)
            driver.dumper(module).emit(driver.context, module, sys.stderr)
        for act in after_pass:
            act(each.name, module)


def apply_pass(driver: Driver, each: ModulePass, module: ModuleOp) -> None:
    with driver.timed(f"Pass {each.name}"), ExitStack() as observers:
        options = driver.options
        if driver.rules or options.dump_rule_firings or options.dump_rule_rewrites or options.check_rule:
            from ..passes.rules import using_rules

            dumps = {
                "dump_firings": options.dump_rule_firings,
                "dump_rewrites": options.dump_rule_rewrites,
            }
            observers.enter_context(using_rules(*driver.rules, **dumps, check=options.check_rule))
        if options.entry is not None:
            from ..passes.surroundings import exporting

            observers.enter_context(exporting(options.entry))
        if options.check_laws:
            observers.enter_context(checking_laws())
        if options.trace:
            print(f"pass {each.name}", file=sys.stderr)
            observers.enter_context(tracing(lambda _, step: print(step, file=sys.stderr)))
        try:
            each.apply(driver.context, module)
        except (BrokenPipeError, CompileError):
            raise
        except Exception as error:
            if (failure := _failure(each, error, bool(options.load))) is None:
                raise
            raise failure from None
    set_phase(module, phases_of(type(each)).gives or phase_of(module))
    try:
        driver.verify(module)
    except CompileError as error:
        raise CompileError(f"after {each.name}: {error}", error.at) from None


def _failure(each: ModulePass, error: Exception, has_loaded: bool) -> CompileError | None:
    """What to tell the user. None for a diagnostic, which speaks for itself, and for a fault of ours."""
    text = users_traceback(error)
    if isinstance(error, DiagnosticException) and not (text and isinstance(error, VerifyException)):
        return None
    if text is None and type(each).__module__.startswith("xdsl."):
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        return CompileError(f"xDSL's pass {each.name} failed: {cause}")
    is_suspect = has_loaded or not each.name.startswith("hoopl-")
    return users_failure(f"the pass {each.name}", error, is_suspect)
