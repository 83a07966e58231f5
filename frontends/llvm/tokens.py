"""The words of one line of LLVM's printed form, which is known to be valid."""

import re
from collections.abc import Callable, Container, Iterator
from typing import TypeVar

T = TypeVar("T")

_TOKEN = re.compile(r"""[%@!$c]?"[^"]*"|[%@!#]?[-+\w$.]+|\S""")
_ESCAPE = re.compile(rb"\\(\\|[0-9A-Fa-f]{2})")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class Unsupported(Exception):
    """Raised with the name of what we do not import. The module's reader adds the place."""


class Tokens:
    def __init__(self, line: str):
        self.words: list[str] = [*_TOKEN.findall(line), ""]
        self.at = 0

    @property
    def ahead(self) -> str:
        """The next word, or "" at the end."""
        return self.words[self.at]

    def take(self) -> str:
        self.at += 1
        return self.words[self.at - 1]

    def accept(self, word: str) -> bool:
        is_there = self.words[self.at] == word
        self.at += is_there
        return is_there

    def one_of(self, words: Container[str]) -> str | None:
        return self.take() if self.words[self.at] in words else None

    def all_of(self, words: Container[str]) -> list[str]:
        start = self.at
        while self.words[self.at] in words:
            self.at += 1
        return self.words[start : self.at]

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise Unsupported(f"'{self.ahead}'")

    def items(self, opener: str) -> Iterator[None]:
        """Stops at each item of a list in brackets."""
        self.expect(opener)
        while not self.accept(_CLOSERS[opener]):
            yield
            if self.ahead != _CLOSERS[opener]:
                self.expect(",")

    def within(self, read: Callable[[], T]) -> T:
        """One thing in parentheses."""
        self.expect("(")
        found = read()
        self.expect(")")
        return found

    def skip_parentheses(self) -> list[str]:
        """Gives the words that were in them, if any come next."""
        start, depth = self.at, 0
        while depth or (self.at == start and self.ahead == "("):
            depth += {"(": 1, ")": -1}.get(self.take(), 0)
        return self.words[start + 1 : max(start, self.at - 1)]


def unquote_bytes(word: str) -> bytes:
    data = word[word.index('"') + 1 : -1].encode()
    return _ESCAPE.sub(lambda found: b"\\" if found[1] == b"\\" else bytes([int(found[1], 16)]), data)


def unquote(word: str) -> str:
    """A string, or a name without its sigil."""
    if not word.endswith('"'):
        return word[1:]
    try:
        return unquote_bytes(word).decode()
    except UnicodeDecodeError:
        raise Unsupported(f"a name or a string that is not UTF-8, {word}") from None
