"""A rewrite that expands an op into a loop, which constant propagation sees through in the same solve.

opt-tool examples/popcount_loop.mlir --load examples/popcount_loop.py -p expand-popcount --run --args 255
"""

from xdsl.dialects import arith, math

from xdsl_hoopl.dataflow import Graph, dataflow_pass, fresh_label, goto, rewrite
from xdsl_hoopl.passes.const_prop import Constants, propagate


@rewrite(math.CtPopOp)
def count_by_clearing_bits(ir, op, fact):
    build, (number,), of = ir.build, op.operands, op.result.type
    head, body, done = fresh_label("head", [of, of]), fresh_label("body"), fresh_label("done", [of])
    bits, count = head.args
    zero, one = build.constant(0, of), build.constant(1, of)
    any_left = arith.CmpiOp(bits, zero, "ne")
    below = arith.SubiOp(bits, one)
    cleared, counted = arith.AndIOp(bits, below), arith.AddiOp(count, one)
    return (
        (Graph.middle(zero, one) + goto(build, head, [number, *zero.results]))
        + (Graph.first(head) + Graph.middle(any_left))
        + Graph.last(build.conditional(any_left.result, body, done, (), [count]))
        + (Graph.first(body) + Graph.middle(below, cleared, counted))
        + goto(build, head, [cleared.result, counted.result])
        + Graph.first(done)
    ).giving(*done.args)


ExpandPopcount = dataflow_pass("expand-popcount", Constants, count_by_clearing_bits.then(propagate))
