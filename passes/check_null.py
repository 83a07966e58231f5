"""`hoopl-check-null`: warns where a pointer that may be null is dereferenced. It changes nothing.

A pointer is suspect if on some path it is the null constant, has been tested and found null, or comes from a
function that may return null. Nothing is assumed of parameters, or of what memory holds on entry.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i1
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue
from xdsl.passes import ModulePass

from .. import dataflow as df
from .. import semantics as sem
from ..dataflow.call_graph import function_name
from ..dataflow.diagnostics import current_reporter
from ..semantics.constants import int_width
from ..semantics.errors import location_of
from ..semantics.registry import operation_of
from .cse import share_and_forward
from .null_contracts import (
    NOTHING_KNOWN,
    Contract,
    contract_of_declaration,
    copied_arguments,
    join_contracts,
    nonnull_operands,
)
from .surroundings import function_pass
from .to_ssa import to_ssa


class Pointers(NamedTuple):
    """What is known at one point."""

    suspect: df.SharedMap[SSAValue, bool]
    """The pointers that are null on some path."""
    sure: df.SharedMap[SSAValue, bool]
    """Whether it is null, for those of which that is the same on all paths."""
    used: frozenset[SSAValue] = frozenset()
    """The parameters that all paths have dereferenced."""

    def learn(self, pointer: SSAValue, is_null: bool | None, is_suspect: bool = False) -> Pointers:
        suspect = self.suspect.set(pointer, is_null or is_suspect or None)
        return self._replace(suspect=suspect, sure=self.sure.set(pointer, is_null))


class Fact(NamedTuple):
    """Two views of a point. They differ where `a && b` has become a value that is yet to be tested."""

    if_true: Pointers | None
    if_false: Pointers | None
    """None where that cannot happen."""
    condition: SSAValue | None = None

    @property
    def pointers(self) -> Pointers | None:
        return _join(self.if_true, self.if_false)


def _join(a: Pointers | None, b: Pointers | None) -> Pointers | None:
    if a is None or b is None or a is b:
        return a or b
    return Pointers(a.suspect.merge(b.suspect, max, keeps=True), a.sure.common(b.sure), a.used & b.used)


def _join_facts(a: Fact, b: Fact) -> Fact:
    if a.condition is not b.condition:
        return _plain(_join(a.pointers, b.pointers))
    return Fact(_join(a.if_true, b.if_true), _join(a.if_false, b.if_false), a.condition)


def _plain(pointers: Pointers | None) -> Fact:
    return Fact(pointers, pointers)


def _origin(pointer: SSAValue) -> SSAValue:
    """`&p->field` stands or falls with `p`."""
    while isinstance(pointer, OpResult) and isinstance(sem.model_of(pointer.op), sem.Derive):
        pointer = pointer.op.operands[0]
    return pointer


def _is_null(pointer: SSAValue, pointers: Pointers) -> bool | None:
    model = sem.model_of(pointer.op) if isinstance(pointer, OpResult) else None
    if isinstance(model, sem.Null | sem.Slot):
        return isinstance(model, sem.Null)
    return pointers.sure.get(pointer)


def _may_be_null(pointer: SSAValue, pointers: Pointers) -> bool:
    return pointer in pointers.suspect or bool(_is_null(pointer, pointers))


class Nullness(df.Forward[Fact]):
    """Its `env` has the contract of each function. Its state says whether it may return null."""

    lattice = df.Lattice[Fact](_join_facts)
    initial_state = False

    def start(self) -> Fact:
        return _plain(Pointers(df.SharedMap(), df.SharedMap()))

    @df.transfers(sem.Access, sem.Plain)
    def access(self, op: Operation, fact: Fact) -> Fact:
        pointers, model = fact.pointers, sem.model_of(op)
        for pointer in [model.cell(op)] if isinstance(model, sem.Access) else nonnull_operands(op):
            pointers = self.require(pointer, op, "is dereferenced", pointers)
        for result in op.results:  # What a loop's last trip learnt of it no longer holds.
            pointers = pointers and pointers.learn(result, None)
        return fact if pointers == fact.pointers else _plain(pointers)

    @df.transfers(sem.Call)
    def call(self, op: Operation, fact: Fact) -> Fact:
        pointers, model = fact.pointers, cast(sem.Call, sem.model_of(op))
        contract: Contract = self.ir.env.of_call(op)
        if model.callee(op) is None:
            pointers = self.require(op.operands[0], op, "is called", pointers)
        arguments = model.arguments(op)[model.callee(op) is None :]
        for index, argument in enumerate(arguments):
            if index in copied_arguments(op):
                pointers = self.require(argument, op, "is dereferenced", pointers)
            elif index in contract.needs:
                use = f"is argument {index + 1} of {model.callee(op)}, which must not be null"
                pointers = self.require(argument, op, use, pointers)
        for index in contract.checks:
            pointers = pointers and pointers.learn(arguments[index], False)
        for result in op.results:
            pointers = pointers and pointers.learn(result, None, contract.may_give_null)
        return _plain(pointers if contract.may_return else None)

    def require(
        self, pointer: SSAValue, op: Operation, use: str, pointers: Pointers | None
    ) -> Pointers | None:
        """Past this point it is not null, so one cause has one warning."""
        if pointers is None:
            return None
        pointer = _origin(pointer)
        if _may_be_null(pointer, pointers):
            what = "a null pointer" if _is_null(pointer, pointers) else "a pointer that may be null"
            self.ir.report(op, f"{what} {use}")
        elif _is_null(pointer, pointers) is False:
            return pointers
        used = pointers.used | {pointer} if _is_parameter(pointer) else pointers.used
        return pointers.learn(pointer, False)._replace(used=used)

    @df.transfers(sem.Select)
    def select(self, op: Operation, fact: Fact) -> Fact:
        if int_width(op.results[0].type):
            return fact
        condition, *arms = op.operands
        cases = [self.assume(condition, holds, fact) for holds in (True, False)]
        return _plain(_join(*(case and _assign(case, op.results, [arm]) for case, arm in zip(cases, arms))))

    @df.transfers(sem.Return)
    def leave(self, op: Operation, fact: Fact) -> Fact:
        if (pointers := fact.pointers) and any(_may_be_null(value, pointers) for value in op.operands):
            self.ir.update(lambda _: True)
        return fact

    def edge(self, edge: sem.Edge, fact: Fact) -> Fact:
        pointers = fact.pointers
        if edge.selector is not None and edge.value is not None and edge.selector.type == i1:
            pointers = self.assume(edge.selector, bool(edge.value), fact)
        if pointers is None:
            return df.UNREACHED
        parameters, arguments = edge.parameters, edge.arguments or ()
        for parameter, argument in zip(parameters, arguments):
            if parameter.type == i1:
                cases = (
                    self.assume(argument, holds, fact if pointers is fact.pointers else _plain(pointers))
                    for holds in (True, False)
                )
                yes, no = (case and _assign(case, parameters, arguments) for case in cases)
                return Fact(yes, no, parameter)
        return _plain(_assign(pointers, parameters, arguments))

    def assume(self, condition: SSAValue, holds: bool, fact: Fact) -> Pointers | None:
        """What is known where an integer is not zero, or where it is."""
        if condition is fact.condition:
            return fact.if_true if holds else fact.if_false
        pointers, test = fact.pointers, self.ir.definition(condition)
        if (constant := self.ir.constant(condition)) is not None:
            return pointers if bool(constant) == holds else None
        if pointers is None or test is None:
            return pointers
        operation, model, operands = operation_of(test), sem.model_of(test), test.operands
        if operation in ("zext", "sext"):
            return self.assume(operands[0], holds, fact)
        if operation == "trunc" and _is_widened_flag(operands[0]):
            return self.assume(operands[0], holds, fact)
        if operation == ("and" if holds else "or"):
            return self.assume(operands[1], holds, _plain(self.assume(operands[0], holds, fact)))
        if test.name == "llvm.ptrtoint":
            return _tested(pointers, operands[0], is_null=not holds)
        if operation == "xor" and condition.type == i1 and self.ir.constant(operands[1]) == 1:
            return self.assume(operands[0], not holds, fact)
        if isinstance(model, sem.Compare) and (predicate := model.predicate(test)) in ("eq", "ne"):
            is_equal = holds == (predicate == "eq")
            for value, other in (operands, operands[::-1]):
                if self.ir.constant(other) == 0:
                    return self.assume(value, not is_equal, fact)
                if _is_null(other, pointers):
                    return _tested(pointers, value, is_equal)
        return pointers


def _is_parameter(value: SSAValue) -> bool:
    return isinstance(value, BlockArgument) and value.block.prev_block is None


def _is_widened_flag(value: SSAValue) -> bool:
    """C keeps a `_Bool` in a byte."""
    return (
        isinstance(value, OpResult) and operation_of(value.op) == "zext" and value.op.operands[0].type == i1
    )


def _tested(pointers: Pointers, pointer: SSAValue, is_null: bool) -> Pointers | None:
    return None if _is_null(pointer, pointers) == (not is_null) else pointers.learn(pointer, is_null)


def _assign(pointers: Pointers, targets: Sequence[SSAValue], sources: Sequence[SSAValue]) -> Pointers:
    """All at once, as an edge does."""
    before = pointers
    for target, source in zip(targets, map(_origin, sources)):
        pointers = pointers.learn(target, _is_null(source, before), source in before.suspect)
    return pointers


def _summarize(function: Operation, contracts: df.Summaries[Contract]) -> Contract:
    facts = df.analyze(Nullness(), function, env=contracts)
    if facts.exit is None or (at_exit := facts.exit.pointers) is None:
        return Contract(may_return=False)
    parameters = function.regions[0].blocks[0].args
    needs = frozenset(each.index for each in parameters if each in at_exit.used)
    checks = frozenset(each.index for each in parameters if at_exit.sure.get(each) is False)
    return Contract(facts.state, needs, checks=checks)


_OneName = function_pass("one-name", to_ssa, share_and_forward)


@dataclass(frozen=True)
class CheckNull(ModulePass):
    name = "hoopl-check-null"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        # In a copy with no variables and no repeated loads, each pointer has one name.
        copy = op.clone()
        originals = dict(zip(copy.walk(), op.walk()))
        with df.limited_fuel(None):
            _OneName().apply(ctx, copy)
        lattice = df.Lattice(join_contracts, lambda: Contract(may_return=False))
        contracts = df.Summaries(copy, lattice, _summarize, NOTHING_KNOWN, contract_of_declaration)
        reported: set[object] = set()
        for function in sem.defined_functions(copy):
            for finding in df.analyze(Nullness(), function, env=contracts).diagnostics:
                # Macros and inlining put one place in the source at several ops.
                if (place := location_of(finding.op) or finding.op) not in reported:
                    reported.add(place)
                    message = f"{finding.message}, in {function_name(function)}"
                    current_reporter.get()(finding._replace(op=originals[finding.op], message=message))
