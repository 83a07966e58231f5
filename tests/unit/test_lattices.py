"""The ready-made lattices keep the laws, and the law checker catches those that do not."""

import random
from math import inf

import pytest
from helpers import first_function
from xdsl.dialects import arith

from xdsl_hoopl.dataflow import (
    BOTTOM,
    TOP,
    UNREACHED,
    Backward,
    BitSet,
    Forward,
    Interval,
    Lattice,
    LawError,
    SharedMap,
    analyze,
    check_laws,
    checking_laws,
    evaluates,
    flat,
    intersection_sets,
    intervals,
    maps,
    product,
    transfers,
    union_sets,
    with_bottom,
    with_top,
)
from xdsl_hoopl.dialects import hoopl
from xdsl_hoopl.frontends.proc import parse_proc

SETS = [BitSet(keys) for keys in ("", "a", "ab", "bc", "abc")]
INTERVALS = [Interval(0, 0), Interval(0, 9), Interval(-3, 4), Interval(5, inf), Interval()]
MAPS = [SharedMap(items.items()) for items in ({}, {"x": 1}, {"x": 2, "y": 1}, {"x": 1, "y": 1})]


@pytest.mark.parametrize(
    ("lattice", "facts"),
    [
        (flat(), [BOTTOM, 1, 2, TOP]),
        (union_sets(), SETS),
        (union_sets(), [frozenset(each) for each in SETS]),
        (intersection_sets("abc"), SETS),
        (intervals([3, 10]), INTERVALS),
        (maps(flat()), MAPS),
        (maps(flat(), missing=BOTTOM), [*MAPS, SharedMap([("x", TOP)])]),
        (maps(intervals()), [SharedMap(), *(SharedMap([("x", each)]) for each in INTERVALS[:4])]),
        (product(flat(), union_sets()), [(a, b) for a in (1, 2, TOP) for b in SETS[:3]]),
        (with_top(union_sets()), [*SETS, TOP]),
        (with_top(with_bottom(intervals())), [BOTTOM, *INTERVALS, TOP]),
    ],
)
def test_the_laws_hold(lattice, facts):
    check_laws(lattice, facts)


def test_what_the_joins_give():
    assert [flat().join(1, other) for other in (BOTTOM, 1, 2)] == [1, 1, TOP]
    assert dict(maps(flat()).join(MAPS[2], MAPS[3]).items()) == {"y": 1}
    assert dict(maps(flat(), BOTTOM).join(MAPS[1], MAPS[2]).items()) == {"x": TOP, "y": 1}
    assert intervals([3, 10]).widen(Interval(0, 3), Interval(-1, 4)) == Interval(-inf, 10)


@pytest.mark.parametrize("keeps", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_large_maps_merge_as_dicts_do(seed, keeps):
    rng, base = random.Random(seed), SharedMap((key, 1) for key in range(3000))
    sides = [base, base]
    for _ in range(rng.choice([5, 500, 9000])):
        side = rng.randrange(2)
        sides[side] = sides[side].set(rng.randrange(4000), rng.choice([None, None, 1, 2, 3]))
    a, b = (dict(side.items()) for side in sides)
    expected = {**a, **b} if keeps else {key: a[key] for key in a if key in b}
    expected |= {key: a[key] + b[key] for key in a if b.get(key, a[key]) != a[key]}
    merged = sides[0].merge(sides[1], lambda x, y: None if x + y == 5 else x + y, keeps)
    assert merged == SharedMap((key, value) for key, value in expected.items() if value != 5)


def grow(numbers):
    numbers.add(len(numbers))
    return numbers


@pytest.mark.parametrize(
    ("lattice", "facts", "functions", "message"),
    [
        (Lattice(lambda a, b: a), [1, 2], [], r"not commutative\n  a = 1\n  b = 2"),
        (Lattice(lambda a, b: a + b), [1], [], "not idempotent"),
        (Lattice(lambda a, b: (a + b) // 2), [0, 4, 8], [], "not associative"),
        (Lattice(max, bottom=lambda: 1), [0], [], "bottom is not the unit"),
        (Lattice(max, widen=min), [0, 1], [], "widen goes down"),
        (Lattice(max, narrow=lambda old, new: 0), [1], [], "narrow does not stay"),
        (Lattice(set.__ior__), [{1}, {2}], [], "join changes its input"),
        (Lattice(max), [1, 2], [lambda n: -n], r"not monotone.*\n  a = 1\n  b = 2\n  f\(a\) = -1"),
        (Lattice(set.union), [{7}], [grow], r"changes its input\n  before = \{7}\n  after = \{1, 7}"),
    ],
)
def test_a_broken_law_has_a_counterexample(lattice, facts, functions, message):
    with pytest.raises(LawError, match=message):
        check_laws(lattice, facts, functions)


LOOP = """f(n) {
B: if x < n then goto D else goto C
D: x = y + 1  y = x  goto B
C: ret (x) }"""


class Written(Forward):
    lattice = Lattice(frozenset.union)

    def start(self):
        return frozenset()

    @transfers(hoopl.SetOp)
    def write(self, op, written):
        return written | {op.var}


class Lopsided(Written):
    lattice = Lattice(lambda old, new: new)


class Toggling(Written):
    def write(self, op, written):
        return written ^ {op.var}


class InPlace(Written):
    lattice = Lattice(set.union)

    def start(self):
        return set()

    def write(self, op, written):
        written.add(op.var)
        return written


class ClosingEdges(Written):
    def edge(self, edge, written):
        return UNREACHED if edge.selector and len(written) > 2 else written


class Descending(Written):
    values = Lattice(max)

    @evaluates(hoopl.GetOp)
    def read(self, op, written):
        return len(written)

    @evaluates(arith.AddiOp)
    def add(self, op, written):
        return -self.ir.fact_of(op.lhs)


class WrongBottom(Backward):
    lattice = Lattice(min, bottom=lambda: 0)

    def start(self):
        return 5


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        (Lopsided, "in Lopsided, join is not commutative"),
        (Toggling, "the transfer is not monotone"),
        (InPlace, r"the transfer changes its input\n  before = {}\n  after = {%n_1}"),
        (ClosingEdges, "the edge transfer is not monotone"),
        (Descending, "evaluate is not monotone"),
        (WrongBottom, "bottom is not the unit"),
    ],
)
def test_a_solve_finds_a_broken_law(analysis, message):
    function = first_function(parse_proc(LOOP))
    with checking_laws():
        assert analyze(Written(), function).exit
        with pytest.raises(LawError, match=message):
            analyze(analysis(), function)
