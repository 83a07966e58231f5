"""What the lowerings of all dialects share: types, symbols, and a place to put new ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias, TypeVar, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    BFloat16Type,
    DenseArrayBase,
    Float16Type,
    Float32Type,
    Float64Type,
    IndexType,
    IntegerAttr,
    IntegerType,
    LocationAttr,
    MemRefType,
    NoneAttr,
    StringAttr,
    SymbolRefAttr,
    i1,
    i8,
    i32,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ..dialects import hoopl
from ..semantics import CompileError, raw
from ..semantics.constants import integer_type, to_attribute, wrap
from ..semantics.evaluate import INT_COMPARISONS

OpT = TypeVar("OpT", bound=Operation)
Lowered: TypeAlias = SSAValue | Sequence[SSAValue] | None
"""The values that stand for an op's results."""

POINTER = llvm.LLVMPointerType()
LOWERINGS: dict[type[Operation], Callable[[Emitter, Any], Lowered]] = {}


class Unsupported(Exception):
    """Raised by a lowering, with the reason. The pass adds the op."""


def lowers(
    *classes: type[Operation],
) -> Callable[[Callable[[Emitter, OpT], Lowered]], Callable[[Emitter, OpT], Lowered]]:
    def register(function: Callable[[Emitter, OpT], Lowered]) -> Callable[[Emitter, OpT], Lowered]:
        LOWERINGS.update(dict.fromkeys(classes, function))
        return function

    return register


def lower_type(source: Attribute) -> Attribute:
    """A memref of static shape is a pointer. Any other is a struct of its pointer and all its sizes."""
    if type(source) in (Float32Type, Float64Type, Float16Type, BFloat16Type):
        return source
    if isinstance(source, IntegerType) and source.bitwidth:
        return integer_type(source.bitwidth)
    if isinstance(source, IndexType):
        return i64
    if isinstance(source, hoopl.VarType):
        return POINTER
    if isinstance(source, MemRefType):
        memref = cast(MemRefType, source)
        if isinstance(memref.layout, NoneAttr) and isinstance(memref.memory_space, NoneAttr):
            lower_type(memref.element_type)
            return POINTER if memref.has_static_shape() else struct([POINTER, *[i64] * len(memref.shape)])
    elif source.name.startswith("llvm."):
        return source
    raise Unsupported(f"the type {source} has no lowering")


def struct(types: Sequence[Attribute]) -> Attribute:
    return llvm.LLVMStructType.from_type_list(types)


def pack_types(types: Sequence[Attribute]) -> list[Attribute]:
    """LLVM returns at most one value, so several become a struct."""
    lowered = [lower_type(source) for source in types]
    return [struct(lowered)] if len(lowered) > 1 else lowered


@cache
def _predicate(name: str) -> Attribute:
    return IntegerAttr(list(INT_COMPARISONS).index(name), i64)


_NOT_ATOMIC = IntegerAttr(0, i64)


class Symbols:
    """The module that is being built."""

    def __init__(self, taken: set[str], renamed: dict[str, str]):
        self.taken, self.renamed = taken, renamed
        self.added: list[Operation] = []
        """What the program needs beside its own functions and globals."""
        self.runtime: dict[str, str] = {}

    def fresh(self, stem: str) -> str:
        name = stem
        while name in self.taken:
            name = f"{stem}.{len(self.taken) + len(name)}"
        self.taken.add(name)
        return name


