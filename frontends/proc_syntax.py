"""Parses the procedure language of Hoopl's test client. docs/proc.md has the grammar.

Expressions come out in postfix order, so that no later step recurses on their depth.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn, TypeAlias, TypeVar

from xdsl.utils.lexer import Location

from ..semantics import CompileError
from ..semantics.proc_spelling import KEYWORDS, NAME

T = TypeVar("T")

PRECEDENCE = {"*": 3, "/": 3, "+": 2, "-": 2, "=": 1, "/=": 1, "<": 1, "<=": 1, ">": 1, ">=": 1}
_TOKEN = re.compile(rf"(?>\s|--.*)*+(?:(?P<name>{NAME})|(?P<number>\d\w*)|(\{{-|/=|<=|>=|\S|\Z))")
_COMMENT_MARK = re.compile(r"\{-|-\}")


class Token(NamedTuple):
    kind: str
    """`name`, `number`, `load` for `m[`, `end`, or else the text itself."""
    text: str
    offset: int


Expression: TypeAlias = list[Token]


class Statement(NamedTuple):
    start: Token
    kind: str
    """`assign`, `store`, `goto`, `if`, `call` or `ret`."""
    expressions: list[Expression]
    variables: list[Token]
    """Those that it assigns."""
    labels: list[Token]
    callee: Token | None = None


@dataclass
class Procedure:
    name: Token
    parameters: list[Token]
    blocks: list[tuple[Token, list[Statement]]] = field(default_factory=list[tuple[Token, list[Statement]]])


class Source:
    def __init__(self, text: str, name: str):
        self.text, self.name = text, name
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def locate(self, offset: int) -> Location:
        line = bisect_right(self._line_starts, offset)
        return Location(self.name, line, offset - self._line_starts[line - 1] + 1)

    def fail(self, token: Token, message: str) -> NoReturn:
        raise CompileError(message, self.locate(token.offset))


def _tokens(source: Source) -> Iterator[Token]:
    text, position = source.text, 0
    while match := _TOKEN.match(text, position):
        word, position = match[match.lastindex or 0], match.end()
        kind = match.lastgroup if match.lastgroup and word not in KEYWORDS else word or "end"
        token = Token(kind, word, position - len(word))
        if word == "{-":
            position = _skip_comment(source, token)
            continue
        yield token
        if not word:
            return


def _skip_comment(source: Source, start: Token) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(source.text, start.offset):
        depth += 1 if mark[0] == "{-" else -1
        if depth == 0:
            return mark.end()
    source.fail(start, "this comment is never closed by '-}'")


class Parser:
    def __init__(self, source: Source):
        self.source = source
        self.tokens = list(_tokens(source))
        self.tokens.append(self.tokens[-1])  # So that we can always look one ahead.
        self.position = 0

    def program(self) -> list[Procedure]:
        procedures = [self.procedure()]
        while self.peek() != "end":
            procedures.append(self.procedure())
        return procedures

    def procedure(self) -> Procedure:
        procedure = Procedure(self.expect("name", "a procedure"), self.tuple(self.variable))
        self.expect("{")
        while not procedure.blocks or not self.accept("}"):
            label = self.expect("name", "a label or '}'" if procedure.blocks else "a label")
            self.expect(":", f"':' after the label '{label.text}'")
            statements = [self.statement()]
            while statements[-1].kind in ("assign", "store"):
                statements.append(self.statement())
            procedure.blocks.append((label, statements))
        return procedure

    def statement(self) -> Statement:
        start = self.tokens[self.position]
        if self.accept_load():
            address = self.expression()
            self.expect("]")
            self.expect("=")
            return Statement(start, "store", [address, self.expression()], [], [])
        if start.kind == "name" and self.peek(1) != ":":
            self.position += 1
            self.expect("=")
            return Statement(start, "assign", [self.expression()], [start], [])
        if start.kind == "goto":
            return Statement(start, "goto", [], [], [self.goto()])
        if self.accept("if"):
            condition = self.expression()
            self.expect("then")
            then = self.goto()
            self.expect("else")
            return Statement(start, "if", [condition], [], [then, self.goto()])
        if self.accept("ret"):
            return Statement(start, "ret", self.tuple(self.expression), [], [])
        if start.kind == "(":
            results = self.tuple(self.variable)
            self.expect("=")
            callee = self.expect("name", "a procedure to call")
            return Statement(start, "call", self.tuple(self.expression), results, [self.goto()], callee)
        self.unexpected("a statement (a block ends with goto, if, ret or a call)")

    def expression(self) -> Expression:
        """By the shunting-yard method. `waiting` holds operators and open brackets."""
        output: Expression = []
        waiting: list[Token] = []
        while True:
            self.operand(output, waiting)
            while (precedence := PRECEDENCE.get(self.peek(), 0)) or waiting:
                while waiting and PRECEDENCE.get(waiting[-1].kind, 0) >= max(precedence, 1):
                    output.append(waiting.pop())
                if precedence or not waiting:
                    break
                bracket = waiting.pop()
                self.expect("]" if bracket.kind == "load" else ")")
                if bracket.kind == "load":
                    output.append(bracket)
            if not precedence:
                return output
            waiting.append(self.tokens[self.position])
            self.position += 1

    def operand(self, output: Expression, waiting: list[Token]) -> None:
        while True:
            token = self.tokens[self.position]
            if self.accept("("):
                waiting.append(token)
            elif self.accept_load():
                waiting.append(token._replace(kind="load"))
            elif token.kind == "-" and self.peek(1) == "number":
                output.append(Token("number", "-" + self.tokens[self.position + 1].text, token.offset))
                self.position += 2
                return
            elif token.kind in ("name", "number", "True", "False"):
                output.append(token)
                self.position += 1
                return
            else:
                self.unexpected("an expression")

    def goto(self) -> Token:
        self.expect("goto")
        return self.expect("name", "a label")

    def variable(self) -> Token:
        return self.expect("name", "a variable")

    def tuple(self, item: Callable[[], T]) -> list[T]:
        self.expect("(")
        items: list[T] = []
        while not self.accept(")"):
            if items:
                self.expect(",", "',' or ')'")
            items.append(item())
        return items

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead].kind

    def accept(self, kind: str) -> bool:
        found = self.tokens[self.position].kind == kind
        self.position += found
        return found

    def accept_load(self) -> bool:
        found = self.tokens[self.position].text == "m" and self.peek(1) == "["
        self.position += 2 * found
        return found

    def expect(self, kind: str, description: str = "") -> Token:
        if not self.accept(kind):
            self.unexpected(description or f"'{kind}'")
        return self.tokens[self.position - 1]

    def unexpected(self, wanted: str) -> NoReturn:
        token = self.tokens[self.position]
        self.source.fail(
            token, f"expected {wanted}, found {repr(token.text) if token.text else 'the end of the file'}"
        )
