"""Rewrites `affine` into `arith`, `memref` and `scf`.

xDSL's `lower-affine` cannot do `if`, `min`, `parallel` or symbols, and its other passes make more `apply`.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from xdsl.dialects import affine, arith, memref, scf
from xdsl.dialects.builtin import IndexType, IntegerAttr, i1
from xdsl.ir import Operation, Region, SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineConstraintKind,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from ...dataflow.blocks import insert_at
from .regions import inline, loop_nest, replace
from .types import Unsupported

_Binary = Callable[[SSAValue, SSAValue], Operation]
_ARITHMETIC: dict[AffineBinaryOpKind, _Binary] = {
    AffineBinaryOpKind.Add: arith.AddiOp,
    AffineBinaryOpKind.Mul: arith.MuliOp,
    AffineBinaryOpKind.FloorDiv: arith.FloorDivSIOp,
    AffineBinaryOpKind.CeilDiv: arith.CeilDivSIOp,
}
_RELATIONS = {AffineConstraintKind.eq: "eq", AffineConstraintKind.ge: "sge", AffineConstraintKind.le: "sle"}


def _index(op: Operation, value: int) -> SSAValue:
    return insert_at(op, arith.ConstantOp(IntegerAttr(value, IndexType()))).result


def _fold(op: Operation, combine: _Binary, values: Sequence[SSAValue]) -> SSAValue:
    if not values:
        raise Unsupported("its map has no results")
    result, *others = values
    for other in others:
        result = insert_at(op, combine(result, other)).results[0]
    return result


def _evaluate(op: Operation, formulas: AffineMap, operands: Sequence[SSAValue]) -> list[SSAValue]:
    if len(operands) != formulas.num_dims + formulas.num_symbols:
        raise Unsupported("it needs an operand for each dimension and symbol")

    def value(formula: AffineExpr) -> SSAValue:
        if isinstance(formula, AffineConstantExpr):
            return _index(op, formula.value)
        if isinstance(formula, AffineDimExpr | AffineSymExpr):
            return operands[formula.position + formulas.num_dims * isinstance(formula, AffineSymExpr)]
        assert isinstance(formula, AffineBinaryOpExpr)
        a, b = value(formula.lhs), value(formula.rhs)
        if formula.kind is not AffineBinaryOpKind.Mod:
            return _fold(op, _ARITHMETIC[formula.kind], [a, b])
        remainder = _fold(op, arith.RemSIOp, [a, b])  # `mod` is never negative.
        is_negative = insert_at(op, arith.CmpiOp(remainder, _index(op, 0), "slt"))
        return insert_at(
            op, arith.SelectOp(is_negative, _fold(op, arith.AddiOp, [remainder, b]), remainder)
        ).result

    return [*map(value, formulas.results)]


def _as_scf(op: Operation, region: Region) -> Region:
    """Takes the region from the op."""
    if (end := region.first_block and region.block.last_op) is not None:
        insert_at(end, scf.YieldOp(*end.operands))
        replace(end, ())
    return op.detach_region(region)


def _for(op: affine.ForOp) -> Sequence[SSAValue]:
    start = _fold(op, arith.MaxSIOp, _evaluate(op, op.lowerBoundMap.data, op.lowerBoundOperands))
    stop = _fold(op, arith.MinSIOp, _evaluate(op, op.upperBoundMap.data, op.upperBoundOperands))
    step = _index(op, op.step.value.data)
    return insert_at(op, scf.ForOp(start, stop, step, op.inits, _as_scf(op, op.body))).results


def _parallel(op: affine.ParallelOp) -> Sequence[SSAValue]:
    if op.results:
        raise Unsupported("its reductions have no lowering")
    low, high = op.lowerBoundsMap.data, op.upperBoundsMap.data
    split = low.num_dims + low.num_symbols
    lows = iter(_evaluate(op, low, op.operands[:split]))
    highs = iter(_evaluate(op, high, op.operands[split:]))
    bounds = [
        (
            _fold(op, arith.MaxSIOp, [*islice(lows, low_count)]),
            _fold(op, arith.MinSIOp, [*islice(highs, high_count)]),
            _index(op, step.value.data),
        )
        for low_count, high_count, step in zip(
            op.lowerBoundsGroups.get_values(), op.upperBoundsGroups.get_values(), op.steps
        )
    ]
    return loop_nest(
        op, bounds, (), lambda anchor, counters, _: inline(op.body.block, counters, anchor).operands
    )


def _if(op: affine.IfOp) -> Sequence[SSAValue]:
    region = op.condition.data
    tests = [insert_at(op, arith.ConstantOp(IntegerAttr(1, i1))).result]
    for each in region.constraints:
        a, b = _evaluate(op, AffineMap(region.num_dims, region.num_symbols, (each.lhs, each.rhs)), op.args)
        tests.append(insert_at(op, arith.CmpiOp(a, b, _RELATIONS[each.kind])).result)
    holds, arms = _fold(op, arith.AndIOp, tests), [_as_scf(op, arm) for arm in op.regions]
    return insert_at(op, scf.IfOp(holds, op.result_types, arms[0], arms[1])).results


def _load(op: affine.LoadOp) -> Sequence[SSAValue]:
    return insert_at(op, memref.LoadOp.get(op.memref, _evaluate(op, op.map.data, op.indices))).results


def _store(op: affine.StoreOp) -> Sequence[SSAValue]:
    return insert_at(
        op, memref.StoreOp.get(op.value, op.memref, _evaluate(op, op.map.data, op.indices))
    ).results


def _least(op: affine.ApplyOp | affine.MinOp) -> Sequence[SSAValue]:
    return [_fold(op, arith.MinSIOp, _evaluate(op, op.map.data, op.operands))]


_EXPANSIONS: dict[type[Operation], Callable[[Any], Sequence[SSAValue]]] = {
    affine.ApplyOp: _least,
    affine.MinOp: _least,
    affine.LoadOp: _load,
    affine.StoreOp: _store,
    affine.ForOp: _for,
    affine.ParallelOp: _parallel,
    affine.IfOp: _if,
}


def expand_affine(op: Operation) -> None:
    if type(op) in _EXPANSIONS:
        replace(op, _EXPANSIONS[type(op)](op))
