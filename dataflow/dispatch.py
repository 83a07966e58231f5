"""Finds, once for each op class, which of a client's handlers apply to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, SSAValue
from xdsl.irdl import IRDLOperation

from ..semantics import raw
from ..semantics.models import Branch, HasEdges, Label, Model, Terminator, on_variable
from ..semantics.registry import MODELS
from ..semantics.structured import Structured, Yield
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
        self.analysis = analysis
        self.sees_labels = self.sees(Block)

    def __missing__(self, node_class: type) -> Plan:
        model = MODELS[node_class] if issubclass(node_class, Operation) else None
        plan = self[node_class] = self._plan(node_class, model)
        if (role := on_variable(model)) is not None:
            plan.on_variable = self._plan(node_class, role)
        plan.is_special = role is not None or _may_have_regions(node_class)
        return plan

    def _plan(self, node_class: type, model: Model | None) -> Plan:
        # From the most specific: the op's own classes, its model's, and last any op at all.
        general = Operation.__mro__
        kinds = [cls for cls in node_class.__mro__ if cls not in general]
        kinds += type(model).__mro__[:-1] if model is not None else ()
        kinds += [Operation] if issubclass(node_class, Operation) else ()
        transfer, evaluate = (self.analysis.handler(hook, kinds) for hook in ("transfer", "evaluate"))
        edge = self.analysis.handler("edge", _edge_kinds(kinds, model))
        if isinstance(model, Structured):
            evaluate = None  # Edges pass its results their facts.
        options = () if self.rewrite is None else self.rewrite.options
        rewrite = _first_of([option for option in options if not set(option.kinds).isdisjoint(kinds)])
        transfer = transfer if evaluate is None else _recording(evaluate, transfer)
        is_ordinary = model is not None and not isinstance(model, Label | HasEdges)
        return Plan(rewrite, transfer, edge, _uses(node_class) if self.is_backward else None, is_ordinary)

    def sees(self, node_class: type) -> bool:
        """Whether the client has any handler for this class of node."""
        plan = self[node_class]
        return not (plan.rewrite is None and plan.transfer is None and plan.edge is None)


plans_for = lru_cache(maxsize=256)(Plans)


def _edge_kinds(kinds: list[type], model: Model | None) -> list[type]:
    """A client that handles the edges of branches or terminators gets those of regions with no more work."""
    if not isinstance(model, Structured | Yield):
        return kinds
    at = kinds.index(Terminator if isinstance(model, Yield) else HasEdges)
    return [*kinds[:at], *([Branch] if model.selects else []), Terminator, *kinds[at:]]


def _may_have_regions(node_class: type) -> bool:
    if issubclass(node_class, IRDLOperation):
        return bool(node_class.get_irdl_definition().regions)
    return issubclass(node_class, Operation)


def _uses(node_class: type) -> Callable[[Operation], Sequence[SSAValue]] | None:
    if _may_have_regions(node_class):
        return raw.operands if isinstance(MODELS[node_class], Structured) else raw.all_operands
    has_operands = issubclass(node_class, IRDLOperation) and node_class.get_irdl_definition().operands
    return raw.operands if has_operands else None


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
