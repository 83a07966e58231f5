"""The front end for `.hs`: parses a file, and builds its definitions and rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import IO, Any

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer as LarkLexer
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr
from xdsl.ir import Attribute, Operation
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.frontend import Frontend

from ...dialects import hs
from ...dialects.rules import Activation
from ...semantics import CompileError
from ...semantics.collection import collection_paused
from ...semantics.hs_phases import PARSED, Parsed, Program
from ...semantics.phases import set_phase
from ..text import BYTE_ORDER_MARK, decode
from .expressions import Builder
from .lexer import Lexer, outside


@dataclass(frozen=True)
class HaskellFrontend(Frontend):
    name = "hs"

    def parse(self, ctx: Context, input: IO[bytes], input_name: str = "input") -> ModuleOp:
        return parse_haskell(decode(input.read(), input_name), input_name).module


class _Tokens(LarkLexer):
    def __init__(self, configuration: object):
        pass

    def lex(self, lexer: Any) -> Iterator[Token]:  # pyright: ignore[reportIncompatibleMethodOverride]
        return iter([*lexer.tokens()])  # First, since it knows the names of more of what we refuse.


@cache
def _parser() -> Any:
    grammar = files(__package__ or "").joinpath("grammar.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", lexer=_Tokens, propagate_positions=True)


@collection_paused()
def parse_haskell(text: str, name: str = "input") -> Program[Parsed]:
    """A program in the phase `parsed`, whose `module` passes take. `name` is the file in locations."""
    lexer = Lexer(text.removeprefix(BYTE_ORDER_MARK), name)
    try:
        nodes = _parser().parse(lexer).children
        builder = Builder(name, {str(node.children[0]) for node in nodes if node.data == "equation"})
        module = ModuleOp(
            [*_definitions(builder, nodes), *(_rule(builder, n) for n in nodes if n.data == "rule")]
        )
    except UnexpectedToken as error:
        raise _unexpected(error, lexer) from None
    except RecursionError:
        raise CompileError("the nesting is too deep") from None
    set_phase(module, PARSED.name)
    return Program(module, Parsed)


def _unexpected(error: UnexpectedToken, lexer: Lexer) -> CompileError:
    token, expected = error.token, error.accepts or error.expected
    wants_name = "NAME" in expected and "NUMBER" not in expected and "CONSTRUCTOR" not in expected
    constructs = {
        "_COMMA": "a tuple" if {"_RPAREN", "_COLONS"} & {*expected} else None,
        "OPERATOR": "an infix definition" if "_EQUALS" in expected and "NUMBER" not in expected else None,
        "_LPAREN": "the definition of an operator" if "STRING" in expected else None,
        "_DOTS": "a range with a step",
        "_COLON": "the constructor ':'",
        **dict.fromkeys(("NUMBER", "CONSTRUCTOR", "_LSQUARE"), "a pattern" if wants_name else None),
    }
    if "_ARROW" in expected and "NAME" not in expected and token.type in ("NAME", "CONSTRUCTOR", "_LSQUARE"):
        return outside("a type with arguments", lexer.place(token))
    if construct := constructs.get(token.type):
        return outside(construct, lexer.place(token))
    found = {"_END": "this declaration ends too soon", "_SEMI": "the binding before this ends too soon"}
    return CompileError(found.get(token.type, f"unexpected '{token}'"), lexer.place(token))


def _activation(builder: Builder, node: Any) -> StringAttr | None:
    if node is None:
        return None
    try:
        Activation.parse(text := "".join(node.children[0].split()))
    except VerifyException as error:
        raise CompileError(str(error), builder.place(node)) from None
    return StringAttr(text)


def _definitions(builder: Builder, nodes: list[Any]) -> Iterator[Operation]:
    equations, signatures = builder.declarations(nodes)
    marks: dict[str, dict[str, Attribute]] = {}
    for kind, activation, name in (node.children for node in nodes if node.data == "mark"):
        if name not in equations or name in marks:
            raise CompileError(f"'{name}' needs an equation, and at most one pragma", builder.place(name))
        marks[name] = {f"hoopl.{kind.lower()}": _activation(builder, activation) or UnitAttr()}
    for name, *binders, body in (node.children for node in equations.values()):
        properties: dict[str, Attribute] = {"sym_name": StringAttr(str(name))}
        if name in signatures:
            properties["signature"] = builder.type(signatures[name])
        regions = [builder.region(binders, body)]
        op = hs.DefinitionOp.create(properties=properties, attributes=marks.get(name, {}), regions=regions)
        yield builder.located(op, name)


def _rule(builder: Builder, node: Any) -> Operation:
    name, activation, binders, left, right = node.children
    body = builder.region(binders.children if binders else [], left, right)
    if not isinstance(hs.head_of(hs.yielded(body)), hs.GlobalOp | hs.BuiltinOp):
        raise CompileError(
            f"the left side of the rule {name} must apply a top-level function", builder.place(left)
        )
    last = hs.yielded(body).owner
    on_left = {id(inner) for op in takewhile(lambda op: op is not last, body.ops) for inner in op.walk()}
    for binder, variable in zip(binders.children if binders else [], hs.parameters(body)):
        if not any(id(use.operation) in on_left for use in variable.uses):
            raise CompileError(
                f"'{binder.children[0]}' is not on the left side of the rule {name}", builder.place(binder)
            )
    properties: dict[str, Attribute] = {"rule_name": StringAttr(name[1:-1])}
    if (active := _activation(builder, activation)) is not None:
        properties["activation"] = active
    return builder.located(hs.RuleOp.create(properties=properties, regions=[body]), name)
