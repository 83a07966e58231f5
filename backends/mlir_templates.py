"""A cache in front of xDSL's printer. That prints the first op of a form, and the others get its text."""

# pyright: reportPrivateUsage=false

import re
from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from io import StringIO
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, SSAValue
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from ..semantics import raw
from ..semantics.forms import Forms, has_own_dialect

_SUFFIXES = re.compile(r"(_\d+)+$")
_MARK = "\0"


class _Template(NamedTuple):
    format: str
    places: Sequence[int]
    """Which of its results, operands and successors each name is."""


@lru_cache(maxsize=4096)
def _stem(hint: str) -> str:
    """xDSL would print the second `%x` as `%x_1` even if another value has that hint."""
    return _SUFFIXES.sub("", hint)


@cache
def _ends_block(op_class: type[Operation]) -> bool:
    return op_class.has_trait(IsTerminator, value_if_unregistered=False)


class TemplatePrinter(Printer):
    def __init__(self, **options: Any):
        super().__init__(**options)
        self._forms, self._templates = Forms(), dict[Hashable, _Template | None]()
        self._names: dict[int, str] = {}
        """By id, since xDSL's values are slow to hash."""
        self._type_texts: dict[int, str] = {}
        self._marked: list[SSAValue | Block] | None = None
        """While a template is made, what has been named."""

    def _name(self, value: SSAValue | Block) -> str:
        if (hint := raw.name_of(value)) and (stem := _stem(hint)):
            counts = self._ssa_names[-1]
            count = counts[stem] = counts.get(stem, 0) + 1
            name = f"%{stem}_{count - 1}" if count > 1 else f"%{stem}"
        else:
            name = f"%{self._next_valid_name_id[-1]}"
            self._next_valid_name_id[-1] += 1
        self._names[id(value)] = name
        return name

    def print_ssa_value(self, value: SSAValue) -> str:
        return self._print_name(value) if self._marked is None else self._mark(self._marked, value)

    def print_block_name(self, block: Block) -> str:
        return self._print_name(block) if self._marked is None else self._mark(self._marked, block)

    def _print_name(self, named: Any) -> str:
        if isinstance(named, Block) and id(named) not in self._names:
            self._populate_block_name(named)
        self.print_string(name := self._names.get(id(named)) or self._name(named))
        return name[1:]

    def _mark(self, marked: list[SSAValue | Block], named: SSAValue | Block) -> str:
        marked.append(named)
        self.print_string(_MARK)
        return _MARK

    def _populate_block_name(self, block: Block, block_index: int | None = None) -> None:
        stem = _stem(raw.name_of(block) or "")
        raw.set_name(block, stem if stem and not Block.is_default_block_name(stem) else None)
        super()._populate_block_name(block, block_index)
        self._names[id(block)] = f"^{self._blocks[block]}"

    def print_block(
        self, block: Block, print_block_args: bool = True, print_block_terminator: bool = True
    ) -> None:
        if self.print_debuginfo or id(block) not in self._names:
            return super().print_block(block, print_block_args, print_block_terminator)
        names, name, form_of, templates = self._names, self._name, self._forms.of, self._templates
        lines, margin = list[str](), "\n" + " " * (self._indent * self.indent_num_spaces)
        if print_block_args:
            arguments = [
                f"{names.get(id(each)) or name(each)}: {self._type_text(each)}"
                for each in raw.arguments(block)
            ]
            lines += margin, names[id(block)], f"({', '.join(arguments)}):" if arguments else ":"
        margin += " " * self.indent_num_spaces
        for op in raw.ops_in(block):
            if not print_block_terminator and _ends_block(type(op)):
                continue
            items, template = (*op.results, *raw.operands(op), *raw.successors(op)), None
            if not op.regions and has_own_dialect(type(op)):
                template = templates.get(form := form_of(op)) or self._template(op, form, items)
            if template is not None:
                text, places = template
                lines += (
                    margin,
                    text % tuple([names.get(id(items[each])) or name(items[each]) for each in places]),
                )
                continue
            self.stream.write("".join(lines))
            lines.clear()
            self._indent += 1
            self._print_new_line()
            self.print_op(op)
            self._indent -= 1
        self.stream.write("".join(lines))

    def _captured(self, print: Any, item: object) -> str:
        stream, self.stream = self.stream, (text := StringIO())
        print(item)
        self.stream = stream
        return text.getvalue()

    def _type_text(self, value: SSAValue) -> str:
        if (key := id(of := raw.type_of(value))) not in self._type_texts:
            self._type_texts[key] = self._captured(self.print_attribute, of)
        return self._type_texts[key]

    def _template(self, op: Operation, form: Hashable, items: Sequence[SSAValue | Block]) -> _Template | None:
        """An op that names one thing twice does not show which place a name is for, so its is not kept."""
        places = {id(item): place for place, item in enumerate(items)}
        if form in self._templates or not all(id(each) in self._names for each in op.successors):
            return None
        self._marked = marked = []
        text, self._marked = self._captured(self.print_op, op), None
        if "\n" in text or text.count(_MARK) != len(marked) or not places.keys() >= {*map(id, marked)}:
            return self._templates.setdefault(form, None)
        template = _Template(
            text.replace("%", "%%").replace(_MARK, "%s"), [places[id(each)] for each in marked]
        )
        return self._templates.setdefault(form, template) if len(places) == len(items) else template
