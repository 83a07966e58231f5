"""One phase: its rules and its inlining as a Hoopl rewrite, interleaved with constant propagation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property, partial, reduce
from operator import or_
from typing import Any, NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ... import semantics as sem
from ...dataflow import Graph, Interval, Replacement, Rewrite, View, analyze, rewrite
from ...dataflow.call_graph import CallGraph, function_name
from ...dataflow.listing import Listing
from ...dataflow.order import depth_first
from ...semantics import raw
from ...semantics.verifier import check_call
from ..const_prop import fold, use_learnt_constants
from ..effects import function_effects
from ..ranges import Ranges
from .building import bound_values, guard_holds, right_side
from .index import RuleIndex
from .inliner import MAX_STACK, Inliner, pasted, stack_of
from .matching import Match, Refusal, beats, match
from .rule import Body, Rule, Term
from .safety import absorbed_ops

MAX_DEPTH = 32
"""Replacements inside replacements. The rest waits for the next round."""
TICKS_PER_OP, SPARE_TICKS = 50, 2000
"""How often rules and inlining may fire in one solve, guesses included."""
MAX_DIRECT_CALLS = 300
"""How many closures a phase applies in one function. `twice twice twice twice` would take 65,536."""


class Firing(NamedTuple):
    name: str
    """Of a rule, or `inlining @f`."""
    op: Operation
    is_rule: bool = True
    is_final: bool = True
    """It leaves nothing for another round to find."""
    text: str = ""


class Work:
    """One solve of one function, and the `env` of its rewrites."""

    def __init__(self, function: Operation, shows_rewrites: bool = False):
        self.function, self.shows_rewrites = function, shows_rewrites
        self.size = len(raw.ops_under(function))
        self.ticks: Counter[str] = Counter()
        self.ticks_left = SPARE_TICKS + TICKS_PER_OP * self.size
        self.may_find_more = False
        self.resolves_closures = True
        self._inlined: set[Operation] = set()

    @cached_property
    def cells(self) -> dict[Operation, int]:
        """The stack that the function has, and that each call which has been inlined brings."""
        return {self.function: stack_of(self.function)}

    @cached_property
    def listing(self) -> Listing:
        return Listing(self.function)

    def range_of(self, place: Operation, value: SSAValue) -> Interval | None:
        """Ranges are slow to find, so that waits until a guard needs one. They are of the input."""
        return self._ranges.of(value, before=place)

    @cached_property
    def _ranges(self) -> Any:
        return analyze(Ranges(), self.function)

    def make_room(self, call: Operation, source: Operation) -> None:
        """Rules may fire as often in what replaces a call of the input as they may round it."""
        if call not in self._inlined:
            self._inlined.add(call)
            self.ticks_left += TICKS_PER_OP * len(raw.ops_under(source))

    def tick(self, name: str) -> None:
        self.ticks[name] += 1
        self.ticks_left -= 1
        if self.ticks_left < 0:
            raise endless(self.function, self.ticks)


def endless(function: Operation, ticks: Counter[str]) -> sem.CompileError:
    tally = "".join(f"\n  {count} {name}" for name, count in ticks.most_common(10))
    return sem.CompileError(
        f"rules and inlining do not end in @{function_name(function)}. They fired:{tally}", function
    )


class Ready(NamedTuple):
    """A match that has passed every check."""

    found: Match
    body: Body
    bound: dict[SSAValue, SSAValue]
    absorbed: Sequence[Operation]


class Phase:
    def __init__(self, number: float, module: Operation, rules: Sequence[Rule], inliner: Inliner | None):
        """`rules` are those that are active."""
        self.number, self.module, self.rules, self.inliner = number, module, rules, inliner
        self.calls, self.index = CallGraph(module), RuleIndex(rules)
        self.symbols = sem.functions_by_name(module)
        self.effects = cache(partial(function_effects, module))
        self.sources: dict[int, Operation | None] = {}
        self._stacks: dict[Operation, int] = {}
        self._adds_calls = any(rule.right_functions for rule in rules)
        self._reached: dict[tuple[str, ...], set[int]] = {}
        self._direct_calls: Counter[Operation] = Counter()
        self.folding = fold
        """What is tried at an op before the rules are."""

    @property
    def functions(self) -> list[Operation]:
        """Callees first."""
        functions = (self.calls.functions[number] for number in self.calls.bottom_up)
        return [function for function in functions if function.parent_op() is self.module]

    @cached_property
    def rewrite(self) -> Rewrite[Any]:
        """At one op: folding, then the rules, then inlining. All that again on what the last two give."""
        kinds = {
            sem.Compute if isinstance(sem.model_of(r.root), sem.Compute) else type(r.root) for r in self.rules
        }
        steps = [rewrite(*kinds)(self.apply_rules)] if kinds else []
        steps += [rewrite(sem.Call)(self.inline)] if self.inliner else []
        steps += [rewrite(sem.Apply)(self.call_directly)]
        whole: Rewrite[Any] = reduce(
            or_,
            [step.followed_by(lambda: whole) for step in (*steps, use_learnt_constants)],
            self.folding,
        )
        return whole

    def apply_rules(self, ir: View, op: Operation, fact: Any) -> Replacement | None:
        best: Ready | None = None
        work: Work = ir.env
        for _, _, rule, order in self.index.candidates(ir, op):
            if best is None or beats(rule, best.found.rule):
                attempt = self.attempt(ir, rule, order, op)
                if isinstance(attempt, Ready):
                    best = attempt
                elif attempt.may_pass:
                    work.may_find_more = True
        if best is None or not self._may_fire(ir, best.found.rule.name):
            return None
        ir.explain(f"the rule '{best.found.rule.name}'")
        replacement, text = right_side(ir, *best[1:]), ""
        if work.shows_rewrites:
            ops = [best.found.ops[id(each)] for each in best.found.rule.left if id(each) in best.found.ops]
            before = "; ".join(map(work.listing.line, dict.fromkeys(ops)))
            text = f"\n  before: {before}\n  after:  {work.listing.replacement(replacement)}"
        _record(ir, Firing(best.found.rule.name, ir.original(op), is_final=not best.absorbed, text=text))
        return replacement

    def attempt(self, ir: View, rule: Rule, order: Sequence[Term], op: Operation) -> Ready | Refusal:
        if isinstance(found := match(ir, rule, order, op), Refusal):
            return found
        if (body := rule.instance(found.types)) is None:
            return Refusal("at these types, one of the rule's constants or casts is not valid")
        bound = bound_values(found, body)
        if body.condition is not None:
            holds = guard_holds(ir, body, bound, lambda value: None)
            if holds is None:
                holds = guard_holds(ir, body, bound, partial(ir.env.range_of, ir.original(op)))
            if not holds:
                return Refusal(
                    f"the guard is {'not known to hold' if holds is None else 'false'}",
                    may_pass=holds is None,
                )
        has_calls = rule.left_callees or rule.right_functions
        if has_calls and (refusal := self._check_calls(ir.env.function, rule, body)) is not None:
            return refusal
        absorbed = absorbed_ops(ir, found, op, self.effects)
        return absorbed if isinstance(absorbed, Refusal) else Ready(found, body, bound, absorbed)

    def _check_calls(self, function: Operation, rule: Rule, body: Body) -> Refusal | None:
        for op in (each for top in body.right for each in top.walk()):
            if isinstance(model := sem.model_of(op), sem.Call) and (name := model.callee(op)) is not None:
                try:
                    check_call(op, model, self.symbols.get(name))
                except sem.CompileError as error:
                    return Refusal("on the right side, {}", (str(error),))
        if self.calls.numbers[id(function)] in self.reached_from(*rule.right_functions):
            return Refusal("the right side calls this function, which would then call itself")
        return None

    def note_change(self, function: Operation) -> None:
        number = self.calls.numbers[id(function)]
        self.sources.pop(number, None)
        self._stacks.pop(function, None)
        if self._adds_calls:
            callees = self.calls.callees_of(function)
            if not set(callees) <= set(self.calls.callees[number]):
                self._reached.clear()
            self.calls.callees[number] = callees

    def reached_from(self, *names: str) -> set[int]:
        """The functions that implement a right side may well be written as its left side."""
        if names not in self._reached:
            roots = [n for name in names if (n := self.calls.named(name)) is not None]
            self._reached[names] = set(depth_first(self.calls.callees, roots).preorder if roots else ())
        return self._reached[names]

    @cached_property
    def spared(self) -> set[int]:
        """To inline one of these would bring back the left side that a call of it has replaced."""
        spared: set[int] = set()
        for rule in (rule for rule in self.rules if rule.right_callees):
            named = {*map(self.calls.named, rule.left_callees)}
            reached = self.reached_from(*rule.right_callees)
            if not rule.left_callees or None in named or not named.isdisjoint(reached):
                spared |= reached - named
        return spared

    def source(self, number: int) -> Operation | None:
        if self.inliner is not None and number not in self.sources:
            self.sources[number] = self.inliner.source(self.calls, number, self.number, self.spared)
        return self.sources.get(number)

    def inline(self, ir: View, call: Operation, fact: Any) -> Replacement | None:
        name = cast(sem.Call, sem.model_of(call)).callee(call)
        number = None if name is None else self.calls.named(name)
        source = None if number is None else self.source(number)
        if (
            source is None
            or not sem.function_model(source).fits_in(source, ir.env.function)
            or not self._has_stack(ir.env, call, source)
        ):
            return None
        if not self._may_fire(ir, f"inlining @{name}"):
            return None
        if not ir.depth:
            ir.env.make_room(call, source)
        ir.explain(f"inlining @{name}")
        _record(ir, Firing(f"inlining @{name}", ir.original(call), is_rule=False, is_final=False))
        return pasted(ir, call, source)

    def call_directly(self, ir: View, op: Operation, fact: Any) -> Replacement | None:
        work, closure = ir.env, ir.definition(op.operands[0])
        if closure is None or not isinstance(model := sem.model_of(closure), sem.Closure):
            return None
        name = f"applying @{model.callee(closure)}"
        is_spent = not work.resolves_closures or self._direct_calls[work.function] >= MAX_DIRECT_CALLS
        if is_spent or not self._may_fire(ir, name):
            return None
        self._direct_calls[work.function] += 1
        ir.explain(name)
        _record(ir, Firing(name, ir.original(op), is_rule=False, is_final=False))
        ops = cast(sem.Apply, sem.model_of(op)).direct(op, closure, self.symbols[model.callee(closure)])
        return Graph.middle(*ops)

    def _has_stack(self, work: Work, call: Operation, source: Operation) -> bool:
        """An inlined cell lasts as long as the caller does, and so through all its recursion."""
        is_recursive = self.calls.numbers[id(work.function)] in self.calls.recursive
        if is_recursive and self.inliner is not None and source in self.inliner.chosen:
            return False  # Its many values take stack too.
        if source not in self._stacks:
            self._stacks[source] = stack_of(source)
        if (needed := self._stacks[source]) and call not in work.cells:
            if is_recursive or sum(work.cells.values()) + needed > MAX_STACK:
                return False
            work.cells[call] = needed
        return True

    def _may_fire(self, ir: View, name: str) -> bool:
        if ir.depth >= MAX_DEPTH:
            ir.env.may_find_more = True
            return False
        ir.env.tick(name)
        return True


def _record(ir: View, firing: Firing) -> None:
    ir.update(lambda earlier: (firing, earlier))
