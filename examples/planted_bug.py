"""A pass with a bug for `--bisect` to find: it takes every even number for a power of two.

opt-tool examples/planted_bug.proc --load examples/planted_bug.py -p shifts,hoopl-dead-code --bisect --args 5
"""

from xdsl.dialects import arith

from xdsl_hoopl.dataflow import Graph, dataflow_pass, rewrite
from xdsl_hoopl.passes.const_prop import Constants, propagate


@rewrite(arith.MuliOp)
def multiply_by_shifting(ir, op, fact):
    factor = ir.constant(op.rhs)
    if factor is None or factor < 2 or factor % 2:
        return None
    places = ir.build.constant(factor.bit_length() - 1, op.rhs.type)
    return Graph.middle(places, arith.ShLIOp(op.lhs, places))


Shifts = dataflow_pass("shifts", Constants, propagate | multiply_by_shifting)
