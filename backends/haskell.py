"""Writes a program of the functional language, in any of its phases, as Haskell that reads back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr, i1
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.utils.target import Target

from ..dialects import hs, rules
from ..dialects.phase_names import FUNCTIONAL
from ..semantics import CompileError, raw
from ..semantics.hs_prelude import COMPARED, FIXITIES, KEYWORDS, OTHER_KEYWORDS, PRELUDE, SHOWN, type_text
from ..semantics.names import Names

_OPEN, _APPLICATION, _ATOM = -1, 10, 11
"""Precedences: of what runs on, such as a lambda, and of what binds tighter than any operator."""


@dataclass(frozen=True)
class HaskellTarget(Target):
    name = "hs"
    takes = FUNCTIONAL

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        output.write(haskell_text(module))


def haskell_text(module: ModuleOp) -> str:
    """A module in a functional phase, as source."""
    aliases = {
        op.sym_name.data: name for op in module.ops if isinstance(op, hs.FunctionOp) and (name := _alias(op))
    }
    symbols, taken = dict[str, str](), Names((*KEYWORDS, *OTHER_KEYWORDS, *PRELUDE), separator="")
    names = (op.sym_name.data for op in module.ops if isinstance(op, hs.DefinitionOp | hs.FunctionOp))
    for name in sorted(names, key=lambda name: "." in name):  # Those of the source choose first.
        symbols[name] = taken.fresh(re.sub(r"[^\w']", "_", name))
    symbols.update(
        (name, symbols[alias.string_value()] if isinstance(alias, SymbolRefAttr) else alias.data)
        for name, alias in aliases.items()
    )
    shown = (op for op in module.ops if not (isinstance(op, hs.FunctionOp) and op.sym_name.data in aliases))
    parts = dict.fromkeys(_Writer(symbols, taken).top_level(op) for op in shown)
    return "\n\n".join(["{-# LANGUAGE ScopedTypeVariables #-}", *parts]) + "\n"


def _alias(function: hs.FunctionOp) -> StringAttr | SymbolRefAttr | None:
    """What a function that lifting has added only stands for: one of the prelude's, or a definition."""
    first, *rest = function.body.ops
    is_forwarding = len(rest) == 1 and tuple(first.operands) == function.body.block.args
    if not is_forwarding or ".all." not in function.sym_name.data:
        return function.builtin
    return (
        first.function
        if isinstance(first, hs.PrimitiveOp)
        else first.callee
        if isinstance(first, hs.CallOp)
        else function.builtin
    )


def _variables(of: Attribute) -> list[str]:
    return [each.letter.data for each in hs.type_variables(of)]


