"""Models of `hoopl`."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import arith
from xdsl.ir import Attribute, Operation, SSAValue

from ..dialects import heap, hoopl, rules
from .builder import OpBuilder
from .models import (
    Access,
    Compute,
    Conditional,
    ConstantOf,
    Equation,
    Function,
    Invoke,
    Jump,
    Label,
    Load,
    Plain,
    Reach,
    Return,
    Slot,
    Store,
)
from .registry import register


class HooplBuilder(OpBuilder):
    constant_op = arith.ConstantOp
    jump_op = hoopl.GotoOp
    conditional_op = hoopl.CondOp

    def variable(self, value_type: Attribute) -> Sequence[Operation]:
        return [hoopl.DeclareOp("t", value_type)]

    def read(self, variable: SSAValue, value_type: Attribute) -> Operation:
        return hoopl.GetOp(variable)

    def write(self, variable: SSAValue, value: SSAValue) -> Operation:
        return hoopl.SetOp(variable, value)

    def undefined(self, value_type: Attribute) -> Operation:
        return (
            heap.NullOp.create(result_types=[heap.REF])
            if value_type == heap.REF
            else self.constant(0, value_type)
        )


def _may_divide_by_zero(op: Operation, constant: ConstantOf) -> bool:
    return not constant(op.operands[1])


def _may_be_outside_memory(op: Operation, constant: ConstantOf) -> bool:
    address = constant(op.operands[0])
    return not (isinstance(address, int) and 0 <= address < hoopl.MEMORY_WORDS)


class _Word(Access):
    def reach(self, op: Operation) -> Reach:
        return Reach([(self.cell(op), 1)], 1, is_absolute=True)


class _Load(_Word, Load):
    pass


class _Store(_Word, Store):
    pass


register(Function(HooplBuilder()), hoopl.ProcOp)
register(Equation(), rules.RuleOp)
register(Label(), hoopl.LabelOp)
register(
    Slot(lambda op: cast(hoopl.VarType, op.results[0].type).element, zeroed=True, sealed=True),
    hoopl.DeclareOp,
)
register(Load(address=0, is_typed=True, undefined=False), hoopl.GetOp)
register(Store(address=0, value=1, is_typed=True, undefined=False), hoopl.SetOp)
register(Compute("wrapping_floor_sdiv", fails=_may_divide_by_zero), hoopl.DivOp)
register(_Load(address=0, undefined=False, fails=_may_be_outside_memory), hoopl.LoadOp)
register(_Store(address=0, value=1, undefined=False, fails=_may_be_outside_memory), hoopl.StoreOp)
register(Plain(), heap.NullOp)
register(Plain(reads=True), heap.NewOp)  # As if it read the allocator's state, so that two stay two.
register(Plain(reads=True, undefined=True), heap.TagOp, heap.FieldsOp)
register(Plain(reads=True, writes=True, undefined=True), heap.RenewOp)
register(Jump(), hoopl.GotoOp)
register(Conditional(), hoopl.CondOp)
register(Invoke(), hoopl.CallOp)
register(Return(), hoopl.ReturnOp)
