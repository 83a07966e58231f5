"""Reads LLVM's constants as attributes."""

import math
import struct
from typing import Any, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    StringAttr,
    SymbolRefAttr,
    TensorType,
    VectorType,
    i64,
)
from xdsl.ir import Attribute

from ...dialects.hoopl_llvm import POISON, UNDEF, ZERO, ExpressionAttr, SpellingAttr
from ...semantics import raw
from ...semantics.constants import float_width, int_width, to_attribute, wrap
from ...semantics.flags import ADDRESS_BITS
from .tokens import Tokens, Unsupported, unquote, unquote_bytes
from .types import Types

CASTS = {"trunc", "ptrtoint", "inttoptr", "bitcast", "addrspacecast"}
_WORDS = {"null": ZERO, "zeroinitializer": ZERO, "undef": UNDEF, "poison": POISON}
_EXPRESSIONS = {*CASTS, "getelementptr", "add", "sub", "xor"}
_FORMATS = {8: "b", 16: "h", 32: "i", 64: "q"}


class Constants:
    def __init__(self, types: Types):
        self.types = types
        self._labels: dict[tuple[str, str], int] = {}

    def label_number(self, function: str, label: str) -> Attribute:
        """It stands for the label's address, which a program can only compare and jump to."""
        return to_attribute(self._labels.setdefault((function, label), len(self._labels) + 1), i64)

    def read(self, tokens: Tokens, of: Attribute) -> Attribute:
        word = tokens.take()
        if word in _WORDS:
            return _WORDS[word]
        if word[0] == "@":
            return SymbolRefAttr(unquote(word))
        if word in _EXPRESSIONS:
            return self._expression(word, tokens)
        if width := int_width(of):
            return to_attribute(wrap(int({"true": "1", "false": "0"}.get(word, word)), width), of)
        if word[0] in "-0123456789":
            return _float(word, of)
        if word[0] == "c" and word[-1] == '"':
            return BytesAttr(unquote_bytes(word))
        if word == "splat":
            return ArrayAttr(
                [tokens.within(lambda: self.typed(tokens)[1])] * cast(VectorType, of).element_count()
            )
        if word == "blockaddress":
            function, _, label = tokens.skip_parentheses()
            return ExpressionAttr(
                StringAttr("inttoptr"), ArrayAttr([i64]), ArrayAttr([self.label_number(function, label)])
            )
        if word in "[<{":
            return self._aggregate(word, tokens, of)
        raise Unsupported(f"the constant '{word}'")

    def typed(self, tokens: Tokens) -> tuple[Attribute, Attribute]:
        of = self.types.read(tokens)
        return of, self.read(tokens, of)

    def _aggregate(self, opener: str, tokens: Tokens, of: Attribute) -> Attribute:
        if isinstance(of, llvm.LLVMArrayType) and (dense := _numbers(tokens, of)) is not None:
            return dense
        is_packed = opener == "<" and isinstance(of, llvm.LLVMStructType)
        tokens.at -= not is_packed
        values = [self.typed(tokens)[1] for _ in tokens.items("{" if is_packed else opener)]
        tokens.at += is_packed
        return raw.attribute(ArrayAttr, data=tuple(values))

    def _expression(self, opcode: str, tokens: Tokens) -> Attribute:
        flags, types, values = tokens.all_of((*ADDRESS_BITS, "nsw")), list[Attribute](), list[Attribute]()
        for _ in tokens.items("("):
            types.append(of := self.types.read(tokens))
            if tokens.ahead != ",":
                values.append(self.read(tokens, of))
            if tokens.accept("to"):
                self.types.read(tokens)
        return ExpressionAttr(StringAttr(" ".join([opcode, *flags])), ArrayAttr(types), ArrayAttr(values))


def _numbers(tokens: Tokens, of: llvm.LLVMArrayType) -> Attribute | None:
    """A table of integers, which may be large, with no attribute for each."""
    code, count = _FORMATS.get(int_width(of.type)), of.size.data
    if code is None or not count:
        return None
    try:
        data = struct.pack(
            f"<{count}{code}", *map(int, tokens.words[tokens.at + 1 : tokens.at + 3 * count : 3])
        )
    except (ValueError, struct.error):
        return None
    tokens.at += 3 * count
    return DenseIntOrFPElementsAttr(TensorType(cast(Any, of.type), [count]), BytesAttr(data))


def _float(word: str, of: Attribute) -> Attribute:
    """A NaN stays as its bits, since xDSL may change them."""
    if float_width(of):
        value = struct.unpack(">d", int(word, 16).to_bytes(8))[0] if word.startswith("0x") else float(word)
        if not math.isnan(value):
            return FloatAttr(value, cast(Any, of))
    return SpellingAttr(StringAttr(word))