class _Writer:
    def __init__(self, symbols: Mapping[str, str], taken: Iterable[str]):
        self.symbols, self.taken = symbols, Names(taken, separator="")
        self.names: dict[SSAValue, str] = {}
        self.scope: set[str] = set()
        """The type variables that an annotation can name."""

    def top_level(self, op: Operation) -> str:
        if isinstance(op, hs.RuleOp | rules.RuleOp):
            return self.rule(op)
        if not isinstance(op, hs.DefinitionOp | hs.FunctionOp):
            raise CompileError(f"Haskell cannot express '{op.name}'", op)
        name, lines = self.symbols[op.sym_name.data], list[str]()
        for mark in ("inline", "noinline"):
            if (value := op.attributes.get(f"hoopl.{mark}")) is not None:
                phase = f" {value.data}" if isinstance(value, StringAttr) else ""
                lines.append(f"{{-# {mark.upper()}{phase} {name} #-}}")
        of = (
            op.signature
            if isinstance(op, hs.DefinitionOp)
            else hs.arrows(op.body.block.arg_types, hs.yielded(op.body).type)
        )
        if of is not None:
            lines.append(self.signature(name, of))
        parameters = " ".join(map(self.name, hs.parameters(op.body))) if of else self.binders(op.body)
        return "\n".join([*lines, f"{name} {parameters}".strip() + f" = {self.body(op.body)}"])

    def rule(self, op: hs.RuleOp | rules.RuleOp) -> str:
        variables = "".join(f"forall {each}. " for each in [self.binders(op.body)] if each)
        if isinstance(op, hs.RuleOp):
            left, right = (self.text(hs.yielded(op.body, side)) for side in (0, 1))
        else:
            sections = op.sections()
            left = self.text(sections.left[-1].results[0])
            right = self.shared(sections.right, sections.results[0])
        phase = f" {op.activation.data}" if op.activation else ""
        return f'{{-# RULES "{op.rule_name.data}"{phase} {variables}{left} = {right} #-}}'

    def body(self, region: Region) -> str:
        *ops, last = region.ops
        return self.shared(ops, next(iter(last.operands), None))

    def shared(self, ops: Sequence[Operation], result: SSAValue | None) -> str:
        """With a `let` for each value that is not used just once, and beside its definition."""
        lets = ""
        for op in ops:
            if not op.results:
                lets += f"let {self.taken.fresh('unused')} = {self.expression(op)[0]} in "
                continue
            users = raw.users(value := op.results[0])
            is_atom = isinstance(op, hs.LiteralOp | hs.ClosureOp) and all(map(self.bare_name, op.operands))
            if not is_atom and [user.parent for user in users] != [op.parent]:
                bound = self.text(value)
                lets += f"let {self.name(value)} = {bound} in "
        return lets + ("False" if result is None else self.text(result))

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
            stem = value.name_hint if value.name_hint and value.name_hint.isidentifier() else "x"
            self.names[value] = self.taken.fresh(stem)
        return self.names[value]

    def binders(self, region: Region) -> str:
        words: list[str] = []
        for each in hs.parameters(region):
            is_sayable = each.type != hs.UNKNOWN and self.scope.issuperset(_variables(each.type))
            words.append(f"({self.name(each)} :: {type_text(each.type)})" if is_sayable else self.name(each))
        return " ".join(words)

    def text(self, value: SSAValue, least: int = _OPEN) -> str:
        """In parentheses if it binds less tightly than `least`."""
        op = None if value in self.names else value.owner
        text, precedence = self.expression(op) if isinstance(op, Operation) else (self.name(value), _ATOM)
        return text if precedence >= least else f"({text})"

    def function(self, op: object) -> str | None:
        """The name of the top-level function that it gives its operands to."""
        match op:
            case hs.BuiltinOp() | hs.PrimitiveOp():
                return op.function.data
            case hs.GlobalOp():
                return self.symbols.get(op.symbol.string_value(), op.symbol.string_value())
            case hs.CallOp() | hs.ClosureOp():
                return self.symbols[op.callee.string_value()]
            case _:
                return None

    def bare_name(self, value: SSAValue) -> str | None:
        """If it is nothing but a name."""
        if isinstance(op := value.owner, hs.LocalOp):
            return self.name(op.variable)
        return self.names.get(value) or (
            None if not isinstance(op, Operation) or op.operands else self.function(op)
        )

    def expression(self, op: Operation) -> tuple[str, int]:
        if (name := self.function(op)) is not None:
            return self.application(name, op.operands)
        match op:
            case hs.LiteralOp():
                number = op.value.value.data
                return (
                    (str(bool(number)), _ATOM)
                    if op.value.type == i1
                    else (str(number), _ATOM if number >= 0 else _OPEN)
                )
            case hs.LocalOp():
                return self.name(op.variable), _ATOM
            case hs.ApplyOp():
                if (name := self.bare_name(op.function)) is not None:
                    return self.application(name, op.arguments)
                return self.juxtaposed(self.text(op.function, _APPLICATION), op.arguments)
            case hs.ListOp():
                return f"[{', '.join(map(self.text, op.elements))}]", _ATOM
            case hs.AnnotateOp():
                return f"({self.text(op.value, 0)} :: {type_text(op.stated)})", _ATOM
            case hs.LambdaOp():
                return f"\\{self.binders(op.body)} -> {self.body(op.body)}", _OPEN
            case hs.IfOp():
                condition, yes, no = self.text(op.condition), *map(self.body, op.regions)
                return f"if {condition} then {yes} else {no}", _OPEN
            case hs.LetOp():
                return self.let(op), _OPEN
            case _:
                raise CompileError(f"Haskell cannot express '{op.name}'", op)

    def application(self, name: str, arguments: Sequence[SSAValue]) -> tuple[str, int]:
        is_operator = name in FIXITIES and not name.isidentifier()
        if is_operator and len(arguments) == 2:
            precedence, side = FIXITIES[name]
            left, right = (
                self.text(each, precedence + (side != which))
                for each, which in zip(arguments, ("left", "right"))
            )
            return f"{left} {name} {right}", precedence
        if (name, len(arguments)) in (("enumFrom", 1), ("enumFromTo", 2)):
            first, *last = (self.text(each, 0) for each in arguments)
            return f"[{' '.join([first, '..', *last])}]", _ATOM
        if (name, len(arguments)) == ("negate", 1):
            return f"-{self.text(arguments[0], _APPLICATION)}", _OPEN
        if (name, len(arguments)) == ("flip", 2) and (inner := self.bare_name(arguments[0])) not in (
            None,
            "-",
        ):
            operator = inner if inner in FIXITIES and not inner.isidentifier() else f"`{inner}`"
            return f"({operator} {self.text(arguments[1], _APPLICATION)})", _ATOM
        return self.juxtaposed(f"({name})" if is_operator else name, arguments)

    def juxtaposed(self, function: str, arguments: Sequence[SSAValue]) -> tuple[str, int]:
        words = [function, *(self.text(each, _ATOM) for each in arguments)]
        return " ".join(words), _APPLICATION if arguments else _ATOM

    def let(self, op: hs.LetOp) -> str:
        (inner,), (outer,), scope = hs.parameters(op.bound), hs.parameters(op.body), set(self.scope)
        name = self.names[outer] = self.name(inner)
        signature = "" if inner.type == hs.UNKNOWN else self.signature(name, inner.type)
        bound, self.scope = self.text(hs.yielded(op.bound)), scope
        separator = "; " if "::" in signature and not signature.startswith("{-") else " " * bool(signature)
        return f"let {signature}{separator}{name} = {bound} in {self.text(hs.yielded(op.body))}"
