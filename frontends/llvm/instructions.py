"""Reads an instruction as a template, by a table with an entry for each opcode."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import TypeAlias, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    IntegerType,
    StringAttr,
    UnitAttr,
    VectorType,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation

from ...dialects import hoopl_llvm
from ...dialects.hoopl_llvm import ORDERINGS, ZERO
from ...semantics.constants import integer_type, to_attribute
from ...semantics.flags import ADDRESS_BITS, OVERFLOW_BITS, UNIT_FLAGS
from ...semantics.models import predicate_attribute
from .calls import FAST_MATH, fast_math, read_call
from .scope import Line
from .templates import Phi, Template, element_pointer, field_type
from .tokens import Unsupported, unquote
from .types import POINTER

_Reader: TypeAlias = Callable[[Line, str], Template]
_READERS: dict[str, _Reader] = dict.fromkeys(("call", "tail", "musttail", "notail"), read_call)
_STOCK = {op.name.removeprefix("llvm."): op for op in llvm.LLVM.operations}
_OURS = {op.name.removeprefix("hoopl_llvm."): op for op in hoopl_llvm.HooplLLVM.operations}
_FLAGS = {*OVERFLOW_BITS, *UNIT_FLAGS, *FAST_MATH}
_EXCEPTIONS = "invoke landingpad resume catchswitch catchpad catchret cleanuppad cleanupret"


def read_instruction(line: Line) -> Template:
    opcode = line.take()
    if opcode not in _READERS:
        kind = "exception handling" if opcode in _EXCEPTIONS.split() else "the instruction"
        raise Unsupported(f"{kind} '{opcode}'")
    template = _READERS[opcode](line, opcode)
    line.expect("")
    return template


def _reads(opcodes: str) -> Callable[[_Reader], _Reader]:
    def register(reader: _Reader) -> _Reader:
        _READERS.update(dict.fromkeys(opcodes.split(), reader))
        return reader

    return register


@cache
def _flags(cls: type[Operation], *words: str) -> tuple[dict[str, Attribute], dict[str, Attribute]]:
    """Properties, and attributes for the flags that xDSL's op has no property for."""
    found: dict[str, Attribute] = {UNIT_FLAGS[word]: UnitAttr() for word in words if word in UNIT_FLAGS}
    if fast := [word for word in words if word in FAST_MATH]:
        found["fastmathFlags"] = fast_math(*fast)
    overflow = [word for word in words if word in OVERFLOW_BITS]
    if overflow and cls is llvm.TruncOp:
        found["overflowFlags"] = llvm.OverflowAttr(tuple(map(llvm.OverflowFlag, overflow)))
    elif overflow or cls in (llvm.AddOp, llvm.SubOp, llvm.MulOp, llvm.ShlOp):
        found["overflowFlags"] = IntegerAttr(sum(OVERFLOW_BITS[word] for word in overflow), i32)
    known = cast(type[llvm.AddOp], cls).get_irdl_definition().properties
    return {k: v for k, v in found.items() if k in known}, {k: v for k, v in found.items() if k not in known}


def _flagged(
    cls: type[Operation], flags: Sequence[str], operands: Sequence[object], of: Attribute, **more: Attribute
) -> Template:
    properties, attributes = _flags(cls, *flags)
    return Template(cls, cast(Sequence[int], operands), [of], {**properties, **more}, attributes)


@_reads("add sub mul sdiv udiv srem urem and or xor shl lshr ashr fadd fsub fmul fdiv frem fneg freeze")
def _arithmetic(line: Line, opcode: str) -> Template:
    flags, (of, left) = line.all_of(_FLAGS), line.typed()
    operands = [left, line.operand(of)] if line.ahead else [left]
    return _flagged(_STOCK.get(opcode) or _OURS[opcode], flags, operands, of)


@_reads("trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp ptrtoint inttoptr bitcast addrspacecast")
def _cast(line: Line, opcode: str) -> Template:
    flags, (_, operand), _, to = line.all_of(_FLAGS), line.typed(), line.take(), line.type()
    is_ours = opcode not in _STOCK or (opcode in _OURS and isinstance(to, VectorType))
    return _flagged((_OURS if is_ours else _STOCK)[opcode], flags, [operand], to)


