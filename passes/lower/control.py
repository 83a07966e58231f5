"""Lowers calls, returns and branches. The models make one lowering of each serve every dialect."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import cf, func, llvm, ub
from xdsl.dialects.builtin import IntegerAttr, IntegerType, UnrankedMemRefType
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import hoopl, hoopl_llvm
from ...semantics import Call, edges_of, model_of, raw
from ...semantics.sizes import set_segment_sizes
from . import unranked
from .emitter import Emitter, lowers
from .types import pack_types, spread_types


def _edges(out: Emitter, op: Operation) -> list[list[SSAValue]]:
    return [out.spread(edge.arguments or ()) for edge in edges_of(op)]


def _targets(out: Emitter, op: Operation) -> list[Block]:
    return [out.blocks[id(target)] for target in raw.successors(op)]


@lowers(cf.BranchOp, hoopl.GotoOp, llvm.BrOp)
def _jump(out: Emitter, op: Operation) -> None:
    out.add(raw.create(llvm.BrOp, _edges(out, op)[0], successors=_targets(out, op)))


@lowers(cf.ConditionalBranchOp, hoopl.CondOp, llvm.CondBrOp)
def _conditional(out: Emitter, op: Operation) -> None:
    operands = out.spread(raw.operands(op))
    branch = out.add(raw.create(llvm.CondBrOp, operands, (), dict(op.properties), _targets(out, op)))
    if len(operands) != len(raw.operands(op)):
        sizes = [len(spread_types([value.type for value in edge.arguments or ()])) for edge in edges_of(op)]
        set_segment_sizes(branch, [1, *sizes])


@lowers(cf.SwitchOp)
def _switch(out: Emitter, op: cf.SwitchOp) -> None:
    flag, values = out[op.flag], [edge.value for edge in edges_of(op)]
    cases = [IntegerAttr(value, cast(IntegerType, flag.type)) for value in values if value is not None]
    out.add(hoopl_llvm.SwitchOp(flag, cases, _targets(out, op), _edges(out, op)))


@lowers(func.CallOp, hoopl.CallOp)
def _call(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    model = cast(Call, model_of(op))
    name = model.callee(op) or ""
    results = out.call(
        out.symbols.renamed.get(name, name), out.spread(model.arguments(op)), pack_types(op.result_types)
    )
    results = [
        unranked.received(out, new) if type(old.type) is UnrankedMemRefType else new
        for old, new in zip(op.results, out.unpack(results[0]) if len(op.results) > 1 else results)
    ]
    if op.successors:
        _jump(out, op)
    return results


@lowers(llvm.AddressOfOp)
def _address_of(out: Emitter, op: llvm.AddressOfOp) -> SSAValue:
    name = op.global_name.string_value()
    return out.address_of(out.symbols.renamed.get(name, name))


@lowers(func.ReturnOp, hoopl.ReturnOp)
def _return(out: Emitter, op: Operation) -> None:
    values = [
        unranked.returned(out, out[value]) if type(value.type) is UnrankedMemRefType else out[value]
        for value in raw.operands(op)
    ]
    out.add(raw.create(llvm.ReturnOp, [out.pack(values)] if len(values) > 1 else values))


@lowers(ub.UnreachableOp)
def _unreachable(out: Emitter, op: Operation) -> None:
    out.add(llvm.UnreachableOp())
