"""Writes a program of the functional language, in any of its phases, as Haskell that reads back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr, i1
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.utils.target import Target

from ..dialects import hs
from ..semantics import CompileError
from ..semantics.hs_prelude import COMPARED, FIXITIES, KEYWORDS, OTHER_KEYWORDS, PRELUDE, SHOWN, type_text

_OPEN, _APPLICATION, _ATOM = -1, 10, 11
"""Precedences: of what runs on, such as a lambda, and of what binds tighter than any operator."""


@dataclass(frozen=True)
class HaskellTarget(Target):
    name = "hs"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        output.write(haskell_text(module))


def haskell_text(module: ModuleOp) -> str:
    defined = {op.sym_name.data for op in module.ops if isinstance(op, hs.DefinitionOp)}
    parts = [_Writer(defined).top_level(op) for op in module.ops]
    return "\n\n".join(["{-# LANGUAGE ScopedTypeVariables #-}", *parts]) + "\n"


def _variables(of: Attribute) -> list[str]:
    if isinstance(of, hs.ArrowType | hs.ListType):
        return list(dict.fromkeys(name for part in of.parameters for name in _variables(part)))
    return [of.letter.data] if isinstance(of, hs.VariableType) else []


class _Writer:
    def __init__(self, defined: set[str]):
        self.defined, self.taken = defined, {*defined, *PRELUDE, *KEYWORDS, *OTHER_KEYWORDS}
        self.names: dict[SSAValue, str] = {}
        self.scope: set[str] = set()
        """The type variables that an annotation can name."""

    def top_level(self, op: Operation) -> str:
        if isinstance(op, hs.RuleOp):
            variables = "".join(f"forall {each}. " for each in [self.binders(op.body)] if each)
            left, right = (self.text(hs.yielded(op.body, side)) for side in (0, 1))
            phase = f" {op.activation.data}" if op.activation else ""
            return f'{{-# RULES "{op.rule_name.data}"{phase} {variables}{left} = {right} #-}}'
        if not isinstance(op, hs.DefinitionOp):
            raise CompileError(f"Haskell cannot express '{op.name}'", op)
        name, lines = op.sym_name.data, list[str]()
        for mark in ("inline", "noinline"):
            if (value := op.attributes.get(f"hoopl.{mark}")) is not None:
                phase = f" {value.data}" if isinstance(value, StringAttr) else ""
                lines.append(f"{{-# {mark.upper()}{phase} {name} #-}}")
        if op.signature is not None:
            lines.append(self.signature(name, op.signature))
        head = " ".join(
            [name, *map(self.name, hs.parameters(op.body))] if op.signature else [name, self.binders(op.body)]
        )
        return "\n".join([*lines, f"{head.strip()} = {self.text(hs.yielded(op.body))}"])

    def signature(self, name: str, of: Attribute) -> str:
        """One that needs a class is only a comment, since the language has none."""
        variables = [each for each in _variables(of) if each not in self.scope]
        if any(each.startswith((COMPARED, SHOWN)) for each in variables):
            return f"{{- {name} :: {type_text(of)} -}}"
        self.scope.update(variables)
        quantifier = f"forall {' '.join(variables)}. " if variables else ""
        return f"{name} :: {quantifier}{type_text(of)}"

    def name(self, value: SSAValue) -> str:
        if value not in self.names:
            stem = value.name_hint if (value.name_hint or "").isidentifier() else "x"
            names = (f"{stem}{number or ''}" for number in count())
            self.names[value] = next(name for name in names if name not in self.taken)
            self.taken.add(self.names[value])
        return self.names[value]

    def binders(self, region: Region) -> str:
        words: list[str] = []
        for each in hs.parameters(region):
            is_sayable = each.type != hs.UNKNOWN and self.scope.issuperset(_variables(each.type))
            words.append(f"({self.name(each)} :: {type_text(each.type)})" if is_sayable else self.name(each))
        return " ".join(words)

    def text(self, value: SSAValue, least: int = _OPEN) -> str:
        """In parentheses if it binds less tightly than `least`."""
        text, precedence = (
            self.expression(value.owner) if isinstance(value.owner, Operation) else (self.name(value), _ATOM)
        )
        return text if precedence >= least else f"({text})"

    def expression(self, op: Operation) -> tuple[str, int]:
        match op:
            case hs.LiteralOp():
                number = op.value.value.data
                return (
                    (str(bool(number)), _ATOM)
                    if op.value.type == i1
                    else (str(number), _ATOM if number >= 0 else _OPEN)
                )
            case hs.GlobalOp():
                return op.symbol.string_value(), _ATOM
            case hs.BuiltinOp():
                name = op.function.data
                return name if name.isidentifier() else f"({name})", _ATOM
            case hs.LocalOp():
                return self.name(op.variable), _ATOM
            case hs.ApplyOp():
                return self.application(op.function, op.arguments)
            case hs.ListOp():
                return f"[{', '.join(map(self.text, op.elements))}]", _ATOM
            case hs.AnnotateOp():
                return f"({self.text(op.value, 0)} :: {type_text(op.result.type)})", _ATOM
            case hs.LambdaOp():
                return f"\\{self.binders(op.body)} -> {self.text(hs.yielded(op.body))}", _OPEN
            case hs.IfOp():
                condition, yes, no = map(self.text, (op.condition, *map(hs.yielded, op.regions)))
                return f"if {condition} then {yes} else {no}", _OPEN
            case hs.LetOp():
                return self.let(op), _OPEN
            case _:
                raise CompileError(f"Haskell cannot express '{op.name}'", op)

    def application(self, function: SSAValue, arguments: Sequence[SSAValue]) -> tuple[str, int]:
        name = function.owner.function.data if isinstance(function.owner, hs.BuiltinOp) else ""
        if name in FIXITIES and len(arguments) == 2 and not name.isidentifier():
            precedence, side = FIXITIES[name]
            left, right = (
                self.text(each, precedence + (side != which))
                for each, which in zip(arguments, ("left", "right"))
            )
            return f"{left} {name} {right}", precedence
        if (name, len(arguments)) in (("enumFrom", 1), ("enumFromTo", 2)):
            first, *last = map(self.text, arguments)
            return f"[{' '.join([first, '..', *last])}]", _ATOM
        if (name, len(arguments)) == ("negate", 1):
            return f"-{self.text(arguments[0], _APPLICATION)}", _OPEN
        first = arguments[0].owner if arguments else None
        if (name, len(arguments)) == ("flip", 2) and (operator := self.operator(first)) is not None:
            return f"({operator} {self.text(arguments[1], _APPLICATION)})", _ATOM
        return " ".join(
            [self.text(function, _APPLICATION), *(self.text(each, _ATOM) for each in arguments)]
        ), _APPLICATION

    def operator(self, op: object) -> str | None:
        """As a section spells it."""
        if isinstance(op, hs.BuiltinOp) and not op.function.data.isidentifier():
            return None if op.function.data == "-" else op.function.data
        return (
            f"`{self.expression(op)[0]}`" if isinstance(op, hs.BuiltinOp | hs.GlobalOp | hs.LocalOp) else None
        )

    def let(self, op: hs.LetOp) -> str:
        (inner,), (outer,), scope = hs.parameters(op.bound), hs.parameters(op.body), set(self.scope)
        name = self.names[outer] = self.name(inner)
        signature = "" if inner.type == hs.UNKNOWN else self.signature(name, inner.type)
        bound, self.scope = self.text(hs.yielded(op.bound)), scope
        separator = "; " if "::" in signature and not signature.startswith("{-") else " " * bool(signature)
        return f"let {signature}{separator}{name} = {bound} in {self.text(hs.yielded(op.body))}"
