"""Compiles a module for the host CPU, and makes its functions callable from Python."""

import ctypes
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation

from ..passes.haskell import as_graphs
from ..passes.lower.symbols import FAIL, is_declaration, is_private
from ..passes.lower.types import is_memref
from ..semantics import CompileError, Function, function_model, functions_by_name, verify
from .c_runtime import START, Runtime
from .entry import WORD, Entry, fail_text, guard_text
from .llvm_text import llvm_text, lowered
from .llvm_values import symbol, type_name
from .native import Library, SharedLibraries
from .process import ProgramFailure, flush_python, free
from .scalars import Codec, constant_codec, number_codec
from .thread_locals import without_thread_locals
from .writes import may_write

__all__ = ["Functions", "Program", "ProgramFailure", "jit"]

_CALLER = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
_CONSTANTS = "hoopl.constants"
_NEVER_FREED: list[Library] = []
_BAD_ARGUMENT = (TypeError, ValueError, OverflowError)


def definitions_by_name(module: ModuleOp) -> dict[str, tuple[Operation, Function]]:
    functions = functions_by_name(module).items()
    return {name: (op, function_model(op)) for name, op in functions if not is_declaration(op)}


def find_entry(module: ModuleOp, name: str) -> Entry:
    functions = definitions_by_name(module)
    if name not in functions:
        raise CompileError(f"there is no function @{name} with a body")
    return Entry(*functions[name])


class Program:
    """A module compiled for the host CPU. `level` is LLVM's own optimization level, from 0 to 3."""

    def __init__(
        self,
        module: ModuleOp,
        entries: Sequence[str],
        level: int = 3,
        shared_libs: Iterable[str | PathLike[str]] = (),
    ):
        if isinstance(entries, str):
            raise TypeError(f"the entries are a list of names, as in [{entries!r}]")
        functions, libraries = definitions_by_name(module), SharedLibraries(shared_libs)
        self.entries = {
            name: Entry(*functions[name]) if name in functions else find_entry(module, name)
            for name in entries
        }
        self._written = {
            name: [
                is_memref(argument.type) and may_write(argument, functions)
                for argument in entry.op.regions[0].blocks[0].args
            ]
            for name, entry in self.entries.items()
        }
        self._may_print = any(map(is_declaration, functions_by_name(module).values()))
        module = without_thread_locals(lowered(module, is_whole_program=True))
        runtime = Runtime(module)
        returns_arrays = any(is_memref(of) for entry in self.entries.values() for of in entry.outputs)
        constants = _constants(module) if returns_arrays else []
        parts = [
            llvm_text(module, libraries.defines, {FAIL: fail_text(), **runtime.replacements}),
            runtime.start_text,
            guard_text(self._may_print),
            f"@{_CONSTANTS} = constant [{len(constants)} x ptr] [{', '.join(constants)}]",
            *(line for entry in self.entries.values() for line in entry.caller_text()),
        ]
        exports = [_CONSTANTS, START, *(entry.caller for entry in self.entries.values())]
        self._library = Library("\n".join(parts), exports, level, libraries)
        self._start, self._has_started = ctypes.CFUNCTYPE(None)(self._library.address(START)), False
        if runtime.outlives_calls:
            _NEVER_FREED.append(self._library)
        self._constant_count = len(constants)
        self._exact: dict[str, Callable[..., Any]] = {}

    def start(self) -> None:
        """Run the module's constructors, unless that has been done."""
        if not self._has_started:
            self._has_started = True
            self._start()

    def prepare(self, name: str) -> Callable[..., Any]:
        """All of `call` that can be done without running any of the program."""
        if name not in self._exact:
            self._exact[name] = self.function(name, constant_codec)
        return self._exact[name]

    def call(self, name: str, *arguments: Any) -> list[Any]:
        """Run an entry on the evaluator's constants, and give a list of such."""
        self.start()
        results = self.prepare(name)(*arguments)
        return [] if results is None else [*results] if isinstance(results, tuple) else [results]

    def function(
        self, name: str, scalar_codec: Callable[[Attribute], Codec] = number_codec
    ) -> Callable[..., Any]:
        """An entry as a Python function, which keeps the code alive and nothing else. It needs `start`."""
        entry, library, count = self.entries[name], self._library, self._constant_count

        def is_constant(address: int) -> bool:
            bounds = ctypes.string_at(library.address(_CONSTANTS), WORD * count)
            return any(start <= address < end for start, end in struct.iter_unpack("=qq", bounds))

        def codec(of: Attribute, is_written: bool = False) -> Codec:
            if not is_memref(of):
                return scalar_codec(of)
            from .arrays import array_codec  # NumPy is slow to import.

            return array_codec(of, is_written, is_constant)

        inputs, outputs = [*map(codec, entry.inputs, self._written[name])], [*map(codec, entry.outputs)]
        native = _CALLER(library.address(entry.caller))
        vars(native)["library"] = library
        function = _bind(native, inputs, outputs, _checker(name, entry.inputs, inputs), self._may_print)
        function.__name__ = function.__qualname__ = name
        function.__doc__ = "({}) -> ({})".format(
            *(", ".join(map(str, of)) for of in (entry.inputs, entry.outputs))
        )
        return function


