"""The table that gives each op class its model, and the questions that go through it."""

from importlib import import_module

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, OpResult, SSAValue

from . import raw
from .builder import OpBuilder
from .constants import Const
from .models import Compute, Edge, Function, HasEdges, Literal, Model, Module, Return

DIALECTS_WITH_MODELS = {
    "arith",
    "cf",
    "func",
    "hoopl",
    "hoopl_llvm",
    "hs",
    "llvm",
    "math",
    "memref",
    "scf",
    "ub",
}
_registered: dict[type[Operation], Model] = {ModuleOp: Module()}


class _Table(dict[type[Operation], Model | None]):
    def __missing__(self, op_class: type[Operation]) -> Model | None:
        # Importing a dialect is slow, so its models wait until one of its ops is met.
        dialect = getattr(op_class, "name", "").partition(".")[0]
        if dialect in DIALECTS_WITH_MODELS:
            import_module(f"{__package__}.{dialect}_models")
        model = self[op_class] = _registered.get(op_class)
        return model


MODELS = _Table()
"""The model of each op class, or None."""


def register(model: Model, *op_classes: type[Operation]) -> None:
    """Give `model` to these op classes. Do so before any pass meets them."""
    for op_class in op_classes:
        _registered[op_class] = MODELS[op_class] = model


def default_builder() -> OpBuilder:
    """The builder for a graph that is in no function: that of `func.func`."""
    return import_module(f"{__package__}.standard_builder").StandardBuilder()


def model_of(op: Operation) -> Model | None:
    """The model of its class, or None."""
    return MODELS[type(op)]


def function_model(op: Operation) -> Function:
    """The model of an op that must be a function."""
    if not isinstance(model := MODELS[type(op)], Function):
        raise ValueError(f"'{op.name}' is not a function")
    return model


def operation_of(op: Operation) -> str | None:
    """The key of `OPERATIONS` that `op` computes, if it has one."""
    model = MODELS[type(op)]
    return model.operation if isinstance(model, Compute) and isinstance(model.operation, str) else None


def literal(value: SSAValue) -> Const | None:
    """The constant that `value` is in the IR as it stands."""
    if isinstance(value, OpResult) and isinstance(model := MODELS[type(value.op)], Literal):
        return model.value(value.op)
    return None


def folded(op: Operation) -> Const | None:
    """The first result of an op that computes it from literals alone."""
    model, constants = MODELS[type(op)], [each for each in map(literal, op.operands) if each is not None]
    if not isinstance(model, Compute) or len(constants) < len(op.operands):
        return None
    results = model.evaluate(op, constants)
    return None if results is None else results[0]


def edges_of(op: Operation) -> list[Edge]:
    """The edges of any terminator, with a model or without."""
    model = MODELS[type(op)]
    if isinstance(model, HasEdges):
        return model.edges(op)
    return [Edge(op, target, None) for target in raw.successors(op)]


def leaves_function(terminator: Operation) -> bool:
    """Whether it returns, or has no model and nowhere else to go."""
    model = MODELS[type(terminator)]
    return isinstance(model, Return) or (model is None and not raw.successors(terminator))


def functions_in(module: Operation) -> list[tuple[Operation, Function]]:
    """The functions that `module` defines or declares, those in nested modules included."""
    found: list[tuple[Operation, Function]] = []
    for op in raw.ops_in(module.regions[0].block):
        model = MODELS[type(op)]
        if isinstance(model, Function):
            found.append((op, model))
        elif isinstance(model, Module):
            found += functions_in(op)
    return found


def functions_by_name(module: Operation) -> dict[str, Operation]:
    """Those that a call in `module` can name without a path."""
    ops = raw.ops_in(module.regions[0].block)
    return {model.name(op): op for op in ops if isinstance(model := MODELS[type(op)], Function)}


def defined_functions(module: Operation) -> list[Operation]:
    """The functions in `module` that have a body."""
    return [op for op, model in functions_in(module) if model.body(op).first_block is not None]
