"""Reads `.mlir` files with xDSL's parser, and remembers where each op was."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import AnyFloat, FloatAttr, IntegerType, ModuleOp
from xdsl.ir import Attribute, Block, Operation
from xdsl.parser import AttrParser, Parser, ParserState
from xdsl.universe import Universe
from xdsl.utils.exceptions import MultipleSpansParseError, ParseError
from xdsl.utils.lexer import Input, Location, Span
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRToken, MLIRTokenKind, StringLiteral

from ..semantics import CompileError, Float
from ..semantics.collection import collection_paused
from ..semantics.constants import MAX_WIDTH, float_width
from .mlir_syntax import SYNTAX, within_limit
from .mlir_templates import TemplateParser
from .text import BYTE_ORDER_MARK

T = TypeVar("T")
_NUMBERED_BLOCK = re.compile(r"\^[0-9]+")
"""MLIR allows these labels, and xDSL does not."""
_CLEARER = {" in block definition": "expected an op, a block's label or '}'"}
"""For messages of xDSL's that name no cause."""


def parse_mlir(text: str, name: str = "input") -> ModuleOp:
    """A module in any installed dialects. It is not verified."""
    return MLIRReader(full_context(), text, name).read()


def full_context(allow_unregistered: bool = False) -> Context:
    """A context that knows every installed dialect, and loads each on first use."""
    context = Context(allow_unregistered=allow_unregistered)
    for name, dialect in Universe.get_multiverse().all_dialects.items():
        context.register_dialect(name, dialect)
    return context


class _Lexer(MLIRLexer):
    # xDSL's own takes exponential time on a string that is not closed.
    _unescaped_characters_regex = re.compile(r'"(?>[^"\\\n\v\f]+|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')

    def _lex_string_literal(self, start_pos: int) -> MLIRToken:
        # xDSL takes `"\C3\A4"` for mere bytes, though that is how it and MLIR both print "ä".
        token = super()._lex_string_literal(start_pos)
        if token.kind is MLIRTokenKind.BYTES_LIT:
            with suppress(UnicodeDecodeError):
                StringLiteral.from_span(token.span).bytes_contents.decode()
                return MLIRToken(MLIRTokenKind.STRING_LIT, token.span)
        return token


class MLIRReader(TemplateParser):
    """`MLIRReader(context, text, name).read()` gives a module.

    xDSL gives an op no location unless the text spells one out, so the places are kept beside the IR.
    """

    class _TensorLiteralElement(Parser._TensorLiteralElement):  # pyright: ignore
        def to_type(self, parser: AttrParser, type: Any) -> Any:
            # In `dense<...>`, hex is a float's bits. xDSL would read an infinity as 9.2e18.
            if (
                isinstance(type, AnyFloat)
                and isinstance(self.value, int)
                and self.span.text[:2] in ("0x", "0X")
            ):
                _refuse_signalling(self.span, type)
                return type.unpack(self.value.to_bytes(type.compile_time_size, "little"), 1)[0]
            return super().to_type(parser, type)

    def __init__(self, ctx: Context, text: str, name: str):
        self._places: dict[int, int] = {}
        self._is_generic = False
        """The form of the op whose name comes next."""
        try:
            super().__init__(ctx, "", name)
            self._parser_state = ParserState(_Lexer(Input(text.removeprefix(BYTE_ORDER_MARK), name)))
        except ParseError as error:
            raise _located(error) from None

    @collection_paused()
    def read(self, allow_implicit_module: bool = True) -> ModuleOp:
        if allow_implicit_module and self.pos >= len(self.lexer.input):
            return ModuleOp([])
        try:
            return self.parse_module(allow_implicit_module)
        except ParseError as error:
            raise _located(error) from None
        except RecursionError:
            raise CompileError("the nesting is too deep", self._locate(self.pos)) from None
        except MemoryError:
            raise
        except Exception as error:  # Constructors of ops and attributes raise all sorts on bad input.
            raise CompileError(str(error) or "this is not valid here", self._locate(self.pos)) from error

    def parse_optional_builtin_int_or_float_attr(self) -> Any:
        span = self._current_token.span
        number = super().parse_optional_builtin_int_or_float_attr()
        if isinstance(number, FloatAttr) and span.text[:2] in ("0x", "0X"):
            _refuse_signalling(span, number.type)
        return number

    def _parse_optional_integer_or_float_type(self) -> Any:
        start, of = self.pos, super()._parse_optional_integer_or_float_type()
        if isinstance(of, IntegerType) and of.bitwidth > MAX_WIDTH:
            self.raise_error(f"an integer type has at most {MAX_WIDTH:,} bits", start)
        return of

    def _parse_dense_literal_type(self) -> Any:
        return within_limit(self, super()._parse_dense_literal_type())

    def parse_comma_separated_list(
        self, delimiter: Any, parse: Callable[[], T], context_msg: str = ""
    ) -> list[T]:
        # MLIR allows `scf.if %c -> i64` and `scf.while : () -> ()`, where xDSL wants more parentheses.
        if delimiter is self.Delimiter.PAREN and self._current_token.text != "(":
            before = self.lexer.input.content[max(0, self.pos - 80) : self.pos].rstrip()
            if before.endswith("->"):
                return [parse()]
            if before.endswith("scf.while"):
                return []
        return super().parse_comma_separated_list(delimiter, parse, context_msg)

    def parse_optional_successor(self) -> Block | None:
        if _NUMBERED_BLOCK.fullmatch(self._current_token.text):
            return self._get_block_from_name(self._consume_token().span)
        return super().parse_optional_successor()

    def _parse_block(self) -> Block:
        label = self._current_token.text
        if label[:1] == "^" and self._is_defined(label[1:]):
            self.raise_error(f"the block {label} is already defined")
        if not _NUMBERED_BLOCK.fullmatch(label):
            return super()._parse_block()
        block = self.parse_successor()
        del self.forward_block_references[label[1:]]
        self._parse_optional_block_arg_list(block)
        self.parse_punctuation(":")
        self._parse_block_body(block)
        return block

    def _get_op_by_name(self, name: str) -> Any:
        op_class: Any = super()._get_op_by_name(name)
        if op_class.name not in SYNTAX or self._is_generic:
            return op_class
        parse = partial(SYNTAX[op_class.name], cls=op_class)  # pyright: ignore[reportCallIssue]
        return SimpleNamespace(dialect_name=op_class.dialect_name, parse=parse)

    def _parse_op_result_list(self) -> Any:
        results = super()._parse_op_result_list()
        self._is_generic = self._current_token.text.startswith('"')
        return results

    def location_of(self, op: Operation) -> Location | None:
        self._places = self._places or dict(zip(map(id, self.ops), self.starts))
        return self._locate(self._places[id(op)]) if id(op) in self._places else None

    def _locate(self, position: int) -> Location:
        return Span(position, position, self.lexer.input).get_location()


def _refuse_signalling(bits: Span, float_type: Attribute) -> None:
    if float_width(float_type) == 32 and Float(int(bits.text, 16), 32).is_signalling:
        raise ParseError(bits, "xDSL cannot hold a signalling f32 NaN: make it by a bitcast from an i32")


def _located(error: ParseError) -> CompileError:
    if isinstance(error, MultipleSpansParseError) and error.msg.startswith("region ends with missing block"):
        use = error.refs[0][0]
        return CompileError(f"the block {use.text} is not defined in this region", use.get_location())
    return CompileError(_CLEARER.get(error.msg, error.msg.strip()), error.span.get_location())
