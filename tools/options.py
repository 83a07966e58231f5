"""The command line of `opt-tool`."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from ..passes.table import PASSES
from ..semantics import CompileError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CompileError(f"{message} (see --help)")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not '{text}'")
    return int(text)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= 1e6:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not '{text}'")


def parse_options(arguments: Sequence[str]) -> argparse.Namespace:
    passes = "\n".join(f"  {entry.name:20} {entry.summary}" for entry in PASSES)
    parser = _Parser(
        prog="opt-tool",
        description="Optimize a program with Hoopl for xDSL, then write it or run it.",
        epilog=f"passes, beside all of xDSL's:\n{passes}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "file", nargs="?", default="-", help="a .mlir, .proc, .ll, .bc or .hs file; standard input by default"
    )
    add(
        "-p",
        "--passes",
        action="append",
        default=[],
        metavar="PIPELINE",
        help="passes, as in 'a,b{option=1}'",
    )
    add("-f", "--frontend", help="mlir, proc, ll, bc or hs; by default the file's extension")
    add("-t", "--target", help="mlir (the default), llvm, obj, proc, hs, dot, html, or one of xDSL's")
    add("-o", "--output-file", metavar="OUT", help="write here and not to standard output")
    add(
        "--load",
        action="append",
        default=[],
        metavar="FILE.py",
        help="register this file's passes, analyses and dialects",
    )

    add = parser.add_argument_group("running").add_argument
    add("--run", action="store_true", help="compile for the host CPU and call main")
    add("--entry", metavar="NAME", help="the function to call in place of main")
    add("--args", metavar="A,B", help="its arguments")
    add("--shared-libs", default="", metavar="A.so,B.so", help="libraries that the program calls")
    add("--jit-opt", type=int, choices=range(4), default=3, help="LLVM's optimization level; 3 by default")

    add = parser.add_argument_group("debugging").add_argument
    add("--fuel", type=_count, metavar="N", help="commit at most N rewrites")
    add("--trace", action="store_true", help="log each join, transfer and rewrite on standard error")
    add(
        "--check-laws",
        action="store_true",
        help="check the lattice and the transfers on the facts that arise",
    )
    add("--bisect", action="store_true", help="find the rewrite that changes what the program does")
    add(
        "--bisect-command",
        metavar="COMMAND",
        help="judge by this command's exit status; {} is the program's file",
    )
    add("--bisect-timeout", type=_seconds, default=10, metavar="SECONDS", help="for each run; 10 by default")
    add("--time-passes", action="store_true", help="report the time of each pass and stage on standard error")
    add("--print-between-passes", action="store_true", help="print the IR after each pass on standard error")

    add = parser.add_argument_group("rewrite rules").add_argument
    add("--rules", action="append", default=[], metavar="FILE", help="use this file's rules too")
    add("--dump-rules", action="store_true", help="print the rules of the input and of --rules")
    add("--dump-rule-firings", action="store_true", help="report each firing that is committed")
    add("--dump-rule-rewrites", action="store_true", help="the same, with the code before and after")
    add("--check-rule", metavar="NAME", help="say why the rules whose names start so did not fire")
    add("--verify-rules", action="store_true", help="prove the rules with z3, in place of all else")
    add("--verify-timeout", type=_seconds, default=5, metavar="SECONDS", help="for each proof; 5 by default")

    add = parser.add_argument_group("as in xdsl-opt").add_argument
    add("--split-input-file", action="store_true", help="treat each part between '// -----' as a file")
    add("--verify-diagnostics", action="store_true", help="print errors found after parsing, and exit with 0")
    add("--parsing-diagnostics", action="store_true", help="print errors found in parsing, and exit with 0")
    add("--allow-unregistered-dialect", action="store_true", help="accept ops of unknown dialects")
    add("--no-implicit-module", action="store_true", help="require the input to be one module")
    add("--disable-verify", action="store_true", help="verify neither the input nor what each pass gives")
    add("--print-op-generic", action="store_true", help="print ops in the generic form")
    add("--print-no-properties", action="store_true", help="print properties as attributes")
    add("--print-debuginfo", action="store_true", help="print locations")

    # argparse would take the value in `--args -1,7` for an option.
    remaining = iter(arguments)
    options = parser.parse_args(
        [f"--args={next(remaining, '')}" if word == "--args" else word for word in remaining]
    )
    options.passes = ",".join(filter(None, options.passes))
    options.bisect = options.bisect or options.bisect_command is not None
    if options.bisect and options.split_input_file:
        parser.error("--bisect takes one program, and so no --split-input-file")
    if options.run and not options.bisect and (options.target or options.output_file):
        parser.error("--run prints what the program prints, so it takes no -t or -o")
    if not (options.run or options.bisect) and (options.entry is not None or options.args is not None):
        parser.error("--entry and --args need --run or --bisect")
    return options
