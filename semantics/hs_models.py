"""Models of `hs`, which let the rules, the inliner and constant propagation work on the phase `lifted`."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, cast

from xdsl.dialects.builtin import IntegerType, SymbolRefAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ..dialects import hs
from . import raw
from .builder import OpBuilder
from .constants import Const, fit
from .hs_prelude import CONSUMERS, DIVISIONS
from .models import Apply, Call, Closure, Compute, ConstantOf, Edge, Function, Literal, Plain, Return
from .registry import register
from .structured import Structured, Yield

_FOLDED: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negate": operator.neg,
    "not": operator.not_,
    "==": operator.eq,
    "/=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
"""Enough for a rule to see `f (-1)` or `f (2 * 3)` as a constant. The rest is folded once it is lowered."""


class _Builder(OpBuilder):
    constant_op = hs.LiteralOp

    def variable(self, value_type: Attribute) -> Sequence[Operation]:
        raise TypeError("a functional program has no variables")

    def read(self, variable: SSAValue, value_type: Attribute) -> Operation:
        raise TypeError("a functional program has no variables")

    def write(self, variable: SSAValue, value: SSAValue) -> Operation:
        raise TypeError("a functional program has no variables")

    def undefined(self, value_type: Attribute) -> Operation:
        return self.constant(0, value_type)


class _Function(Function):
    def fits_in(self, op: Operation, caller: Operation) -> bool:
        """A number that takes work to find is found once, and not at each use."""
        inputs, (result,), _ = self.signature(op)
        works = (isinstance(each, hs.CallOp | hs.ApplyOp) or _is_consumer(each) for each in op.walk())
        return bool(inputs) or not isinstance(result, IntegerType) or not any(works)

    def source_name(self, op: Operation) -> str:
        return self.name(op).partition(".")[0]

    def delaying_mark(self, op: Operation, activation: str | None) -> str:
        return " ".join(filter(None, ("{-# NOINLINE", activation, self.source_name(op), "#-}")))


class _Primitive(Compute):
    def variant(self, op: Operation) -> str:
        return cast(hs.PrimitiveOp, op).function.data

    def evaluate(self, op: Operation, operands: Sequence[Const]) -> Sequence[Const] | None:
        function = _FOLDED.get(self.variant(op))
        result = None if function is None else fit(int(function(*operands)), op.results[0].type)
        return None if result is None else (result,)


def _is_consumer(op: Operation) -> bool:
    return isinstance(op, hs.PrimitiveOp) and op.function.data in CONSUMERS


def _may_fail(op: Operation, constant: ConstantOf) -> bool:
    name = cast(hs.PrimitiveOp, op).function.data
    if name not in (*DIVISIONS, "^"):
        return _is_consumer(op)
    right = constant(op.operands[1])
    return not isinstance(right, int) or (right < 0 if name == "^" else right == 0)


def application(callee: str, arity: int, of: Attribute, arguments: Sequence[SSAValue]) -> list[Operation]:
    """The ops that give a function of type `of` any number of arguments."""
    first, rest = arguments[:arity], arguments[arity:]
    kind, (_, of) = hs.CallOp if len(first) == arity else hs.ClosureOp, hs.split_arrows(of, len(first))
    op = kind.create(operands=first, result_types=[of], properties={"callee": SymbolRefAttr(callee)})
    if not rest:
        return [op]
    return [
        op,
        hs.ApplyOp.create(operands=[op.result, *rest], result_types=[hs.split_arrows(of, len(rest))[1]]),
    ]


class _Apply(Apply):
    def direct(self, op: Operation, closure: Operation, callee: Operation) -> Sequence[Operation]:
        inputs, (result,), _ = FUNCTION.signature(callee)
        arguments = [*closure.operands, *op.operands[1:]]
        return application(FUNCTION.name(callee), len(inputs), hs.arrows(inputs, result), arguments)


class _If(Structured):
    def edges(self, op: Operation) -> list[Edge]:
        return [Edge(op, arm.block, (), op.operands[0], value) for arm, value in zip(op.regions, (1, 0))]

    def exits(self, op: Operation, terminator: Operation) -> list[Edge]:
        return [Edge(terminator, op, raw.operands(terminator))]

    def enclose(self, region: Region, last: Block, results: Sequence[SSAValue]) -> Operation:
        raise TypeError("a functional program has no jumps")


FUNCTION = _Function(_Builder())

register(FUNCTION, hs.FunctionOp)
register(Return(), hs.ReturnOp)
register(Literal(), hs.LiteralOp)
register(Call(), hs.CallOp)
register(Closure(), hs.ClosureOp)
register(_Apply(fails=lambda op, constant: True), hs.ApplyOp)
register(_Primitive(lambda source, target, operands: None, fails=_may_fail), hs.PrimitiveOp)
register(Plain(), hs.ListOp)
register(_If(own_operands=1, selects=True, runs_once=True), hs.IfOp)
register(Yield(), hs.YieldOp)
