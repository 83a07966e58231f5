"""Runs code at compile time, as far as constants decide it."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias, cast

from xdsl.ir import Block, Operation, SSAValue

from .. import semantics as sem
from ..dataflow.call_graph import CallGraph
from ..semantics import raw
from ..semantics.registry import MODELS

Passed: TypeAlias = tuple[sem.Const | None, ...]
"""None stands for a value that is not known."""

MAX_CALL_DEPTH = 150


class Path:
    """The constants that values are on one path."""

    def __init__(self) -> None:
        self._constants: dict[int, sem.Const | None] = {}

    def get(self, value: SSAValue) -> sem.Const | None:
        if (key := id(value)) not in self._constants:
            self._constants[key] = sem.literal(value)
        return self._constants[key]

    def all(self, values: Iterable[SSAValue]) -> Passed:
        return tuple([self.get(value) for value in values])

    def set(self, values: Iterable[SSAValue], constants: Iterable[sem.Const | None]) -> None:
        self._constants.update(zip(map(id, values), constants))

    def folds(self, op: Operation) -> bool:
        """Run `op`, and say whether its results, now known, are all there is to it."""
        model = MODELS[type(op)]
        if isinstance(model, sem.Literal):
            return self.get(raw.nth(op.results, 0)) is not None
        results = None
        if isinstance(model, sem.Compute) and None not in (operands := self.all(raw.operands(op))):
            results = model.evaluate(op, cast(Sequence[sem.Const], operands))
        self.set(op.results, [None] * len(op.results) if results is None else results)
        return results is not None or isinstance(model, sem.Label)

    def taken(self, terminator: Operation) -> int | None:
        """The index of the edge that it takes, if that is known."""
        model = MODELS[type(terminator)]
        if isinstance(model, sem.Branch):
            selector = self.get(model.selector(terminator))
            return None if selector is None else model.taken(terminator, selector)
        return 0 if isinstance(model, sem.Jump | sem.Invoke) else None


class Machine:
    """Runs calls. It gives up at an effect, at a branch that is not decided, and when it is out of steps."""

    def __init__(self, calls: CallGraph, steps: int):
        self.calls, self.steps = calls, steps
        self._results: dict[tuple[int, Passed], Passed | None] = {}

    def results(self, call: Operation, arguments: Passed, depth: int = 0) -> Passed | None:
        """What a call gives, if it does nothing else."""
        if (number := self.calls.callee(call)) is None or depth > MAX_CALL_DEPTH:
            return None
        if (number, arguments) not in self._results:
            self._results[number, arguments] = None  # A call that repeats itself does not end.
            self._results[number, arguments] = self._run(self.calls.functions[number], arguments, depth)
        return self._results[number, arguments]

    def _run(self, function: Operation, arguments: Passed, depth: int) -> Passed | None:
        known, function_model = Path(), sem.function_model(function)
        block = cast(Block, function_model.body(function).first_block)
        while self.steps > 0 and function_model.is_plain(function):
            known.set(raw.arguments(block), arguments)
            ops = raw.ops_in(block)
            for op in ops:
                self.steps -= 1
                model = MODELS[type(op)]
                if isinstance(model, sem.Call):
                    if (results := self.results(op, known.all(model.arguments(op)), depth + 1)) is None:
                        return None
                    known.set(op.results, results)
                elif isinstance(model, sem.Return):
                    return known.all(raw.operands(op))
                elif not (op is ops[-1] or known.folds(op) or (model and model.is_removable(op, known.get))):
                    return None
            if (index := known.taken(ops[-1])) is None:
                return None
            block = raw.successors(ops[-1])[index]
            arguments = known.all(cast(sem.Terminator, MODELS[type(ops[-1])]).edge_arguments(ops[-1])[index])
        return None
