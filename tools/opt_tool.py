"""`opt-tool`: read a program, run a pipeline of passes on it, then write it or run it."""

import os
import signal
import sys
from collections.abc import Sequence

from xdsl.utils.exceptions import DiagnosticException

from ..semantics import CompileError
from ..semantics.isolation import isolating_llvm
from .driver import SEPARATOR, Driver, describe
from .options import parse_options
from .output import write_output

_RECURSION_LIMIT = 10_000
"""The parser takes about a dozen frames for each level of nested regions."""
_EXHAUSTED = {RecursionError: "the nesting is too deep", MemoryError: "there is not enough memory"}


def main(arguments: Sequence[str] | None = None) -> int:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    driver = None
    try:
        driver = Driver(parse_options(sys.argv[1:] if arguments is None else arguments))
        with isolating_llvm():
            if driver.options.bisect:
                from .bisection import bisect

                return bisect(driver)
            return _process(driver)
    except (DiagnosticException, *_EXHAUSTED) as raised:
        error = raised if isinstance(raised, DiagnosticException) else CompileError(_EXHAUSTED[type(raised)])
        print(describe(error) if driver is None else driver.describe(error), file=sys.stderr)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit.
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Exception as raised:  # As from a user's analysis under a target, or their dialect.
        from .failures import users_failure

        is_suspect = driver is not None and bool(driver.options.load)
        if (error := users_failure("loaded code", raised, is_suspect)) is None:
            raise
        print(describe(error) if driver is None else driver.describe(error), file=sys.stderr)
        return 1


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
            driver.check_order(module)
            page = None
            if driver.passes or driver.target_name == "html":
                from .transform import transform  # The solver is slow to import.

                page = transform(driver, module, reports)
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
    if outputs or not options.run:
        write_output((SEPARATOR + b"\n").join(outputs), options.output_file)
    return status
