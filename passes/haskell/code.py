"""Builds the blocks of one procedure."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from typing import cast

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import UNKNOWN_LOC, LocationAttr, MemRefType, i1, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects import hoopl
from ...semantics import raw
from ...semantics.dominance import Dominators
from ...semantics.hoopl_models import HooplBuilder
from ...semantics.models import predicate_attribute
from ...semantics.registry import folded

_BUILD = HooplBuilder()


class Code:
    """The entry holds the variables and the constants, and passes the parameters on to `start`."""

    def __init__(self, name: str, inputs: Sequence[Attribute], outputs: Sequence[Attribute]):
        self.name, self.entry = name, Block(arg_types=inputs)
        self.proc = hoopl.ProcOp(name, inputs, outputs, Region(self.entry))
        self.location: LocationAttr = UNKNOWN_LOC
        self._begin()

    def _begin(self) -> None:
        self.block = self.start = self.new_block(self.entry.arg_types)
        self.entry.add_op(hoopl.GotoOp(self.start, *self.entry.args))
        self._constants: dict[tuple[int | None, Attribute], SSAValue] = {}

    def absorb(self, other: Code) -> None:
        """Take all its code, and leave it as if it were new."""
        raw.erase(cast(Operation, other.entry.last_op))
        for op in raw.take_ops(other.entry):
            self._in_entry(op)
        self.proc.body.add_block(
            [other.proc.body.detach_block(each) for each in raw.blocks_in(other.proc.body)[1:]]
        )
        other._begin()

    def new_block(self, types: Sequence[Attribute] = ()) -> Block:
        self.proc.body.add_block(block := Block(arg_types=types))
        return block

    @contextmanager
    def at(self, block: Block) -> Generator[None]:
        outer, self.block = self.block, block
        yield
        self.block = outer

    def aside(self, fill: Callable[[], object]) -> Block:
        """A new block, which `fill` ends."""
        with self.at(block := self.new_block()):
            fill()
        return block

    def add(self, op: Operation) -> Sequence[SSAValue]:
        op.location = self.location
        raw.append(self.block, op)
        return op.results

    def _in_entry(self, op: Operation) -> SSAValue:
        raw.insert_before(cast(Operation, self.entry.last_op), op)
        return op.results[0]

    def constant(self, number: int | None, of: Attribute = i64) -> SSAValue:
        """With None, a value that nothing will look at."""
        if (number, of) not in self._constants:
            op = _BUILD.undefined(of) if number is None else _BUILD.constant(number, of)
            self._constants[number, of] = self._in_entry(op)
        return self._constants[number, of]

    def _operands(self, operands: Sequence[SSAValue | int]) -> list[SSAValue]:
        return [self.constant(each) if isinstance(each, int) else each for each in operands]

    def _folded(self, op: Operation) -> SSAValue:
        """So that a divisor or an exponent such as `10 ^ 9 + 7` is seen to be a constant."""
        if (result := folded(op)) is None:
            return self.add(op)[0]
        op.drop_all_references()
        return self.constant(cast(int, result), op.results[0].type)

    def compute(self, kind: Callable[..., Operation], *operands: SSAValue | int) -> SSAValue:
        return self._folded(kind(*self._operands(operands)))

    def compare(self, predicate: str, *operands: SSAValue | int) -> SSAValue:
        return self._folded(
            raw.create(
                arith.CmpiOp, self._operands(operands), [i1], {"predicate": predicate_attribute(predicate)}
            )
        )

    def data(self, name: str, of: Attribute, shape: Sequence[int]) -> SSAValue:
        """The global that `Linker.data` has made."""
        return self.add(memref.GetGlobalOp(name, MemRefType(of, shape)))[0]

    def variable(self, name: str, of: Attribute) -> SSAValue:
        variable = self._in_entry(hoopl.DeclareOp(name, of))
        variable.name_hint = name
        return variable

    def holding(self, name: str, value: SSAValue | int) -> SSAValue:
        """A new variable, which is set here."""
        (value,) = self._operands([value])
        self.set(variable := self.variable(name, value.type), value)
        return variable

    def get(self, variable: SSAValue) -> SSAValue:
        return self.add(hoopl.GetOp(variable))[0]

    def set(self, variable: SSAValue, value: SSAValue | int) -> None:
        self.add(hoopl.SetOp(variable, *self._operands([value])))

    def increase(self, variable: SSAValue, step: int) -> None:
        self.set(variable, self.compute(arith.AddiOp, self.get(variable), step))

    def goto(self, target: Block, *arguments: SSAValue) -> None:
        self.add(hoopl.GotoOp(target, *arguments))

    def branch(self, condition: SSAValue, yes: Block, no: Block) -> None:
        self.add(hoopl.CondOp(condition, yes, (), no, ()))

    def go_on_if(self, condition: SSAValue, otherwise: Block) -> None:
        self.branch(condition, block := self.new_block(), otherwise)
        self.block = block

    def leave_if(self, condition: SSAValue, target: Block) -> None:
        self.branch(condition, target, block := self.new_block())
        self.block = block

    def switch(self, selector: SSAValue, targets: Mapping[int, Block]) -> None:
        """By binary search. The selector is one of the keys."""
        keys = sorted(targets)
        if len(keys) == 1:
            return self.goto(targets[keys[0]])
        if selector.type == i1:
            return self.branch(selector, targets[1], targets[0])

        def among(part: Sequence[int]) -> Block:
            return (
                targets[part[0]]
                if len(part) == 1
                else self.aside(lambda: self.switch(selector, {key: targets[key] for key in part}))
            )

        middle = len(keys) // 2
        self.branch(self.compare("slt", selector, keys[middle]), among(keys[:middle]), among(keys[middle:]))

    def call(
        self, name: str, arguments: Sequence[SSAValue], results: Sequence[Attribute] = ()
    ) -> Sequence[SSAValue]:
        values = self.add(hoopl.CallOp(name, arguments, results, block := self.new_block()))
        self.block = block
        return values

    def return_(self, *values: SSAValue) -> None:
        self.add(hoopl.ReturnOp(*values))

    def restore_dominance(self) -> None:
        """A stream is resumed in the middle. What it has computed before must then wait in a variable."""
        blocks = raw.blocks_in(self.proc.body)
        numbers = {block: number for number, block in enumerate(blocks)}
        tree = Dominators(
            [[numbers[each] for each in cast(Operation, block.last_op).successors] for block in blocks]
        )
        variables: dict[SSAValue, SSAValue] = {}
        for op in [op for block in blocks for op in raw.ops_in(block)]:
            for index, value in enumerate(op.operands):
                place = _first_use(value)
                if not tree.dominates(numbers[cast(Block, place.parent)], numbers[cast(Block, op.parent)]):
                    if value not in variables:
                        variables[value] = self.variable("kept", value.type)
                        raw.insert_before(place, hoopl.SetOp(variables[value], value))
                    raw.insert_before(op, read := hoopl.GetOp(variables[value]))
                    op.operands[index] = read.result


def _first_use(value: SSAValue) -> Operation:
    """The first op that could use it."""
    owner = value.owner
    if isinstance(owner, Operation) and not owner.successors:
        return cast(Operation, owner.next_op)
    return cast(Operation, (owner if isinstance(owner, Block) else owner.successors[0]).first_op)
