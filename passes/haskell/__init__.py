"""The passes of the functional language, which take it from `parsed` to graphs."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.phase_names import FUNCTIONAL
from ...semantics.phases import phase_of


def as_graphs(module: ModuleOp) -> ModuleOp:
    """The module itself, or if it is in a functional phase, a copy with the lowerings that it still needs."""
    if phase_of(module) not in FUNCTIONAL:
        return module
    from .pipeline import to_graphs  # Other inputs need not import it.

    return to_graphs(module.clone())
