"""The names in the module that is being built."""

from collections.abc import Hashable

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from ...dialects import hoopl
from ...semantics.names import Names

FAIL = "hoopl.fail"
"""The function that a failed check calls, with a format for printf and one integer. It does not return."""

_LIBM = """acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf exp exp10 exp2 expm1 floor fma
    fmax fmin fmod ldexp log log10 log1p log2 pow round roundeven sin sincos sinh sqrt tan tanh trunc"""
_RESERVED = {
    *(name + width for name in _LIBM.split() for width in ("", "f")),
    *("aligned_alloc", "calloc", "free", "malloc"),
    *("bcmp", "memcmp", "memcpy", "memmove", "memset", "strlen"),
    *("dprintf", "exit", "gettimeofday", "printf", "putchar", "puts"),
    FAIL,
}
"""What our code or LLVM's may call, so that a definition of the same name must step aside."""


def name_of(op: Operation) -> str | None:
    name = op.get_attr_or_prop("sym_name")
    return name.data if isinstance(name, StringAttr) else None


def is_private(op: Operation) -> bool:
    return op.get_attr_or_prop("sym_visibility") in (StringAttr("private"), StringAttr("nested"))


def is_declaration(op: Operation) -> bool:
    return bool(op.regions) and op.regions[0].first_block is None


def lowered_name(op: Operation, is_whole_program: bool) -> str:
    """In a whole program nothing else links to a public symbol, so that can step aside too."""
    name = name_of(op) or ""
    if name not in _RESERVED or is_declaration(op):
        return name
    is_local = isinstance(op, func.FuncOp | memref.GlobalOp) and (is_whole_program or is_private(op))
    return f"hoopl.user.{name}" if is_local or isinstance(op, hoopl.ProcOp) else name


class Symbols:
    def __init__(self, ops: list[Operation], is_whole_program: bool):
        self.sources = {name: op for op in ops if (name := name_of(op)) is not None}
        self.renamed = {name: lowered_name(op, is_whole_program) for name, op in self.sources.items()}
        self.taken = Names(self.renamed.values())
        self.added: list[Operation] = []
        """What the program needs beside its own functions and globals."""
        self.helpers: dict[Hashable, str] = {}

    def hides(self, name: str) -> bool:
        """Whether the program exports a symbol of its own under this name."""
        return self.renamed.get(name) == name and not is_declaration(self.sources[name])
