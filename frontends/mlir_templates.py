"""A cache in front of xDSL's parser, which costs over 100 µs an op.

Most lines of a large file differ from an earlier one only in their names. xDSL parses the first, and the
others are stamped out from its op. A line that is in any doubt, or has an error, goes to xDSL.
"""

# pyright: reportPrivateUsage=false

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

from xdsl.context import Context
from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.parser import Parser
from xdsl.utils.lexer import Span

from ..semantics import raw
from ..semantics.forms import spelling

_ID = r"([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)"
_NAME = re.compile(f"([%^]){_ID}")
_SPACE = r"(?>\s+|//[^\n]*)*+"
# What comes next decides where an op ends, as after `func.return`. To a parser, words with a dot are alike.
_LINE = re.compile(rf"([^\n]{{1,400}}+)(?=\n){_SPACE}(?=(?:[\w$]++(?=\.))?(\w+|.?))", re.ASCII)
_LABEL = re.compile(rf"\^{_ID}(\([^\n]*\))?:{_SPACE}", re.ASCII)


class _Template(NamedTuple):
    """Its numbers are places among the names of the line."""

    op_class: type[Operation]
    operands: Sequence[tuple[int, Attribute]]
    result_types: Sequence[Attribute]
    """Their names come first."""
    successors: Sequence[int]
    properties: dict[str, Attribute]
    attributes: dict[str, Attribute]
    location: LocationAttr


class _Scope(dict[str, tuple[SSAValue, ...]]):
    """xDSL copies its names at each region, which is quadratic. We take the region's own away afterwards."""

    def copy(self) -> Self:
        return self


@lru_cache(maxsize=4096)
def _hint(name: str) -> str | None:
    return SSAValue.extract_valid_name(name) if SSAValue.is_valid_name(name) else None


def _split(line: str, following: str = "") -> tuple[Hashable, list[str]]:
    """All but its names, and those. A parser may treat a name that it has seen before differently."""
    parts: list[Any] = _NAME.split(line)
    names = parts[2::3]
    del parts[2::3]
    if len(set(names)) < len(names):
        parts += map({name: place for place, name in enumerate(names)}.get, names)
    return (following, *parts), names


