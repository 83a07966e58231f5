"""Checks that a match repeats no shared work, and crosses, drops and repeats no effect.

The author of a rule vouches for the ops that its left side names, as one group that runs at its root.
"""

from collections.abc import Callable, Iterator
from itertools import combinations

from xdsl.ir import Operation

from ... import semantics as sem
from ...dataflow import Summaries, View
from ...semantics import raw
from ..effects import Effects, own_effects
from .matching import Match, Refusal


def absorbed_ops(
    ir: View, found: Match, root: Operation, summaries: Callable[[], Summaries[Effects]]
) -> list[Operation] | Refusal:
    """The inner ops that must go with the root. Pure arithmetic is left for the removal of dead code."""
    rule = found.rule
    inner = [(op, found.ops[id(op)]) for op in reversed(rule.left[:-1]) if id(op) in found.ops]
    if (
        refusal := _check_order([op for _, op in reversed(inner) if not _is_cheap(op)], root, summaries)
    ) is not None:
        return refusal
    heavy = [op for pattern, op in inner if not _is_cheap(op) and pattern not in rule.reused]
    if not inner or (not heavy and rule.work <= 1):
        return []
    dying, reused = [root], [op for pattern, op in inner if pattern in rule.reused]
    for _, op in inner:
        if op not in dying and op not in reused and op.parent is root.parent and _serves_only(ir, op, dying):
            dying.append(op)
    staying = [op for _, op in inner if op not in dying and op not in reused]
    for op in staying:
        if op in heavy and (rule.work or own_effects(op, summaries()) & ~Effects.DIVERGES):
            return _shared(op, root)
    if staying and rule.work > len(dying):
        return _shared(staying[0], root)
    for op in (op for op in heavy if op in dying):
        if harmful := _conflicts(own_effects(op, summaries())):
            for other in _between(op, root):
                if other not in dying and _effects(ir, other, summaries()) & harmful:
                    return Refusal("the effects of {} would cross those of {}", (op, other), may_pass=True)
    return dying[1:] if any(op in dying for op in heavy) else []


def _check_order(
    ops: list[Operation], root: Operation, summaries: Callable[[], Summaries[Effects]]
) -> Refusal | None:
    """The right side has the effects of the left as the rule writes it: each once, and in that order."""
    for first, second in combinations(ops, 2):
        if first is second:
            return Refusal("{} matches two ops of the rule, so it would be repeated", (first,))
        effects = [own_effects(op, summaries()) for op in (first, second)]
        if effects[1] & _conflicts(effects[0]) and second not in _between(first, root):
            return Refusal("the rule has the effects of {} before those of {}", (first, second))
    return None


def _conflicts(effects: Effects) -> Effects:
    """The effects that these may not cross."""
    return Effects.WRITES if effects is Effects.READS else Effects.ANY if effects else Effects.NONE


def _shared(op: Operation, root: Operation) -> Refusal:
    cause = "has other uses" if op.parent is root.parent else "is in another block"
    return Refusal(f"{{}} {cause}, so its work would be repeated", (op,), may_pass=True)


def _is_cheap(op: Operation) -> bool:
    model = sem.model_of(op)
    is_simple = isinstance(model, sem.Compute | sem.Plain | sem.Literal)
    return model is not None and is_simple and not (model.reads or model.writes or model.fails)


def _serves_only(ir: View, op: Operation, users: list[Operation]) -> bool:
    """By the IR as it stands, since a guess that removes another use may yet be taken back."""
    return all(
        all(use.operation in users for use in result.uses) and ir.use_count(result) <= len(raw.users(result))
        for result in op.results
    )


def _between(first: Operation, last: Operation) -> Iterator[Operation]:
    op = first.next_op
    while op is not None and op is not last:
        yield op
        op = op.next_op


def _effects(ir: View, op: Operation, summaries: Summaries[Effects]) -> Effects:
    if op.regions:  # It may be a loop that does not end.
        return Effects.ANY
    return Effects.NONE if isinstance(ir.model(op), sem.Read | sem.Write) else own_effects(op, summaries)
