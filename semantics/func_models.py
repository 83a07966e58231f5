"""Models of `func`."""

from functools import cached_property

from xdsl.dialects import func

from .builder import OpBuilder
from .models import Call, Function, Return
from .registry import default_builder, register


class _Function(Function):
    def __init__(self) -> None:
        pass

    @cached_property
    def build(self) -> OpBuilder:  # pyright: ignore[reportIncompatibleVariableOverride]
        return default_builder()


register(_Function(), func.FuncOp)
register(Call(), func.CallOp)
register(Return(), func.ReturnOp)