@_reads("icmp fcmp")
def _compare(line: Line, opcode: str) -> Template:
    flags, predicate, (of, left) = line.all_of(_FLAGS), line.take(), line.typed()
    lane, result = of, cast(Attribute, i1)
    if isinstance(of, VectorType):
        lane, result = cast(VectorType, of).element_type, line.scope.types.vector(of.element_count(), i1)
    is_stock = isinstance(lane, IntegerType) if opcode == "icmp" else lane is of
    cls = (_STOCK if is_stock else _OURS)[opcode]
    return _flagged(
        cls, flags, [left, line.operand(of)], result, predicate=predicate_attribute(predicate, opcode)
    )


@_reads("select")
def _select(line: Line, opcode: str) -> Template:
    flags = line.all_of(_FLAGS)
    test, condition = line.typed()
    of, yes = line.typed()
    _, no = line.typed()
    return _flagged(llvm.SelectOp if test is i1 else hoopl_llvm.SelectOp, flags, [condition, yes, no], of)


@_reads("phi")
def _phi(line: Line, opcode: str) -> Template:
    _, of, operands, sources = line.all_of(_FLAGS), line.type(), [], []
    while line.accept("["):
        operands.append(line.operand(of))
        line.expect(",")
        sources.append(line.name())
        line.expect("]")
        line.accept(",")
    return Phi(None, operands, [of], targets=sources)


@_reads("alloca")
def _alloca(line: Line, opcode: str) -> Template:
    if word := line.one_of(("inalloca", "swifterror")):
        raise Unsupported(f"an alloca with '{word}'")
    element, _ = line.type(), line.accept(",")
    count = line.scope.one if line.ahead == "align" else line.typed().operand
    return Template(llvm.AllocaOp, [count], [POINTER], {"elem_type": element, **_suffixes(line)})


def _suffixes(line: Line) -> dict[str, Attribute]:
    """What ends an access: a scope, one or two orderings, and an alignment."""
    found: dict[str, Attribute] = {}
    if line.accept("syncscope"):
        found["syncscope"] = StringAttr(unquote(line.within(line.take)))
    for key, word in zip(("ordering", "failure_ordering"), line.all_of(ORDERINGS)):
        found[key] = to_attribute(ORDERINGS[word], i64)
    line.accept(",")
    if line.accept("align"):
        found["alignment"] = to_attribute(int(line.take()), i64)
    return found


def _marks(line: Line) -> dict[str, Attribute]:
    words = line.all_of(("atomic", "weak", "volatile"))
    return {word.replace("volatile", "volatile_"): UnitAttr() for word in words if word != "atomic"}


@_reads("load")
def _load(line: Line, opcode: str) -> Template:
    marks, of, _, (_, pointer) = _marks(line), line.type(), line.take(), line.typed()
    found = _suffixes(line)
    marks |= {"syncscope": found.pop("syncscope")} if "syncscope" in found else {}
    return Template(llvm.LoadOp, [pointer], [of], found, marks)


@_reads("store")
def _store(line: Line, opcode: str) -> Template:
    marks, operands = _marks(line), [line.typed().operand, line.typed().operand]
    found = {"ordering": to_attribute(0, i64), **marks, **_suffixes(line)}
    scope = {"syncscope": found.pop("syncscope")} if "syncscope" in found else None
    return Template(llvm.StoreOp, operands, (), found, scope)


@_reads("atomicrmw")
def _atomic_update(line: Line, opcode: str) -> Template:
    marks, operation, (_, pointer), (of, value) = _marks(line), line.take(), line.typed(), line.typed()
    properties = {"operation": StringAttr(operation), **marks, **_suffixes(line)}
    return Template(hoopl_llvm.AtomicRMWOp, [pointer, value], [of], properties)


@_reads("cmpxchg")
def _compare_exchange(line: Line, opcode: str) -> Template:
    marks, operands = _marks(line), [line.typed() for _ in range(3)]
    result = line.scope.types.struct([operands[1].type, i1])
    return Template(
        hoopl_llvm.CmpXchgOp, [each.operand for each in operands], [result], marks | _suffixes(line)
    )


