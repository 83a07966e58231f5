"""The native half of a call from Python, which passes the arguments and the results in one buffer."""

import ctypes
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    FixedBitwidthType,
    Float16Type,
    Float32Type,
    Float64Type,
    IndexType,
    IntegerType,
    MemRefType,
    UnrankedMemRefType,
)
from xdsl.ir import Attribute, Operation

from ..passes.lower.symbols import FAIL, lowered_name
from ..passes.lower.types import is_memref, lower_type, pack_types, spread_type
from ..semantics import CompileError, Function
from .llvm_attributes import convention
from .llvm_values import symbol, type_name
from .process import LIBC

WORD = 8
_MAX_RANK = 64
_SCALARS = IntegerType | IndexType | Float16Type | Float32Type | Float64Type


def slot_size(of: Attribute) -> int:
    """The bytes that a value takes in the buffer. An unranked memref is its rank and then its descriptor."""
    if isinstance(of, MemRefType):
        return WORD * (3 + 2 * len(of.shape))
    if isinstance(of, UnrankedMemRefType):
        return WORD * (4 + 2 * _MAX_RANK)
    if isinstance(of, llvm.LLVMPointerType):
        return WORD
    return max(1, 1 << (cast(FixedBitwidthType, lower_type(of)).bitwidth - 1).bit_length() >> 3)


def _can_pass(of: Attribute) -> bool:
    if not is_memref(of):
        return isinstance(of, _SCALARS | llvm.LLVMPointerType)
    element = cast(MemRefType, of).element_type
    return (
        element.bitwidth in (1, 8, 16, 32, 64)
        if isinstance(element, IntegerType)
        else isinstance(element, _SCALARS)
    )


class Entry:
    """A function of the module that can be called from outside."""

    def __init__(self, op: Operation, model: Function):
        self.op, self.name = op, model.name(op)
        self.inputs, self.outputs, _ = model.signature(op)
        self.declared_outputs = self.outputs
        if len(self.outputs) == 1 and isinstance(packed := self.outputs[0], llvm.LLVMStructType):
            self.outputs = packed.types.data  # Several results, after lowering.
        for of in (*self.inputs, *self.outputs):
            if not _can_pass(of):
                raise CompileError(
                    f"cannot call @{self.name}: {of} is not a number or an array of numbers", op
                )
        self.caller = f"hoopl.call.{self.name}"

    def caller_text(self) -> Iterator[str]:
        """A function of the buffer. It gives null, or the message of a failed check, which must be freed."""
        inner = symbol(f"hoopl.unpack.{self.name}")
        yield f"define ptr {symbol(self.caller)}(ptr %buffer) {{"
        yield f"  %message = call ptr @hoopl.guard(ptr {inner}, ptr %buffer)\n  ret ptr %message\n}}"
        yield f"define internal void {inner}(ptr %buffer) {{"
        arguments: list[str] = []
        for of, start in zip(self.inputs, _starts(self.inputs)):
            for index, part in enumerate(map(type_name, spread_type(of))):
                at = start + WORD * index
                yield f"  %p{at} = getelementptr i8, ptr %buffer, i64 {at}"
                if isinstance(of, UnrankedMemRefType) and index:
                    arguments.append(f"ptr %p{at}")
                else:
                    yield f"  %a{at} = load {part}, ptr %p{at}, align 1"
                    arguments.append(f"{part} %a{at}")
        returned = next(map(type_name, pack_types(self.declared_outputs)), "void")
        callee = symbol(lowered_name(self.op, is_whole_program=True))
        call = f"call{convention(self.op)} {returned} {callee}({', '.join(arguments)}) noinline"
        yield f"  %r = {call}" if self.outputs else f"  {call}"
        is_packed = len(self.outputs) > 1 or self.outputs is not self.declared_outputs
        for index, (of, at) in enumerate(zip(self.outputs, _starts(self.outputs))):
            value, stored = f"%r{index}" if is_packed else "%r", type_name(lower_type(of))
            if is_packed:
                yield f"  {value} = extractvalue {returned} %r, {index}"
            if stored == "i1":
                yield f"  %byte{index} = zext i1 {value} to i8"
                value, stored = f"%byte{index}", "i8"
            yield f"  %q{at} = getelementptr i8, ptr %buffer, i64 {at}"
            yield f"  store {stored} {value}, ptr %q{at}, align 1"
        yield "  ret void\n}\n"


def _starts(types: Sequence[Attribute]) -> Iterator[int]:
    return accumulate(map(slot_size, types), initial=0)


# Note [A failed check unwinds to the guard]
#
# Each call from Python runs under a guard, which keeps a handler on its stack: a message and a
# `jmp_buf`. A key of pthreads leads to the innermost handler of the thread, since the JIT has no
# thread-local storage. A failed check writes the message and jumps back. The frames that it skips
# are the program's own, so all that is lost is what they had allocated.
# Tested by test_jit.py::test_a_failed_check_raises.


def guard_text(flushes: bool) -> str:
    """`flushes` says that what the program printed must be written out before Python goes on."""
    return f"""
define internal ptr @hoopl.guard(ptr %work, ptr %buffer) noinline {{
  %handler = alloca [128 x i64], align 16
  store volatile ptr null, ptr %handler
  %state = getelementptr i8, ptr %handler, i64 16
  %outer = call ptr {libc_address("pthread_getspecific")}(i64 {_key()})
  call i32 {libc_address("pthread_setspecific")}(i64 {_key()}, ptr %handler)
  %jumped = call i32 {libc_address("_setjmp")}(ptr %state) returns_twice
  %starts = icmp eq i32 %jumped, 0
  br i1 %starts, label %run, label %done
run:
  call void %work(ptr %buffer) noinline
  br label %done
done:
  call i32 {libc_address("pthread_setspecific")}(i64 {_key()}, ptr %outer)
  {f"call i32 {libc_address('fflush')}(ptr null)" if flushes else ""}
  %message = load volatile ptr, ptr %handler
  ret ptr %message
}}
"""


def fail_text() -> str:
    """In place of the function that prints and exits. A thread that Python did not start has no handler."""
    return f"""
define internal void {symbol(FAIL)}(ptr %format, i64 %value) cold noinline noreturn {{
  %handler = call ptr {libc_address("pthread_getspecific")}(i64 {_key()})
  %is_alone = icmp eq ptr %handler, null
  br i1 %is_alone, label %exit, label %unwind
unwind:
  call i32 (ptr, ptr, ...) {libc_address("asprintf")}(ptr %handler, ptr %format, i64 %value)
  %state = getelementptr i8, ptr %handler, i64 16
  call void {libc_address("_longjmp")}(ptr %state, i32 1)
  unreachable
exit:
  call i32 (i32, ptr, ...) {libc_address("dprintf")}(i32 2, ptr %format, i64 %value)
  call void {libc_address("exit")}(i32 1)
  unreachable
}}"""


@cache
def libc_address(name: str) -> str:
    """By address, so that no name of the program's can get in the way."""
    return f"inttoptr (i64 {ctypes.cast(LIBC[name], ctypes.c_void_p).value} to ptr)"


@cache
def _key() -> int:
    key = ctypes.c_ulong()
    if LIBC.pthread_key_create(ctypes.byref(key), None):
        raise CompileError("the process has no key for thread-specific data left")
    return key.value