class Emitter:
    """Appends ops of the llvm dialect to `block`, and maps the source's values and blocks to them."""

    def __init__(self, symbols: Symbols):
        self.symbols = symbols
        self.block = Block()
        self.location: LocationAttr = UNKNOWN_LOC
        self.values: dict[int, SSAValue] = {}
        self.blocks: dict[int, Block] = {}
        self.frame = Block()
        """Ops for the start of the function."""

    def __getitem__(self, source: SSAValue) -> SSAValue:
        return self.values[id(source)]

    def all(self, sources: Sequence[SSAValue]) -> list[SSAValue]:
        return [self.values[id(source)] for source in sources]

    def add(self, op: OpT) -> OpT:
        op.location = self.location
        raw.append(self.block, op)
        return op

    def value(
        self,
        cls: type[Operation],
        operands: Sequence[SSAValue],
        result: Attribute,
        /,
        **properties: Attribute,
    ) -> SSAValue:
        return raw.nth(self.add(raw.create(cls, operands, (result,), properties)).results, 0)

    def binary(self, cls: type[Operation], left: SSAValue, right: SSAValue) -> SSAValue:
        return self.value(cls, (left, right), left.type)

    def constant(self, value: int, of: Attribute = i64) -> SSAValue:
        width = cast(IntegerType, of).bitwidth
        return self.value(llvm.ConstantOp, (), of, value=to_attribute(wrap(value, width), of))

    def compare(self, predicate: str, left: SSAValue, right: SSAValue) -> SSAValue:
        return self.value(llvm.ICmpOp, (left, right), i1, predicate=_predicate(predicate))

    def select(self, condition: SSAValue, yes: SSAValue, no: SSAValue) -> SSAValue:
        return self.add(llvm.SelectOp(condition, yes, no)).res

    def load(self, pointer: SSAValue, of: Attribute) -> SSAValue:
        return self.value(llvm.LoadOp, (pointer,), of, ordering=_NOT_ATOMIC)

    def store(self, value: SSAValue, pointer: SSAValue) -> None:
        self.add(raw.create(llvm.StoreOp, (value, pointer), (), {"ordering": _NOT_ATOMIC}))

    def variable(self, of: Attribute) -> SSAValue:
        """A cell at the start of the function, where LLVM promotes it and no loop repeats it."""
        block, self.block = self.block, self.frame
        cell = self.value(llvm.AllocaOp, (self.constant(1),), POINTER, elem_type=of)
        self.block = block
        return cell

    def pack(self, values: Sequence[SSAValue]) -> SSAValue:
        packed = self.value(llvm.UndefOp, (), struct([value.type for value in values]))
        for index, value in enumerate(values):
            packed = self.add(llvm.InsertValueOp(DenseArrayBase.from_list(i64, [index]), packed, value)).res
        return packed

    def unpack(self, packed: SSAValue) -> list[SSAValue]:
        return [
            self.add(llvm.ExtractValueOp(DenseArrayBase.from_list(i64, [index]), packed, field)).res
            for index, field in enumerate(cast(llvm.LLVMStructType, packed.type).types)
        ]

    def address_of(self, name: str) -> SSAValue:
        return self.value(llvm.AddressOfOp, (), POINTER, global_name=SymbolRefAttr(name))

    def call(
        self, name: str, arguments: Sequence[SSAValue], results: Sequence[Attribute] = ()
    ) -> Sequence[SSAValue]:
        return self.add(llvm.CallOp(name, *arguments, return_type=next(iter(results), None))).results

    def call_libc(
        self,
        name: str,
        arguments: Sequence[SSAValue],
        results: Sequence[Attribute] = (),
        fixed: int | None = None,
    ) -> Sequence[SSAValue]:
        """`fixed` counts the named parameters of a variadic function."""
        inputs = [argument.type for argument in arguments][:fixed]
        signature = llvm.LLVMFunctionType(inputs, next(iter(results), None), is_variadic=fixed is not None)
        if name not in self.symbols.taken:
            self.symbols.taken.add(name)
            self.symbols.added.append(llvm.FuncOp(name, signature, llvm.LinkageAttr("external")))
        # By address, since the program may have declared it with types of its own.
        properties: dict[str, Attribute] = {
            "operandSegmentSizes": DenseArrayBase.from_list(i32, [len(arguments) + 1, 0])
        }
        if fixed is not None:
            properties["var_callee_type"] = signature
        operands = [self.address_of(name), *arguments]
        return self.add(
            llvm.CallOp.create(operands=operands, result_types=results, properties=properties)
        ).results

    def string(self, text: str) -> SSAValue:
        name, size = self.symbols.fresh("hoopl.text"), len(text.encode()) + 1
        value = StringAttr(text + "\0")
        self.symbols.added.append(
            llvm.GlobalOp(llvm.LLVMArrayType(size, i8), name, "private", constant=True, value=value)
        )
        return self.address_of(name)


def refusal(op: Operation, reason: object) -> CompileError:
    return CompileError(f"cannot lower '{op.name}' to LLVM: {reason}", op)
