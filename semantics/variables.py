"""Which memory cells are variables.

A variable is a cell that holds one value and is only loaded and stored whole, in the region that
makes it or in `Structured` ops there. Nothing else can reach it: not a call, and not an op with no model.
"""

from typing import cast

from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from . import raw
from .constants import Const, fit
from .models import Access, Slot
from .registry import MODELS
from .structured import runs_within


def cell_type(cell: SSAValue) -> Attribute | None:
    """The type of the one value that `cell` holds. None if it is not such a cell."""
    if isinstance(cell, OpResult) and isinstance(model := MODELS[type(cell.op)], Slot):
        return model.element(cell.op)
    return None


def is_variable(cell: SSAValue, check_regions: bool = True) -> bool:
    """Whether `cell` is a variable. Without `check_regions`, a load or store in a nested region passes.

    In a large function each use misses the cache, so this looks at no more of one than it must.
    """
    element = cell_type(cell)
    if element is None:
        return False
    declaration = cast(OpResult, cell).op
    if check_regions:
        region = declaration.parent_region()
        if any(op.parent is not None and not runs_within(op, region) for op in raw.users(cell)):
            return False
    if cast(Slot, MODELS[type(declaration)]).sealed:
        return True
    uses = raw.uses(cell)
    kinds = {(type(op), index) for op, index in uses}
    if all(
        isinstance(model := MODELS[kind], Access) and model.is_typed and model.address == index
        for kind, index in kinds
    ):
        return True
    return all(is_whole_access(op, index, element) for op, index in uses)


def is_whole_access(op: Operation, index: int, element: Attribute) -> bool:
    """Whether this use of a cell only loads or stores its one value."""
    model = MODELS[type(op)]
    if not isinstance(model, Access) or index != model.address:
        return False
    return model.is_typed or (model.is_plain(op) and model.moved_type(op) == element)


def initial_value(declaration: Operation) -> Const | None:
    """What a variable holds when it is declared: zero, or None if that is undefined."""
    model = MODELS[type(declaration)]
    assert isinstance(model, Slot)
    element = model.element(declaration) if model.zeroed else None
    return None if element is None else fit(0, element)
