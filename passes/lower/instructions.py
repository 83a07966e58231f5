"""Builds ops of the llvm dialect."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    LocationAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    VectorType,
    i1,
    i8,
    i32,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...semantics import raw
from ...semantics.constants import to_attribute, wrap
from ...semantics.flags import ADDRESS_BITS, OVERFLOW_BITS
from ...semantics.models import predicate_attribute
from .symbols import Symbols
from .types import (
    POINTER,
    Number,
    Unsupported,
    lane_type,
    struct,
    with_lanes,
)

OpT = TypeVar("OpT", bound=Operation)
NSW, NUW = OVERFLOW_BITS["nsw"], OVERFLOW_BITS["nuw"]
OVERFLOW_FLAGS = [IntegerAttr(bits, i32) for bits in range(4)]
_EXACT = {"fastmathFlags": llvm.FastMathAttr(None)}
_NOT_ATOMIC = IntegerAttr(0, i64)
_ONE_INDEX = DenseArrayBase.from_list(i32, [llvm.GEP_USE_SSA_VAL])
_GEP_FLAGS = [IntegerAttr(0, i32), IntegerAttr(ADDRESS_BITS["nuw"], i32)]  # Without `nuw`, and with it.


@cache
def position(*path: int) -> Attribute:
    return DenseArrayBase.from_list(i64, path)


def zeros(of: Attribute) -> Region:
    """The initialiser of a global that starts at zero."""
    zero = llvm.ZeroOp(result_types=[of])
    return Region(Block([zero, llvm.ReturnOp(zero.res)]))


class Instructions:
    """Appends ops of the llvm dialect to `block`."""

    def __init__(self, symbols: Symbols):
        self.symbols = symbols
        self.block = Block()
        self.location: LocationAttr = UNKNOWN_LOC
        self.frame = Block()
        """Ops for the start of the function."""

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
        flags = _EXACT if issubclass(cls, llvm.AbstractFloatArithOp) else {}
        return self.value(cls, (left, right), left.type, **flags)

    def constant(self, value: float, of: Attribute = i64) -> SSAValue:
        """In each lane, if `of` is a vector."""
        lane = lane_type(of)
        if isinstance(lane, IntegerType):
            attribute = to_attribute(wrap(int(value), lane.bitwidth), lane)
        else:
            attribute = FloatAttr(float(value), cast(Any, lane))
        if lane is not of:
            if cast(Any, lane).bitwidth > 64:
                raise Unsupported(f"xDSL cannot hold a constant of type {of}")
            attribute = DenseIntOrFPElementsAttr.from_list(cast(VectorType[Any], of), [attribute.value.data])  # pyright: ignore
        return self.value(llvm.ConstantOp, (), of, value=attribute)

    def index(self, number: Number) -> SSAValue:
        return self.constant(number) if isinstance(number, int) else number

    def plus(self, a: Number, b: Number) -> Number:
        if isinstance(a, int) and isinstance(b, int):
            return a + b
        return b if a == 0 else a if b == 0 else self.binary(llvm.AddOp, self.index(a), self.index(b))

    def times(self, a: Number, b: Number, flags: int = 0) -> Number:
        if isinstance(a, int) and isinstance(b, int):
            return a * b
        if a == 0 or b == 1:
            return a
        if b == 0 or a == 1:
            return b
        return self.value(
            llvm.MulOp, (self.index(a), self.index(b)), i64, overflowFlags=OVERFLOW_FLAGS[flags]
        )

    def compare(self, predicate: str, left: SSAValue, right: SSAValue) -> SSAValue:
        result = with_lanes(left.type, i1)
        return self.value(llvm.ICmpOp, (left, right), result, predicate=predicate_attribute(predicate))

    def select(self, condition: SSAValue, yes: SSAValue, no: SSAValue) -> SSAValue:
        return self.add(llvm.SelectOp(condition, yes, no)).res

    def load(self, pointer: SSAValue, of: Attribute) -> SSAValue:
        return self.value(llvm.LoadOp, (pointer,), of, ordering=_NOT_ATOMIC)

    def store(self, value: SSAValue, pointer: SSAValue) -> None:
        self.add(raw.create(llvm.StoreOp, (value, pointer), (), {"ordering": _NOT_ATOMIC}))

    def advance(
        self, pointer: SSAValue, count: Number, of: Attribute, inbounds: bool = False, nuw: bool = False
    ) -> SSAValue:
        """The address `count` values of type `of` further on."""
        if count == 0:
            return pointer
        properties = {"elem_type": of, "rawConstantIndices": _ONE_INDEX, "noWrapFlags": _GEP_FLAGS[nuw]}
        if inbounds:
            properties["inbounds"] = UnitAttr()
        return self.value(llvm.GEPOp, (pointer, self.index(count)), POINTER, **properties)

    def alloca(self, of: Attribute, count: Number = 1, **properties: Attribute) -> SSAValue:
        return self.value(llvm.AllocaOp, (self.index(count),), POINTER, elem_type=of, **properties)

    def variable(self, of: Attribute) -> SSAValue:
        """A cell at the start of the function, where LLVM promotes it and no loop repeats it."""
        block, self.block = self.block, self.frame
        cell = self.alloca(of)
        self.block = block
        return cell

    def assemble(self, of: Attribute, values: Sequence[SSAValue], paths: Sequence[Attribute]) -> SSAValue:
        packed = self.value(llvm.UndefOp, (), of)
        for value, path in zip(values, paths):
            packed = self.value(llvm.InsertValueOp, (packed, value), of, position=path)
        return packed

    def pack(self, values: Sequence[SSAValue]) -> SSAValue:
        paths = [*map(position, range(len(values)))]
        return self.assemble(struct([value.type for value in values]), values, paths)

    def unpack(self, packed: SSAValue) -> list[SSAValue]:
        return [
            self.value(llvm.ExtractValueOp, (packed,), field, position=position(index))
            for index, field in enumerate(cast(llvm.LLVMStructType, packed.type).types)
        ]

    def address_of(self, name: str) -> SSAValue:
        return self.value(llvm.AddressOfOp, (), POINTER, global_name=SymbolRefAttr(name))

    def string(self, text: str) -> SSAValue:
        name, size = self.symbols.taken.fresh("hoopl.text"), len(text.encode()) + 1
        value = StringAttr(text + "\0")
        self.symbols.added.append(
            llvm.GlobalOp(llvm.LLVMArrayType(size, i8), name, "private", constant=True, value=value)
        )
        return self.address_of(name)

    def call(
        self, name: str, arguments: Sequence[SSAValue], results: Sequence[Attribute] = ()
    ) -> Sequence[SSAValue]:
        return self.add(llvm.CallOp(name, *arguments, return_type=next(iter(results), None))).results

    def intrinsic(
        self, name: str, arguments: Sequence[SSAValue], *results: Attribute, **properties: Attribute
    ) -> Sequence[SSAValue]:
        call = self.add(llvm.CallIntrinsicOp(f"llvm.{name}", arguments, results))
        call.properties.update(properties)
        return call.results

    def move(self, destination: SSAValue, source: SSAValue, length: Number) -> None:
        """Copy `length` bytes, which may overlap."""
        self.intrinsic("memmove.p0.p0.i64", [destination, source, self.index(length), self.constant(0, i1)])

    def call_external(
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

    def call_helper(
        self,
        build: Callable[..., SSAValue | None],
        arguments: Sequence[SSAValue],
        results: Sequence[Attribute] = (),
        is_inlined: bool = True,
        **options: Any,
    ) -> Sequence[SSAValue]:
        """Call the function that `build(out, *parameters, **options)` fills, once for each kind of call.

        Code with branches lives in such functions, so a lowering never splits a block. LLVM inlines them.
        """
        symbols, inputs = self.symbols, [argument.type for argument in arguments]
        key = (build, *inputs, *options.values())
        if key not in symbols.helpers:
            name = symbols.helpers[key] = symbols.taken.fresh(f"hoopl.{build.__name__.lstrip('_')}")
            inner = Instructions(symbols)
            entry = inner.block = Block(arg_types=inputs)
            body, signature = Region(entry), llvm.LLVMFunctionType(inputs, next(iter(results), None))
            result = build(inner, *entry.args, **options)
            if not isinstance(inner.block.last_op, llvm.UnreachableOp):
                inner.add(llvm.ReturnOp(result))
            symbols.added.append(llvm.FuncOp(name, signature, llvm.LinkageAttr("internal"), body=body))
            if not is_inlined:
                symbols.added[-1].attributes["no_inline"] = UnitAttr()
        return self.call(symbols.helpers[key], arguments, results)

    def new_block(self, like: Sequence[SSAValue] = ()) -> Block:
        """In a helper: a block that takes values of these values' types."""
        assert self.block.parent is not None
        self.block.parent.add_block(block := Block(arg_types=[value.type for value in like]))
        return block

    def loop(
        self,
        start: Sequence[SSAValue],
        goes_on: Callable[[Sequence[SSAValue]], SSAValue],
        trip: Callable[..., Sequence[SSAValue]],
    ) -> Sequence[SSAValue]:
        """In a helper: `while goes_on(state): state = trip(*state)`. Gives the last state."""
        head, body, done = self.new_block(start), self.new_block(), self.new_block()
        self.add(llvm.BrOp(head, *start))
        self.block = head
        self.add(llvm.CondBrOp(goes_on(head.args), body, [], done, []))
        self.block = body
        self.add(llvm.BrOp(head, *trip(*head.args)))
        self.block = done
        return head.args

    @contextmanager
    def unless(self, condition: SSAValue) -> Generator[None]:
        """In a helper: ops that run only if the condition is false, and that end with a terminator."""
        taken, skipped = self.new_block(), self.new_block()
        self.add(llvm.CondBrOp(condition, skipped, [], taken, []))
        self.block = taken
        yield
        self.block = skipped

    @contextmanager
    def when(self, condition: SSAValue) -> Generator[None]:
        """In a helper: ops that run only if the condition is true."""
        taken, after = self.new_block(), self.new_block()
        self.add(llvm.CondBrOp(condition, taken, [], after, []))
        self.block = taken
        yield
        self.add(llvm.BrOp(after))
        self.block = after
