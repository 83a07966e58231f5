"""Reads the top level of a module: its globals, aliases and the headers of its functions."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    ArrayAttr,
    FileLineColLoc,
    IntegerAttr,
    ModuleOp,
    StringAttr,
    UnitAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, Region
from xdsl.utils.lexer import Location

from ...dialects import hoopl_llvm
from ...dialects.hoopl_llvm import VISIBILITIES
from ...semantics import CompileError
from .attributes import attribute_lists, read_convention, read_parameter_attributes
from .bodies import Bodies
from .scope import Scope
from .tokens import Tokens, Unsupported, unquote
from .types import POINTER

_LINKAGES = {
    *("private", "internal", "available_externally", "linkonce", "weak", "common", "appending"),
    *("extern_weak", "linkonce_odr", "weak_odr", "external"),
}
_LINKER_HINTS = {"dso_local", "unnamed_addr", "local_unnamed_addr"}
_DEFINITION = re.compile(r'(%(?:[-\w$.]+|"[^"]*")) = type (.*)')


class _Function(NamedTuple):
    op: llvm.FuncOp
    name: str
    """As the text spells it."""
    parameters: dict[str, Attribute]
    lines: list[str]


class ModuleReader:
    def __init__(self) -> None:
        self.scope, self.attributes = Scope(), dict[str, Attribute]()
        self.bodies = Bodies(self.scope)
        self.symbol = ""
        """The one that is being read."""

    def read(self, text: str) -> ModuleOp:
        try:
            symbols = list(self.sort_lines(iter(text.split("\n"))))
            self.scope.aliases.update(
                unquote(line.partition(" = ")[0]) for line, _ in symbols if _is_alias(line)
            )
            headers = [
                each for line, body in symbols if line[0] != "@" and (each := self.function(line, body))
            ]
            ops = [self.global_(Tokens(line)) for line, _ in symbols if line[0] == "@"]
            for op, name, parameters, lines in (each for each in headers if each.lines):
                self.symbol, self.bodies.location = name, op.location
                self.bodies.read(name, parameters, lines).move_blocks(op.body)
                op.attributes.update((mark, UnitAttr()) for mark in self.bodies.marks)
        except Unsupported as feature:
            at = self.bodies.location
            place = (
                Location(at.filename.data, at.line.data, at.column.data)
                if isinstance(at, FileLineColLoc)
                else None
            )
            raise CompileError(
                f"{feature} is not supported" + f", in {self.symbol}" * bool(self.symbol), place
            ) from None
        ops += (each.op for each in headers)
        return ModuleOp(ops, self.attributes)

    def sort_lines(self, lines: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
        """Note what other lines refer to, and give the line of each symbol with those of its body."""
        scope = self.scope
        for line in lines:
            if line[:1] == "!":
                number, _, node = line.partition(" = ")
                scope.places.nodes[number[1:]] = node
            elif line[:1] == "@" or line.startswith("declare "):
                yield line, []
            elif line.startswith("define "):
                yield line, list(takewhile("}".__ne__, lines))
            elif found := _DEFINITION.match(line):
                scope.types.definitions[found[1]] = found[2]
            elif line.startswith("attributes "):
                _, name, _, group = line.split(" ", 3)
                scope.group_texts[name] = group[1:-1]
            elif line.startswith("target "):
                self.target(*line.removeprefix("target ").split(" = "))
            elif line.startswith("module asm"):
                raise Unsupported("assembly outside a function ('module asm')")

    def target(self, key: str, quoted: str) -> None:
        parts = unquote(quoted).split("-")
        if key == "datalayout" and any(
            part == "E" or re.match(r"p0?:(?!64)|[AP][1-9]", part) for part in parts
        ):
            raise Unsupported("a target that is big-endian, or whose pointers do not have 64 bits,")
        self.attributes["llvm.data_layout" if key == "datalayout" else "llvm.target_triple"] = StringAttr(
            unquote(quoted)
        )

    def linkage(self, tokens: Tokens) -> dict[str, Attribute]:
        linkage, _ = tokens.one_of(_LINKAGES) or "external", tokens.all_of(_LINKER_HINTS)
        visibility = VISIBILITIES.get(tokens.one_of(VISIBILITIES) or "", 0)
        if word := tokens.one_of(("dllimport", "dllexport")):
            raise Unsupported(f"'{word}'")
        return {"linkage": llvm.LinkageAttr(linkage), "visibility_": IntegerAttr(visibility, i64)}

    def trailer(self, tokens: Tokens) -> dict[str, Attribute]:
        """What may follow a global's value or a function's attributes. A comdat follows from the linkage."""
        found: dict[str, Attribute] = {}
        while (word := tokens.take()) not in ("", "{"):
            if word == "section":
                found["section"] = StringAttr(unquote(tokens.take()))
            elif word == "align":
                found["alignment"] = IntegerAttr(int(tokens.take()), i64)
            elif word == "comdat":
                tokens.skip_parentheses()
            elif word[0] == "!":
                self.metadata(word, tokens)
            elif word != ",":
                raise Unsupported(
                    "exception handling 'personality'" if word == "personality" else f"'{word}'"
                )
        return found

    def metadata(self, kind: str, tokens: Tokens) -> None:
        node = tokens.take()
        if kind == "!dbg":
            self.bodies.location = self.scope.places.location(node[1:])

    def global_(self, tokens: Tokens) -> Operation:
        self.symbol, self.bodies.location, _ = tokens.take(), UNKNOWN_LOC, tokens.take()
        scope, properties = self.scope, {"sym_name": StringAttr(unquote(self.symbol)), **self.linkage(tokens)}
        if tokens.accept("thread_local"):
            tokens.skip_parentheses()
            properties["thread_local_"] = UnitAttr()
        tokens.all_of(_LINKER_HINTS)
        space = int(tokens.within(tokens.take)) if tokens.accept("addrspace") else 0
        kind = tokens.take()
        if kind not in ("global", "constant", "alias") or (kind == "alias" and "thread_local_" in properties):
            raise Unsupported(f"'{kind}'" if kind != "alias" else "a thread-local alias")
        of = scope.types.read(tokens)
        if kind == "alias":
            properties["alias_type"] = scope.types.read_function(tokens, of) if tokens.ahead == "(" else of
            tokens.expect(",")
            tokens.accept("ptr")
            properties["value"] = scope.constants.read(tokens, POINTER)
            return hoopl_llvm.AliasOp.create(properties=properties | self.trailer(tokens))
        if tokens.ahead not in ("", ","):
            properties["value"] = scope.constants.read(tokens, of)
        properties |= {"global_type": of, "addr_space": IntegerAttr(space, i32), **self.trailer(tokens)}
        properties |= {"constant": UnitAttr()} if kind == "constant" else {}
        return llvm.GlobalOp.create(properties=properties, regions=[Region()], location=self.bodies.location)

    def function(self, line: str, body: list[str]) -> _Function | None:
        tokens, types, self.bodies.location = Tokens(line), self.scope.types, UNKNOWN_LOC
        self.symbol = next(word for word in tokens.words if word[0] == "@")
        name, _ = unquote(self.symbol), tokens.take()
        while tokens.ahead[0] == "!":
            self.metadata(tokens.take(), tokens)
        if name.startswith("llvm."):  # An intrinsic needs no declaration of ours.
            self.scope.intrinsics[name] = tokens.words[-2]
            return None
        properties = {"sym_name": StringAttr(name), **self.linkage(tokens), "CConv": read_convention(tokens)}
        result_attributes = read_parameter_attributes(tokens, types)
        result = types.read(tokens)
        _ = tokens.take()
        parameters, attributes, is_variadic = dict[str, Attribute](), [], False
        for _ in tokens.items("("):
            if not (is_variadic := tokens.accept("...")):
                of = types.read(tokens)
                attributes.append(read_parameter_attributes(tokens, types))
                parameters[tokens.take() if body else str(len(parameters))] = of
        tokens.all_of(_LINKER_HINTS)
        group = self.scope.group(tokens.take() if tokens.ahead[:1] == "#" else "")
        signature = llvm.LLVMFunctionType([*parameters.values()], result, is_variadic)
        self.scope.functions[name] = signature, group
        properties |= {"function_type": signature, **attribute_lists(result_attributes, attributes)}
        # At -O0, clang marks every function with both.
        if "noinline" in group.words and "optnone" not in group.words:
            properties["no_inline"] = UnitAttr()
        if group.passthrough:
            properties["passthrough"] = ArrayAttr(group.passthrough)
        extras = self.trailer(tokens)
        if not body and group.only_reads:
            extras[hoopl_llvm.EFFECTS] = StringAttr("none" if group.is_pure else "reads")
        op = llvm.FuncOp.create(
            properties=properties, attributes=extras, regions=[Region()], location=self.bodies.location
        )
        return _Function(op, self.symbol, parameters, body)


def _is_alias(line: str) -> bool:
    return line[0] == "@" and " alias " in line and "alias" in Tokens(line).words
