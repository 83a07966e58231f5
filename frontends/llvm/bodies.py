"""Reads the body of a function. A phi becomes an argument of its block."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import UNKNOWN_LOC, ArrayAttr, LocationAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects import hoopl_llvm
from ...semantics import raw
from ...semantics.sizes import sizes
from .instructions import read_instruction
from .scope import Line, Scope
from .templates import Operand, Phi, Template

_NAME = r'(?:[-\w$.]+|"[^"]*")'
_LOCAL = re.compile(rf'%{_NAME}|"[^"]*"')
_LABEL = re.compile(_NAME)
_INSTRUCTION = re.compile(rf'  (?:(%{_NAME}) = )?((?>[^,"]+|,(?! !)|"[^"]*")*+)(?:, !dbg !(\d+))?')
_VARIABLE = re.compile(rf"    #dbg_declare\(ptr (%{_NAME}), !(\d+)")
_UNFIT = re.compile(r"[^\w$.-]", re.ASCII)


class Bodies:
    """Keeps the templates of a module."""

    def __init__(self, scope: Scope):
        self.scope = scope
        self.location: LocationAttr = UNKNOWN_LOC
        """Of the instruction that is being read."""
        self.marks: list[str] = []
        """Those of the function that was read last."""
        self._templates: dict[str, Template] = {}
        self._names: list[str] = []

    def template(self, text: str) -> tuple[Template, list[str]]:
        """And the names that it has blanks for."""
        names = self._names = []
        key = text if "blockaddress(" in text else _LOCAL.sub(self._blank, text)
        if (template := self._templates.get(key)) is None:
            template = self._templates[key] = read_instruction(Line(key, self.scope))
        self.marks += template.marks
        return template, names

    def _blank(self, found: re.Match[str]) -> str:
        name = found[0]
        if name[0] != "%" or name in self.scope.types.definitions:
            return name
        self._names.append(name)
        return "%"

    def read(self, function: str, parameters: dict[str, Attribute], lines: Sequence[str]) -> Region:
        self.marks = []
        return _Body(self, function).read(parameters, lines)


def _joined(lines: Sequence[str]) -> Iterator[str]:
    """With each switch on one line."""
    remaining = iter(lines)
    for line in remaining:
        if line.startswith("  switch "):
            parts = [line]
            while not parts[-1].startswith("  ]"):
                parts.append(next(remaining))
            line = "".join(parts)
        yield line


def _give_name(named: SSAValue | Block, name: str) -> None:
    if not name[1:].isdigit():
        named.name_hint = _UNFIT.sub("", name).lstrip("0123456789") or None


class _Body:
    def __init__(self, bodies: Bodies, function: str):
        self.bodies, self.function = bodies, function
        self.values: dict[str, SSAValue] = {}
        self.blocks: dict[str, Block] = {}
        self.phis: dict[str, list[tuple[dict[str, Operand], list[str]]]] = {}
        """For each label, what each of its phis takes from each source, with the names on its line."""
        self.forwarded: dict[str, tuple[Operand, list[str]]] = {}
        self.constants: dict[Template, Operation] = {}
        self.waiting: list[tuple[Operation, Template, list[str], str]] = []
        """The terminators and the ops that use a later value, with the labels of their blocks."""

    def read(self, parameters: dict[str, Attribute], lines: Sequence[str]) -> Region:
        # An entry block with no label has the number after those of the parameters.
        label = f"%{sum(name[1:].isdigit() for name in parameters)}"
        block = Block(arg_types=parameters.values())
        entry, phis = block, dict[str, Attribute]()
        self.define(parameters, block.args)
        for line in _joined(lines):
            if line.startswith("    #"):
                if (found := _VARIABLE.match(line)) and found[1] in self.values:
                    _give_name(self.values[found[1]], "%" + self.bodies.scope.places.name(found[2]))
            elif line.startswith(" "):
                self.add(line, label, block, phis)
            elif found := _LABEL.match(line):
                if block.first_op is not None:
                    self.blocks[label], block = block, Block()
                _give_name(block, label := f"%{found[0]}")
        self.blocks[label] = block
        for op, template, names, source in self.waiting:
            operands = [self.value(operand, names, op) for operand in template.operands]
            raw.set_operands(
                op, self.link(op, template, names, source, operands) if template.targets else operands
            )
        first = cast(Operation, entry.first_op)
        for op in self.constants.values():
            raw.insert_before(first, op)
        return Region(list(self.blocks.values()))

    def define(self, names: Iterable[str], values: Iterable[SSAValue]) -> None:
        for name, value in zip(names, values):
            self.values[name] = value
            _give_name(value, name)

    def add(self, line: str, label: str, block: Block, phis: dict[str, Attribute]) -> None:
        """`phis` has those of this block that are not yet its arguments."""
        result, text, place = cast(re.Match[str], _INSTRUCTION.match(line)).groups()
        bodies, values = self.bodies, self.values
        bodies.location = location = UNKNOWN_LOC if place is None else bodies.scope.places.location(place)
        template, names = bodies.template(text)
        if template.cls is None:
            if isinstance(template, Phi):
                sources = (_name(source, names) for source in template.targets)
                self.phis.setdefault(label, []).append((dict(zip(sources, template.operands)), names))
                phis[result] = template.types[0]
            elif template.operands:
                self.forwarded[result] = template.operands[0], names
            return
        if phis:
            self.define(phis, raw.add_values(block, phis.values()))
            phis.clear()
        operands: Any = [
            values.get(names[each]) if type(each) is int else self.constant(each)
            for each in template.operands
        ]
        waits = template.targets or None in operands
        op = self.create(template, () if waits else operands, location)
        raw.append(block, op)
        if waits:
            self.waiting.append((op, template, names, label))
        if result is not None:
            values[result] = value = raw.nth(op.results, 0)
            _give_name(value, result)

    def create(self, template: Template, operands: Sequence[SSAValue], location: LocationAttr) -> Operation:
        cls = cast(type[Operation], template.cls)
        op = raw.create(cls, operands, template.types, template.properties.copy(), (), location)
        if template.attributes:
            op.attributes.update(template.attributes)
        return op

    def constant(self, operand: Operand) -> SSAValue | None:
        """None if it is not one. All of a function's constants are at its start."""
        if not isinstance(operand, Template):
            return None
        if (op := self.constants.get(operand)) is None:
            parts: Any = [self.constant(part) for part in operand.operands]
            if None in parts:
                return None
            op = self.constants[operand] = self.create(operand, parts, UNKNOWN_LOC)
        return raw.nth(op.results, 0)

    def value(self, operand: Operand, names: list[str], user: Operation) -> SSAValue:
        while not isinstance(operand, Template):
            if (name := _name(operand, names)) in self.values:
                return self.values[name]
            operand, names = self.forwarded[name]
        if (constant := self.constant(operand)) is not None:
            return constant
        op = self.create(operand, [self.value(part, names, user) for part in operand.operands], user.location)
        raw.insert_before(user, op)
        return op.results[0]

    def link(
        self, op: Operation, template: Template, names: list[str], source: str, inputs: list[SSAValue]
    ) -> list[SSAValue]:
        """Give a terminator its targets, and give all its operands."""
        labels = [_name(target, names) for target in template.targets]
        if template.cls is hoopl_llvm.SwitchOp and "cases" not in op.properties:
            cases, number = list(dict.fromkeys(labels)), self.bodies.scope.constants.label_number
            op.properties["cases"] = ArrayAttr(number(self.function, label) for label in cases)
            labels[1:] = cases
        passed = [
            [self.value(phi[source], its, op) for phi, its in self.phis.get(label, ())] for label in labels
        ]
        op.successors = [self.blocks[label] for label in labels]
        if template.cls is llvm.CondBrOp:
            op.properties["operandSegmentSizes"] = sizes(1, *map(len, passed))
        elif template.cls is hoopl_llvm.SwitchOp:
            op.properties["argument_counts"] = sizes(*map(len, passed))
        return [*inputs, *(value for values in passed for value in values)]


def _name(operand: Operand, names: list[str]) -> str:
    return names[operand] if isinstance(operand, int) else cast(str, operand)
