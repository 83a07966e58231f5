"""A complete pass: `x * 2` becomes `x + x`, wherever constant propagation finds the 2."""

from xdsl.context import Context
from xdsl.dialects import arith

from xdsl_hoopl.backends.jit import Program
from xdsl_hoopl.backends.proc import proc_text
from xdsl_hoopl.dataflow import Graph, dataflow_pass, rewrite
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.passes.const_prop import Constants, propagate
from xdsl_hoopl.passes.dead_code import DeadCode


@rewrite(arith.MuliOp)
def double_by_adding(ir, op, fact):
    return Graph.middle(arith.AddiOp(op.lhs, op.lhs)) if ir.constant(op.rhs) == 2 else None


Doubling = dataflow_pass("doubling", Constants, propagate | double_by_adding)

if __name__ == "__main__":
    module = parse_proc("f(x) { L: two = 1 + 1  ret (x * two) }")
    for each in (Doubling, DeadCode):
        each().apply(Context(), module)
    print(proc_text(module))
    print(Program(module, ["f"]).call("f", 21))
