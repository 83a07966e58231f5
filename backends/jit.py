"""Compiles a module, and calls its functions on integers and floats."""

import ctypes
from collections.abc import Iterator, Sequence

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation

from ..passes.lowering import lower_type, pack_types
from ..passes.to_llvm import lowered_name
from ..semantics import CompileError, Const, Float, Function, model_of
from ..semantics.constants import fit, float_width, int_width, unsigned, wrap
from .llvm_instructions import convention
from .llvm_text import llvm_text
from .llvm_values import symbol, type_name
from .native import Library

_CALLER = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


class Entry:
    """A function of the module that can be called from outside. Values pass through one buffer."""

    def __init__(self, op: Operation, model: Function):
        self.op, self.name, self.symbol = op, model.name(op), lowered_name(op, model)
        self.inputs, self.outputs, _ = model.signature(op)
        self.declared_outputs = self.outputs
        if len(self.outputs) == 1 and isinstance(packed := self.outputs[0], llvm.LLVMStructType):
            self.outputs = packed.types.data  # Several results, after lowering.
        widths = [int_width(of) or float_width(of) for of in (*self.inputs, *self.outputs)]
        if 0 in widths:
            of = (*self.inputs, *self.outputs)[widths.index(0)]
            raise CompileError(f"cannot call @{self.name}: {of} is not an integer, an f32 or an f64", op)
        self.stride = (max(widths, default=1) + 127) // 128 * 16
        self.caller = f"hoopl.call.{self.name}"

    def caller_text(self) -> Iterator[str]:
        """A function that loads the arguments from a buffer, calls this one, and stores the results there."""
        inputs, outputs = (
            [type_name(lower_type(of)) for of in types] for types in (self.inputs, self.outputs)
        )
        yield f"define void {symbol(self.caller)}(ptr %buffer) {{"
        for index in range(max(len(inputs), len(outputs))):
            yield f"  %p{index} = getelementptr i8, ptr %buffer, i64 {index * self.stride}"
        yield from (f"  %a{index} = load {of}, ptr %p{index}, align 1" for index, of in enumerate(inputs))
        returned = next(map(type_name, pack_types(self.declared_outputs)), "void")
        is_packed = returned.startswith("{")
        arguments = ", ".join(f"{of} %a{index}" for index, of in enumerate(inputs))
        call = f"call{convention(self.op)} {returned} {symbol(self.symbol)}({arguments})"
        yield f"  %r = {call}" if outputs else f"  {call}"
        for index, of in enumerate(outputs):
            if is_packed:
                yield f"  %r{index} = extractvalue {returned} %r, {index}"
            yield f"  store {of} %r{index if is_packed else ''}, ptr %p{index}, align 1"
        yield "  ret void\n}\n"

    def pack(self, arguments: Sequence[Const | float]) -> bytes:
        if len(arguments) != len(self.inputs):
            raise TypeError(f"@{self.name} takes {len(self.inputs)} arguments, not {len(arguments)}")
        slots = (
            _bits(value, of).to_bytes(self.stride, "little") for value, of in zip(arguments, self.inputs)
        )
        return b"".join(slots).ljust(self.stride * len(self.outputs), b"\0")

    def unpack(self, buffer: bytes) -> list[Const]:
        results: list[Const] = []
        for index, of in enumerate(self.outputs):
            bits = int.from_bytes(buffer[index * self.stride : (index + 1) * self.stride], "little")
            width = float_width(of)
            results.append(Float(unsigned(bits, width), width) if width else wrap(bits, int_width(of)))
        return results


def _bits(value: Const | float, of: Attribute) -> int:
    fitted = value if isinstance(value, Float) and value.width == float_width(of) else fit(value, of)
    if fitted is None:
        raise TypeError(f"{value!r} is not a value of type {of}")
    return fitted.bits if isinstance(fitted, Float) else unsigned(fitted, int_width(of))


def functions_by_name(module: ModuleOp) -> dict[str, tuple[Operation, Function]]:
    functions = ((op, model) for op in module.ops if isinstance(model := model_of(op), Function))
    return {model.name(op): (op, model) for op, model in functions if model.body(op).first_block is not None}


def find_entry(module: ModuleOp, name: str) -> Entry:
    functions = functions_by_name(module)
    if name not in functions:
        raise CompileError(f"there is no function @{name} with a body")
    return Entry(*functions[name])


class Program:
    """A module compiled for the host CPU. `level` is LLVM's own optimization level, from 0 to 3."""

    def __init__(self, module: ModuleOp, entries: Sequence[str], level: int = 3):
        functions = functions_by_name(module)
        self.entries = {
            name: Entry(*functions[name]) if name in functions else find_entry(module, name)
            for name in entries
        }
        callers = "\n".join(line for entry in self.entries.values() for line in entry.caller_text())
        text = llvm_text(module) + callers
        self._library = Library(text, [entry.caller for entry in self.entries.values()], level)

    def call(self, name: str, *arguments: Const | float) -> list[Const]:
        """Run an entry in this process, which a crash or a failed check in the program will end."""
        entry = self.entries[name]
        buffer = ctypes.create_string_buffer(entry.pack(arguments))
        _CALLER(self._library.address(entry.caller))(buffer)
        return entry.unpack(buffer.raw)
