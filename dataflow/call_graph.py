"""Which of a module's functions call which."""

from xdsl.ir import Operation

from ..semantics import (
    Call,
    Closure,
    Function,
    defined_functions,
    function_model,
    functions_in,
    model_of,
    raw,
)
from ..semantics.registry import MODELS
from .order import depth_first, loop_heads, loop_order

_NAMING = (Call, Closure)


class CallGraph:
    """The functions that have a body, by number, and their direct calls."""

    def __init__(self, module: Operation):
        self.module, self.functions = module, defined_functions(module)
        self.numbers = {id(function): number for number, function in enumerate(self.functions)}
        self._by_name = {(id(each.parent), function_name(each)): n for n, each in enumerate(self.functions)}
        declared = (op for op, _ in functions_in(module) if id(op) not in self.numbers)
        self._declarations = {(id(each.parent), function_name(each)): each for each in declared}
        self.callees = [self.callees_of(function) for function in self.functions]
        everything = range(len(self.functions))
        head = depth_first(self.callees, everything).loop_head
        self.recursive = loop_heads(self.callees, head) | {n for n, outer in enumerate(head) if outer >= 0}
        self.bottom_up = loop_order(self.callees, everything, backward=True)
        """Callees before their callers, with those that call one another together."""

    def callees_of(self, function: Operation) -> list[int]:
        """As its body now is. A closure counts, since a call of it may come to be known."""
        ops = raw.ops_under(function)
        callees = (self.callee(op) for op in ops if isinstance(MODELS[type(op)], _NAMING))
        return [number for number in dict.fromkeys(callees) if number is not None]

    def callee(self, op: Operation) -> int | None:
        """The function that `op` calls, if it is a direct call of one with a body."""
        return self._by_name.get(_key(op))

    def declaration(self, op: Operation) -> Operation | None:
        """The same for one with no body."""
        return self._declarations.get(_key(op))

    def named(self, name: str) -> int | None:
        """The function of that name at the top of the module."""
        return self._by_name.get((id(self.module.regions[0].block), name))


def _key(op: Operation) -> tuple[int, str]:
    """The block of the function that a call is in, and the name that it calls."""
    if not isinstance(model := model_of(op), _NAMING):
        return 0, ""
    caller = op.parent_op()
    while caller is not None and not isinstance(model_of(caller), Function):
        caller = caller.parent_op()
    return id(caller and caller.parent), model.callee(op) or ""


def function_name(function: Operation) -> str:
    return function_model(function).name(function)
