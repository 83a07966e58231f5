"""The benchmarks are run by hand, so this keeps them from going stale unseen."""

from importlib import import_module

import pytest
from helpers import ROOT

SCRIPTS = [path.stem for path in sorted((ROOT / "benchmarks").glob("*.py"))]


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_benchmark_loads(name):
    assert import_module(name).__doc__
