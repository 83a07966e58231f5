"""The phases of the functional language, for the verifier and for Python's type checker."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar, final, overload

from xdsl.dialects.builtin import ModuleOp, i1
from xdsl.ir import Attribute, Operation, SSAValue

from ..dialects import hs, phase_names, rules
from . import raw
from .errors import CompileError
from .hs_prelude import ARITIES, COMBINATORS, PRELUDE, type_text
from .phases import Phase, phase_of, set_phase


def _check_names(op: Operation) -> str | None:
    is_unknown = isinstance(op, hs.BuiltinOp) and op.function.data not in PRELUDE
    return "the prelude has no such function" if is_unknown else None


def _check_types(op: Operation) -> str | None:
    if any(each.type == hs.UNKNOWN for region in op.regions for each in hs.parameters(region)):
        return "a parameter must have a type"
    if any(each.type == hs.UNKNOWN for each in op.results):
        return "an expression must have a type"
    for given, wanted in _equal_types(op):
        if given != wanted:
            return f"'{op.name}' has {type_text(given or hs.UNKNOWN)} where it needs {type_text(wanted)}"
    return None


def _equal_types(op: Operation) -> list[tuple[Attribute | None, Attribute]]:
    match op:
        case hs.DefinitionOp() | hs.LambdaOp():
            whole = hs.arrows(op.body.block.arg_types, hs.yielded(op.body).type)
            return [(op.signature if isinstance(op, hs.DefinitionOp) else op.result.type, whole)]
        case hs.RuleOp():
            return [(hs.yielded(op.body, 1).type, hs.yielded(op.body).type)]
        case hs.ApplyOp():
            return [(op.function.type, hs.arrows(op.arguments.types, op.result.type))]
        case hs.IfOp():
            return [(op.condition.type, i1)]  # Its model has the verifier check its arms.
        case hs.LetOp():
            named = [(hs.parameters(region)[0].type, hs.yielded(op.bound).type) for region in op.regions]
            return [*named, (hs.yielded(op.body).type, op.result.type)]
        case hs.ListOp():
            return [(op.result.type, hs.ListType(each.type)) for each in op.elements]
        case hs.LiteralOp():
            return [(op.result.type, op.value.type)]
        case _:
            return []


def _check_instances(op: Operation) -> str | None:
    values = (*op.results, *(each for region in op.regions for each in hs.parameters(region)))
    return "a type must have no variables" if any(hs.type_variables(each.type) for each in values) else None


def _check_arities(op: Operation) -> str | None:
    if isinstance(op, hs.PrimitiveOp):
        name, whole = op.function.data, hs.arrows(op.arguments.types, op.result.type)
        is_saturated = name not in COMBINATORS and ARITIES.get(name) == len(op.arguments)
        if not is_saturated or hs.match_type(PRELUDE[name], whole, {}) is None:
            return f"there is no primitive '{name}' with these operands and this result"
    return None


_TREES = [hs.DefinitionOp, hs.RuleOp, hs.GlobalOp, hs.BuiltinOp, hs.LocalOp, hs.LambdaOp, hs.LetOp]
_FIRST_ORDER = [hs.FunctionOp, hs.ReturnOp, hs.CallOp, hs.ClosureOp, hs.PrimitiveOp]

PARSED = Phase(phase_names.PARSED, adds={*hs.HS.operations} - {*_FIRST_ORDER}, check=_check_names)
TYPED = Phase(phase_names.TYPED, PARSED, removes=[hs.AnnotateOp], check=_check_types)
SPECIALIZED = Phase(phase_names.SPECIALIZED, TYPED, check=_check_instances)
LIFTED = Phase(
    phase_names.LIFTED,
    SPECIALIZED,
    adds=[*_FIRST_ORDER, rules.RuleOp, rules.LeftOp, rules.RightOp],
    removes=_TREES,
    check=_check_arities,
)


@final
class Parsed:
    phase = PARSED


@final
class Typed:
    phase = TYPED


@final
class Specialized:
    phase = SPECIALIZED


@final
class Lifted:
    phase = LIFTED


P = TypeVar("P", Parsed, Typed, Specialized, Lifted)
Q = TypeVar("Q", Parsed, Typed, Specialized, Lifted)


class Program(Generic[P]):
    """A module whose phase is in its Python type, as in `Program(module, Typed)`."""

    def __init__(self, module: ModuleOp, phase: type[P]):
        if (actual := phase_of(module)) != phase.phase.name:
            raise CompileError(f"this program is in the phase '{actual}', and not '{phase.phase.name}'")
        self.module = module
        self.phase: type[P] = phase
        self.definitions = {op.sym_name.data: op for op in module.ops if isinstance(op, hs.DefinitionOp)}
        self.rules = [op for op in module.ops if isinstance(op, hs.RuleOp)]

    @overload
    def type_of(
        self: Program[Typed] | Program[Specialized] | Program[Lifted], value: SSAValue
    ) -> Attribute: ...
    @overload
    def type_of(self: Program[Parsed], value: SSAValue) -> Attribute | None: ...
    def type_of(self, value: SSAValue) -> Attribute | None:
        """Of a parameter or an expression. Before inference it is None unless the source gives it."""
        return None if value.type == hs.UNKNOWN else value.type

    def become(self, phase: type[Q], ops: Sequence[Operation]) -> Program[Q]:
        return Program(self.replace(ops, phase.phase.name), phase)

    def replace(self, ops: Sequence[Operation], phase_name: str) -> ModuleOp:
        """Put these ops in place of those in the module."""
        for op in raw.ops_in(self.module.body.block):
            raw.erase(op)
        self.module.body.block.add_ops(ops)
        set_phase(self.module, phase_name)
        return self.module
