"""Phases of the IR: which ops a module may hold at one stage of its way, and what must be true of them."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import import_module

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from ..dialects.phase_names import GRAPHS
from .errors import CompileError

PHASE_KEY = "hoopl.phase"
"""The attribute of a module that names its phase."""

_phases: dict[str, Phase] = {}


@dataclass(frozen=True, eq=False)
class Phase:
    """It differs from its `base` by the ops that it adds and removes, and by one more check of each op."""

    name: str
    base: Phase | None = None
    adds: Collection[type[Operation]] = ()
    removes: Collection[type[Operation]] = ()
    check: Callable[[Operation], str | None] = lambda op: None
    """Gives what is wrong with an op, or None."""

    def __post_init__(self) -> None:
        if self.name == GRAPHS or _phases.setdefault(self.name, self) is not self:
            raise ValueError(f"there is already a phase called '{self.name}'")

    def allows(self, op_class: type[Operation]) -> bool:
        is_inherited = self.base is not None and self.base.allows(op_class)
        return op_class in self.adds or (is_inherited and op_class not in self.removes)

    def fault(self, op: Operation) -> str | None:
        return (self.base and self.base.fault(op)) or self.check(op)


def phase_of(module: Operation) -> str:
    name = module.attributes.get(PHASE_KEY)
    return name.data if isinstance(name, StringAttr) else GRAPHS


def set_phase(module: Operation, name: str) -> None:
    module.attributes[PHASE_KEY] = StringAttr(name)
    if name == GRAPHS:
        del module.attributes[PHASE_KEY]


def check_phase(module: Operation) -> None:
    """Raise a `CompileError` at the first op that the module's phase rules out."""
    if (name := phase_of(module)) == GRAPHS:
        return
    import_module(f"{__package__}.hs_phases")
    if (phase := _phases.get(name)) is None:
        raise CompileError(f"there is no phase '{name}'", module)
    for op in module.regions[0].walk():
        if not phase.allows(type(op)):
            raise CompileError(f"the phase '{name}' has no '{op.name}'", op)
        if (fault := phase.fault(op)) is not None:
            raise CompileError(f"in the phase '{name}', {fault}", op)
