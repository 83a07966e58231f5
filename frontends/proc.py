"""Reads `.proc` files into the `hoopl` dialect."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import IO, TypeVar

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    FileLineColLoc,
    IntAttr,
    ModuleOp,
    StringAttr,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.frontend import Frontend

from ..dialects import hoopl
from ..semantics import raw
from ..semantics.collection import collection_paused
from ..semantics.constants import to_attribute
from ..semantics.proc_spelling import ARITHMETIC, COMPARISONS
from ..semantics.sizes import sizes
from .proc_syntax import Expression, Parser, Procedure, Source, Statement, Token
from .proc_types import Inference, ProcedureType
from .text import BYTE_ORDER_MARK, decode

T = TypeVar("T", Block, SSAValue)

_NO_FLAGS = arith.IntegerOverflowAttr("none")


@dataclass(frozen=True)
class ProcFrontend(Frontend):
    name = "proc"

    def parse(self, ctx: Context, input: IO[bytes], input_name: str = "input") -> ModuleOp:
        return parse_proc(decode(input.read(), input_name), input_name)


@collection_paused()
def parse_proc(text: str, name: str = "input") -> ModuleOp:
    """A module of `hoopl` procedures. `name` is the file in locations."""
    source = Source(text.removeprefix(BYTE_ORDER_MARK), name)
    procedures = Parser(source).program()
    types = Inference(source, procedures).types
    return ModuleOp(
        [_Builder(source, procedure, types[procedure.name.text]).build() for procedure in procedures]
    )


class _Builder:
    """Builds one procedure. Its entry block has no label, and only sets up the variables."""

    def __init__(self, source: Source, procedure: Procedure, types: ProcedureType):
        self.source, self.procedure, self.types = source, procedure, types
        self.file = StringAttr(source.name)
        self.block = Block(arg_types=[parameter.type for parameter in types.parameters])
        self.region = Region(self.block)
        self.labels = {label.text: _named(Block(), label.text) for label, _ in procedure.blocks}
        self.jumps = Counter(label.text for _, block in procedure.blocks for label in block[-1].labels)
        self.variables: dict[str, tuple[SSAValue, Attribute]] = {}
        self.locate(procedure.name)

    def build(self) -> hoopl.ProcOp:
        procedure, types, entry, location = self.procedure, self.types, self.block, self.location
        for name, unknown in types.variables.items():
            variable = self.value(
                hoopl.DeclareOp, (), _variable_type(unknown.type is i1), var_name=StringAttr(name)
            )
            self.variables[name] = _named(variable, name), unknown.type
        self.assign(procedure.parameters, entry.args)
        start = procedure.blocks[0][0].text
        self.jumps[start] += 1
        self.emit(hoopl.GotoOp, successors=[self.labels[start]])
        for label, _ in procedure.blocks:
            self.locate(label)
            self.block = self.labels[label.text]
            self.emit(hoopl.LabelOp, label=raw.attribute(StringAttr, data=label.text))
        # Calls come first, so that the assignment of their results can start the next block.
        calls = {id(block[-1]): self.call(block[-1]) for _, block in procedure.blocks if block[-1].callee}
        for label, statements in procedure.blocks:
            self.region.add_block(block := self.labels[label.text])
            self.block = block
            for statement in statements:
                self.locate(statement.start)
                self.statement(statement, calls.get(id(statement)))
        proc = hoopl.ProcOp(
            procedure.name.text, entry.arg_types, [r.type for r in types.results or ()], self.region
        )
        proc.location = location
        if procedure.parameters:
            proc.params = ArrayAttr(StringAttr(parameter.text) for parameter in procedure.parameters)
        return proc

    def call(self, statement: Statement) -> hoopl.CallOp:
        """The op, without its operands. Its results are assigned in a block that only it reaches."""
        assert statement.callee is not None
        self.locate(statement.start)
        (label,), results = statement.labels, statement.variables
        target = self.labels[label.text]
        self.block = Block() if results and self.jumps[label.text] > 1 else target
        op = hoopl.CallOp(statement.callee.text, (), [self.variables[r.text][1] for r in results], self.block)
        op.location = self.location
        self.assign(results, op.results)
        if self.block is not target:
            self.emit(hoopl.GotoOp, successors=[target])
        return op

    def statement(self, statement: Statement, call: hoopl.CallOp | None) -> None:
        values = [self.expression(expression) for expression in statement.expressions]
        targets = [self.labels[label.text] for label in statement.labels]
        if call is not None:
            call.operands = values
            call.properties["operandSegmentSizes"] = DenseArrayBase.from_list(i32, [len(values), 0])
            raw.append(self.block, call)
            if call.target is not targets[0]:
                self.region.add_block(call.target)
        elif statement.kind == "assign":
            self.assign(statement.variables, values)
        elif statement.kind == "if":
            self.emit(hoopl.CondOp, values, successors=targets, operandSegmentSizes=sizes(1, 0, 0))
        else:
            self.emit(_STATEMENTS[statement.kind], values, successors=targets)

    def assign(self, names: Sequence[Token], values: Sequence[SSAValue]) -> None:
        for name, value in zip(names, values):
            variable = self.variables[name.text][0]
            raw.copy_name(variable, value)
            self.emit(hoopl.SetOp, (variable, value))

    def expression(self, expression: Expression) -> SSAValue:
        stack: list[SSAValue] = []
        for token in expression:
            kind = token.kind
            if kind == "name":
                variable, element = self.variables[token.text]
                value = self.value(hoopl.GetOp, (variable,), element)
            elif kind == "number":
                value = self.value(arith.ConstantOp, (), i64, value=to_attribute(self.number(token), i64))
            elif kind in ("True", "False"):
                value = self.value(arith.ConstantOp, (), i1, value=to_attribute(int(kind == "True"), i1))
            elif kind == "load":
                value = self.value(hoopl.LoadOp, (stack.pop(),), i64)
            else:
                operands = stack.pop(-2), stack.pop()
                if kind in COMPARISONS:
                    value = self.value(
                        arith.CmpiOp, operands, i1, predicate=to_attribute(COMPARISONS.index(kind), i64)
                    )
                elif kind == "/":
                    value = self.value(hoopl.DivOp, operands, i64)
                else:
                    value = self.value(ARITHMETIC[kind], operands, i64, overflowFlags=_NO_FLAGS)
            stack.append(value)
        return stack[0]

    def number(self, token: Token) -> int:
        match = re.fullmatch(r"(-?)0*([0-9]+)", token.text)
        if match is None:
            self.source.fail(token, f"'{token.text}' is not a decimal integer")
        if len(match[2]) > 19 or not -(2**63) <= (value := int(match[1] + match[2])) < 2**63:
            self.source.fail(token, "this integer does not fit in 64 bits")
        return value

    def locate(self, token: Token) -> None:
        _, line, column = self.source.locate(token.offset)
        self.location = raw.attribute(
            FileLineColLoc, filename=self.file, line=_int(line), column=_int(column)
        )

    def emit(
        self,
        cls: type[Operation],
        operands: Sequence[SSAValue] = (),
        successors: Sequence[Block] = (),
        **properties: Attribute,
    ) -> None:
        raw.append(self.block, raw.create(cls, operands, (), properties, successors, self.location))

    def value(
        self,
        cls: type[Operation],
        operands: Sequence[SSAValue],
        result: Attribute,
        /,
        **properties: Attribute,
    ) -> SSAValue:
        raw.append(self.block, op := raw.create(cls, operands, (result,), properties, (), self.location))
        return raw.nth(op.results, 0)


_STATEMENTS: dict[str, type[Operation]] = {
    "store": hoopl.StoreOp,
    "goto": hoopl.GotoOp,
    "ret": hoopl.ReturnOp,
}


@lru_cache(maxsize=1024)
def _int(value: int) -> Attribute:
    return raw.attribute(IntAttr, data=value)


@cache
def _variable_type(is_boolean: bool) -> Attribute:
    return hoopl.VarType(i1 if is_boolean else i64)


def _named(item: T, name: str) -> T:
    """Hint a name for printing. xDSL adds `_1` or uses `bb1` to keep names apart, so those must go."""
    hint = re.sub(r"(_\d+)+$", "", re.sub(r"[^A-Za-z0-9_]", "_", name))
    item.name_hint = None if not hint or Block.is_default_block_name(hint) else hint
    return item
