"""Who names each symbol of a module."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, DictionaryAttr, IntegerAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation, ParametrizedAttribute, TypeAttribute

from .. import semantics as sem
from ..semantics import raw
from ..semantics.registry import MODELS
from .surroundings import Surroundings


class References:
    """Of the functions at the top of a module, as it now is. Names in nested modules count too."""

    def __init__(self, surroundings: Surroundings):
        module = surroundings.module
        self.functions = sem.functions_by_name(module)
        self.calls: dict[str, list[tuple[Operation, Operation]]] = {name: [] for name in self.functions}
        """The direct calls of each, with the functions that they are in."""
        self.named: dict[Operation | None, list[str]] = {None: [*surroundings.exports]}
        """What each function names. None stands for all else."""
        self._is_open = dict.fromkeys(surroundings.exports, True)
        for top in raw.ops_in(module.regions[0].block):
            holder = top if isinstance(MODELS[type(top)], sem.Function) else None
            named = self.named.setdefault(holder, [])
            for op in (top, *raw.ops_under(top)):
                model = MODELS[type(op)]
                callee = model.callee(op) if holder is not None and isinstance(model, sem.Call) else None
                for name in symbols_in(op):
                    named.append(name)
                    if holder is not None and name == callee and name in self.calls:
                        self.calls[name].append((op, holder))
                        callee = None
                    else:
                        self._is_open[name] = True

    def is_closed(self, name: str) -> bool:
        """Whether `calls` has every use of this function."""
        function = self.functions[name]
        model: Any = sem.model_of(function)
        return model.is_private(function) and name not in self._is_open


@cache
def _may_hold_symbols(kind: type[Attribute]) -> bool:
    """By class, since `isinstance` is slow on xDSL's abstract ones."""
    is_leaf = issubclass(kind, IntegerAttr | TypeAttribute | DenseArrayBase)
    return not is_leaf and issubclass(kind, ArrayAttr | DictionaryAttr | ParametrizedAttribute)


def symbols_in(op: Operation) -> Iterator[str]:
    model = MODELS[type(op)]
    is_number = isinstance(model, sem.Literal) and model.value(op) is not None
    if (is_number or isinstance(model, sem.Compute | sem.Access)) and not op.attributes:
        return
    pending: list[Attribute] = [*op.properties.values(), *op.attributes.values()]
    while pending:
        if not _may_hold_symbols(type(attribute := pending.pop())):
            continue
        match attribute:
            case SymbolRefAttr():
                yield attribute.root_reference.data
            case ArrayAttr():
                pending += attribute.data
            case DictionaryAttr():
                pending += attribute.data.values()
            case ParametrizedAttribute():
                pending += attribute.parameters
            case _:
                pass
