"""Sets, maps, orders and dominators agree with their plain definitions on random inputs."""

import random

import pytest

from xdsl_hoopl.dataflow import BitSet, SharedMap, fresh_label
from xdsl_hoopl.dataflow.order import loop_order
from xdsl_hoopl.semantics.dominance import Dominators

SEEDS = pytest.mark.parametrize("seed", range(25))


@SEEDS
def test_shared_map(seed):
    rng = random.Random(seed)
    keys = [*range(rng.choice([5, 100, 3000])), fresh_label()]
    start = dict.fromkeys(keys, 0)
    versions = [(SharedMap(start.items()), start), (SharedMap(), {})]
    for _ in range(60):
        (ours, plain), (other, other_plain) = rng.choices(versions, k=2)
        key, value = rng.choice(keys), rng.choice([None, 0, 1])
        changed = {k: v for k, v in {**plain, key: value}.items() if v is not None}
        common = {k: v for k, v in plain.items() if other_plain.get(k) == v}
        versions += [(ours.set(key, value), changed), (ours.common(other), common)]
        assert (ours == other, ours.get(key), bool(ours)) == (
            plain == other_plain,
            plain.get(key),
            bool(plain),
        )
    assert all(dict(ours.items()) == plain for ours, plain in versions)


@SEEDS
def test_bit_set(seed):
    rng = random.Random(seed)
    keys = [*range(1000, 1010), fresh_label(), "text"]
    versions = [(BitSet(), set()), (BitSet(keys[:3]), set(keys[:3]))]
    for _ in range(40):
        (ours, plain), (other, other_plain), key = *rng.choices(versions, k=2), rng.choice(keys)
        versions += [(ours.add(key), plain | {key}), (ours.remove(key), plain - {key})]
        for name in ("union", "intersection", "difference"):
            versions.append((getattr(ours, name)(other), getattr(plain, name)(other_plain)))
        assert (ours == other, key in ours, len(ours)) == (plain == other_plain, key in plain, len(plain))
    assert all(set(ours) == plain for ours, plain in versions)


def random_graph(rng):
    count = rng.randint(1, 25)
    return [rng.choices(range(count), k=rng.choice([0, 1, 2, 2, 2, 3])) for _ in range(count)]


def reachable(successors, start, without=None):
    seen, pending = set(), [start]
    while pending:
        if (node := pending.pop()) not in seen and node != without:
            seen.add(node)
            pending += successors[node]
    return seen


@SEEDS
def test_dominators(seed):
    rng = random.Random(seed)
    for successors in (random_graph(rng) for _ in range(10)):
        tree, nodes = Dominators(successors), range(len(successors))
        for a in nodes:
            assert {b for b in nodes if not tree.dominates(a, b)} == reachable(successors, 0, without=a)


@SEEDS
@pytest.mark.parametrize("backward", [False, True])
def test_a_loop_is_in_one_piece_and_before_what_it_flows_to(seed, backward):
    rng = random.Random(seed)
    for successors in (random_graph(rng) for _ in range(10)):
        nodes = range(len(successors))
        rank = {node: at for at, node in enumerate(loop_order(successors, nodes, backward))}
        reach = [reachable(successors, node) for node in nodes]
        for a in nodes:
            loop = sorted(rank[b] for b in reach[a] if a in reach[b])
            assert loop == list(range(loop[0], loop[-1] + 1))
            assert all((rank[b] < rank[a]) == backward for b in reach[a] if a not in reach[b])
