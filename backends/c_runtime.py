"""What C's start-up code and the dynamic linker do for a program, and the JIT's linker does not."""

import locale
import signal
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.ir import Attribute, Operation

from ..dialects.hoopl_llvm import ZERO
from ..passes.lower.symbols import is_declaration, name_of
from ..passes.lower.types import POINTER
from ..semantics import CompileError
from .entry import libc_address
from .llvm_values import constant

START = "hoopl.start"
_TABLES = {"llvm.global_ctors": ".init_array", "llvm.global_dtors": ".fini_array"}
_DEFAULT_PRIORITY = 65535
_STATIC_ONLY = {
    "atexit": ("__cxa_atexit", 1, 2),
    "at_quick_exit": ("__cxa_at_quick_exit", 1, 1),
    "pthread_atfork": ("__register_atfork", 3, 1),
}
"""glibc links these statically. Each calls this function, with its own pointers and so many null ones."""
_REGISTRARS = (*_STATIC_ONLY, "on_exit", "__cxa_atexit")


class Runtime:
    """For a lowered module."""

    def __init__(self, module: ModuleOp):
        symbols = {name_of(op) or "": op for op in module.ops}
        for name, op in symbols.items():
            if (
                name.startswith(("__start_", "__stop_"))
                and isinstance(op, llvm.GlobalOp)
                and op.value is None
            ):
                raise CompileError(
                    f"the JIT does not support @{name}, the bound of a section: use -t obj", op
                )
        self.replacements = dict.fromkeys(_TABLES, "")
        """The text that stands in for some of its symbols."""
        for name, (_, count, _) in _STATIC_ONLY.items():
            if name in symbols and is_declaration(symbols[name]):
                pointers = [f"%p{index}" for index in range(count)]
                head = f"define internal i32 @{name}({', '.join(f'ptr {each}' for each in pointers)})"
                self.replacements[name] = f"{head} {{ %r = {_register(name, pointers)} ret i32 %r }}"
        constructors, destructors = (_listed(symbols, *table) for table in _TABLES.items())
        calls = [_register("atexit", [function]) for function in destructors]
        calls += (f"call void {function}()" for function in constructors)
        self.start_text = "\n  ".join([f"define void @{START}() {{", *calls, "ret void\n}"])
        self.outlives_calls = bool(destructors) or not symbols.keys().isdisjoint(_REGISTRARS)
        """libc may call into the program when the process ends."""


def _register(name: str, pointers: Sequence[str]) -> str:
    function, _, nulls = _STATIC_ONLY[name]
    arguments = ", ".join(f"ptr {each}" for each in (*pointers, *["null"] * nulls))
    return f"call i32 {libc_address(function)}({arguments})"


def _listed(symbols: Mapping[str, Operation], table: str, section: str) -> list[str]:
    """The functions in LLVM's table, and those that the program puts in the section itself, by priority."""
    rows: Any = symbols[table].properties.get("value") if table in symbols else None
    found = [(row.data[0].value.data, row.data[1]) for row in _parts(rows) if isinstance(row, ArrayAttr)]
    for op in symbols.values():
        if isinstance(op, llvm.GlobalOp) and op.section is not None and op.section.data.startswith(section):
            suffix = op.section.data.rpartition(".")[2]
            found += (
                (int(suffix) if suffix.isdigit() else _DEFAULT_PRIORITY, each) for each in _parts(op.value)
            )
    return [
        constant(function, POINTER) for _, function in sorted(found, key=itemgetter(0)) if function != ZERO
    ]


def _parts(value: Attribute | None) -> Sequence[Any]:
    return value.data if isinstance(value, ArrayAttr) else [] if value is None else [value]


def start_as_c_does() -> None:
    """Undo what Python has set in this process."""
    locale.setlocale(locale.LC_ALL, "C")
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
