"""Constant arguments and results, and unused parameters and private functions."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Block, Operation, OpResult, SSAValue

from .. import dataflow as df
from .. import semantics as sem
from ..dataflow.blocks import first_op, terminator
from ..semantics import raw
from ..semantics.registry import leaves_function
from .const_prop import Constants, propagate
from .references import References
from .surroundings import Surroundings, module_pass

MAX_ROUNDS = 8


def pass_constants(surroundings: Surroundings) -> list[Operation]:
    """Gives the functions that it changes."""
    references, changed = References(surroundings), dict[Operation, None]()
    constants = _constants(references, surroundings)
    for name, function in references.functions.items():
        if (entry := function.regions[0].first_block) is None:
            continue
        editor, calls = df.Editor(function), references.calls[name]
        for index, _ in enumerate(editor.model.signature(function).outputs):
            if (constant := constants.get((name, index))) is not None:
                for call, caller in calls:
                    result = call.results[index]
                    if result.first_use is not None and editor.may("use a constant result", call):
                        _substitute(result, constant, caller)
                        changed[caller] = None
        for parameter in entry.args:
            constant = constants.get(parameter)
            is_dropped = references.is_closed(name) and (constant is not None or parameter.first_use is None)
            if is_dropped and editor.model.is_plain(function) and editor.may("drop a parameter", parameter):
                if constant is not None:
                    _substitute(parameter, constant, function)
                _drop_parameter(function, parameter.index, [call for call, _ in calls])
                changed.update(dict.fromkeys([function, *(caller for _, caller in calls)]))
    return list(changed)


def _constants(references: References, surroundings: Surroundings) -> dict[object, sem.Const]:
    """Of parameters, and of each `(name, index)` of a result. A cycle may pass one on."""
    sources: dict[object, list[object]] = {}

    def source(value: SSAValue) -> object:
        if (constant := sem.literal(value)) is not None:
            return constant
        if isinstance(value, OpResult) and isinstance(model := sem.model_of(value.op), sem.Call):
            return model.callee(value.op), value.index
        return value

    for name, function in references.functions.items():
        model, blocks = sem.function_model(function), raw.blocks_in(function.regions[0])
        if not blocks or not model.is_plain(function) or name in surroundings.reserved:
            continue
        exits = [op for op in map(terminator, blocks) if leaves_function(op)]
        if all(map(sem.model_of, exits)):
            for index, _ in enumerate(model.signature(function).outputs):
                sources[name, index] = [source(op.operands[index]) for op in exits]
        if references.is_closed(name):
            passed = [
                cast(sem.Call, sem.model_of(call)).arguments(call) for call, _ in references.calls[name]
            ]
            for parameter in blocks[0].args:
                sources[parameter] = [source(arguments[parameter.index]) for arguments in passed]
    return _solve(sources)


def _solve(sources: dict[object, list[object]]) -> dict[object, sem.Const]:
    join, facts, readers = df.flat().join, dict[object, Any](), dict[object, list[object]]()
    pending: list[tuple[object, Any]] = []
    for key, values in sources.items():
        for value in values:
            if isinstance(value, int | sem.Float) or value not in sources:
                pending.append((key, value if isinstance(value, int | sem.Float) else df.TOP))
            else:
                readers.setdefault(value, []).append(key)
    while pending:
        key, fact = pending.pop()
        if (new := join(old := facts.get(key, df.BOTTOM), fact)) != old:
            facts[key] = new
            pending += ((reader, new) for reader in readers.get(key, ()))
    return {key: fact for key, fact in facts.items() if fact is not df.TOP}


def _substitute(value: SSAValue, constant: sem.Const, function: Operation) -> None:
    model = sem.function_model(function)
    op = model.build.constant(constant, value.type)
    raw.insert_before(first_op(cast(Block, model.body(function).first_block)), op)
    raw.replace_uses([value], {id(value): op.results[0]})


def _drop_parameter(function: Operation, index: int, calls: Sequence[Operation]) -> None:
    def rest(items: Sequence[Any]) -> list[Any]:
        return [item for at, item in enumerate(items) if at != index]

    model = sem.function_model(function)
    entry = cast(Block, model.body(function).first_block)
    raw.drop_values(entry, {id(entry.args[index])})
    model.set_inputs(function, entry.arg_types)
    for op in (function, *calls):
        if isinstance(call := sem.model_of(op), sem.Call):
            call.set_arguments(op, rest(call.arguments(op)))
        for table in (op.properties, op.attributes):
            if isinstance(attributes := table.get("arg_attrs"), ArrayAttr):
                table["arg_attrs"] = ArrayAttr(rest(attributes.data))


def remove_unused_functions(surroundings: Surroundings) -> None:
    references = References(surroundings)
    functions = references.functions
    pending = [name for name, op in functions.items() if not sem.function_model(op).is_private(op)]
    pending += references.named[None]
    used: set[str] = set()
    while pending:
        if (name := pending.pop()) not in used and name in functions:
            used.add(name)
            pending += references.named[functions[name]]
    unused = [op for name, op in functions.items() if name not in used]
    # They may name one another, so they go together.
    if unused and df.Editor(unused[0]).may("remove unused functions", unused[0]):
        for op in unused:
            raw.erase(op)


def _pass_and_propagate(surroundings: Surroundings) -> None:
    for _ in range(MAX_ROUNDS):
        changed = pass_constants(surroundings)
        if not [function for function in changed if df.rewrite_function(Constants(), function, propagate)]:
            break


ConstArgs = module_pass("hoopl-const-args", _pass_and_propagate)
DeadFunctions = module_pass("hoopl-dead-functions", remove_unused_functions)
