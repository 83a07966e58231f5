"""Finds, once for each op class, which of a client's handlers apply to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, SSAValue
from xdsl.irdl import IRDLOperation

from ..semantics import raw
from ..semantics.models import MODELS, Label, Model, Terminator, on_variable
from .analysis import Analysis, Forward
from .flow import Handler, Plan
from .rewrite import Option, Replacement, Rewrite
from .view import View


class Continued(NamedTuple):
    """A replacement, with the rewrite to try on it."""

    replacement: Replacement
    then: Rewrite[Any]


class Plans(dict[type, Plan]):
    """The plan for each class of node, under one analysis and one rewrite."""

    def __init__(self, analysis: type[Analysis[Any]], rewrite: Rewrite[Any] | None):
        self.rewrite = rewrite
        self.is_backward = not issubclass(analysis, Forward)
        self.handlers: dict[tuple[str, type], Handler] = {}
        for base in reversed(analysis.__mro__):
            for name, method in vars(base).items():
                for key in getattr(method, "handles", ()):
                    self.handlers[key] = getattr(analysis, name)
        for hook in ("transfer", "edge", "evaluate"):
            if overrides(analysis, hook):
                self.handlers.setdefault((hook, Operation), getattr(analysis, hook))
        self.sees_labels = self.sees(Block)

    def __missing__(self, node_class: type) -> Plan:
        model = MODELS[node_class] if issubclass(node_class, Operation) else None
        plan = self[node_class] = self._plan(node_class, model)
        if (role := on_variable(model)) is not None:
            plan.on_variable = self._plan(node_class, role)
        plan.is_special = role is not None or _uses(node_class) is raw.all_operands
        return plan

    def _plan(self, node_class: type, model: Model | None) -> Plan:
        # From the most specific: the op's own classes, its model's, and last any op at all.
        general = Operation.__mro__
        kinds = [cls for cls in node_class.__mro__ if cls not in general]
        kinds += type(model).__mro__[:-1] if model is not None else ()
        kinds += [Operation] if issubclass(node_class, Operation) else ()
        transfer, edge, evaluate = (
            next((self.handlers[hook, kind] for kind in kinds if (hook, kind) in self.handlers), None)
            for hook in ("transfer", "edge", "evaluate")
        )
        options = () if self.rewrite is None else self.rewrite.options
        rewrite = _first_of([option for option in options if not set(option.kinds).isdisjoint(kinds)])
        transfer = transfer if evaluate is None else _recording(evaluate, transfer)
        is_ordinary = model is not None and not isinstance(model, Label | Terminator)
        return Plan(rewrite, transfer, edge, _uses(node_class) if self.is_backward else None, is_ordinary)

    def sees(self, node_class: type) -> bool:
        """Whether the client has any handler for this class of node."""
        plan = self[node_class]
        return not (plan.rewrite is None and plan.transfer is None and plan.edge is None)


plans_for = lru_cache(maxsize=256)(Plans)


def overrides(analysis: type[Analysis[Any]], hook: str) -> bool:
    default = getattr(Forward, hook)
    return getattr(analysis, hook, default) is not default


def _uses(node_class: type) -> Callable[[Operation], Sequence[SSAValue]] | None:
    if issubclass(node_class, IRDLOperation) and not (definition := node_class.get_irdl_definition()).regions:
        return raw.operands if definition.operands else None
    return raw.all_operands if issubclass(node_class, Operation) else None


def _first_of(options: Sequence[Option]) -> Handler | None:
    if not options:
        return None
    if len(options) == 1 and options[0].then is None:
        return options[0].function

    def first(ir: View, node: Any, fact: Any) -> Replacement | Continued | None:
        for _, function, then in options:
            if (replacement := function(ir, node, fact)) is not None:
                return replacement if then is None else Continued(replacement, then)
        return None

    return first


def _recording(evaluate: Handler, transfer: Handler | None) -> Handler:
    def evaluate_then_transfer(analysis: Any, op: Operation, fact: Any) -> Any:
        if op.results:
            analysis.ir.record(op, evaluate(analysis, op, fact))
        return fact if transfer is None else transfer(analysis, op, fact)

    return evaluate_then_transfer
