"""`opt-tool`: read a program, run a pipeline of passes on it, then write it or run it."""

import os
import signal
import sys
from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.exceptions import DiagnosticException

from ..dataflow import Diagnostic, limited_fuel, reporting_to, tracing
from ..semantics import CompileError
from .driver import SEPARATOR, Driver, describe
from .options import parse_options
from .output import write_output

_RECURSION_LIMIT = 10_000
"""xDSL's parser takes about seven frames for each level of nested regions."""


def main(arguments: Sequence[str] | None = None) -> int:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    driver = None
    try:
        driver = Driver(parse_options(sys.argv[1:] if arguments is None else arguments))
        if driver.options.bisect:
            from .bisection import bisect

            return bisect(driver)
        return _process(driver)
    except DiagnosticException as error:
        print(describe(error) if driver is None else driver.describe(error), file=sys.stderr)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit.
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _process(driver: Driver) -> int:
    options, outputs, status = driver.options, list[bytes](), 0
    for part in driver.parts():
        expects_error, reports = options.parsing_diagnostics, list[str]()
        try:
            with driver.stage("read"):
                module = driver.read(part)
            expects_error = options.verify_diagnostics
            driver.verify(module)
            if options.dump_rules or options.verify_rules:
                from .rule_options import rules_text, verify_rules

                sys.stderr.write(rules_text(module, driver.rules) if options.dump_rules else "")
                if options.verify_rules:
                    text, is_wrong = verify_rules(module, driver.rules, options.verify_timeout)
                    outputs.append(text.encode())
                    status = is_wrong or status
                    continue
            is_proc = driver.is_proc(module)
            page = _transform(driver, module, reports)
            if options.run:
                from .run import run  # llvmlite is slow to import.

                status = run(module, is_proc, driver) or status
                result = b""
            else:
                with driver.stage("write"):
                    result = driver.write(module) if page is None else page.encode()
        except DiagnosticException as error:
            if not expects_error:
                raise
            result = f"{driver.describe(error)}\n".encode()
        if reports or result:
            outputs.append("".join(reports).encode() + result)
    write_output((SEPARATOR + b"\n").join(outputs), options.output_file)
    return status


def _transform(driver: Driver, module: ModuleOp, reports: list[str]) -> str | None:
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
            return driver.transform(module, stop_on_errors)
        from ..backends.html import HTMLTarget, Page

        assert isinstance(driver.target, HTMLTarget)
        page = Page(driver.context, os.path.basename(driver.name))
        page.add_stage("input", module)
        with tracing(page.listen):
            driver.transform(module, page.add_stage)
        page.add_analysis(driver.target.analysis, module)
        return page.text()
