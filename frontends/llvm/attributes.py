"""Reads the attributes of parameters and functions.

Those that bear on meaning or on the ABI are kept. Those that only promise something to an optimizer are
dropped, since a pass of ours could make them false. Any other is refused.
"""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr, UnitAttr, i64
from xdsl.ir import Attribute

from ...dialects.hoopl_llvm import FUNCTION_KEYWORDS
from .tokens import Tokens, Unsupported, unquote
from .types import Types

_KEPT = {"zeroext", "signext", "noext", "inreg", "nest", "nonnull"}
_TYPED = {"byval", "sret", "elementtype"}
_PROMISES = {
    *("align", "allocalign", "allocptr", "captures", "dead_on_return", "dead_on_unwind", "dereferenceable"),
    *(
        "dereferenceable_or_null",
        "immarg",
        "initializes",
        "noalias",
        "nofpclass",
        "nofree",
        "noundef",
        "range",
    ),
    *("readnone", "readonly", "returned", "writable", "writeonly"),
}
_REFUSED = {"byref", "inalloca", "preallocated", "swiftasync", "swifterror", "swiftself", "alignstack"}

_HINTS = """allockind allocsize alwaysinline builtin cold convergent disable_sanitizer_instrumentation hot
    inlinehint memory minsize mustprogress nocallback nocf_check nocreateundeforpoison nodivergencesource
    noduplicate nofree noinline nomerge nonlazybind noprofile norecurse nosanitize_bounds nosanitize_coverage
    nosync nounwind optdebug optforfuzzing optnone optsize skipprofile speculatable uwtable willreturn"""
_FUNCTION_HINTS = set(_HINTS.split())
_IDLE = {"alloc-family", "min-legal-vector-width", "modular-format", "no-trapping-math"}
"""The strings that are dropped. The target's stay, since they bear on rounding and on the ABI."""

NONE = DictionaryAttr({})


def read_parameter_attributes(tokens: Tokens, types: Types) -> DictionaryAttr:
    kept: dict[str, Attribute] = {}
    alignment = None
    while (word := tokens.ahead) in _KEPT or word in _TYPED or word in _PROMISES or word in _REFUSED:
        tokens.take()
        if word in _REFUSED:
            raise Unsupported(f"the attribute '{word}'")
        if word in _KEPT:
            kept[f"llvm.{word}"] = UnitAttr()
        elif word in _TYPED:
            kept[f"llvm.{word}"] = tokens.within(lambda: types.read(tokens))
        elif word == "align":
            alignment = int(tokens.take())
        else:
            tokens.skip_parentheses()
    if alignment and "llvm.byval" in kept:  # It is that of the copy.
        kept["llvm.align"] = IntegerAttr(alignment, i64)
    return DictionaryAttr(kept) if kept else NONE


def attribute_lists(result: DictionaryAttr, parameters: Sequence[DictionaryAttr]) -> dict[str, Attribute]:
    lists = {"res_attrs": [result], "arg_attrs": parameters}
    return {key: ArrayAttr(each) for key, each in lists.items() if any(one is not NONE for one in each)}


def read_convention(tokens: Tokens) -> llvm.CallingConventionAttr:
    if not tokens.ahead.endswith("cc") and not (tokens.ahead[:2] == "cc" and tokens.ahead[2:].isdigit()):
        return _C
    if (word := tokens.take()) not in llvm.LLVM_CALLING_CONVS:
        raise Unsupported(f"the calling convention '{word}'")
    return llvm.CallingConventionAttr(word)


_C = llvm.CallingConventionAttr("ccc")


class Group(NamedTuple):
    """The attributes of a function or a call."""

    words: frozenset[str] = frozenset()
    memory: str | None = None
    """What `memory(...)` says, with no spaces."""
    passthrough: tuple[Attribute, ...] = ()

    @property
    def only_reads(self) -> bool:
        return self.memory is not None and "write" not in self.memory and "willreturn" in self.words

    @property
    def is_pure(self) -> bool:
        return self.only_reads and self.memory == "none"


def read_group(tokens: Tokens) -> Group:
    words, memory, passthrough = set[str](), None, list[Attribute]()
    while word := tokens.take():
        if word[0] == '"':
            parts = [unquote(word), *([unquote(tokens.take())] if tokens.accept("=") else [])]
            if parts[0] not in _IDLE:
                passthrough.append(ArrayAttr(map(StringAttr, parts)) if parts[1:] else StringAttr(parts[0]))
            continue
        words.add(word)
        inside = tokens.skip_parentheses()
        if word == "memory":
            memory = "".join(inside)
        elif word in FUNCTION_KEYWORDS:
            passthrough.append(StringAttr(word))
        elif word not in _FUNCTION_HINTS:
            raise Unsupported(f"the attribute '{word}'")
    return Group(frozenset(words), memory, tuple(passthrough))
