"""How the `.proc` language spells things, for its reader and its writer."""

from xdsl.dialects import arith
from xdsl.ir import Operation

from ..dialects import hoopl

NAME = r"[^\W\d][\w']*"
KEYWORDS = {"if", "then", "else", "goto", "ret", "True", "False"}
ARITHMETIC: dict[str, type[Operation]] = {
    "+": arith.AddiOp,
    "-": arith.SubiOp,
    "*": arith.MuliOp,
    "/": hoopl.DivOp,
}
COMPARISONS = ("=", "/=", "<", "<=", ">", ">=")
"""In the order of `arith.cmpi`'s predicates."""
