"""The names that Haskell provides: keywords, and the prelude with its types and fixities."""

from typing import NamedTuple

from xdsl.dialects.builtin import StringAttr, i1, i64
from xdsl.ir import Attribute

from ..dialects.hs import IO, ArrowType, IOType, ListType, VariableType, arrows

KEYWORDS = ("if", "then", "else", "let", "in", "forall")
OTHER_KEYWORDS = [
    "case",
    "class",
    "data",
    "default",
    "deriving",
    "do",
    "foreign",
    "import",
    "infix",
    "infixl",
    "infixr",
    "instance",
    "module",
    "newtype",
    "of",
    "type",
    "where",
]
"""Those of constructs that are outside our subset."""

COMPARED = "ord"
"""A type variable whose name starts so stands only for `Int` or `Bool`."""
SHOWN = "show"
"""And one that starts so, for those and for lists of such."""

_a, _b, _c, _compared, _shown = (VariableType(StringAttr(name)) for name in (*"abc", COMPARED, SHOWN))
_as, _bs, _cs, _ints = map(ListType, (_a, _b, _c, i64))
_test = ArrowType(_a, i1)

_SIGNATURES: dict[str, list[Attribute]] = {
    "+ - * ^ div mod quot rem subtract": [i64, i64, i64],
    "negate abs signum": [i64, i64],
    "even odd": [i64, i1],
    "== /= < <= > >=": [_compared, _compared, i1],
    "min max": [_compared, _compared, _compared],
    "&& ||": [i1, i1, i1],
    "not": [i1, i1],
    "id": [_a, _a],
    "const": [_a, _b, _a],
    "flip": [arrows([_a, _b], _c), _b, _a, _c],
    "$": [ArrowType(_a, _b), _a, _b],
    ".": [ArrowType(_b, _c), ArrowType(_a, _b), _a, _c],
    "enumFrom": [i64, _ints],
    "enumFromTo": [i64, i64, _ints],
    "map": [ArrowType(_a, _b), _as, _bs],
    "filter takeWhile dropWhile": [_test, _as, _as],
    "take drop": [i64, _as, _as],
    "zipWith": [arrows([_a, _b], _c), _as, _bs, _cs],
    "concatMap": [ArrowType(_a, _bs), _as, _bs],
    "iterate": [ArrowType(_a, _a), _a, _as],
    "foldl": [arrows([_b, _a], _b), _b, _as, _b],
    "sum product": [_ints, i64],
    "length": [_as, i64],
    "print": [_shown, IO],
}
PRELUDE = {
    name: arrows(types[:-1], types[-1]) for names, types in _SIGNATURES.items() for name in names.split()
}

COMBINATORS = ("id", "const", "flip", "$", ".", "&&", "||")
"""Those that the language itself can define. The others are primitives."""
ARITIES = {name: len(types) - 1 for names, types in _SIGNATURES.items() for name in names.split()}
CONSUMERS = ("foldl", "sum", "product", "length")
"""Those that walk a list. The other functions of lists only describe one."""
DIVISIONS = ("div", "mod", "quot", "rem")


class Fixity(NamedTuple):
    precedence: int
    side: str
    """One of left, right and none."""


DEFAULT_FIXITY, NEGATION = Fixity(9, "left"), Fixity(6, "left")
_FIXITIES = {
    ".": Fixity(9, "right"),
    "^": Fixity(8, "right"),
    "* div mod quot rem": Fixity(7, "left"),
    "+ -": NEGATION,
    "== /= < <= > >=": Fixity(4, "none"),
    "&&": Fixity(3, "right"),
    "||": Fixity(2, "right"),
    "$": Fixity(0, "right"),
}
FIXITIES = {name: fixity for names, fixity in _FIXITIES.items() for name in names.split()}


def type_text(of: Attribute, is_argument: bool = False) -> str:
    """As Haskell spells it."""
    match of:
        case ArrowType():
            text = f"{type_text(of.argument, True)} -> {type_text(of.result)}"
            return f"({text})" if is_argument else text
        case ListType():
            return f"[{type_text(of.element)}]"
        case VariableType():
            return of.letter.data
        case IOType():
            return "IO ()"
        case _:
            return "Int" if of == i64 else "Bool" if of == i1 else "_"
