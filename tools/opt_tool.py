"""`opt-tool`: read a program, run a pipeline of passes on it, then write it or run it."""

import gc
import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from difflib import get_close_matches
from io import BytesIO, StringIO
from pathlib import Path
from typing import TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.universe import Universe
from xdsl.utils.arg_spec import ArgSpec, ArgSpecConvertible, parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError, DiagnosticException
from xdsl.utils.lexer import Location

from ..backends.mlir import MLIRWriter
from ..dataflow import limited_fuel
from ..dataflow.passes import collection_paused
from ..frontends.mlir import MLIRReader
from ..frontends.text import decode
from ..semantics import CompileError, verify
from ..semantics.errors import location_of
from .options import parse_options
from .output import write_output

T = TypeVar("T", bound=ArgSpecConvertible)
_SEPARATOR = b"// -----"
_RECURSION_LIMIT = 10_000
"""xDSL's parser takes about seven frames for each level of nested regions."""


def main(arguments: Sequence[str] | None = None) -> int:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    driver = None
    try:
        driver = Driver(parse_options(sys.argv[1:] if arguments is None else arguments))
        return driver.run()
    except DiagnosticException as error:
        print(f"opt-tool: error: {error}" if driver is None else driver.describe(error), file=sys.stderr)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit.
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


class Driver:
    def __init__(self, options: Namespace):
        self.options = options
        self.name = "<stdin>" if options.file == "-" else options.file
        universe = Universe.get_multiverse()
        self.context = Context(allow_unregistered=options.allow_unregistered_dialect)
        for name, dialect in universe.all_dialects.items():
            self.context.register_dialect(name, dialect)
        self.passes = [_instantiate("pass", universe.all_passes, spec) for spec in _specs(options.passes)]
        extension = Path(self.name).suffix.removeprefix(".").lower() or "mlir"
        if options.frontend is None and extension not in universe.all_frontends:
            raise CompileError(f"no front end reads '.{extension}' files: choose one with -f")
        self.frontend = _instantiate(
            "front end", universe.all_frontends, _spec(options.frontend or extension)
        )
        self.mlir = MLIRWriter(options.print_op_generic, options.print_no_properties, options.print_debuginfo)
        target = _spec(options.target or "mlir")
        target = ArgSpec("hoopl-llvm", target.parameters) if target.name == "llvm" else target
        self.target = (
            self.mlir
            if target.name in ("mlir", "obj")
            else _instantiate("target", universe.all_targets, target)
        )
        self.reader: MLIRReader | None = None

    def run(self) -> int:
        options = self.options
        outputs: list[bytes] = []
        status = 0
        for part in self.parts():
            expects_error = options.parsing_diagnostics
            try:
                with self.stage("read"):
                    module = self.read(part)
                expects_error = options.verify_diagnostics
                is_proc = any(op.name == "hoopl.proc" for op in module.ops)
                self.transform(module)
                if options.run:
                    from .run import run  # llvmlite is slow to import.

                    status = run(module, options, is_proc, self.stage) or status
                else:
                    with self.stage("write"):
                        outputs.append(self.write(module))
            except DiagnosticException as error:
                if not expects_error:
                    raise
                outputs.append(f"{self.describe(error)}\n".encode())
        write_output((_SEPARATOR + b"\n").join(outputs), options.output_file)
        return status

    def parts(self) -> Iterator[bytes]:
        try:
            data = sys.stdin.buffer.read() if self.options.file == "-" else Path(self.name).read_bytes()
        except OSError as error:
            raise CompileError(f"cannot read the file: {error.strerror}") from None
        lines = 0
        for part in data.split(_SEPARATOR) if self.options.split_input_file else [data]:
            yield b"\n" * lines + part  # So that errors have their line in the whole file.
            lines += part.count(b"\n")

    def read(self, data: bytes) -> ModuleOp:
        if self.frontend.name == "mlir":
            self.reader = MLIRReader(self.context, decode(data, self.name), self.name)
            module = self.reader.read(not self.options.no_implicit_module)
        else:
            module = self.frontend.parse(self.context, BytesIO(data), self.name)
        gc.freeze()  # The input is the bulk of the heap, and need never be scanned.
        return module

    def transform(self, module: ModuleOp) -> None:
        self.verify(module)
        with limited_fuel(self.options.fuel):
            for each in self.passes:
                with self.timed(f"Pass {each.name}"):
                    each.apply(self.context, module)
                try:
                    self.verify(module)
                except CompileError as error:
                    raise CompileError(f"after {each.name}: {error}", error.at) from None
                if self.options.print_between_passes:
                    print(f"IR after {each.name}:", file=sys.stderr)
                    self.mlir.emit(self.context, module, sys.stderr)

    def verify(self, module: ModuleOp) -> None:
        if not self.options.disable_verify:
            with self.stage("verify"):
                verify(module)

    def write(self, module: ModuleOp) -> bytes:
        if self.options.target == "obj":
            from ..backends.llvm_text import llvm_text
            from ..backends.native import compile_object

            return compile_object(llvm_text(module), self.options.jit_opt)
        self.target.emit(self.context, module, text := StringIO())
        return text.getvalue().encode()

    def describe(self, error: DiagnosticException) -> str:
        at = error.at if isinstance(error, CompileError) else None
        while isinstance(at, Operation):
            at = self.locate(at) or at.parent_op()
        return f"{at or self.name}: error: {error}"

    def locate(self, op: Operation) -> Location | None:
        return location_of(op) or (None if self.reader is None else self.reader.location_of(op))

    def stage(self, name: str) -> AbstractContextManager[None]:
        return self.timed(f"Stage {name}")

    @contextmanager
    def timed(self, what: str) -> Generator[None]:
        start = time.perf_counter()
        with collection_paused():
            yield
        if self.options.time_passes:
            print(f"{what} took {time.perf_counter() - start:.6f} seconds", file=sys.stderr)


def _specs(text: str) -> list[ArgSpec]:
    try:
        return list(parse_pipeline(text))
    except ArgSpecParseError as error:
        raise CompileError(f"cannot parse '{text}': {str(error).splitlines()[-1].strip()}") from None


def _spec(text: str) -> ArgSpec:
    specs = _specs(text)
    if len(specs) != 1:
        raise CompileError(f"expected one name, not '{text}'")
    return specs[0]


def _instantiate(what: str, table: Mapping[str, Callable[[], type[T]]], spec: ArgSpec) -> T:
    if spec.name not in table:
        hint = "".join(f"; did you mean '{name}'?" for name in get_close_matches(spec.name, table, n=1))
        raise CompileError(f"there is no {what} '{spec.name}'{hint}")
    try:
        return table[spec.name]().from_spec(spec)
    except ValueError as error:
        raise CompileError(f"bad options for '{spec.name}': {error}") from None


if __name__ == "__main__":
    sys.exit(main())