class TemplateParser(Parser):
    def __init__(self, ctx: Context, text: str, name: str):
        self.ops: list[Operation] = []
        self.starts: list[int] = []
        """Where each of `ops` is in the text."""
        self._templates: defaultdict[tuple[str, ...], dict[Hashable, _Template]] = defaultdict(dict)
        """For each stack of dialects, on which the meaning of a short name such as `return` depends."""
        self._labels: dict[Hashable, list[tuple[Attribute, LocationAttr]]] = {}
        self._types: dict[Hashable, Attribute] = {}
        self._names_read: list[int] = []
        self._furthest = 0
        super().__init__(ctx, text, name)
        self.ssa_values = _Scope()

    def parse_optional_region(self, arguments: Sequence[Parser.Argument] | None = None) -> Region | None:
        count = len(self.ssa_values)
        region = super().parse_optional_region(arguments)
        while len(self.ssa_values) > count:
            self.ssa_values.popitem()
        return region

    def parse_optional_type(self) -> Any:
        """Equal types are one object, so that they compare at once."""
        of = super().parse_optional_type()
        return of and self._types.setdefault(spelling(of), of)

    def parse_operation(self) -> Operation:
        start = self.pos
        op = super().parse_operation()
        self.ops.append(op)
        self.starts.append(start)
        return op

    def _parse_block(self) -> Block:
        label = _LABEL.match(self.lexer.input.content, self.pos)
        if label is None or label[1][0].isdigit():
            return super()._parse_block()
        name, (key, names) = label[1], _split(label[2]) if label[2] else ((), [])
        arguments = self._labels.get(key) if key else ()
        if arguments is None or self._is_defined(name) or not self._are_new(names):
            block = super()._parse_block()
            if (
                key
                and len(names) == len(block.args) == label[2].count("%")
                and "//" not in label[2]
                and label[2].count("(") == 1
            ):
                self._labels[key] = [(each.type, each.location) for each in block.args]
            return block
        if name in self.blocks:
            block = self.blocks[name][0]
            del self.forward_block_references[name]
        else:
            self.blocks[name] = (block := _named_block(name)), self._current_token.span
        if names:
            raw.add_values(block, [of for of, _ in arguments])
            for argument, each, (_, argument.location) in zip(block.args, names, arguments):
                self.ssa_values[each] = (argument,)
                raw.set_name(argument, _hint(each))
        self._read_ops(block, label.end())
        return block

    def _is_defined(self, label: str) -> bool:
        return label in self.blocks and label not in self.forward_block_references

    def _are_new(self, names: Sequence[str]) -> bool:
        return self.ssa_values.keys().isdisjoint(names) and self.forward_ssa_references.keys().isdisjoint(
            names
        )

    def _parse_block_body(self, block: Block) -> None:
        self._read_ops(block, self.pos)

    def _read_ops(self, block: Block, start: int) -> None:
        text, templates = self.lexer.input.content, self._templates[tuple(self._parser_state.dialect_stack)]
        match_line, stamp, ops, starts = _LINE.match, self._stamp, self.ops, self.starts
        while text[start : start + 1] not in "^}":
            key, names = _split(line[1], line[2]) if (line := match_line(text, start)) else (None, [])
            if (
                line
                and (template := templates.get(key))
                and (op := stamp(template, names, start)) is not None
            ):
                raw.append(block, op)
                ops.append(op)
                starts.append(start)
                start = line.end()
                continue
            if self.pos != start:
                self._resume_from(start)
            self._names_read, self._furthest = [], start
            if (op := self.parse_optional_operation()) is None:
                return
            block.add_op(op)
            if (
                line
                and self.pos == line.end() >= self._furthest
                and (template := self._template_of(op, line, names))
            ):
                templates[key] = template
            start = self.pos
        if self.pos != start:
            self._resume_from(start)

    def _stamp(self, template: _Template, names: list[str], start: int) -> Operation | None:
        op_class, places, result_types, targets, properties, attributes, location = template
        values, operands = self.ssa_values, []
        for place, of in places:
            found = values.get(names[place])
            if not found or (raw.type_of(found[0]) is not of and raw.type_of(found[0]) != of):
                return None
            operands.append(found[0])
        for name in names[: len(result_types)]:
            if name in values or name in self.forward_ssa_references:
                return None
        if targets and any(names[place][0].isdigit() for place in targets):
            return None
        successors = [self._successor(names[place], start) for place in targets] if targets else ()
        op = raw.create(op_class, operands, result_types, properties.copy(), successors, location)
        if attributes:
            op.attributes.update(attributes)
        for result, name in zip(op.results, names):
            values[name] = (result,)
            if not name.isdigit():
                raw.set_name(result, _hint(name))
        return op

    def _successor(self, name: str, line_start: int) -> Block:
        if name not in self.blocks:
            at = self.lexer.input.content.index(f"^{name}", line_start)
            self.forward_block_references[name].append(Span(at, at + 1 + len(name), self.lexer.input))
            self.blocks[name] = _named_block(name), None
        return self.blocks[name][0]

    def _template_of(self, op: Operation, line: re.Match[str], names: list[str]) -> _Template | None:
        """None unless the op is plain, and each name was read as just one result, operand or successor."""
        found = [*_NAME.finditer(line.string, *line.span(1))]
        if [each.start() for each in found] != self._names_read or op.regions or not raw.is_plain(op):
            return None
        places: dict[int, int] = {}
        for place, (sigil, name) in enumerate(each.groups() for each in found):
            named = self.blocks[name][:1] if sigil == "^" else self.ssa_values.get(name, ())
            if len(named) != 1:
                return None
            places.setdefault(id(named[0]), place)
        results = [(places.get(id(each)), each.name_hint) for each in op.results]
        if places.keys() != {*map(id, (*op.results, *op.operands, *op.successors))} or results != [
            *enumerate(map(_hint, names[: len(results)]))
        ]:
            return None
        return _Template(
            type(op),
            [(places[id(each)], each.type) for each in op.operands],
            op.result_types,
            [places[id(each)] for each in op.successors],
            dict(op.properties),
            dict(op.attributes),
            op.location,
        )

    def _parse_op_result(self) -> tuple[Span, int]:
        self._names_read.append(self.pos)
        return super()._parse_op_result()

    def parse_optional_unresolved_operand(self) -> Any:
        start, operand = self.pos, super().parse_optional_unresolved_operand()
        self._names_read += [start] * (operand is not None)
        return operand

    def parse_optional_successor(self) -> Block | None:
        start, block = self.pos, super().parse_optional_successor()
        self._names_read += [start] * (block is not None)
        return block

    def _resume_from(self, pos: Any) -> None:
        """A parser that backs up may have looked further than the token after its op."""
        self._furthest = max(self._furthest, self.pos)
        super()._resume_from(pos)


def _named_block(name: str) -> Block:
    block = raw.new_block()
    if not Block.is_default_block_name(name):
        raw.set_name(block, _hint(name))
    return block
