"""Short text for ops, blocks and facts, with the names that the printed IR has."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from io import StringIO
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.printer import Printer

from ..semantics import Float, Function, Structured, model_of
from .bit_set import BitSet
from .graph import Graph
from .rewrite import Constant, Goto, Values
from .shared_map import SharedMap


class Phrase:
    """For `Analysis.show`: a `str.format` template, whose parts are printed as facts are."""

    def __init__(self, template: str, *parts: object):
        self.template, self.parts = template, parts


class Place(NamedTuple):
    """Prints as the name of a block, or of the point after a `Structured` op."""

    start: Block | Operation


class _Printer(Printer):
    """Learns names from one printing in full. After that it leaves regions out."""

    def __init__(self, root: Operation | None):
        super().__init__(StringIO())
        self.names: dict[SSAValue | Block, str] = {}
        self.is_learning = True
        self.new_prefix, self.new_count = "new", 0
        if root is not None:
            self.print_op(root)
        self.is_learning = False

    def capture(self, emit: Callable[[], object]) -> str:
        self.stream = text = StringIO()
        emit()
        return text.getvalue()

    def name(self, named: SSAValue | Block) -> str:
        if named not in self.names:
            self.names[named] = f"{self.new_prefix}{self.new_count}"
            self.new_count += 1
        return self.names[named]

    def print_ssa_value(self, value: SSAValue) -> str:
        if self.is_learning:
            return self.names.setdefault(value, super().print_ssa_value(value))
        self.print_string(f"%{self.name(value)}")
        return self.name(value)

    def print_block_name(self, block: Block) -> str:
        if self.is_learning:
            return self.names.setdefault(block, super().print_block_name(block))
        self.print_string(f"^{self.name(block)}")
        return self.name(block)

    def print_region(self, region: Region, *arguments: Any, **options: Any) -> None:
        if self.is_learning:
            super().print_region(region, *arguments, **options)
        else:
            self.print_string("{...}")


class Listing:
    """Names the parts of one function. Values and labels that rewrites make are `%new0` and so on."""

    def __init__(self, function: Operation | None):
        self._printer = printer = _Printer(function)
        self._ends: dict[Operation, str] = {}
        model = None if function is None else model_of(function)
        self.title = f"@{model.name(function)}" if function and isinstance(model, Function) else "a graph"
        for op in () if function is None else function.walk():
            prefix = ""
            if isinstance(model_of(op), Structured):
                prefix = f"{op.name.rpartition('.')[2]}{len(self._ends) + 1}"
                self._ends[op] = f"^{prefix}.end"
            for index, region in enumerate(op.regions):
                if (entry := region.first_block) is not None and prefix:
                    printer.names[entry] = f"{prefix}.{index}"
                elif entry is not None and entry not in printer.names:
                    printer.names[entry] = "bb0"

    def label(self, start: Block | Operation | None) -> str:
        """The name of a block, or of the point after a `Structured` op."""
        if isinstance(start, Operation):
            return self._ends.get(start, f"the end of '{start.name}'")
        return "the open entry" if start is None else f"^{self._printer.name(start)}"

    def line(self, node: Operation | Block | SSAValue) -> str:
        if not isinstance(node, Operation):
            return self.fact(node)
        return re.sub(r"\s*\n\s*", " ", self._printer.capture(lambda: self._printer.print_op(node))).strip()

    def replacement(self, replacement: object) -> str:
        """The same text for the same guess: its own values and labels are numbered from `%t0`."""
        match replacement:
            case Constant():
                return self.fact(replacement.value)
            case Values():
                return ", ".join(map(self.fact, replacement.values))
            case Goto():
                return f"goto {self.label(replacement.target)}{self._arguments(replacement.arguments)}"
            case Graph():
                printer = self._printer
                saved, count = (printer.new_prefix, printer.new_count), len(printer.names)
                printer.new_prefix, printer.new_count = "t", 0
                parts: list[str] = []
                for block in replacement.blocks:
                    if block.label is not None:
                        parts.append(f"{self.label(block.label)}{self._arguments(block.label.args)}:")
                    parts += (f"{self.line(op)};" for op in block.ops)
                if replacement.results:
                    parts.append(f"giving {self._arguments(replacement.results)}")
                printer.new_prefix, printer.new_count = saved
                while len(printer.names) > count:
                    printer.names.popitem()
                return " ".join(parts).removesuffix(";") or "nothing"
            case _:
                return repr(replacement)

    def _arguments(self, values: Any) -> str:
        return f"({', '.join(map(self.fact, values))})" if values else ""

    def fact(self, fact: Any) -> str:
        """Sets and maps are sorted, so the text does not depend on the order of visits or the hash seed."""
        if isinstance(fact, SSAValue):
            return f"%{self._printer.name(fact)}"
        if isinstance(fact, Block | Place):
            return self.label(fact if isinstance(fact, Block) else fact.start)
        if isinstance(fact, Operation):
            return f"'{self.line(fact)}'"
        if isinstance(fact, Phrase):
            return fact.template.format(*map(self.fact, fact.parts))
        if isinstance(fact, SharedMap | Mapping):
            return _braced([f"{self.fact(key)}: {self.fact(value)}" for key, value in fact.items()])
        if isinstance(fact, BitSet | Set):
            return _braced([self.fact(key) for key in fact])
        if isinstance(fact, Enum) and type(fact).__str__ is Enum.__str__:
            return fact.name
        if type(fact).__str__ is not object.__str__ or isinstance(fact, Float):
            return str(fact)
        if isinstance(fact, tuple | list):
            return f"({', '.join(map(self.fact, fact))})"
        if is_dataclass(fact):
            return f"({', '.join(f'{f.name}={self.fact(getattr(fact, f.name))}' for f in fields(fact))})"
        return str(fact)


def _braced(items: list[str]) -> str:
    def numerically(text: str) -> list[Any]:
        return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", text))]

    return f"{{{', '.join(sorted(items, key=numerically))}}}"
