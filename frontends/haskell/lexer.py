"""Splits Haskell into tokens, marks its layout, and refuses what is outside the subset by name."""

import re
from collections.abc import Generator, Iterator

from lark import Token
from xdsl.utils.lexer import Location

from ...semantics import CompileError
from ...semantics.hs_prelude import KEYWORDS, OTHER_KEYWORDS

MAX_TOKENS = 100_000
_SYMBOL = r"[!#$%&*+./<=>?@\\^|~:-]"
_TOKEN = re.compile(
    rf"""(?P<space>\s+|--+(?!{_SYMBOL}).*)|(?P<pragma>\{{-\#\s*\w*)|(?P<close>\#-\}})|(?P<comment>\{{-)
    |(?P<fraction>\d+(?:\.\d|[eE][-+]?\d))|(?P<NUMBER>0[xX][\da-fA-F]+|0[oO][0-7]+|\d+)|(?P<STRING>"[^"\n]*")
    |(?P<word>[^\W\d][\w']*)|`(?P<OPERATOR>[^\W\d][\w']*)`|(?P<symbol>{_SYMBOL}+)|(?P<other>.)""",
    re.VERBOSE,
)
_ACTIVATION = re.compile(r"\s*(\[\s*~?\s*\d*\s*\])")
_HEADER = re.compile(r"module\s+Main\s*(\(\s*main\s*\)\s*)?where|default\s*\(\s*Int\s*\)")
_FIXED = {
    **{word: f"_{word.upper()}" for word in KEYWORDS},
    **dict(
        zip(
            [",", ";", "::", ":", "=", ".", "..", "->", "\\"],
            ["_COMMA", "_SEMI", "_COLONS", "_COLON", "_EQUALS", "_DOT", "_DOTS", "_ARROW", "_LAMBDA"],
        )
    ),
    **{"(": "_LPAREN", ")": "_RPAREN", "[": "_LSQUARE", "]": "_RSQUARE", "-": "MINUS"},
}
_REFUSED = {
    **{word: f"'{word}'" for word in OTHER_KEYWORDS},
    **{"|": "a guard or a list comprehension", "<-": "a generator", "=>": "a class constraint"},
    **{
        "@": "an as-pattern or a type application",
        "'": "a character",
        '"': "a string",
        "{": "a brace",
        "!": "a bang pattern",
    },
}


def outside(construct: str, at: Location) -> CompileError:
    return CompileError(f"{construct} is outside the subset of Haskell that we read", at)


class Lexer:
    def __init__(self, text: str, name: str):
        self.text, self.name = text.expandtabs(8), name
        self.at, self.line, self.line_start = 0, 1, 0

    def place(self, token: Token) -> Location:
        return Location(self.name, token.line or 1, token.column or 1)

    def tokens(self) -> Iterator[Token]:
        """A declaration starts a line, and a binding of a `let` starts in the column of the first."""
        lets: list[int | None] = []
        previous, margin, length = None, 0, 0
        for token in self._words():
            is_new_line = previous is None or token.line != previous.line
            if token.type == "close":
                margin = 0  # What follows a pragma starts a declaration.
                continue
            is_pragma = token.type in ("STRING", "MARK")
            if token.type == "MARK" and lets:
                raise outside("a pragma in a 'let'", self.place(token))
            if is_pragma or not margin or (is_new_line and (token.column or 0) <= margin):
                if previous is not None:
                    yield Token.new_borrow_pos("_END", "", previous)
                lets.clear()
                length = 0
                margin = 1 if is_pragma else token.column or 1
            elif lets and lets[-1] is None:
                lets[-1] = token.column
            elif token.type == "_IN":
                del lets[-1:]
            elif lets and is_new_line and token.column == lets[-1] and previous and previous.type != "_SEMI":
                yield Token.new_borrow_pos("_SEMI", "", token)
            if (length := length + 1) > MAX_TOKENS:
                raise CompileError(f"a declaration has at most {MAX_TOKENS:,} tokens", self.place(token))
            lets += [None] * (token.type == "_LET")
            yield (previous := token)
        if previous is not None:
            yield Token.new_borrow_pos("_END", "", previous)

    def _words(self) -> Iterator[Token]:
        pragma = None
        while found := _HEADER.match(self.text, self.at) or _TOKEN.match(self.text, self.at):
            kind = found.lastgroup or "space"
            token = self._take(kind, found)
            if kind == "comment":
                self._skip_comment(token)
            elif kind == "pragma":
                pragma = yield from self._pragma(token)
            elif kind == "close" and pragma:
                pragma = None
                yield token
            elif kind == "STRING" and pragma == "RULES":
                yield token
                yield from self._activation()
            elif kind != "space":
                yield self._classified(token)
        if pragma:
            raise CompileError("this pragma has no '#-}'", Location(self.name, self.line, 1))

    def _take(self, kind: str, found: re.Match[str]) -> Token:
        token = Token(kind, found[found.lastindex or 0], line=self.line, column=self.at - self.line_start + 1)
        self._advance(found.end())
        return token

    def _advance(self, end: int) -> None:
        if (last := self.text.rfind("\n", self.at, end)) >= 0:
            self.line, self.line_start = self.line + self.text.count("\n", self.at, end), last + 1
        self.at = end

    def _skip_comment(self, start: Token) -> None:
        depth = 1
        for found in re.compile(r"\{-|-\}").finditer(self.text, self.at):
            if not (depth := depth + (1 if found[0] == "{-" else -1)):
                return self._advance(found.end())
        raise CompileError("this comment has no '-}'", self.place(start))

    def _pragma(self, token: Token) -> Generator[Token, None, str | None]:
        """Gives its name, unless it is over."""
        name, start = token[3:].strip().upper(), self.at
        if name in ("INLINE", "NOINLINE"):
            yield token.update("MARK", name)
            yield from self._activation()
        elif name in ("LANGUAGE", "OPTIONS_GHC"):
            self._skip_comment(token)
            for word in re.findall(r"\w+", self.text[start : self.at]) if name == "LANGUAGE" else ():
                if word != "ScopedTypeVariables":
                    raise outside(f"the extension {word}", self.place(token))
            return None
        elif name != "RULES":
            raise outside(f"the pragma {name}", self.place(token))
        return name

    def _activation(self) -> Iterator[Token]:
        if found := _ACTIVATION.match(self.text, self.at):
            yield self._take("ACTIVATION", found)

    def _classified(self, token: Token) -> Token:
        if token.type in ("STRING", "fraction"):
            raise outside("a string" if token.type == "STRING" else "a fractional number", self.place(token))
        if token.type in ("NUMBER", "OPERATOR"):
            return token
        if token in _REFUSED:
            raise outside(_REFUSED[token], self.place(token))
        if token in _FIXED:
            return token.update(_FIXED[token])
        if token.type not in ("word", "symbol"):
            raise CompileError(f"unexpected '{token}'", self.place(token))
        return token.update(
            "OPERATOR" if token.type == "symbol" else "CONSTRUCTOR" if token[0].isupper() else "NAME"
        )