def _constants(module: ModuleOp) -> list[str]:
    """The start and the end of each constant global, so that an array in one can be made read-only."""
    bounds: list[str] = []
    for op in module.ops:
        if (
            isinstance(op, llvm.GlobalOp)
            and op.constant is not None
            and (op.value is not None or op.body.blocks)
        ):
            start = f"ptr {symbol(op.sym_name.data)}"
            bounds += [start, f"ptr getelementptr ({type_name(op.global_type)}, {start}, i64 1)"]
    return bounds


def _checker(
    name: str, types: Sequence[Attribute], codecs: Sequence[Codec]
) -> Callable[[Sequence[Any]], list[Any]]:
    """What encodes every argument, and says which is at fault."""

    def check(arguments: Sequence[Any]) -> list[Any]:
        if len(arguments) != len(codecs):
            raise TypeError(
                f"@{name} takes {len(codecs)} argument{'s' * (len(codecs) != 1)}, not {len(arguments)}"
            )
        fields: list[Any] = []
        for argument, of, codec in zip(arguments, types, codecs):
            try:
                fields.append(codec.encode(argument))
            except _BAD_ARGUMENT as error:
                raise type(error)(f"argument {len(fields) + 1} of @{name}, of type {of}: {error}") from None
        return fields

    return check


def _bind(
    native: Callable[[bytes], int | None],
    inputs: Sequence[Codec],
    outputs: Sequence[Codec],
    check: Callable[[Sequence[Any]], list[Any]],
    may_print: bool,
) -> Callable[..., Any]:
    """Each line of the function that this makes costs time on every call, so `struct` does what it can."""
    results = struct.Struct("=" + "".join(codec.format for codec in outputs))
    # With the padding the bytes have room for the results, and are never ones that Python shares.
    pack = struct.Struct(f"={''.join(codec.format for codec in inputs)}{results.size + WORD}x").pack
    unpack, count = results.unpack_from, len(outputs)
    encoders = [
        (index, each.direct, each.encode) for index, each in enumerate(inputs) if object not in each.direct
    ]
    decoders = [(index, codec.decode) for index, codec in enumerate(outputs) if codec.decode]
    faults = (struct.error, IndexError, *_BAD_ARGUMENT)

    def function(*arguments: Any) -> Any:
        try:
            fields: Any = [*arguments] if encoders else arguments
            for index, direct, encode in encoders:
                if not isinstance(fields[index], direct):
                    fields[index] = encode(fields[index])
            buffer = pack(*fields)
        except faults:
            buffer = None
        buffer = buffer or pack(*check(arguments))
        if may_print:
            flush_python()
        if message := native(buffer):
            text = ctypes.string_at(message).decode(errors="replace")
            free(message)
            raise ProgramFailure(text)
        values: Any = unpack(buffer)
        if decoders:
            values, lenders = [*values], [*arguments]
            for index, decode in decoders:
                values[index] = decode(values[index], lenders)
        return values[0] if count == 1 else tuple(values) or None

    return function


class Functions:
    """The public functions of a compiled module, as attributes and by name."""

    __slots__ = ("__dict__", "__refusals", "__weakref__")

    def __init__(self, functions: dict[str, Callable[..., Any]], refusals: dict[str, str]):
        vars(self).update(functions)
        self.__refusals = refusals

    def __getattr__(self, name: str) -> Callable[..., Any]:
        raise AttributeError(name if name.startswith("_Functions") else self.__why_not(name))

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name not in vars(self):
            raise KeyError(self.__why_not(name))
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __why_not(self, name: str) -> str:
        return self.__refusals.get(name, f"there is no function @{name} with a body")


def jit(module: ModuleOp | str, level: int = 3, shared_libs: Iterable[str | PathLike[str]] = ()) -> Functions:
    """Compile a module or its text at one of LLVM's levels, from 0 to 3. A module is left as it is."""
    if isinstance(module, str):
        return _jit_text(module, level, shared_libs)
    if not isinstance(module, ModuleOp):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise TypeError(f"expected a ModuleOp or MLIR text, not {type(module).__name__}")
    verify(module)
    module = as_graphs(module)
    names, refusals = list[str](), dict[str, str]()
    for name, (op, model) in definitions_by_name(module).items():
        try:
            if is_private(op):
                raise CompileError(f"cannot call @{name}: it is private")
            names.append(Entry(op, model).name)
        except CompileError as error:
            refusals[name] = str(error)
    program = Program(module, names, level, shared_libs)
    program.start()
    return Functions({name: program.function(name) for name in names}, refusals)


def _jit_text(text: str, level: int, shared_libs: Iterable[str | PathLike[str]]) -> Functions:
    from ..frontends.mlir import MLIRReader, full_context

    reader = None
    try:
        reader = MLIRReader(full_context(), text, "<text>")
        return jit(reader.read(), level, shared_libs)
    except CompileError as error:
        place = reader.location_of(error.at) if reader and isinstance(error.at, Operation) else error.at
        if place is None:
            raise
        raise CompileError(f"{place}: {error}", place) from None
