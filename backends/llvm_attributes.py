"""How LLVM's text spells flags, conventions and the attributes of parameters, functions and globals."""

from typing import Any, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr, UnitAttr
from xdsl.ir import Attribute, Operation, TypeAttribute

from ..dialects.hoopl_llvm import FUNCTION_KEYWORDS, ORDERINGS, VISIBILITIES
from ..semantics.flags import ADDRESS_BITS, flags_of
from .llvm_values import Inexpressible, quoted, type_name

_ORDERINGS = {number: name for name, number in ORDERINGS.items()}
_VISIBILITIES = {number: name for name, number in VISIBILITIES.items()}


def _number(op: Operation, key: str) -> int:
    value = op.properties.get(key) or op.attributes.get(key)
    return value.value.data if isinstance(value, IntegerAttr) else 0


def _string(op: Operation, key: str) -> str | None:
    value = op.get_attr_or_prop(key)
    return quoted(value.data.encode()) if isinstance(value, StringAttr) else None


def flags(op: Operation) -> str:
    """Each after a space, as in all that this module gives."""
    return "".join(f" {word}" for word in flags_of(op))


def address_flags(op: Operation) -> str:
    bits = _number(op, "noWrapFlags") | (ADDRESS_BITS["inbounds"] if "inbounds" in op.properties else 0)
    text = "".join(f" {flag}" for flag, mask in ADDRESS_BITS.items() if bits & mask == mask)
    return text.replace("inbounds nusw", "inbounds")


def alignment(op: Operation, separator: str = ",") -> str:
    return f"{separator} align {number}" if (number := _number(op, "alignment")) else ""


def section(op: Operation, separator: str = ",") -> str:
    return f"{separator} section {name}" if (name := _string(op, "section")) else ""


def visibility(op: Operation) -> str:
    return f" {name}" if (name := _VISIBILITIES.get(_number(op, "visibility_"))) else ""


def ordering(op: Operation, default: str = "", key: str = "ordering") -> str:
    """With the scope before it."""
    if (name := _ORDERINGS.get(number := _number(op, key), default)) == default and number not in (
        0,
        *_ORDERINGS,
    ):
        raise Inexpressible("its atomic ordering is unknown")
    scope = key == "ordering" and _string(op, "syncscope")
    return f" syncscope({scope})" * bool(scope) + f" {name}" if name else ""


def convention(op: Operation) -> str:
    value = op.properties.get("CConv")
    name = value.cconv_name if isinstance(value, llvm.CallingConventionAttr) else "ccc"
    return "" if name == "ccc" else f" {name.replace('cc_', 'cc ')}"


def parameter_attributes(op: Operation, index: int, key: str = "arg_attrs") -> str:
    """Those of one parameter or result. Some, such as `signext` and `byval`, are part of the ABI."""
    lists = op.properties.get(key) or op.attributes.get(key)
    found = lists.data[index] if isinstance(lists, ArrayAttr) and index < len(lists) else None
    words = ""
    for full_name, value in found.data.items() if isinstance(found, DictionaryAttr) else ():
        name = full_name.removeprefix("llvm.")
        if name == full_name or not name.isidentifier():
            continue
        if isinstance(value, IntegerAttr):
            words += f" {name}({value.value.data})"
        elif isinstance(value, TypeAttribute):
            words += f" {name}({type_name(cast(Attribute, value))})"
        elif isinstance(value, UnitAttr):
            words += f" {name}"
        else:
            raise Inexpressible(f"the attribute {full_name} is not supported")
    return words


def passthrough(op: Operation) -> str:
    """Each entry is a string, or a list of a key and a value."""
    entries, words = op.get_attr_or_prop("passthrough"), ""
    for entry in entries if isinstance(entries, ArrayAttr) else ():
        parts: Any = entry.data if isinstance(entry, ArrayAttr) else [entry]
        if not 0 < len(parts) <= 2 or not all(isinstance(part, StringAttr) for part in parts):
            raise Inexpressible(f"{entry} is not an attribute of a function")
        is_keyword = len(parts) == 1 and parts[0].data in FUNCTION_KEYWORDS
        words += " " + (
            parts[0].data if is_keyword else "=".join(quoted(part.data.encode()) for part in parts)
        )
    return words
