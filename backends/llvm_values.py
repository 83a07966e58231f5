"""How LLVM's text spells names, types and constants."""

import re
import struct
from collections.abc import Iterable, Sequence
from typing import Any, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    ArrayAttr,
    BFloat16Type,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    Float16Type,
    Float32Type,
    Float64Type,
    Float80Type,
    Float128Type,
    FloatAttr,
    IntAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    SymbolRefAttr,
    VectorType,
)
from xdsl.ir import Attribute, Operation

from ..dialects.hoopl_llvm import ConstantOp, ExpressionAttr, SpellingAttr, is_packed
from ..semantics.constants import wrap

MAX_PARTS = 16_384
_FLOATS: dict[type[Attribute], str] = {
    Float16Type: "half",
    BFloat16Type: "bfloat",
    Float32Type: "float",
    Float64Type: "double",
    Float80Type: "x86_fp80",
    Float128Type: "fp128",
}


class Inexpressible(Exception):
    """Raised with the reason. The emitter adds the op."""


def quoted(data: bytes) -> str:
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data) + '"'


def symbol(name: str) -> str:
    if not name or "\0" in name:
        raise Inexpressible("a symbol's name cannot be empty or hold a NUL")
    return "@" + (name if re.fullmatch(r"[A-Za-z$._][A-Za-z$._0-9]*", name) else quoted(name.encode()))


def type_name(of: Attribute) -> str:
    if type(of) is IntegerType:
        return f"i{of.bitwidth}"
    if type(of) in _FLOATS:
        return _FLOATS[type(of)]
    match of:
        case llvm.LLVMPointerType(addr_space=IntAttr(data=space)) if space:
            return f"ptr addrspace({space})"
        case llvm.LLVMPointerType():
            return "ptr"
        case llvm.LLVMVoidType():
            return "void"
        case llvm.LLVMArrayType():
            return f"[{of.size.data} x {type_name(of.type)}]"
        case VectorType() if len(of.shape) == 1 and not of.get_num_scalable_dims():
            return f"<{of.element_count()} x {type_name(of.element_type)}>"
        case llvm.LLVMStructType():
            return _braced(of, map(type_name, of.types))
        case llvm.LLVMFunctionType():
            inputs = [*map(type_name, of.inputs), *["..."] * of.is_variadic]
            return f"{type_name(of.output)} ({', '.join(inputs)})"
        case _:
            raise Inexpressible(f"the type {of} is not supported")


def value_type_name(of: Attribute) -> str:
    """For the type of an operand or a result. LLVM gives each part a register, and chokes on too many."""
    if (name := type_name(of))[0] in "[<{" and _parts(of) > MAX_PARTS:
        raise Inexpressible(f"a value has at most {MAX_PARTS:,} lanes or fields")
    return name


def _parts(of: Attribute) -> int:
    if isinstance(of, llvm.LLVMStructType):
        return sum(map(_parts, of.types))
    count, element, brackets = _shape(of)
    return count * _parts(element) if brackets else 1


def _braced(of: llvm.LLVMStructType, fields: Iterable[str]) -> str:
    return ", ".join(fields).join(("<{", "}>") if is_packed(of) else "{}")


def constant(value: Attribute, of: Attribute) -> str:
    if isinstance(value, SpellingAttr):
        return value.text.data
    if isinstance(value, SymbolRefAttr):
        return symbol(value.string_value())
    if isinstance(value, ExpressionAttr):
        return _expression(value, of)
    if isinstance(value, ArrayAttr):
        return _aggregate(value.data, of)
    if isinstance(value, StringAttr | BytesAttr):
        return "c" + quoted(value.data.encode() if isinstance(value.data, str) else value.data)
    if isinstance(value, IntegerAttr | FloatAttr):
        return _number(cast(Any, value).value.data, of)
    if isinstance(value, DenseIntOrFPElementsAttr):
        dense = cast(DenseIntOrFPElementsAttr[Any], value)
        return (
            _array(cast(Sequence[float], dense.get_values()), of)
            if any(dense.data.data)
            else "zeroinitializer"
        )
    raise Inexpressible(f"the constant {value} is not supported")


def _typed(value: Attribute, of: Attribute) -> str:
    return f"{type_name(of)} {constant(value, of)}"


def _expression(value: ExpressionAttr, of: Attribute) -> str:
    opcode, types, values = value.opcode.data, value.types.data, value.values.data
    is_address = opcode.startswith("getelementptr")
    parts = [*map(type_name, types[:is_address]), *map(_typed, values, types[is_address:])]
    target = f" to {type_name(of)}" if len(parts) == 1 else ""
    return f"{opcode} ({', '.join(parts)}{target})"


def _aggregate(values: Sequence[Attribute], of: Attribute) -> str:
    if isinstance(of, llvm.LLVMStructType) and len(values) == len(of.types):
        return _braced(of, map(_typed, values, of.types))
    count, element, brackets = _shape(of)
    if len(values) != count or not brackets:
        raise Inexpressible("the value does not have the size of its type")
    name = type_name(element)
    return ", ".join([f"{name} {constant(value, element)}" for value in values]).join(brackets)


def _shape(of: Attribute) -> tuple[int, Attribute, str]:
    """The count and the type of its elements, and the brackets round them."""
    if isinstance(of, llvm.LLVMArrayType):
        return of.size.data, of.type, "[]"
    if isinstance(of, VectorType):
        return of.element_count(), cast(VectorType, of).element_type, "<>"
    return 1, of, ""


def _array(values: Sequence[float], of: Attribute) -> str:
    count, element, brackets = _shape(of)
    step, name = len(values) // max(count, 1), type_name(element)
    is_nested = isinstance(element, llvm.LLVMArrayType | VectorType)
    if step * count != len(values) or (step != 1 and not is_nested):
        raise Inexpressible("the value does not have the size of its type")
    if not brackets:
        return _number(values[0], element)
    if is_nested:
        parts = (_array(values[at : at + step], element) for at in range(0, len(values), step))
    else:
        # A large table repeats few values. Floats are left out, since 0.0 equals -0.0.
        known: dict[float, str] = {each: _number(each, element) for each in set(values) if type(each) is int}
        parts = (known.get(value) or _number(value, element) for value in values)
    return ", ".join([f"{name} {part}" for part in parts]).join(brackets)


def _number(value: float, of: Attribute) -> str:
    if isinstance(value, int) and isinstance(of, IntegerType):
        return ("false", "true")[value & 1] if of.bitwidth == 1 else str(wrap(value, of.bitwidth))
    if isinstance(value, float) and isinstance(of, Float16Type | BFloat16Type):
        return ("0xH" if isinstance(of, Float16Type) else "0xR") + of.pack([value])[::-1].hex().upper()
    if isinstance(value, float) and isinstance(of, Float32Type | Float64Type):
        return "0x" + struct.pack(">d", FloatAttr(value, of).value.data).hex().upper()
    raise Inexpressible(f"{value} is not a constant of type {of}")


def inline_value(op: Operation) -> str | None:
    """The text of an op that LLVM has as a constant and not as an instruction."""
    cls = type(op)
    if cls is llvm.ConstantOp or cls is ConstantOp:
        return constant(op.properties["value"], op.result_types[0])
    if cls is llvm.AddressOfOp:
        return symbol(cast(llvm.AddressOfOp, op).global_name.string_value())
    return "zeroinitializer" if cls is llvm.ZeroOp else "undef" if cls is llvm.UndefOp else None
