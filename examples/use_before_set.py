"""A checker: it reports each read of a variable that some path has not written.

opt-tool examples/use_before_set.proc --load examples/use_before_set.py -p use-before-set -o /dev/null
"""

from xdsl_hoopl.dataflow import BOTTOM, TOP, Forward, SharedMap, dataflow_pass, flat, maps, transfers
from xdsl_hoopl.semantics import Declare, Read, Write


class Initialized(Forward):
    """For each variable: True if every path has written it, False if none has, and TOP otherwise."""

    lattice = maps(flat(), missing=BOTTOM)

    def start(self):
        return SharedMap()

    @transfers(Declare)
    def declare(self, op, written):
        return written.set(self.ir.variable(op), False)

    @transfers(Write)
    def write(self, op, written):
        return written.set(self.ir.variable(op), True)

    @transfers(Read)
    def read(self, op, written):
        variable = self.ir.variable(op)
        # On the first trip round a loop this may say "is" where the truth is "may be". Only what is
        # said on the settled facts gets through.
        if (state := written.get(variable)) is not True:
            name = f"'{variable.name_hint}'" if variable.name_hint else "a variable"
            self.ir.report(op, f"{name} {'may be' if state is TOP else 'is'} read before it is set")
        return written


UseBeforeSet = dataflow_pass("use-before-set", Initialized)
