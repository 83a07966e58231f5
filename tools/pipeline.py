"""Checks that each pass of a pipeline gets the phase that it takes."""

from collections.abc import Iterable, Mapping, Sequence

from xdsl.passes import ModulePass

from ..passes.table import PASSES
from ..semantics import CompileError
from ..semantics.phases import GRAPHS

Phases = tuple[str, str]
"""The one that a pass takes, and the one that it gives."""

_OURS = {entry.name: (entry.takes, entry.gives) for entry in PASSES}


def phases_of(each: type[ModulePass]) -> Phases:
    """A user's pass says so by the class attributes `takes` and `gives`."""
    takes = getattr(each, "takes", GRAPHS)
    return _OURS.get(each.name) or (takes, getattr(each, "gives", takes))


def check_pipeline(
    start: str, passes: Sequence[ModulePass], loaded: Iterable[type[ModulePass]], last: Mapping[str, str]
) -> None:
    """`last` has what comes after the passes, such as `--run`, with the phase that it takes."""
    known = {**_OURS, **{each.name: phases_of(each) for each in loaded}}
    steps = [
        *((each.name, phases_of(type(each))) for each in passes),
        *((name, (takes, takes)) for name, takes in last.items()),
    ]
    phase = start
    for name, (takes, gives) in steps:
        if takes != phase:
            missing = _route(known, phase, takes)
            advice = (
                f"run {', then '.join(missing)} before it"
                if missing
                else "no pass leads from one to the other"
            )
            raise CompileError(f"{name} takes the phase '{takes}', but would get '{phase}': {advice}")
        phase = gives


def _route(known: Mapping[str, Phases], start: str, goal: str) -> list[str] | None:
    """The fewest passes that lead from one phase to another."""
    routes, pending = {start: list[str]()}, [start]
    for phase in pending:
        for name, (takes, gives) in known.items():
            if takes == phase and gives not in routes:
                routes[gives] = [*routes[phase], name]
                pending.append(gives)
    return routes.get(goal)
