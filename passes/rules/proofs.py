"""Proves that the right side of a rule refines the left, or finds a counterexample.

Wherever the guard holds and the left is defined, the right must be defined too, and must have the same
value unless the left is poison.
"""

# pyright: basic, reportArgumentType=false, reportOptionalMemberAccess=false, reportAttributeAccessIssue=false

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import z3
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Operation

from ...semantics.constants import int_width, wrap
from .encoding import Encoder, Term, Undecidable
from .rule import Body, Rule

WIDTHS = (1, 4, 8, 16, 32, 64)


class Counterexample(NamedTuple):
    instance: Body
    inputs: list[int | None]
    """For each variable. None is poison."""
    left: str
    right: str

    def __str__(self) -> str:
        pairs = zip(self.instance.variables, self.inputs)
        inputs = [f"%{v.name_hint or v.index} = {'poison' if n is None else n} : {v.type}" for v, n in pairs]
        given = ", ".join(inputs) or "no variables"
        return f"with {given}, the left is {self.left} but the right is {self.right}"


class Verdict(NamedTuple):
    proved: list[str]
    """The types at which it holds, such as `i8` or `i8/i32`."""
    timed_out: list[str]
    counterexample: Counterexample | None = None
    obstacle: str | None = None

    @property
    def is_proved(self) -> bool:
        return not (self.timed_out or self.counterexample or self.obstacle)

    def __str__(self) -> str:
        if self.counterexample is not None:
            return f"wrong: {self.counterexample}"
        if self.obstacle is not None:
            return f"unproved: {self.obstacle}"
        if self.timed_out:
            rest = f"; it holds at {', '.join(self.proved)}" if self.proved else ""
            return f"unproved: out of time at {', '.join(self.timed_out)}{rest}"
        return f"proved at {', '.join(self.proved)}"


def prove(
    rule: Rule,
    seconds: float,
    functions: Mapping[str, Operation] | None = None,
    widths: Sequence[int] = WIDTHS,
) -> Verdict:
    """Try each of `widths` for each type that stands for any width, with `seconds` for each choice."""
    verdict = Verdict([], [])
    if len(rule.type_variables) > len(rule.widths):
        return verdict._replace(obstacle="it has a type variable")
    for choice in sorted(product(widths, repeat=len(rule.widths)), key=sum):
        types = dict(enumerate(map(IntegerType, choice)))
        if (instance := rule.instance(types)) is None:
            continue
        try:
            answer = _check(instance, functions or {}, seconds)
        except Undecidable as obstacle:
            return verdict._replace(obstacle=str(obstacle))
        if isinstance(answer, Counterexample):
            return verdict._replace(counterexample=answer)
        name = "/".join(map(str, types.values())) or "the types written"
        (verdict.proved if answer else verdict.timed_out).append(name)
    return (
        verdict
        if verdict.proved or verdict.timed_out
        else verdict._replace(obstacle="it fits none of the widths tried")
    )


def _check(body: Body, functions: Mapping[str, Operation], seconds: float) -> Counterexample | bool:
    """True if the instance is proved, and False if time runs out."""
    if not all(int_width(variable.type) for variable in body.variables):
        raise Undecidable("a variable is not an integer")
    inputs = [
        Term(
            z3.BitVec(f"v{v.index}", int_width(v.type)),
            z3.BoolVal(False) if v in body.constants else z3.Bool(f"p{v.index}"),
        )
        for v in body.variables
    ]
    encoder = Encoder(dict(zip(body.variables, inputs)), functions)
    left_undefined = encoder.run(body.left)
    # The engine takes an undefined value in a guard for any value, so z3's own choice will do.
    encoder.run(body.guard)
    holds = True if body.condition is None else encoder.terms[body.condition].bits == 1
    right_undefined = encoder.run(body.to_build)
    lefts, rights = ([encoder.terms[value] for value in side] for side in (body.root.results, body.results))
    differs = z3.Or(
        [z3.And(z3.Not(a.poison), z3.Not(b.poison), a.bits != b.bits) for a, b in zip(lefts, rights)]
    )
    poisons = z3.Or([z3.And(z3.Not(a.poison), b.poison) for a, b in zip(lefts, rights)])
    fires = z3.And(holds, z3.Not(left_undefined))
    answer, model = _solve(z3.And(fires, z3.Or(right_undefined, differs, poisons)), seconds)
    if answer != z3.sat:
        return answer == z3.unsat
    # The best counterexample is one that a run can show.
    no_poison = z3.Not(z3.Or([term.poison for term in inputs]))
    for wish in (z3.And(no_poison, differs, z3.Not(right_undefined)), z3.And(no_poison, right_undefined)):
        if (better := _solve(z3.And(fires, wish), seconds)[1]) is not None:
            model = better
            break

    def value(term: Term) -> int | None:
        is_poison = z3.is_true(model.eval(term.poison, True))
        return None if is_poison else wrap(model.eval(term.bits, True).as_long(), term.bits.size())

    def show(terms: Sequence[Term]) -> str:
        return ", ".join("poison" if (n := value(term)) is None else str(n) for term in terms) or "defined"

    right = "undefined behaviour" if z3.is_true(model.eval(right_undefined, True)) else show(rights)
    return Counterexample(body, [value(term) for term in inputs], show(lefts), right)


def _solve(formula: Any, seconds: float) -> tuple[Any, Any]:
    solver = z3.SolverFor("QF_BV")
    solver.set("timeout", max(1, round(1000 * seconds)))
    solver.add(formula)
    answer = solver.check()
    return answer, solver.model() if answer == z3.sat else None
