"""Lowers the variables of `hoopl`, and the ops whose failure is defined.

Each check lives in a small internal function, so a lowering never splits a block. LLVM inlines them.
"""

from collections.abc import Callable, Sequence

from xdsl.dialects import cf, llvm
from xdsl.dialects.builtin import i1, i32, i64
from xdsl.ir import Attribute, Block, Region, SSAValue

from ..dialects import hoopl
from ..semantics import initial_value
from ..semantics.constants import to_attribute
from .lower_arith import rounded_quotient
from .lowering import POINTER, Emitter, lower_type, lowers

_STDERR, _FAILURE = 2, 1


@lowers(hoopl.LabelOp)
def _label(out: Emitter, op: hoopl.LabelOp) -> None:
    pass


@lowers(hoopl.DeclareOp)
def _declare(out: Emitter, op: hoopl.DeclareOp) -> SSAValue:
    element = lower_type(op.var.type.element)
    cell = out.variable(element)
    zero = to_attribute(initial_value(op) or 0, element)
    out.store(out.value(llvm.ConstantOp, (), element, value=zero), cell)
    return cell


@lowers(hoopl.GetOp)
def _get(out: Emitter, op: hoopl.GetOp) -> SSAValue:
    return out.load(out[op.var], lower_type(op.result.type))


@lowers(hoopl.SetOp)
def _set(out: Emitter, op: hoopl.SetOp) -> None:
    out.store(out[op.value], out[op.var])


@lowers(hoopl.DivOp)
def _div(out: Emitter, op: hoopl.DivOp) -> Sequence[SSAValue]:
    return _call_runtime(out, _divide, out.all(op.operands), [i64])


@lowers(hoopl.LoadOp)
def _load(out: Emitter, op: hoopl.LoadOp) -> SSAValue:
    return out.load(_call_runtime(out, _word, [out[op.address]], [POINTER])[0], i64)


@lowers(hoopl.StoreOp)
def _store(out: Emitter, op: hoopl.StoreOp) -> None:
    out.store(out[op.value], _call_runtime(out, _word, [out[op.address]], [POINTER])[0])


@lowers(cf.AssertOp)
def _assertion(out: Emitter, op: cf.AssertOp) -> None:
    _call_runtime(out, _check, [out[op.arg], out.string(op.msg.data)], [])


def _divide(out: Emitter, a: SSAValue, b: SSAValue) -> SSAValue:
    _require(out, out.compare("ne", b, out.constant(0)), "division by zero")
    # The machine traps on the least integer over -1, so that divisor is a negation.
    negates = out.compare("eq", b, out.constant(-1))
    quotient = rounded_quotient(out, a, out.select(negates, out.constant(1), b), up=False)
    return out.select(negates, out.binary(llvm.SubOp, out.constant(0), a), quotient)


def _word(out: Emitter, address: SSAValue) -> SSAValue:
    message = f"address %lld is outside the memory, whose {hoopl.MEMORY_WORDS} words start at 0"
    _require(out, out.compare("ult", address, out.constant(hoopl.MEMORY_WORDS)), message, address)
    name, words = out.symbols.fresh("hoopl.memory"), llvm.LLVMArrayType(hoopl.MEMORY_WORDS, i64)
    zero = llvm.ZeroOp(result_types=[words])
    out.symbols.added.append(
        llvm.GlobalOp(words, name, "internal", body=Region(Block([zero, llvm.ReturnOp(zero.res)])))
    )
    return out.add(llvm.GEPOp.from_mixed_indices(out.address_of(name), [address], i64, inbounds=True)).result


def _check(out: Emitter, holds: SSAValue, message: SSAValue) -> None:
    _require(out, holds, "assertion failed: %s", message)


def _require(out: Emitter, holds: SSAValue, message: str, *values: SSAValue) -> None:
    """Stop the run with `message`, a format for printf, unless the condition holds."""
    assert holds.type == i1 and out.block.parent is not None
    passed, failed = Block(), Block()
    out.block.parent.add_block([failed, passed])
    out.add(llvm.CondBrOp(holds, passed, [], failed, []))
    out.block = failed
    out.call_libc(
        "dprintf", [out.constant(_STDERR, i32), out.string(f"error: {message}\n"), *values], [i32], fixed=2
    )
    out.call_libc("exit", [out.constant(_FAILURE, i32)])
    out.add(llvm.UnreachableOp())
    out.block = passed


def _call_runtime(
    out: Emitter,
    build: Callable[..., SSAValue | None],
    arguments: Sequence[SSAValue],
    results: Sequence[Attribute],
) -> Sequence[SSAValue]:
    """Call the function whose body `build` makes, and add that to the module the first time."""
    symbols, stem = out.symbols, build.__name__.replace("_", "hoopl.", 1)
    if stem not in symbols.runtime:
        symbols.runtime[stem] = symbols.fresh(stem)
        inner = Emitter(symbols)
        inner.block = Block(arg_types=[argument.type for argument in arguments])
        body, signature = (
            Region(inner.block),
            llvm.LLVMFunctionType(inner.block.arg_types, next(iter(results), None)),
        )
        result = build(inner, *inner.block.args)
        inner.add(llvm.ReturnOp(result))
        symbols.added.append(
            llvm.FuncOp(symbols.runtime[stem], signature, llvm.LinkageAttr("internal"), body=body)
        )
    return out.call(symbols.runtime[stem], arguments, results)
