"""The phases of the functional language, for the verifier and for Python's type checker."""

from __future__ import annotations

from typing import Generic, TypeVar, final, overload

from xdsl.dialects.builtin import ModuleOp, i1
from xdsl.ir import Attribute, Operation, SSAValue

from ..dialects import hs
from .errors import CompileError
from .hs_prelude import PRELUDE, type_text
from .phases import Phase, phase_of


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
            return [(op.condition.type, i1), *((hs.yielded(arm).type, op.result.type) for arm in op.regions)]
        case hs.LetOp():
            named = [(hs.parameters(region)[0].type, hs.yielded(op.bound).type) for region in op.regions]
            return [*named, (hs.yielded(op.body).type, op.result.type)]
        case hs.ListOp():
            return [(op.result.type, hs.ListType(each.type)) for each in op.elements]
        case hs.LiteralOp():
            return [(op.result.type, op.value.type)]
        case _:
            return []


PARSED = Phase("parsed", adds=[*hs.HS.operations], check=_check_names)
TYPED = Phase("typed", PARSED, removes=[hs.AnnotateOp], check=_check_types)


@final
class Parsed:
    phase = PARSED


@final
class Typed:
    phase = TYPED


P = TypeVar("P", Parsed, Typed)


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
    def type_of(self: Program[Typed], value: SSAValue) -> Attribute: ...
    @overload
    def type_of(self: Program[Parsed], value: SSAValue) -> Attribute | None: ...
    def type_of(self, value: SSAValue) -> Attribute | None:
        """Of a parameter or an expression. Before inference it is None unless the source gives it."""
        return None if value.type == hs.UNKNOWN else value.type
