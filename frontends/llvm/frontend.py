"""The front ends for `.ll` and `.bc`."""

# pyright: basic

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from llvmlite import binding
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.frontend import Frontend
from xdsl.utils.lexer import Location

from ...semantics import CompileError
from ...semantics.collection import collection_paused
from ...semantics.isolation import in_llvm
from ..text import BYTE_ORDER_MARK, decode
from .module import ModuleReader

# Otherwise LLVM verifies a module with debug information as it parses, and aborts if that is not valid.
binding.set_option("", "-disable-auto-upgrade-debug-info")


@dataclass(frozen=True)
class LLFrontend(Frontend):
    name = "ll"

    def parse(self, ctx: Context, input: IO[bytes], input_name: str = "input") -> ModuleOp:
        return parse_llvm(decode(input.read(), input_name), input_name)


@dataclass(frozen=True)
class BCFrontend(Frontend):
    name = "bc"

    def parse(self, ctx: Context, input: IO[bytes], input_name: str = "input") -> ModuleOp:
        return parse_llvm(input.read(), input_name)


@collection_paused()
def parse_llvm(source: str | bytes, name: str = "input") -> ModuleOp:
    """Import LLVM's text, or its bitcode."""
    source = source.removeprefix(BYTE_ORDER_MARK) if isinstance(source, str) else source
    if isinstance(source, str) and (at := source.find("\0")) >= 0:  # LLVM would stop there in silence.
        lines = source[:at].split("\n")
        raise CompileError("the text holds a NUL", Location(name, len(lines), len(lines[-1]) + 1))
    return ModuleReader().read(in_llvm(lambda: _regular_text(source, name)))


def _regular_text(source: str | bytes, name: str) -> str:
    parse: Callable[..., Any] = binding.parse_assembly if isinstance(source, str) else binding.parse_bitcode
    try:
        module = parse(source, binding.create_context())  # A shared context would rename structs.
        module.verify()
        return str(module)
    except (RuntimeError, UnicodeDecodeError) as error:
        message = (
            error.object.decode(errors="replace") if isinstance(error, UnicodeDecodeError) else str(error)
        )
        if found := re.search(r"<string>:(\d+):(\d+): error: (.*)", message):
            raise CompileError(found[3], Location(name, int(found[1]), int(found[2]))) from None
        raise CompileError(f"LLVM rejects this module: {' '.join(message.split())[:400]}") from None
