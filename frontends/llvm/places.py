"""What the debug information says: where an instruction is in the source, and what a variable is called."""

import re
from functools import cache

from xdsl.dialects.builtin import UNKNOWN_LOC, FileLineColLoc, IntAttr, LocationAttr, StringAttr

from ...semantics import raw
from .tokens import unquote_bytes

_LOCATION = re.compile(r"DILocation\(line: (\d+)(?:, column: (\d+))?, scope: !(\d+)")
_STRING = r'"[^"]*"'


@cache
def _number(digits: str | None) -> IntAttr:
    return IntAttr(int(digits or 0))


class Places:
    def __init__(self) -> None:
        self.nodes: dict[str, str] = {}
        """The text of each node of metadata, by its number."""
        self._files: dict[str, StringAttr | None] = {}

    def location(self, number: str) -> LocationAttr:
        """Of a `DILocation`, or of the first line of a function or a global."""
        text = self.nodes[number]
        if found := _LOCATION.search(text):
            line, column, scope = found.groups()
        else:
            scope = self._field(number, "var", r"!\d+")[1:] or number
            line, column = self._field(scope, "line", r"\d+"), "1"
        if scope not in self._files:
            self._files[scope] = self._file(scope)
        if (file := self._files[scope]) is None or line in ("", "0"):
            return UNKNOWN_LOC
        return raw.attribute(FileLineColLoc, filename=file, line=_number(line), column=_number(column))

    def name(self, variable: str) -> str:
        return self._field(variable, "name", _STRING)[1:-1]

    def _file(self, scope: str) -> StringAttr | None:
        file = self._field(scope, "file", r"!\d+")[1:]
        name = file and self._field(file, "filename", _STRING)
        return StringAttr(unquote_bytes(name).decode(errors="replace")) if name else None

    def _field(self, number: str, name: str, pattern: str) -> str:
        found = re.search(rf"[( ]{name}: ({pattern})", self.nodes.get(number, ""))
        return found[1] if found else ""
