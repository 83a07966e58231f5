import random
import shutil

import pytest
from helpers import optimize, printed
from random_haskell import program, under_ghc

from xdsl_hoopl.backends.haskell import haskell_text
from xdsl_hoopl.dataflow import reporting_to
from xdsl_hoopl.frontends.haskell.frontend import parse_haskell
from xdsl_hoopl.passes.haskell.fuse import Fuse
from xdsl_hoopl.passes.haskell.pipeline import Simplify
from xdsl_hoopl.passes.optimize import Optimize


def outcomes(seed, may_fail=False):
    """With no pass, after the optimizer at some fuel, and read back after the simplifier."""
    text, rng = program(seed, may_fail), random.Random(seed)
    plain, whole, simple = (parse_haskell(text).module for _ in range(3))
    with reporting_to(lambda warning: None):
        optimize(whole, Optimize, fuel=rng.choice([None, None, rng.randrange(400)]))
        read_back = parse_haskell(haskell_text(optimize(simple, Simplify))).module
        optimize(simple, Fuse)
    return [printed(plain), printed(whole, rng.choice([0, 3])), printed(simple), printed(read_back)]


def check_against_ghc(seeds):
    for seed, wanted in zip(seeds, under_ghc(seeds), strict=True):
        assert outcomes(seed) == [(0, wanted)] * 4, f"seed {seed}"


def check_failures(seed):
    """To print it may move a division past what was printed before that."""
    plain, whole, simple, read_back = outcomes(seed, may_fail=True)
    assert plain == whole == simple, f"seed {seed}"
    assert plain[0] == read_back[0] and plain[0] in (0, 1), f"seed {seed}"


@pytest.mark.skipif(shutil.which("runghc") is None, reason="needs GHC")
@pytest.mark.parametrize("first", [0, 4])
def test_random_programs_agree_with_ghc(first):
    check_against_ghc(range(first, first + 4))


@pytest.mark.parametrize("seed", range(6))
def test_optimizing_keeps_results_and_failures(seed):
    check_failures(seed)
