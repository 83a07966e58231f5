"""Constant propagation, interleaved with folding and branch elimination.

A read of a known variable is rewritten to a constant, so the ops after it fold, so a branch becomes
a jump, and its other edge never carries a fact.
"""

from typing import TypeAlias, cast

from xdsl.ir import BlockArgument, Operation, SSAValue

from .. import dataflow as df
from .. import semantics as sem

Map: TypeAlias = df.SharedMap[SSAValue, sem.Const]
Known: TypeAlias = tuple[Map, Map]
"""The constants in variables, and those that branches on the way here have shown SSA values to be."""


class Constants(df.Forward[Known]):
    """The constant that each variable holds, and each value is, where all paths agree."""

    lattice = df.Lattice[Known](join=lambda a, b: (a[0].common(b[0]), a[1].common(b[1])))
    values = df.Lattice[sem.Const | None](join=lambda a, b: a if a == b else None)

    def start(self) -> Known:
        return df.SharedMap(), df.SharedMap()

    @df.transfers(sem.Declare)
    def declare(self, op: Operation, known: Known) -> Known:
        return known[0].set(self.ir.variable(op), sem.initial_value(op)), known[1]

    @df.transfers(sem.Write)
    def write(self, op: Operation, known: Known) -> Known:
        return known[0].set(self.ir.variable(op), self.ir.constant(self.ir.stored(op))), known[1]

    def passed(self, value: SSAValue, known: Known) -> sem.Const | None:
        constant = constant_here(self.ir, value, known)
        return known[0].get(value) if constant is None else constant

    @df.edges_from(sem.Branch)
    def learn_from_branch(self, edge: sem.Edge, known: Known) -> Known:
        if edge.selector is None:
            return known
        if (selector := constant_here(self.ir, edge.selector, known)) is not None:
            return known if edge.is_taken(selector) else df.UNREACHED
        if edge.value is None:
            return known
        known = self.learn(edge.selector, edge.value, known)
        if (test := self.ir.definition(edge.selector)) is not None:
            model = sem.model_of(test)
            if isinstance(model, sem.Compare) and model.predicate(test) == ("eq" if edge.value else "ne"):
                for value, other in (test.operands, reversed(test.operands)):
                    if (constant := constant_here(self.ir, other, known)) is not None:
                        is_possible = constant_here(self.ir, value, known) in (None, constant)
                        return self.learn(value, constant, known) if is_possible else df.UNREACHED
        return known

    @df.edges_from(sem.Counted)
    def enter_or_skip(self, edge: sem.Edge, known: Known) -> Known:
        _, *limits, _ = cast(sem.Counted, sem.model_of(edge.op)).bounds(edge.op)
        start, stop = (constant_here(self.ir, limit, known) for limit in limits)
        if isinstance(start, int) and isinstance(stop, int) and (start < stop) == (edge.target is edge.op):
            return df.UNREACHED
        return known

    def show(self, known: Known) -> object:
        return dict([*known[0].items(), *known[1].items()])

    def learn(self, value: SSAValue, constant: sem.Const, known: Known) -> Known:
        variables, values = known
        if (variable := self.ir.variable_holding(value)) is not None:
            variables = variables.set(variable, constant)
        return variables, values if value.has_one_use() else values.set(value, constant)


def constant_here(ir: df.View, value: SSAValue, known: Known) -> sem.Const | None:
    constant = ir.constant(value)
    return known[1].get(value) if constant is None else constant


@df.rewrite(sem.Read)
def fold_read(ir: df.View, op: Operation, known: Known) -> df.Replacement | None:
    constant = known[0].get(ir.variable(op))
    return None if constant is None else df.Constant(constant)


@df.rewrite(BlockArgument)
def fold_argument(ir: df.View, argument: SSAValue, known: Known) -> df.Replacement | None:
    constant = ir.fact_of(argument)
    return None if constant is None else df.Constant(constant)


@df.rewrite(sem.Compute)
def fold_op(ir: df.View, op: Operation, known: Known) -> df.Replacement | None:
    if (operands := ir.constants(op, known[1].get)) is None:
        return None
    results = cast(sem.Compute, sem.model_of(op)).evaluate(op, operands)
    return None if results is None else df.Constant(*results) if len(results) == 1 else df.Values(*results)


@df.rewrite(sem.Select)
def fold_select(ir: df.View, op: Operation, known: Known) -> df.Replacement | None:
    condition, yes, no = (constant_here(ir, value, known) for value in op.operands)
    chosen = yes if condition == 1 or yes == no else no if condition == 0 else None
    return None if chosen is None else df.Constant(chosen)


@df.rewrite(sem.Branch)
def fold_branch(ir: df.View, op: Operation, known: Known) -> df.Replacement | None:
    model = cast(sem.Branch, sem.model_of(op))
    if (selector := constant_here(ir, model.selector(op), known)) is None:
        return None
    edge = model.edges(op)[model.taken(op, selector)]
    return df.Goto(edge.target, edge.arguments or ())


@df.rewrite(sem.Compute, sem.Write, sem.Load, sem.Store, sem.Call, sem.Terminator, sem.Plain)
def use_learnt_constants(ir: df.View, op: Operation, known: Known) -> df.Replacement | None:
    if not known[1]:
        return None
    learnt = {value: known[1].get(value) for value in op.operands if ir.constant(value) is None}
    constants = {value: ir.build.constant(c, value.type) for value, c in learnt.items() if c is not None}
    if not constants:
        return None
    copy = op.clone({value: constant.results[0] for value, constant in constants.items()})
    return df.Graph.middle(*constants.values()) + df.Graph.of(copy)


fold = fold_read | fold_argument | fold_op | fold_select | fold_branch
propagate = fold | use_learnt_constants
ConstProp = df.dataflow_pass("hoopl-const-prop", Constants, propagate)
