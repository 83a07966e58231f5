"""Chooses the `.proc` name of each variable, parameter and call result of one procedure."""

import re
from collections.abc import Collection, Sequence

from xdsl.ir import Block, Operation, SSAValue

from ..dataflow import solve_function
from ..dialects import hoopl
from ..passes.liveness import LiveVariables
from ..semantics.names import Names
from ..semantics.proc_spelling import KEYWORDS, NAME
from ..semantics.variables import cell_type


class Namespace:
    def __init__(self) -> None:
        self._taken = Names(KEYWORDS, separator="_")

    def fresh(self, wanted: str | None, default: str) -> str:
        """`wanted` if that is a valid name and is free, or else a name like it."""
        return self._taken.fresh(wanted if wanted and re.fullmatch(NAME, wanted) else default)


class Variables:
    """The language has only variables. A parameter or a call's result takes the name of the one that it
    is first copied to, and then that copy is not written. Any other value that needs a name gets its own.
    """

    def __init__(self, proc: hoopl.ProcOp, entry: Block):
        self.namespace = Namespace()
        self.names: dict[int, str] = {}
        self.implied: set[int] = set()
        """The ops that need no statement."""
        self._live = solve_function(LiveVariables(), proc)
        ops = [op for block in proc.body.blocks for op in block.ops]
        self._declared: dict[str, SSAValue] = {}
        for op in ops:
            if isinstance(op, hoopl.DeclareOp):
                self.names[id(op.var)] = name = self.namespace.fresh(op.var_name.data, "v")
                self._declared[name] = op.var
        # The reader's entry block is declarations, copies of parameters, and a jump.
        first = entry.first_op
        while isinstance(first, hoopl.LabelOp | hoopl.DeclareOp):
            self.implied.add(id(first))
            first = first.next_op
        wanted = (
            [name.data for name in proc.params] if proc.params else [value.name_hint for value in entry.args]
        )
        self._receive(list(entry.args), wanted, first)
        for op in ops:
            if isinstance(op, hoopl.CallOp):
                first = op.target.first_op if op.target.has_one_use() else None
                first = first.next_op if isinstance(first, hoopl.LabelOp) else first
                self._receive(list(op.results), [value.name_hint for value in op.results], first)

    def name(self, value: SSAValue) -> str:
        if id(value) not in self.names:
            self.names[id(value)] = self.namespace.fresh(value.name_hint, "t")
        return self.names[id(value)]

    def _receive(self, values: list[SSAValue], wanted: Sequence[str | None], op: Operation | None) -> None:
        """Name values that arrive together, just before `op`."""
        unnamed = {id(value): (value, name) for value, name in zip(values, wanted)}
        taken: set[str] = set()
        while isinstance(op, hoopl.SetOp) and id(op.value) in unnamed and op.value.has_one_use():
            if (name := self.names[id(op.var)]) in taken:
                break
            self.names[id(op.value)] = name
            self.implied.add(id(op))
            taken.add(name)
            del unnamed[id(op.value)]
            op = op.next_op
        for value, name in unnamed.values():
            if name is None or value.uses or not self._is_free(name, value, taken, op):
                name = self.namespace.fresh(name, "t")
            self.names[id(value)] = name
            taken.add(name)

    def _is_free(self, name: str, value: SSAValue, taken: Collection[str], op: Operation | None) -> bool:
        """Whether the variable of this name can take `value` just before `op` with no effect."""
        variable = self._declared.get(name)
        if variable is None or name in taken or cell_type(variable) != value.type:
            return False
        while op is not None:
            if variable in op.operands:
                return isinstance(op, hoopl.SetOp)
            if op.next_op is None:
                return not any(variable in (self._live.at(target) or ()) for target in op.successors)
            op = op.next_op
        return False
