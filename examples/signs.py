"""The signs that each integer may have, if nothing overflows.

opt-tool examples/signs.proc --load examples/signs.py -p 'hoopl-print-facts{analysis=signs}' -o /dev/null
"""

from xdsl_hoopl.dataflow import Forward, SharedMap, evaluates, maps, transfers, union_sets
from xdsl_hoopl.semantics import Compute, Literal, Read, Write

RULES = {"add": lambda a, b: a + b, "sub": lambda a, b: a - b, "mul": lambda a, b: a * b}
SAMPLES = {"-": (-1, -2), "0": (0,), "+": (1, 2)}


def signs_of(*numbers):
    return frozenset("-" if n < 0 else "+" if n else "0" for n in numbers)


class Signs(Forward):
    values = union_sets()  # Of each SSA value. None is any sign.
    lattice = maps(values)  # Of each variable, at a point.

    def start(self):
        return SharedMap()

    @evaluates(Literal, Read, Compute)
    def sign(self, op, variables):
        if isinstance(model := self.ir.model(op), Read):
            return variables.get(self.ir.variable(op))
        if isinstance(model, Literal):
            return signs_of(number) if isinstance(number := model.value(op), int) else None
        operands = [self.ir.fact_of(value) for value in op.operands]
        if model.operation in RULES and None not in operands:
            left, right = ([number for sign in signs for number in SAMPLES[sign]] for signs in operands)
            return signs_of(*(RULES[model.operation](a, b) for a in left for b in right))

    @transfers(Write)
    def write(self, op, variables):
        return variables.set(self.ir.variable(op), self.ir.fact_of(self.ir.stored(op)))
