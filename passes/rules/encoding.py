"""What integer ops mean, as z3 terms: each value with whether it is poison, and when an op is undefined."""

# pyright: basic, reportArgumentType=false, reportOperatorIssue=false, reportReturnType=false

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import z3
from xdsl.ir import Operation, SSAValue

from ... import semantics as sem
from ...semantics.constants import int_width
from ...semantics.evaluate import DIVISIONS


class Undecidable(Exception):
    """The rule has something that this encoding does not cover."""


class Term(NamedTuple):
    bits: Any
    poison: Any


def _bit(condition: Any) -> Any:
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def _resize(extend: Callable[[int, Any], Any], a: Any, width: int) -> Any:
    return extend(width - a.size(), a) if width > a.size() else z3.Extract(width - 1, 0, a)


def _rounded(a: Any, b: Any, step: int) -> Any:
    """The signed quotient, rounded down if `step` is -1 and up if it is 1."""
    is_negative = (a < 0) != (b < 0)
    return z3.If(z3.And(z3.SRem(a, b) != 0, is_negative == (step < 0)), a / b + step, a / b)


def _count(a: Any, indices: Sequence[int]) -> Any:
    """How many of these bits come before the first that is set."""
    count = z3.BitVecVal(a.size(), a.size())
    for place, index in reversed(list(enumerate(indices))):
        count = z3.If(z3.Extract(index, index, a) == 1, z3.BitVecVal(place, a.size()), count)
    return count


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor,
    "shl": operator.lshift, "ashr": operator.rshift, "lshr": z3.LShR,
    "sdiv": operator.truediv, "udiv": z3.UDiv, "srem": z3.SRem, "urem": z3.URem,
    "floor_sdiv": lambda a, b: _rounded(a, b, -1),
    "ceil_sdiv": lambda a, b: _rounded(a, b, 1),
    "ceil_udiv": lambda a, b: z3.If(z3.URem(a, b) == 0, z3.UDiv(a, b), z3.UDiv(a, b) + 1),
    "smin": lambda a, b: z3.If(a < b, a, b),
    "smax": lambda a, b: z3.If(a > b, a, b),
    "umin": lambda a, b: z3.If(z3.ULT(a, b), a, b),
    "umax": lambda a, b: z3.If(z3.UGT(a, b), a, b),
    "ctpop": lambda a: sum(z3.LShR(a, index) & 1 for index in range(a.size())),
    "cttz": lambda a: _count(a, range(a.size())),
    "ctlz": lambda a: _count(a, range(a.size())[::-1]),
    "select": lambda c, a, b: z3.If(c == 1, a, b),
}  # fmt: skip
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq, "ne": operator.ne,
    "slt": operator.lt, "sle": operator.le, "sgt": operator.gt, "sge": operator.ge,
    "ult": z3.ULT, "ule": z3.ULE, "ugt": z3.UGT, "uge": z3.UGE,
}  # fmt: skip
_CASTS = {"sext": z3.SignExt, "zext": z3.ZeroExt, "trunc": z3.ZeroExt, "index_cast": z3.SignExt}
_CASTS["bitcast"] = z3.ZeroExt  # Between integers, it changes nothing.
_EXTENDED = {
    "uadd_extended": (z3.ZeroExt, operator.add),
    "umul_extended": (z3.ZeroExt, operator.mul),
    "smul_extended": (z3.SignExt, operator.mul),
}


class Encoder:
    """`functions` are those whose calls may be opened up, by name."""

    def __init__(self, terms: dict[SSAValue, Term], functions: Mapping[str, Operation]):
        self.terms, self.functions = terms, functions

    def run(self, ops: Sequence[Operation]) -> Any:
        """Give each result a term. Returns the condition under which some op is undefined behaviour."""
        return z3.Or([self._encode(op) for op in ops])

    def _encode(self, op: Operation) -> Any:
        model, widths = sem.model_of(op), [int_width(result.type) for result in op.results]
        if 0 in widths or not all(int_width(value.type) for value in op.operands):
            raise Undecidable(f"'{op.name}' is not on integers")
        operands = [self.terms[value] for value in op.operands]
        if isinstance(model, sem.Literal):
            self.terms[op.results[0]] = Term(z3.BitVecVal(model.value(op), widths[0]), z3.BoolVal(False))
            return False
        if isinstance(model, sem.Call):
            return self._call(op, model.callee(op), operands)
        if not isinstance(model, sem.Compute) or model.fails is not None:
            raise Undecidable(f"the meaning of '{op.name}' is not known")
        name, bits = model.operation, [operand.bits for operand in operands]
        poison = [operand.poison for operand in operands]
        if isinstance(model, sem.Compare):
            results = [_bit(_COMPARISONS[model.predicate(op)](*bits))]
        elif name in _CASTS:
            results = [_resize(_CASTS[name], bits[0], widths[0])]
        elif name in _EXTENDED:
            extend, function = _EXTENDED[name]
            whole, low = function(*(extend(widths[0], each) for each in bits)), widths[0]
            results = [z3.Extract(low - 1, 0, whole), z3.Extract(low + widths[1] - 1, low, whole)]
        elif name in _OPERATIONS:
            results = [_OPERATIONS[name](*bits)]
        else:
            raise Undecidable(f"the meaning of '{op.name}' is not known")
        if name == "select":
            poison = [poison[0], z3.If(bits[0] == 1, poison[1], poison[2])]
        if name in ("shl", "lshr", "ashr"):
            poison.append(z3.UGE(bits[1], widths[0]))
        poison += [_breaks(op, name, flag, bits, results[0]) for flag in sorted(model.flags(op))]
        self.terms.update((value, Term(each, z3.Or(poison))) for value, each in zip(op.results, results))
        if name not in DIVISIONS:
            return False
        (a, b), least = operands, -1 << widths[0] - 1
        overflows = z3.And(b.bits == -1, z3.Or(a.poison, a.bits == least))
        return z3.Or(b.poison, b.bits == 0, overflows if "sdiv" in name or name == "srem" else False)

    def _call(self, op: Operation, name: str | None, operands: Sequence[Term]) -> Any:
        function = self.functions.get(name or "")
        block = None if function is None else function.regions[0].first_block
        if block is None or block.last_op is None or not isinstance(sem.model_of(block.last_op), sem.Return):
            raise Undecidable(f"@{name} is not a function of one block that does not recurse")
        if block.arg_types != op.operand_types or block.last_op.operand_types != op.result_types:
            raise Undecidable(f"@{name} has another type")
        inner = Encoder(
            dict(zip(block.args, operands)), {k: v for k, v in self.functions.items() if k != name}
        )
        undefined = inner.run(list(block.ops)[:-1])
        self.terms.update(zip(op.results, (inner.terms[value] for value in block.last_op.operands)))
        return undefined


def _breaks(op: Operation, name: str, flag: str, bits: Sequence[Any], result: Any) -> Any:
    """When the promise of a flag is broken."""
    extend = {"nsw": z3.SignExt, "nuw": z3.ZeroExt}.get(flag)
    if extend is not None and name in ("add", "sub", "mul"):
        extra = result.size() if name == "mul" else 1
        return _OPERATIONS[name](*(extend(extra, each) for each in bits)) != extend(extra, result)
    if extend is not None and name == "shl":
        return _OPERATIONS["ashr" if flag == "nsw" else "lshr"](result, bits[1]) != bits[0]
    raise Undecidable(f"the meaning of {flag} on '{op.name}' is not known")
