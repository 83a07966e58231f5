"""The error that bad input gets, wherever it is found."""

from xdsl.dialects.builtin import FileLineColLoc
from xdsl.ir import Operation
from xdsl.utils.exceptions import DiagnosticException
from xdsl.utils.lexer import Location


class CompileError(DiagnosticException):
    """A fault in the user's input, at an op or at a place in a file."""

    def __init__(self, message: str, at: Operation | Location | None = None):
        super().__init__(message)
        self.at = at


def location_of(op: Operation) -> Location | None:
    """The place in a file that `op` carries, if it carries one."""
    loc = op.location
    if isinstance(loc, FileLineColLoc):
        return Location(loc.filename.data, loc.line.data, loc.column.data)
    return None
