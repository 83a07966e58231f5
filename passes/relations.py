"""Folds a comparison of two values that earlier branches have compared, as `a >= b` is under `a < b`."""

from collections.abc import Hashable
from typing import TypeAlias, cast

from xdsl.dialects.builtin import i8
from xdsl.ir import Operation, SSAValue

from .. import dataflow as df
from .. import semantics as sem
from ..semantics import raw
from ..semantics.evaluate import INT_COMPARISONS, MIRRORED
from .interval_arithmetic import NEGATIONS
from .surroundings import Surroundings

_WAYS = [(0, 0), (0, 1), (-1, 0), (0, -1), (1, 0)]
"""One pair for each way in which two integers can compare, as signed and as unsigned."""
_ALLOWED = {
    name: sum(1 << way for way, pair in enumerate(_WAYS) if compare(i8, i8, pair) == (1,))
    for name, compare in INT_COMPARISONS.items()
}
_ANY = (1 << len(_WAYS)) - 1

Ways: TypeAlias = df.SharedMap[Hashable, int]
"""For a pair of values, a bit for each way in which they may compare."""


class Relations(df.Forward[Ways]):
    lattice = df.Lattice[Ways](lambda a, b: a.merge(b, lambda x, y: (x | y) % _ANY or None, keeps=False))

    def __init__(self) -> None:
        self._passed: dict[SSAValue, dict[SSAValue, None]] = {}
        """For a block's argument, the values that some edge has related it to."""

    def start(self) -> Ways:
        return df.SharedMap()

    def edge(self, edge: sem.Edge, ways: Ways) -> Ways:
        for parameter in edge.parameters if self._passed else ():
            for other in self._passed.get(parameter, ()):
                ways = ways.set((parameter, other), None).set((other, parameter), None)
        if (bounds := sem.loop_entered(edge)) is not None:
            return _learn(ways, "slt", bounds.counter, bounds.stop)
        test = None if edge.selector is None or edge.value is None else self.ir.definition(edge.selector)
        if (
            test is None
            or not isinstance(model := sem.model_of(test), sem.Compare)
            or model.operation != "icmp"
        ):
            return ways
        predicate = model.predicate(test) if edge.value else NEGATIONS[model.predicate(test)]
        (left, right), parameters = raw.operands(test), edge.parameters
        if left in parameters or right in parameters:  # This edge gives it a new value.
            return ways
        # The test at the end of a rotated loop speaks of the next trip's counter.
        for parameter, value in zip(parameters, edge.arguments or ()):
            if value is left or value is right:
                other = right if value is left else left
                self._passed.setdefault(parameter, {})[other] = None
                ways = _learn(ways, predicate if value is left else MIRRORED[predicate], parameter, other)
        return _learn(ways, predicate, left, right)


def _learn(ways: Ways, predicate: str, a: SSAValue, b: SSAValue) -> Ways:
    for key, name in (((a, b), predicate), ((b, a), MIRRORED[predicate])):
        ways = ways.set(key, (ways.get(key) or _ANY) & _ALLOWED[name] or _ALLOWED[name])
    return ways


@df.rewrite(sem.Compare)
def fold_by_relation(ir: df.View, op: Operation, ways: Ways) -> df.Replacement | None:
    if (possible := ways.get(tuple(raw.operands(op)))) is None:
        return None
    holding = possible & _ALLOWED[cast(sem.Compare, sem.model_of(op)).predicate(op)]
    return df.Constant(int(holding != 0)) if holding in (0, possible) else None


def fold_relations(function: Operation, surroundings: Surroundings) -> bool:
    return df.rewrite_function(Relations(), function, fold_by_relation)
