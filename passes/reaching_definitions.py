"""Which assignments a variable may have its value from."""

from collections import defaultdict
from typing import TypeAlias

from xdsl.ir import Operation, SSAValue

from ..dataflow import BOTTOM, BitSet, Forward, Phrase, SharedMap, maps, transfers, union_sets
from ..semantics import Declare, Store, Write, model_of

Definitions: TypeAlias = SharedMap[SSAValue, BitSet[Operation]]


class ReachingDefinitions(Forward[Definitions]):
    """For each variable, the writes that reach a point. Its declaration is one too."""

    lattice = maps(union_sets(), missing=BOTTOM)

    def __init__(self) -> None:
        # Each variable numbers its own writes, which keeps the sets short.
        self._empty: defaultdict[int, BitSet[Operation]] = defaultdict(BitSet[Operation])

    def start(self) -> Definitions:
        return SharedMap()

    @transfers(Declare, Write)
    def define(self, op: Operation, definitions: Definitions) -> Definitions:
        variable = self.ir.variable(op)
        return definitions.set(variable, self._empty[id(variable)].add(op))

    def show(self, definitions: Definitions) -> object:
        return {variable: set(map(self._phrase, ops)) for variable, ops in definitions.items()}

    def _phrase(self, op: Operation) -> object:
        is_write = isinstance(model_of(op), Store)
        return Phrase("{} in {}", self.ir.stored(op), op.parent) if is_write else "unset"
