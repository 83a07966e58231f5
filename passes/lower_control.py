"""Lowers calls, returns and branches. The models make one lowering of each serve every dialect."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import cf, func, llvm, ub
from xdsl.dialects.builtin import IntegerAttr, IntegerType
from xdsl.ir import Operation, SSAValue

from ..dialects import hoopl, hoopl_llvm
from ..semantics import Call, edges_of, model_of, raw
from .lowering import Emitter, lowers, pack_types


@lowers(cf.BranchOp, hoopl.GotoOp)
def _jump(out: Emitter, op: Operation) -> None:
    (edge,) = edges_of(op)
    out.add(raw.create(llvm.BrOp, out.all(edge.arguments or ()), successors=[out.blocks[id(edge.target)]]))


@lowers(cf.ConditionalBranchOp, hoopl.CondOp)
def _conditional(out: Emitter, op: Operation) -> None:
    targets = [out.blocks[id(target)] for target in raw.successors(op)]
    out.add(raw.create(llvm.CondBrOp, out.all(raw.operands(op)), (), dict(op.properties), targets))


@lowers(cf.SwitchOp)
def _switch(out: Emitter, op: cf.SwitchOp) -> None:
    flag, edges = out[op.flag], edges_of(op)
    cases = [
        IntegerAttr(edge.value, cast(IntegerType, flag.type)) for edge in edges if edge.value is not None
    ]
    targets = [out.blocks[id(edge.target)] for edge in edges]
    out.add(hoopl_llvm.SwitchOp(flag, cases, targets, [out.all(edge.arguments or ()) for edge in edges]))


@lowers(func.CallOp, hoopl.CallOp)
def _call(out: Emitter, op: Operation) -> Sequence[SSAValue]:
    model = cast(Call, model_of(op))
    name = model.callee(op) or ""
    results = out.call(
        out.symbols.renamed.get(name, name), out.all(model.arguments(op)), pack_types(op.result_types)
    )
    if len(op.results) > 1:
        results = out.unpack(results[0])
    if op.successors:
        _jump(out, op)
    return results


@lowers(func.ReturnOp, hoopl.ReturnOp)
def _return(out: Emitter, op: Operation) -> None:
    values = out.all(raw.operands(op))
    out.add(raw.create(llvm.ReturnOp, [out.pack(values)] if len(values) > 1 else values))


@lowers(ub.UnreachableOp)
def _unreachable(out: Emitter, op: Operation) -> None:
    out.add(llvm.UnreachableOp())
