"""A quick slice of each fuzzer in tests/fuzz."""

import differential
import parsers
import planted_bugs
import pytest
from choices import Choices, shrink
from helpers import ROOT
from programs import program


@pytest.mark.parametrize("first", range(0, 120, 20))
def test_random_pipelines_keep_the_results(first):
    assert differential.check(range(first, first + 20), shrinks=False) is None


@pytest.mark.parametrize("first", [0, 15])
def test_damaged_input_gets_a_result_or_a_diagnostic(first, tmp_path):
    assert [found for seed in range(first, first + 15) if (found := parsers.check(seed, tmp_path))] == []


def test_shrinking_keeps_the_failure_and_little_else():
    def still_fails(numbers):
        return replayed.made if "scf.while" in program(replayed := Choices(recorded=numbers), 0) else None

    choices = next(each for each in map(Choices, range(50)) if "scf.while" in program(each, 0))
    large, small = (
        program(Choices(recorded=each), 0) for each in (choices.made, shrink(choices.made, still_fails))
    )
    assert "scf.while" in small and small.count("\n") < min(50, large.count("\n") // 2)


@pytest.mark.parametrize(("path", "right", "wrong"), planted_bugs.BUGS)
def test_each_bug_can_be_planted(path, right, wrong):
    assert (ROOT / path).read_text().count(right) == 1
