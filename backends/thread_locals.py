"""Thread-local globals for the JIT, whose linker has none."""

from typing import Any, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr, i64
from xdsl.ir import Attribute, Operation, Region

from ..dialects.hoopl_llvm import ZERO, ExpressionAttr
from ..passes.lower.symbols import name_of
from ..passes.lower.types import POINTER, struct
from ..passes.references import symbols_in
from ..semantics import CompileError, raw

_ADDRESS_IN_THREAD = "__emutls_get_address"


def without_thread_locals(module: ModuleOp) -> ModuleOp:
    """The module, or a copy in which libgcc makes each thread its own copy of a thread-local global."""
    if not any(map(_is_thread_local, module.ops)):
        return module
    module = module.clone()
    controls = {name_of(op): _control(cast(llvm.GlobalOp, op)) for op in module.ops if _is_thread_local(op)}
    for op in raw.ops_under(module):
        if isinstance(op, llvm.AddressOfOp) and (control := controls.get(op.global_name.string_value())):
            address = llvm.AddressOfOp(control.sym_name.data, POINTER)
            call = llvm.CallOp(_ADDRESS_IN_THREAD, address, return_type=POINTER)
            cast(Any, op.parent).insert_ops_before([address, call], op)
            op.result.replace_all_uses_with(call.results[0])
            raw.erase(op)
        elif not controls.keys().isdisjoint(symbols_in(op)):
            raise CompileError("the JIT does not support a thread-local address inside a constant", op)
    signature = llvm.LLVMFunctionType([POINTER], POINTER)
    module.body.block.add_ops(
        [*controls.values(), llvm.FuncOp(_ADDRESS_IN_THREAD, signature, llvm.LinkageAttr("external"))]
    )
    return module


def _is_thread_local(op: Operation) -> bool:
    return isinstance(op, llvm.GlobalOp) and op.thread_local_ is not None


def _control(op: llvm.GlobalOp) -> llvm.GlobalOp:
    """libgcc's record: a size, an alignment, a word of its own, and the first value, which `op` now is."""
    name = op.sym_name.data
    if op.value is None and op.linkage.linkage.data in ("external", "extern_weak"):
        raise CompileError(f"the JIT does not support the external thread-local @{name}", op)
    op.thread_local_ = None
    end = _expression("getelementptr", [op.global_type, POINTER, i64], [ZERO, IntegerAttr(1, i64)])
    alignment = IntegerAttr(max(16, op.alignment.value.data if op.alignment else 0), i64)
    value = ArrayAttr([_expression("ptrtoint", [POINTER], [end]), alignment, ZERO, SymbolRefAttr(name)])
    return llvm.GlobalOp(
        struct([i64, i64, POINTER, POINTER]), f"hoopl.thread.{name}", "internal", value=value, body=Region()
    )


def _expression(opcode: str, types: list[Attribute], values: list[Attribute]) -> Attribute:
    return ExpressionAttr(StringAttr(opcode), ArrayAttr(types), ArrayAttr(values))
