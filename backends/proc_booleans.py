"""Finds the booleans that a `.proc` reader could no longer tell from integers.

Types are inferred, and what nothing constrains is an integer. A pass may have removed the one
comparison that made a variable a boolean. If a procedure returns it, that would change the output.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from xdsl.dialects import arith
from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue

from ..dialects import hoopl
from ..semantics import edges_of

_BOOLEAN = "boolean"


def returned_booleans_in_doubt(procs: Sequence[hoopl.ProcOp]) -> set[int]:
    """The ids of the returned values whose type nothing in the text would fix."""
    same: defaultdict[object, list[object]] = defaultdict(list)
    returned: list[SSAValue] = []
    for proc in procs:
        name = proc.sym_name.data
        pairs: list[tuple[SSAValue, object]] = [
            (value, (name, "in", index)) for index, value in enumerate(next(iter(proc.body.blocks)).args)
        ]
        for op in proc.body.walk():
            pairs += _same_type(op, name)
            returned += op.operands if isinstance(op, hoopl.ReturnOp) else ()
        for a, b in pairs:
            if a.type == i1:
                same[a].append(b)
                same[b].append(a)
    known: set[object] = set()
    pending: list[object] = [_BOOLEAN]
    while pending:
        if (node := pending.pop()) not in known:
            known.add(node)
            pending += same[node]
    return {id(value) for value in returned if value.type == i1 and value not in known}


def _same_type(op: Operation, proc: str) -> Iterator[tuple[SSAValue, object]]:
    match op:
        case arith.ConstantOp() if op.result.uses:
            yield op.result, _BOOLEAN
        case arith.CmpiOp():
            yield from ((op.result, _BOOLEAN), (op.lhs, op.rhs))
        case hoopl.CondOp():
            yield op.condition, _BOOLEAN
        case hoopl.GetOp():
            yield op.result, op.var
        case hoopl.SetOp():
            yield op.value, op.var
        case hoopl.ReturnOp():
            yield from ((value, (proc, "out", index)) for index, value in enumerate(op.values))
        case hoopl.CallOp():
            callee = op.callee.string_value()
            yield from ((value, (callee, "in", index)) for index, value in enumerate(op.arguments))
            yield from ((value, (callee, "out", index)) for index, value in enumerate(op.results))
        case _:
            pass
    for edge in edges_of(op) if op.successors else ():
        yield from zip(edge.arguments or (), edge.parameters)
