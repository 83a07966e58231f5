"""What the lines of a module refer to, and the operands that they are made of."""

from collections.abc import Hashable
from functools import cache

from xdsl.dialects import llvm
from xdsl.dialects.builtin import FloatAttr, IntegerAttr, SymbolRefAttr
from xdsl.ir import Attribute

from ...dialects.hoopl_llvm import POISON, UNDEF, ZERO, ConstantOp, ExpressionAttr
from ...semantics.constants import integer_type
from .attributes import Group, read_group
from .constants import Constants
from .places import Places
from .templates import Operand, Template, Typed, element_pointer
from .tokens import Tokens
from .types import Types


class Scope:
    def __init__(self) -> None:
        self.types, self.places = Types(), Places()
        self.constants = Constants(self.types)
        self.functions: dict[str, tuple[llvm.LLVMFunctionType, Group]] = {}
        self.intrinsics: dict[str, str] = {}
        """The last word of each one's declaration, which names its group."""
        self.aliases: set[str] = set()
        self.group_texts: dict[str, str] = {}
        self.group = cache(self._group)
        self._operands: dict[Hashable, Template] = {}
        self.one = self.read_constant(Tokens("1"), integer_type(32))

    def _group(self, name: str) -> Group:
        return read_group(Tokens(self.group_texts.get(name, "")))

    def _constant(self, value: Attribute, of: Attribute) -> Template:
        """Undefined stands in for poison, which may be taken as anything."""
        if value is UNDEF or value is POISON:
            return Template(llvm.UndefOp, (), [of])
        if value is ZERO and isinstance(of, llvm.LLVMPointerType | llvm.LLVMStructType | llvm.LLVMArrayType):
            return Template(llvm.ZeroOp, (), [of])
        # The passes take the addresses of two names for two buffers, which is not so of an alias.
        if isinstance(value, SymbolRefAttr) and value.root_reference.data not in self.aliases:
            return Template(llvm.AddressOfOp, (), [of], {"global_name": value})
        if isinstance(value, ExpressionAttr) and value.opcode.data.startswith("getelementptr"):
            element, *types = value.types.data
            operands = [Typed(of, self._shared(each, of)) for of, each in zip(types, value.values)]
            return element_pointer(self.types, value.opcode.data.split()[1:], element, operands)
        is_number = isinstance(value, IntegerAttr | FloatAttr)
        return Template(llvm.ConstantOp if is_number else ConstantOp, (), [of], {"value": value})

    def _shared(self, value: Attribute, of: Attribute) -> Template:
        if (key := (id(of), value)) not in self._operands:
            self._operands[key] = self._constant(value, of)
        return self._operands[key]

    def read_constant(self, tokens: Tokens, of: Attribute) -> Template:
        """The same object for the same constant, so that a function makes it once."""
        start, key = tokens.at, (id(of), tokens.ahead)
        if key in self._operands:
            tokens.take()
            return self._operands[key]
        value = self.constants.read(tokens, of)
        if tokens.at > start + 1:
            return self._shared(value, of)
        return self._operands.setdefault(key, self._constant(value, of))


class Line(Tokens):
    """An instruction, in which most local names have been blanked to `%`."""

    def __init__(self, text: str, scope: Scope):
        super().__init__(text)
        self.scope, self.blanks = scope, 0

    def type(self) -> Attribute:
        return self.scope.types.read(self)

    def name(self) -> Operand:
        if (word := self.take()) != "%":
            return word
        self.blanks += 1
        return self.blanks - 1

    def operand(self, of: Attribute) -> Operand:
        return self.name() if self.ahead[0] == "%" else self.scope.read_constant(self, of)

    def typed(self) -> Typed:
        """And the comma after it, if there is one."""
        typed = Typed(of := self.type(), self.operand(of))
        self.accept(",")
        return typed

    def label(self) -> Operand:
        self.expect("label")
        name = self.name()
        self.accept(",")
        return name
