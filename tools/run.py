"""`--run`: reads the arguments, calls the entry in a child process, and reports how that ended."""

import ctypes
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i32
from xdsl.ir import Attribute

from ..backends.c_runtime import start_as_c_does
from ..backends.entry import Entry
from ..backends.jit import Program, definitions_by_name, find_entry
from ..backends.native import UnknownSymbol
from ..backends.process import LIBC, grow_stack, timed_in_child, write_after_program
from ..dialects.hoopl import STACK_BYTES
from ..passes.haskell import as_graphs
from ..passes.lower.symbols import name_of
from ..passes.lower.types import POINTER
from ..passes.surroundings import exporting
from ..semantics import CompileError, Const
from ..semantics.constants import float_width, int_width
from .driver import Driver

_BOOLEANS = {"true": 1, "false": 0, "1": 1, "0": 0}


def compile_entry(module: ModuleOp, options: Namespace, is_proc: bool) -> Callable[[], int]:
    """Gives what to call in a child process. `is_proc` says that the input was made of procedures."""
    with exporting(options.entry or "main"):
        module = as_graphs(module)
    functions, stack = definitions_by_name(module), module.attributes.get(STACK_BYTES)
    name = options.entry or ("main" if "main" in functions or not is_proc else next(iter(functions)))
    entry = find_entry(module, name)
    is_c_main = name == "main" and isinstance(entry.op, llvm.FuncOp)
    if is_c_main and tuple(entry.inputs) in ((i32, POINTER), (i32, POINTER, POINTER)):
        arguments = _command_line(options.file, options.args)[: len(entry.inputs)]
    else:
        for of in (*entry.inputs, *entry.outputs):
            if not (int_width(of) or float_width(of)):
                raise CompileError(f"cannot call @{name}: {of} is not an integer, an f32 or an f64", entry.op)
        arguments = _arguments(entry, options.args)
    try:
        program = Program(module, [entry.name], options.jit_opt, filter(None, options.shared_libs.split(",")))
    except UnknownSymbol as error:
        declares = (op for op in module.ops if name_of(op) == error.name.removeprefix("_mlir_ciface_"))
        raise CompileError(str(error), next(declares, None)) from None
    program.prepare(entry.name)

    def call() -> int:
        if isinstance(stack, IntegerAttr):
            grow_stack(stack.value.data)
        if is_c_main:
            start_as_c_does()
        results = program.call(entry.name, *arguments)
        if entry.name == "main" and tuple(entry.outputs) == (i32,) and isinstance(results[0], int):
            return LIBC.exit(results[0]) if is_c_main else results[0]  # That runs what `atexit` was given.
        write_after_program(
            "".join(f"{_show(value, of, is_proc)}\n" for value, of in zip(results, entry.outputs))
        )
        return 0

    return call


def run(module: ModuleOp, is_proc: bool, driver: Driver) -> int:
    """Gives the exit status."""
    with driver.stage("compile"):
        call = compile_entry(module, driver.options, is_proc)
    status, seconds = timed_in_child(call)
    driver.report_time("Stage run", seconds)
    if status < 0 and -status != signal.SIGPIPE:
        print(f"opt-tool: error: the program crashed with {signal_name(-status)}", file=sys.stderr)
    return status if status >= 0 else 128 - status


def signal_name(number: int) -> str:
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    return f"{name} ({signal.strsignal(number)})"


def _command_line(name: str, text: str | None) -> list[Const | float]:
    """C's `argc`, `argv` and `envp`, in memory that is never freed."""
    words = [name, *(text.split(",") if text else ())]
    LIBC.strdup.restype = LIBC.calloc.restype = ctypes.c_void_p
    address = LIBC.calloc(len(words) + 1, ctypes.sizeof(ctypes.c_void_p))
    (ctypes.c_void_p * len(words)).from_address(address)[:] = [
        LIBC.strdup(os.fsencode(word)) for word in words
    ]
    return [len(words), address, ctypes.c_void_p.in_dll(LIBC, "environ").value or 0]


def _arguments(entry: Entry, text: str | None) -> list[Const | float]:
    words = [word.strip() for word in text.split(",")] if text else []
    if len(words) != len(entry.inputs):
        wanted = f"{len(entry.inputs)} argument{'s' * (len(entry.inputs) != 1)}"
        raise CompileError(f"@{entry.name} takes {wanted}, but --args gives {len(words)}", entry.op)
    return [_argument(word, of) for word, of in zip(words, entry.inputs)]


def _argument(word: str, of: Attribute) -> Const | float:
    width = int_width(of)
    try:
        if float_width(of):
            return float(word)
        value = _BOOLEANS[word.lower()] if width == 1 else int(word, 16 if "x" in word.lower() else 10)
        if -1 << width - 1 <= value < 1 << width:
            return value
    except (KeyError, ValueError):
        pass
    raise CompileError(
        f"--args: '{word}' is not {'true or false' if width == 1 else f'a value of type {of}'}"
    )


def _show(value: Const, of: Attribute, is_proc: bool) -> str:
    if int_width(of) != 1:
        return repr(value)
    return str(bool(value)) if is_proc else str(bool(value)).lower()
