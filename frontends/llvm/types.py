"""Reads LLVM's types. Each is made once, so they can be told apart by identity."""

from collections.abc import Callable, Hashable

from xdsl.dialects import builtin, llvm
from xdsl.dialects.builtin import ArrayAttr, IntAttr, StringAttr, VectorType
from xdsl.ir import Attribute

from ...dialects.hoopl_llvm import PACKED
from ...semantics.constants import MAX_WIDTH, integer_type
from .tokens import Tokens, Unsupported, unquote

POINTER, VOID = llvm.LLVMPointerType(), llvm.LLVMVoidType()
_WORDS: dict[str, Attribute] = {
    "half": builtin.f16,
    "bfloat": builtin.bf16,
    "float": builtin.f32,
    "double": builtin.f64,
    "x86_fp80": builtin.f80,
    "fp128": builtin.f128,
    "void": VOID,
    "ptr": POINTER,
}


class Types:
    def __init__(self) -> None:
        self.definitions: dict[str, str] = {}
        """The text of each named struct."""
        self._words = dict(_WORDS)
        self._made: dict[Hashable, Attribute] = {}

    def read(self, tokens: Tokens) -> Attribute:
        word = tokens.take()
        of = self._words.get(word) or self._read_new(word, tokens)
        if of is POINTER and tokens.accept("addrspace"):
            space = int(tokens.within(tokens.take))
            of = self._once(("ptr", space), lambda: llvm.LLVMPointerType(IntAttr(space)))
        return of

    def read_function(self, tokens: Tokens, result: Attribute) -> llvm.LLVMFunctionType:
        """The parameters of a function's type, after its result."""
        inputs = [None if tokens.accept("...") else self.read(tokens) for _ in tokens.items("(")]
        return llvm.LLVMFunctionType([of for of in inputs if of is not None], result, None in inputs)

    def vector(self, count: int, element: Attribute) -> Attribute:
        return self._once(("<", count, id(element)), lambda: VectorType(element, [count]))

    def struct(self, fields: list[Attribute], name: str = "") -> Attribute:
        return self._once(
            (name, *map(id, fields)), lambda: llvm.LLVMStructType(StringAttr(name), ArrayAttr(fields))
        )

    def _read_new(self, word: str, tokens: Tokens, name: str = "") -> Attribute:
        if word[0] == "i" and word[1:].isdigit():
            if int(word[1:]) > MAX_WIDTH:
                raise Unsupported(f"an integer type of over {MAX_WIDTH:,} bits")
            return self._words.setdefault(word, integer_type(int(word[1:])))
        if word in self.definitions:
            # The name must not make an ordinary struct look packed.
            body, name = Tokens(self.definitions[word]), unquote(word).replace(PACKED, PACKED[:-1])
            return self._words.setdefault(word, self._read_new(body.take(), body, name))
        if word == "opaque":
            return self.struct([], name)
        if word == "{" or (word == "<" and tokens.ahead == "{"):
            tokens.at -= word == "{"
            fields = [self.read(tokens) for _ in tokens.items("{")]
            return self.struct(fields, PACKED + name if word == "<" and tokens.accept(">") else name)
        if word not in ("[", "<") or tokens.ahead == "vscale":
            raise Unsupported("a scalable vector" if word == "<" else f"the type '{word}'")
        count = int(tokens.take())
        tokens.expect("x")
        element = self.read(tokens)
        tokens.expect(">" if word == "<" else "]")
        if word == "<":
            return self.vector(count, element)
        return self._once(("[", count, id(element)), lambda: llvm.LLVMArrayType(count, element))

    def _once(self, key: Hashable, make: Callable[[], Attribute]) -> Attribute:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]
