"""Simplifications of one op that rules cannot state, since they turn on its types or its properties."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, TypeVar

from xdsl.ir import Operation, SSAValue

from .constants import Const


class Values(Protocol):
    """What a folder may ask of operands."""

    def definition(self, value: SSAValue) -> Operation | None: ...
    def constant(self, value: SSAValue) -> Const | None: ...
    def resolve(self, value: SSAValue) -> SSAValue: ...


Folded: TypeAlias = SSAValue | Const | Operation | None
"""What stands for the op's one result: a value, a constant, or a new op. None to leave it."""
_Folder = TypeVar("_Folder", bound=Callable[[Any, Values], Folded])

FOLDERS: dict[type[Operation], Callable[[Any, Values], Folded]] = {}


def folds(*op_classes: type[Operation]) -> Callable[[_Folder], _Folder]:
    """Have `hoopl-cse` try `function(op, ir)` on these ops, whose models are `Plain` or `Compute`."""

    def register(function: _Folder) -> _Folder:
        FOLDERS.update(dict.fromkeys(op_classes, function))
        return function

    return register