@_reads("fence")
def _fence(line: Line, opcode: str) -> Template:
    return Template(hoopl_llvm.FenceOp, properties=_suffixes(line))


@_reads("va_arg")
def _next_argument(line: Line, opcode: str) -> Template:
    return Template(hoopl_llvm.VaArgOp, [line.typed().operand], [line.type()])


@_reads("getelementptr")
def _element_pointer(line: Line, opcode: str) -> Template:
    flags, element, _, operands = line.all_of(ADDRESS_BITS), line.type(), line.take(), []
    while line.ahead:
        operands.append(line.typed())
    return element_pointer(line.scope.types, flags, element, operands)


@_reads("extractvalue insertvalue")
def _aggregate(line: Line, opcode: str) -> Template:
    operands = [line.typed() for _ in range(1 + (opcode == "insertvalue"))]
    path = [int(word) for word in line.words[line.at : -1 : 2]]
    line.at += 2 * len(path) - 1
    of = operands[0].type if operands[1:] else reduce(field_type, path, operands[0].type)
    position = DenseArrayBase.from_list(i64, path)
    return Template(_STOCK[opcode], [each.operand for each in operands], [of], {"position": position})


@_reads("extractelement")
def _extract_lane(line: Line, opcode: str) -> Template:
    (of, vector), (_, index) = line.typed(), line.typed()
    return Template(hoopl_llvm.ExtractElementOp, [vector, index], [cast(VectorType, of).element_type])


@_reads("insertelement")
def _insert_lane(line: Line, opcode: str) -> Template:
    operands = [line.typed() for _ in range(3)]
    return Template(llvm.InsertElementOp, [each.operand for each in operands], [operands[0].type])


@_reads("shufflevector")
def _shuffle(line: Line, opcode: str) -> Template:
    (of, first), (_, second), (mask_type, mask) = line.typed(), line.typed(), line.scope.constants.typed(line)
    count = cast(VectorType, mask_type).element_count()
    lanes = mask.data if isinstance(mask, ArrayAttr) else [mask] * count
    numbers = [
        lane.value.data if isinstance(lane, IntegerAttr) else 0 if lane is ZERO else -1 for lane in lanes
    ]
    result = line.scope.types.vector(count, cast(VectorType, of).element_type)
    return Template(
        llvm.ShuffleVectorOp, [first, second], [result], {"mask": DenseArrayBase.from_list(i32, numbers)}
    )


@_reads("ret")
def _return(line: Line, opcode: str) -> Template:
    return Template(llvm.ReturnOp, () if line.accept("void") else [line.typed().operand])


@_reads("unreachable")
def _unreachable(line: Line, opcode: str) -> Template:
    return Template(llvm.UnreachableOp)


@_reads("br")
def _branch(line: Line, opcode: str) -> Template:
    if line.ahead == "label":
        return Template(llvm.BrOp, targets=[line.label()])
    return Template(llvm.CondBrOp, [line.typed().operand], targets=[line.label(), line.label()])


@_reads("switch")
def _switch(line: Line, opcode: str) -> Template:
    flag, targets, cases = line.typed().operand, [line.label()], list[Attribute]()
    line.expect("[")
    while not line.accept("]"):
        cases.append(line.scope.constants.typed(line)[1])
        line.expect(",")
        targets.append(line.label())
    return Template(hoopl_llvm.SwitchOp, [flag], (), {"cases": ArrayAttr(cases)}, targets=targets)


@_reads("indirectbr")
def _computed_goto(line: Line, opcode: str) -> Template:
    """With no cases yet. They are the numbers that stand for the addresses of its function's labels."""
    _, pointer = line.typed()
    line.expect("[")
    targets = [line.label() for _ in iter(lambda: line.accept("]"), True)]
    address = Template(llvm.PtrToIntOp, [pointer], [integer_type(64)])
    return (
        Template(hoopl_llvm.SwitchOp, [address], targets=targets) if targets else Template(llvm.UnreachableOp)
    )
