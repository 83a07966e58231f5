"""Holds the procedures while they are built, and then makes their tail calls.

Those that can reach one another by tail calls become one procedure, in which such a call is a jump. So the
stack does not grow, whatever passes run later, and at every level of LLVM's.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from xdsl.dialects import memref
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    IntegerType,
    MemRefType,
    StringAttr,
    TensorType,
    UnitAttr,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...dataflow.order import components
from ...semantics.names import Names
from .code import Code


class _TailCall(NamedTuple):
    block: Block
    callee: Code
    arguments: Sequence[SSAValue]


class Linker:
    def __init__(self, reserved: Iterable[str]):
        self.tail_calls: dict[Code, list[_TailCall]] = {}
        self.pending: deque[Callable[[], object]] = deque()
        """Each builds a body that is still missing."""
        self.names = Names(reserved)
        self._globals: list[Operation] = []

    def procedure(
        self, name: str, inputs: Sequence[Attribute], outputs: Sequence[Attribute], is_public: bool = False
    ) -> Code:
        """The name of a public one must be reserved."""
        code = Code(name if is_public else self.names.fresh(name), inputs, outputs)
        if not is_public:
            code.proc.attributes["sym_visibility"] = StringAttr("private")
        self.tail_calls[code] = []
        return code

    def data(self, stem: str, of: IntegerType, shape: Sequence[int], values: Sequence[int]) -> str:
        """Adds a global, which is constant if it is an array."""
        name, initial = (
            self.names.fresh(stem),
            DenseIntOrFPElementsAttr.from_list(TensorType(of, shape), values),
        )
        self._globals.append(
            memref.GlobalOp.get(
                StringAttr(name), MemRefType(of, shape), initial, constant=UnitAttr() if shape else None
            )
        )
        return name

    def tail_call(self, code: Code, callee: Code, arguments: Sequence[SSAValue]) -> None:
        self.tail_calls[code].append(_TailCall(code.block, callee, arguments))

    def link(self) -> list[Operation]:
        codes = [*self.tail_calls]
        numbers = {code: number for number, code in enumerate(codes)}
        for group in components([[numbers[each.callee] for each in self.tail_calls[code]] for code in codes]):
            members = [codes[number] for number in group]
            for code in members:
                for block, callee, arguments in self.tail_calls[code]:
                    code.block = block
                    if callee in members:
                        code.goto(callee.start, *arguments)
                    else:
                        code.return_(*code.call(callee.name, arguments, _outputs(callee)))
            (members[0] if len(members) == 1 else self._merge(members)).restore_dominance()
        return [*(code.proc for code in self.tail_calls), *self._globals]

    def _merge(self, members: Sequence[Code]) -> Code:
        """It takes the number of a member, and room for the arguments of any. Each member only calls it."""
        room: Counter[Attribute] = Counter()
        for member in members:
            room |= Counter(member.entry.arg_types)
        slots = [(of, index) for of, count in room.items() for index in range(count)]
        whole = self.procedure(
            f"{members[0].name}.group", [i64, *(of for of, _ in slots)], _outputs(members[0])
        )
        selector, *parameters = whole.start.args
        starts: dict[int, Block] = {}
        for number, member in enumerate(members):
            types = member.entry.arg_types
            own = [(of, types[:index].count(of)) for index, of in enumerate(types)]
            with whole.at(starts.setdefault(number, whole.new_block())):
                whole.goto(member.start, *(parameters[slots.index(slot)] for slot in own))
            whole.absorb(member)
            given = dict(zip(own, member.start.args))
            arguments = [given.get(slot) or member.constant(None, slot[0]) for slot in slots]
            member.return_(*member.call(whole.name, [member.constant(number), *arguments], _outputs(whole)))
        whole.switch(selector, starts)
        return whole


def _outputs(code: Code) -> Sequence[Attribute]:
    return code.proc.function_type.outputs.data
