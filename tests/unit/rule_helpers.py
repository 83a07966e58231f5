"""Rules from short Python expressions, and their sides as functions to run."""

from xdsl.dialects import arith, func
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i32
from xdsl.ir import Block, Operation, Region

from xdsl_hoopl.passes.rules import make_rule


def number(value, of=i32):
    return arith.ConstantOp(IntegerAttr(value, of))


def binary(kind):
    def build(a, b, **options):
        of = next(
            (each.results[0] if isinstance(each, Operation) else each).type
            for each in (a, b)
            if type(each) is not int
        )
        return kind(*(number(each, of) if type(each) is int else each for each in (a, b)), **options)

    return build


add, sub, mul = map(binary, (arith.AddiOp, arith.SubiOp, arith.MuliOp))
sdiv, udiv, srem = map(binary, (arith.DivSIOp, arith.DivUIOp, arith.RemSIOp))
shl, ashr, lshr = map(binary, (arith.ShLIOp, arith.ShRSIOp, arith.ShRUIOp))
and_, or_, smin = map(binary, (arith.AndIOp, arith.OrIOp, arith.MinSIOp))


def compare(predicate, a, b):
    return binary(lambda x, y: arith.CmpiOp(x, y, predicate))(a, b)


def integer_rule(left, right, name="test", **options):
    """For any width, unless `widths` says otherwise."""
    return make_rule(name, [i32] * left.__code__.co_argcount, left, right, **{"widths": [i32], **options})


def side_function(name, body, ops, results, constants=None):
    """A function of the variables of a rule's instance. `constants` fixes some of them."""
    block = Block(arg_types=[variable.type for variable in body.variables])
    values = dict(zip(body.variables, block.args))
    for variable, value in (constants or {}).items():
        block.add_op(op := number(value, variable.type))
        values[variable] = op.result
    block.add_ops([op.clone(values) for op in ops])
    block.add_op(func.ReturnOp(*(values[result] for result in results)))
    return func.FuncOp(name, (block.arg_types, [result.type for result in results]), Region(block))


def both_sides(body):
    left = side_function("left", body, body.left, body.root.results)
    literals = [op for op in body.left[:-1] if op not in body.to_build]
    return ModuleOp([left, side_function("right", body, [*literals, *body.to_build], body.results)])
