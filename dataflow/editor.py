"""Fuel and tracing for the optimizations that edit the IR directly, since they need no fixed point."""

from collections.abc import Hashable

from xdsl.ir import Block, Operation, SSAValue

from ..semantics import function_model
from .flow import place_of
from .fuel import current_fuel
from .listing import Listing
from .trace import Step, current_listeners


class Editor:
    """Edits to one function. Each must leave a right program, whether or not those after it are made."""

    def __init__(self, function: Operation):
        self.function, self.model = function, function_model(function)
        self.build, self.body = self.model.build, self.model.body(function)
        self.count = 0
        self._fuel, self._listeners = current_fuel.get(), current_listeners.get()
        self.listing = Listing(function if self._listeners else None)

    def may(self, edit: str, node: Operation | Block | SSAValue) -> bool:
        """Ask just before an edit, which `edit` names in traces. It costs one unit of fuel."""
        if self._fuel is not None:
            if self._fuel.remaining == 0:
                return False
            self._fuel.remaining -= 1
        self.count += 1
        for listener in self._listeners:
            listener(self, Step("edit", self.listing.line(node), node=place_of(node), rewrite=edit))
        return True

    def site(self, step: Step) -> Hashable:
        """Names an edit in the same way on every run over the same text."""
        return self.count
