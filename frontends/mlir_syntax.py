"""MLIR's custom syntax for the everyday ops that xDSL misreads, or reads only in the generic form."""

from collections.abc import Callable
from typing import Any, TypeAlias

from xdsl.dialects.builtin import (
    IndexType,
    IntegerAttr,
    MemRefType,
    StringAttr,
    TensorType,
    UnitAttr,
    i8,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser

Syntax: TypeAlias = Callable[[Parser, type[IRDLOperation]], Operation]

MAX_ELEMENTS = 1 << 27
_ATOMIC_KINDS = (
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
)
"""In the order of MLIR 22's numbers."""


def within_limit(parser: Parser, of: Any) -> Any:
    """The type of a `dense<…>`. xDSL stores every element, even of a splat."""
    if of.element_count() > MAX_ELEMENTS:
        parser.raise_error(f"a dense constant has at most {MAX_ELEMENTS:,} elements")
    return of


def _typed(parser: Parser, count: int) -> tuple[list[SSAValue], dict[str, Attribute], Attribute | None]:
    """`%a, %b {attributes} : A to B`. Gives the operands, the attributes, and the type that is left over."""
    names = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
    if len(names) != count:
        parser.raise_error(f"expected {count} operand{'s' * (count > 1)}")
    attributes = parser.parse_optional_attr_dict()
    parser.parse_punctuation(":")
    types = [parser.parse_type()]
    if parser.parse_optional_keyword("to") or parser.parse_optional_punctuation("->"):
        types.append(parser.parse_type())
    if len(types) < count:
        parser.raise_error("expected 'to'")
    return [*map(parser.resolve_operand, names, types)], attributes, next(iter(types[count:]), None)


def _unary(parser: Parser, cls: type[IRDLOperation]) -> Operation:
    operands, attributes, result = _typed(parser, 1)
    attributes |= parser.parse_optional_attr_dict()
    return cls.create(operands=operands, result_types=[result or IndexType()], attributes=attributes)


def _copy(parser: Parser, cls: type[IRDLOperation]) -> Operation:
    operands, attributes, _ = _typed(parser, 2)
    return cls.create(operands=operands, attributes=attributes)


def _atomic_update(parser: Parser, cls: type[IRDLOperation]) -> Operation:
    kinds = _ATOMIC_KINDS.split()
    kind = parser.parse_optional_str_literal() or parser.parse_identifier()
    if kind not in kinds:
        parser.raise_error(f"expected one of {', '.join(kinds)}")
    value = parser.parse_unresolved_operand()
    _ = parser.parse_punctuation(",")
    buffer = parser.parse_unresolved_operand()
    indices = _indices(parser, parser.Delimiter.SQUARE)
    attributes = parser.parse_optional_attr_dict()
    parser.parse_punctuation(":")
    signature = parser.parse_function_type()
    return cls.create(
        operands=[*parser.resolve_operands([value, buffer], signature.inputs.data, parser.pos), *indices],
        result_types=signature.outputs.data,
        properties={"kind": IntegerAttr(kinds.index(kind), i64)},
        attributes=attributes,
    )


def _indices(parser: Parser, delimiter: Parser.Delimiter) -> list[SSAValue]:
    names = parser.parse_comma_separated_list(delimiter, parser.parse_unresolved_operand)
    return [parser.resolve_operand(name, IndexType()) for name in names]


def _global(parser: Parser, cls: type[IRDLOperation]) -> Operation:
    properties: dict[str, Attribute] = {
        "sym_visibility": StringAttr(parser.parse_optional_str_literal() or "public")
    }
    if parser.parse_optional_keyword("constant"):
        properties["constant"] = UnitAttr()
    properties["sym_name"] = parser.parse_symbol_name()
    parser.parse_punctuation(":")
    properties["type"] = of = parser.parse_type()
    if not isinstance(of, MemRefType) or not of.has_static_shape():
        parser.raise_error("a global is a memref of a static shape")
    if not parser.parse_optional_punctuation("="):
        parser.raise_error("xDSL has no external globals: give this one a value, or write '= uninitialized'")
    if parser.parse_optional_keyword("uninitialized"):
        properties["initial_value"] = UnitAttr()
    else:
        parser.parse_keyword("dense")
        tensor = within_limit(parser, TensorType(of.element_type, of.get_shape()))
        properties["initial_value"] = parser.parse_dense_int_or_fp_elements_attr(tensor)
    attributes = parser.parse_optional_attr_dict()
    if "alignment" in attributes:
        properties["alignment"] = attributes.pop("alignment")
    return cls.create(properties=properties, attributes=attributes)


def _parallel(parser: Parser, cls: type[IRDLOperation]) -> Operation:
    parentheses = parser.Delimiter.PAREN
    counters = parser.parse_comma_separated_list(
        parentheses, lambda: parser.parse_argument(expect_type=False)
    )
    bounds: list[list[SSAValue]] = []
    for word in ("=", "to", "step"):
        parser.parse_characters(word)
        bounds.append(_indices(parser, parentheses))
    has_start = parser.parse_optional_keyword("init")
    starts = (
        parser.parse_comma_separated_list(parentheses, parser.parse_unresolved_operand) if has_start else []
    )
    has_results = parser.parse_optional_punctuation("->")
    results = parser.parse_comma_separated_list(parentheses, parser.parse_type) if has_results else []
    body = parser.parse_region([counter.resolve(IndexType()) for counter in counters])
    if (last := body.block.last_op) is None or last.name != "scf.reduce":
        body.block.add_op(parser.ctx.get_op("scf.reduce").create())
    return cls.build(
        operands=[*bounds, parser.resolve_operands(starts, results, parser.pos)],
        result_types=[results],
        regions=[body],
        attributes=parser.parse_optional_attr_dict(),
    )


def _llvm_global(parser: Parser, cls: type[IRDLOperation]) -> Operation:
    """Where a string has no type, xDSL counts its characters and not its bytes."""
    from xdsl.dialects.llvm import LLVMArrayType  # It is slow to import.

    value = (op := cls.parse(parser)).properties.get("value")
    if isinstance(value, StringAttr) and op.properties["global_type"] == LLVMArrayType(len(value.data), i8):
        op.properties["global_type"] = LLVMArrayType(len(value.data.encode()), i8)
    return op


SYNTAX: dict[str, Syntax] = {
    "llvm.mlir.global": _llvm_global,
    "memref.atomic_rmw": _atomic_update,
    "memref.cast": _unary,
    "memref.copy": _copy,
    "memref.extract_aligned_pointer_as_index": _unary,
    "memref.global": _global,
    "memref.memory_space_cast": _unary,
    "memref.rank": _unary,
    "scf.parallel": _parallel,
}
