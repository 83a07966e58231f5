"""The source keeps clear of what a supported Python gets wrong."""

import re

from helpers import ROOT
from test_imports import LAYERS

POSSESSIVE_GROUP = re.compile(r"[)}](?:[*+?]|\{+[\d,]+\}+)\+")


def test_a_group_that_a_pattern_repeats_possessively_is_atomic():
    # Before 3.11.5, `(?:ab?c)*+` keeps the "a" of a repeat that failed, and `(?>ab?c)*+` does not.
    paths = [path for folder in LAYERS for path in (ROOT / folder).rglob("*.py")]
    lines = [line for path in paths for line in path.read_text().splitlines()]
    assert any(map(POSSESSIVE_GROUP.search, lines))
    assert [line for line in lines if len(POSSESSIVE_GROUP.findall(line)) > line.count("(?>")] == []
