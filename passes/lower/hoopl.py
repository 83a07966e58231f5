"""Lowers the variables of `hoopl`, and the ops whose failure is defined."""

from collections.abc import Sequence

from xdsl.dialects import cf, llvm
from xdsl.dialects.builtin import i32, i64
from xdsl.ir import SSAValue

from ...dialects import hoopl
from .arith import rounded_quotient
from .emitter import Emitter, lowers
from .instructions import Instructions, zeros
from .types import POINTER, lower_type

_STDERR, _FAILURE = 2, 1


@lowers(hoopl.LabelOp)
def _label(out: Emitter, op: hoopl.LabelOp) -> None:
    pass


@lowers(hoopl.DeclareOp)
def _declare(out: Emitter, op: hoopl.DeclareOp) -> SSAValue:
    element = lower_type(op.var.type.element)
    cell = out.variable(element)
    out.store(out.constant(0, element), cell)
    return cell


@lowers(hoopl.GetOp)
def _get(out: Emitter, op: hoopl.GetOp) -> SSAValue:
    return out.load(out[op.var], lower_type(op.result.type))


@lowers(hoopl.SetOp)
def _set(out: Emitter, op: hoopl.SetOp) -> None:
    out.store(out[op.value], out[op.var])


@lowers(hoopl.DivOp)
def _div(out: Emitter, op: hoopl.DivOp) -> Sequence[SSAValue]:
    return out.call_helper(_divide, out.all(op.operands), [i64])


@lowers(hoopl.LoadOp)
def _load(out: Emitter, op: hoopl.LoadOp) -> SSAValue:
    return out.load(out.call_helper(_word, [out[op.address]], [POINTER])[0], i64)


@lowers(hoopl.StoreOp)
def _store(out: Emitter, op: hoopl.StoreOp) -> None:
    out.store(out[op.value], out.call_helper(_word, [out[op.address]], [POINTER])[0])


@lowers(cf.AssertOp)
def _assertion(out: Emitter, op: cf.AssertOp) -> None:
    out.call_helper(require, [out[op.arg], out.string(f"assertion failed: {op.msg.data}".replace("%", "%%"))])


def _divide(out: Instructions, a: SSAValue, b: SSAValue) -> SSAValue:
    require(out, out.compare("ne", b, out.constant(0)), out.string("division by zero"))
    # The machine traps on the least integer over -1, so that divisor is a negation.
    negates = out.compare("eq", b, out.constant(-1))
    quotient = rounded_quotient(out, a, out.select(negates, out.constant(1), b), up=False)
    return out.select(negates, out.binary(llvm.SubOp, out.constant(0), a), quotient)


def _word(out: Instructions, address: SSAValue) -> SSAValue:
    message = out.string(f"address %lld is outside the memory, whose {hoopl.MEMORY_WORDS} words start at 0")
    require(out, out.compare("ult", address, out.constant(hoopl.MEMORY_WORDS)), message, address)
    name, words = out.symbols.taken.fresh("hoopl.memory"), llvm.LLVMArrayType(hoopl.MEMORY_WORDS, i64)
    out.symbols.added.append(llvm.GlobalOp(words, name, "internal", body=zeros(words)))
    return out.advance(out.address_of(name), address, i64, inbounds=True)


def require(out: Instructions, holds: SSAValue, message: SSAValue, value: SSAValue | None = None) -> None:
    """Stop the run with `message`, a format for printf, unless the condition holds."""
    with out.unless(holds):
        out.call_helper(_fail, [message, value or out.constant(0)])
        out.add(llvm.UnreachableOp())


def _fail(out: Instructions, message: SSAValue, value: SSAValue) -> None:
    """The function that `symbols.FAIL` names. The JIT puts one that raises an exception in its place."""
    for arguments in ([out.string("error: ")], [message, value], [out.string("\n")]):
        out.call_external("dprintf", [out.constant(_STDERR, i32), *arguments], [i32], fixed=2)
    out.call_external("exit", [out.constant(_FAILURE, i32)])
    out.add(llvm.UnreachableOp())
