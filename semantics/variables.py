"""Which memory cells are variables.

A variable is a cell that holds one value and is only loaded and stored whole, in the region that
makes it. Nothing else can reach it: not a call, and not an op with no model.
"""

from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from . import raw
from .constants import Const, fit
from .models import MODELS, Load, Slot, Store


def cell_type(cell: SSAValue) -> Attribute | None:
    """The type of the one value that `cell` holds. None if it is not such a cell."""
    if isinstance(cell, OpResult) and isinstance(model := MODELS[type(cell.op)], Slot):
        return model.element(cell.op)
    return None


def accesses_whole(op: Operation, cell: SSAValue, element: Attribute) -> bool:
    """Whether `op` uses `cell` only to load or store its `element`."""
    model, operands = MODELS[type(op)], raw.operands(op)
    if isinstance(model, Load):
        value = raw.nth(op.results, 0)
    elif isinstance(model, Store):
        value = raw.nth(operands, model.value)
    else:
        return False
    moved = raw.type_of(value)
    return (
        raw.nth(operands, model.address) is cell
        and value is not cell
        and (moved is element or moved == element)
        and model.is_plain(op)
    )


def accesses_of_variable(cell: SSAValue) -> list[Operation] | None:
    """The loads and stores of `cell`, or None if it is not a variable."""
    element = cell_type(cell)
    if element is None:
        return None
    assert isinstance(cell, OpResult)
    region = cell.op.parent_region()
    accesses = raw.users(cell)
    for op in accesses:
        block = op.parent
        if (block is not None and block.parent is not region) or not accesses_whole(op, cell, element):
            return None
    return accesses


def initial_value(declaration: Operation) -> Const | None:
    """What a variable holds when it is declared: zero, or None if that is undefined."""
    model = MODELS[type(declaration)]
    assert isinstance(model, Slot)
    element = model.element(declaration)
    return fit(0, element) if model.zeroed and element is not None else None
