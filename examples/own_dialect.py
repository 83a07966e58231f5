"""A dialect of your own gets constant propagation and dead code from its models, with no pass written.

opt-tool examples/own_dialect.mlir --load examples/own_dialect.py -p hoopl-const-prop,hoopl-dead-code
"""

from xdsl.dialects.builtin import IntegerAttr, i64
from xdsl.ir import Dialect
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    successor_def,
    traits_def,
    var_operand_def,
)

from xdsl_hoopl.dialects.shapes import OpenClosed
from xdsl_hoopl.semantics import Branch, Compute, Jump, Literal, register


@irdl_op_definition
class NumberOp(IRDLOperation):
    name = "calc.number"
    value = prop_def(IntegerAttr)
    result = result_def(i64)


@irdl_op_definition
class AddOp(IRDLOperation):
    name = "calc.add"
    left, right = operand_def(i64), operand_def(i64)
    result = result_def(i64)


@irdl_op_definition
class SignOp(IRDLOperation):
    name = "calc.sign"
    number = operand_def(i64)
    result = result_def(i64)


@irdl_op_definition
class JumpOp(IRDLOperation):
    name = "calc.jump"
    arguments = var_operand_def()
    target = successor_def()
    traits = traits_def(OpenClosed())


@irdl_op_definition
class IfZeroOp(IRDLOperation):
    name = "calc.if_zero"
    number = operand_def(i64)
    if_zero, otherwise = successor_def(), successor_def()
    traits = traits_def(OpenClosed())


class IfZero(Branch):
    def cases(self, op):
        return 0, None  # The value of the first operand that takes each edge. None is any other.

    def edge_sizes(self, op):
        return 0, 0  # Neither edge passes arguments.


Calc = Dialect("calc", [NumberOp, AddOp, SignOp, JumpOp, IfZeroOp])

register(Literal(), NumberOp)
register(Compute.of("add"), AddOp)
register(Compute(lambda source, target, operands: [(operands[0] > 0) - (operands[0] < 0)]), SignOp)
register(Jump(), JumpOp)
register(IfZero(), IfZeroOp)
