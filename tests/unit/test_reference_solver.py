"""The solver agrees with round robin on random graphs of all shapes, with rewrites that add blocks.

An op is a constant. `k` adds k to the fact, and `-k` removes it. `SITE + k` adds three numbers, and is
replaced by a branch or a loop that adds fewer if k is not in the fact. That is monotone, so there is one
least solution.
"""

import operator
import random

import pytest
from xdsl.dialects import arith
from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Block

from xdsl_hoopl.dataflow import (
    Backward,
    Forward,
    Graph,
    Lattice,
    fresh_label,
    goto,
    if_then_else,
    rewrite,
    solve_backward,
    solve_forward,
    transfers,
    while_do,
)
from xdsl_hoopl.semantics import literal
from xdsl_hoopl.semantics.hoopl_models import HooplBuilder

BUILD, SITE, KEYS, GIVEN = HooplBuilder(), 100, 7, frozenset({1})
TEST = Block(arg_types=[i1]).args[0]
AWAY = "away"


def following(key, step):
    return (key + step - 1) % KEYS + 1


def effect(number, fact):
    if number > SITE:
        return fact | {following(number - SITE, step) for step in (1, 2, 3)}
    return fact | {number} if number > 0 else fact - {-number}


class Marks:
    lattice = Lattice(operator.or_, bottom=frozenset)

    @transfers(arith.ConstantOp)
    def constant(self, op, fact):
        return effect(literal(op.result), fact)


class MarksBefore(Marks, Forward):
    def start(self):
        return GIVEN


class MarksAfter(Marks, Backward):
    pass


def marks(*numbers):
    return Graph.middle(*(BUILD.constant(number, i64) for number in numbers))


@rewrite(arith.ConstantOp)
def expand(ir, op, fact):
    if (key := literal(op.result) - SITE) <= 0 or key in fact:
        return None
    first, second = following(key, 1), following(key, 2)
    inner = (
        if_then_else(BUILD, TEST, marks(first), marks(-second))
        if key % 2
        else while_do(BUILD, marks(-first), TEST, marks(second))
    )
    return inner.giving(BUILD.constant(0, i64).result)


def with_rewrite(number, fact):
    if (key := number - SITE) <= 0 or key in fact:
        return effect(number, fact)
    first, second = following(key, 1), following(key, 2)
    return fact | {first} if key % 2 else fact - {first} | {second}


def round_robin(blocks, is_backward, exit_block):
    """A block is its numbers and its targets. Gives the fact at each label, and the sites that fire."""
    facts = {AWAY: GIVEN, **dict.fromkeys(range(len(blocks)), frozenset())} if is_backward else {0: GIVEN}
    while True:
        before, fired = dict(facts), set()
        for label, (numbers, targets) in enumerate(blocks):
            if is_backward:
                fact = GIVEN if label == exit_block else frozenset().union(*map(facts.get, targets))
            elif (fact := facts.get(label)) is None:
                continue
            for place, number in [*enumerate(numbers)][:: -1 if is_backward else 1]:
                fired |= {(label, place)} if number > SITE and number - SITE not in fact else set()
                fact = with_rewrite(number, fact)
            for target in [label] if is_backward else ["exit"] if label == exit_block else targets:
                facts[target] = facts.get(target, frozenset()) | fact
        if facts == before:
            return facts, fired


@pytest.mark.parametrize("is_backward", [False, True])
@pytest.mark.parametrize("closed_entry", [False, True])
@pytest.mark.parametrize("closed_exit", [False, True])
def test_random_graphs(is_backward, closed_entry, closed_exit):
    fired_in_all = 0
    for seed in range(60):
        rng = random.Random(seed)
        count = rng.randint(2, 9)
        exit_block = None if closed_exit else count - 1
        choices = [*range(not closed_entry, count), AWAY]
        blocks = [
            (
                [
                    rng.choice([1, -1, -1]) * key if rng.random() < 0.6 else SITE + key
                    for key in rng.choices(range(1, KEYS + 1), k=rng.randrange(4))
                ],
                [] if label == exit_block else rng.choices(choices, k=rng.randint(1, 2)),
            )
            for label in range(count)
        ]
        labels, graph, ops = {each: fresh_label() for each in (*range(count), AWAY)}, None, {}
        for label, (numbers, targets) in enumerate(blocks):
            part = marks(*numbers)
            ops.update({(label, place): op for place, op in enumerate(part.walk())})
            part = Graph.first(labels[label]) + part if label or closed_entry else part
            if targets:
                part += (
                    Graph.last(BUILD.conditional(TEST, *map(labels.get, targets)))
                    if targets[1:]
                    else goto(BUILD, labels[targets[0]])
                )
            graph = part if graph is None else graph + part
        if is_backward:
            solution = solve_backward(
                MarksAfter(),
                graph,
                expand,
                outside={labels[AWAY]: GIVEN},
                build=BUILD,
                **({} if closed_exit else {"exit": GIVEN}),
            )
        else:
            solution = solve_forward(
                MarksBefore(),
                graph,
                expand,
                build=BUILD,
                **({"entries": {labels[0]: GIVEN}} if closed_entry else {"entry": GIVEN}),
            )
        facts, fired = round_robin(blocks, is_backward, exit_block)
        found = {label: solution.at(labels[label]) for label in range(not closed_entry, count)}
        assert found == {label: facts.get(label) for label in found}, seed
        assert solution.entry == facts[0] and (
            is_backward or closed_exit or solution.exit == facts.get("exit")
        ), seed
        kept = set(solution.commit().walk())
        assert {place for place, op in ops.items() if op not in kept and place[0] in facts} == fired, seed
        fired_in_all += len(fired)
    assert fired_in_all > 30
