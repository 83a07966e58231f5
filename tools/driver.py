"""The stages of `opt-tool`: read a program, run the pipeline on it, and write it."""

import gc
import os
import re
import sys
import time
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.utils.arg_spec import ArgSpec
from xdsl.utils.exceptions import DiagnosticException
from xdsl.utils.lexer import Location
from xdsl.utils.target import Target

from ..backends.mlir import MLIRWriter
from ..dialects.phase_names import FUNCTIONAL, GRAPHS
from ..frontends.mlir import MLIRReader
from ..frontends.text import decode
from ..semantics import CompileError, verify
from ..semantics.collection import collection_paused
from ..semantics.errors import location_of
from ..semantics.phases import phase_of
from .catalogue import Catalogue, instantiate, parse_spec, parse_specs
from .pipeline import check_pipeline

SEPARATOR = b"// -----"
_MLIR_START = re.compile(r'\ufeff?\s*(//|[%"#!]|module\b|\w+\.)')
MAX_BYTES = 128 << 20
"""As IR, a program takes about forty times the room of its text."""


class Driver:
    def __init__(self, options: Namespace):
        self.options = options
        self.name = "<stdin>" if options.file == "-" else options.file
        known = Catalogue()
        for path in options.load:
            known.load(Path(path))
        self.loaded = known.loaded
        self.context = Context(allow_unregistered=options.allow_unregistered_dialect)
        for name, dialect in known.dialects.items():
            self.context.register_dialect(name, dialect)
        specs = parse_specs(options.passes)
        target = parse_spec(options.target or "mlir")
        self.target_name = target.name.removeprefix("hoopl-")
        if self.target_name == "hs":  # As far as it is Haskell.
            specs = [
                ArgSpec("hoopl-simplify", each.parameters) if each.name == "hoopl-optimize" else each
                for each in specs
            ]
        self.passes = [instantiate("pass", known.passes, spec) for spec in specs]
        if options.check_rule and {"hoopl-rules", "hoopl-optimize", "hoopl-simplify"}.isdisjoint(
            each.name for each in self.passes
        ):
            raise CompileError("--check-rule needs hoopl-rules or hoopl-optimize in the pipeline")
        extension = Path(self.name).suffix.removeprefix(".").lower() or "mlir"
        if options.frontend is None and extension not in known.frontends:
            raise CompileError(f"no front end reads '.{extension}' files: choose one with -f")
        self.frontend = instantiate("front end", known.frontends, parse_spec(options.frontend or extension))
        self.mlir = MLIRWriter(options.print_op_generic, options.print_no_properties, options.print_debuginfo)
        self.target = self.mlir
        if target.name not in ("mlir", "obj"):
            is_short = f"hoopl-{target.name}" in known.targets
            spec = ArgSpec(f"hoopl-{target.name}", target.parameters) if is_short else target
            self.target = instantiate("target", known.targets, spec)
        elif target.parameters:
            raise CompileError(f"bad options for '{target.name}': it takes none")
        self._keep_source()
        self.reader: MLIRReader | None = None
        self.rules: list[Any] = []
        for path in options.rules:
            from .rule_options import read_rules

            self.rules += read_rules(self.context, path)

    def _keep_source(self) -> None:
        """`-o` may update the input, but not turn it into another language."""
        output, language = (
            self.options.output_file,
            {"ll": "llvm"}.get(self.frontend.name, self.frontend.name),
        )
        with suppress(OSError):
            if (
                output
                and self.target_name != language
                and os.path.isfile(output)
                and os.path.samefile(output, self.name)
            ):
                raise CompileError(
                    f"-o would replace the source with {self.target_name}: choose another file or -t"
                )

    def parts(self) -> Iterator[bytes]:
        try:
            with open(
                0 if self.options.file == "-" else self.name, "rb", closefd=self.options.file != "-"
            ) as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise CompileError(f"cannot read the file: {error.strerror}") from None
        if len(data) > MAX_BYTES:
            raise CompileError(f"the input is over the limit of {MAX_BYTES >> 20} MiB")
        lines = 0
        for part in data.split(SEPARATOR) if self.options.split_input_file else [data]:
            yield b"\n" * lines + part  # So that errors have their line in the whole file.
            lines += part.count(b"\n")

    def read(self, data: bytes) -> ModuleOp:
        if self.frontend.name == "mlir":
            module = self._read_mlir(decode(data, self.name))
        else:
            module = self.frontend.parse(self.context, BytesIO(data), self.name)
        gc.freeze()  # The input is the bulk of the heap, and need never be scanned.
        return module

    def _read_mlir(self, text: str) -> ModuleOp:
        try:
            self.reader = MLIRReader(self.context, text, self.name)
            return self.reader.read(not self.options.no_implicit_module)
        except CompileError as error:
            if self.options.file != "-" or self.options.frontend or _MLIR_START.match(text):
                raise
            raise CompileError(f"{error} (without -f, standard input is read as MLIR)", error.at) from None

    def is_proc(self, module: ModuleOp) -> bool:
        return any(op.name == "hoopl.proc" for op in module.ops)

    def check_order(self, module: ModuleOp) -> None:
        is_native = self.options.run or self.target_name == "obj"
        takes = (GRAPHS, *FUNCTIONAL) if is_native else getattr(self.target, "takes", None)
        last = {} if takes is None else {"--run" if self.options.run else f"-t {self.target_name}": takes}
        check_pipeline(phase_of(module), self.passes, self.loaded, last)

    def dumper(self, module: ModuleOp) -> Target:
        """A Haskell program is shown as Haskell for as long as it is one."""
        if self.frontend.name != "hs" or phase_of(module) not in FUNCTIONAL:
            return self.mlir
        from ..backends.haskell import HaskellTarget

        return HaskellTarget()

    def verify(self, module: ModuleOp) -> None:
        if not self.options.disable_verify:
            with self.stage("verify"):
                verify(module)

    def write(self, module: ModuleOp) -> bytes:
        if self.target_name == "obj":
            from ..backends.llvm_text import llvm_text
            from ..backends.native import compile_object

            return compile_object(llvm_text(module), self.options.jit_opt)
        self.target.emit(self.context, module, text := StringIO())
        return text.getvalue().encode()

    def describe(self, error: DiagnosticException) -> str:
        return describe(error, self.name, self.reader)

    def place(self, at: Operation | Location | None) -> str:
        return _place(at, self.name, self.reader)

    def stage(self, name: str) -> AbstractContextManager[None]:
        return self.timed(f"Stage {name}")

    @contextmanager
    def timed(self, what: str) -> Generator[None]:
        start = time.perf_counter()
        with collection_paused():
            yield
        self.report_time(what, time.perf_counter() - start)

    def report_time(self, what: str, seconds: float) -> None:
        if self.options.time_passes:
            print(f"{what} took {seconds:.6f} seconds", file=sys.stderr)


def describe(error: DiagnosticException, name: str = "opt-tool", reader: MLIRReader | None = None) -> str:
    return f"{_place(error.at if isinstance(error, CompileError) else None, name, reader)}: error: {error}"


def _place(at: Operation | Location | None, name: str, reader: MLIRReader | None) -> str:
    while isinstance(at, Operation):
        at = location_of(at) or (reader and reader.location_of(at)) or at.parent_op()
    return str(at or name)
