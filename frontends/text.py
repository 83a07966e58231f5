"""Source files as text."""

from io import BytesIO, TextIOWrapper

from xdsl.utils.lexer import Location

from ..semantics import CompileError

BYTE_ORDER_MARK = "\ufeff"
"""Each parser drops it, since `Path.read_text` leaves it in."""


def decode(data: bytes, name: str) -> str:
    try:
        return TextIOWrapper(BytesIO(data), "utf-8").read()
    except UnicodeDecodeError as error:
        lines = error.object[: error.start].split(b"\n")
        raise CompileError(
            "the file is not UTF-8 text", Location(name, len(lines), len(lines[-1]) + 1)
        ) from None
