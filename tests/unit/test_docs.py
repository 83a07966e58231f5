"""The manual's examples work."""

import re

from helpers import ROOT, call

from xdsl_hoopl.frontends.proc import parse_proc


def first_listing(page):
    return re.search(r"(?s)```\w*\n(.*?)```", (ROOT / "docs" / page).read_text())[1]


def test_the_first_pass():
    names = {}
    exec(first_listing("writing-passes.md"), names)
    assert names["DeadAssignments"].name == "dead-assignments"


def test_the_first_procedure():
    assert call(parse_proc(first_listing("proc.md")), 84, 30, name="gcd") == [6, 0]
