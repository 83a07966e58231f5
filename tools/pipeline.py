"""Checks that each pass of a pipeline gets a phase that it takes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from xdsl.passes import ModulePass

from ..dialects.phase_names import GRAPHS
from ..passes.table import PASSES
from ..semantics import CompileError


class Phases(NamedTuple):
    takes: Collection[str]
    gives: str | None = None
    """None for the one that it got."""


_OURS = {entry.name: Phases(entry.takes, entry.gives) for entry in PASSES}


def phases_of(each: type[ModulePass]) -> Phases:
    """A user's pass says so by the class attributes `takes`, a name or several, and `gives`."""
    takes = getattr(each, "takes", GRAPHS)
    return _OURS.get(each.name) or Phases(
        [takes] if isinstance(takes, str) else takes, getattr(each, "gives", None)
    )


def check_pipeline(
    start: str,
    passes: Sequence[ModulePass],
    loaded: Iterable[type[ModulePass]],
    last: Mapping[str, Collection[str]],
) -> None:
    """`last` has what comes after the passes, such as `--run`, with the phases that it takes."""
    # One that takes several is a whole pipeline, and no single step that is missing.
    known = {name: phases for name, phases in _OURS.items() if len(phases.takes) == 1}
    known.update((each.name, phases_of(each)) for each in loaded)
    steps = [
        *((each.name, phases_of(type(each))) for each in passes),
        *((name, Phases(takes)) for name, takes in last.items()),
    ]
    phase = start
    for name, (takes, gives) in steps:
        if phase not in takes:
            missing = _route(known, phase, takes)
            advice = f"run {', then '.join(missing)} before it" if missing else "no pass leads there"
            raise CompileError(
                f"{name} takes the phase {' or '.join(map(repr, takes))}, but would get '{phase}': {advice}"
            )
        phase = gives or phase


def _route(known: Mapping[str, Phases], start: str, goals: Collection[str]) -> list[str] | None:
    """The fewest passes that lead from a phase to one of these."""
    routes, pending = {start: list[str]()}, [start]
    for phase in pending:
        if phase in goals:
            return routes[phase]
        for name, (takes, gives) in known.items():
            if phase in takes and gives is not None and gives not in routes:
                routes[gives] = [*routes[phase], name]
                pending.append(gives)
    return None
