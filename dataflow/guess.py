"""The solver's side of a view: it records guesses, and queues the blocks that a change affects."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from typing import Any

from xdsl.ir import Operation, SSAValue

from ..semantics import Const, Structured, raw
from ..semantics.registry import MODELS
from .flow import BlockState, Node, queue
from .view import View


class RegionsMatter(Exception):
    """To look for regions would slow the solver down, so it assumes that they do not matter.

    It starts again with more care if it meets a `Structured` op, or another op whose regions use what it
    has taken for a variable.
    """


class Guess(View):
    def bind(self, value: SSAValue, constant: Const | None, replacement: SSAValue | None, fact: Any) -> None:
        self._guesses[id(value)] = constant, replacement, fact, self.block, self.block.visits

    def bind_result(self, op: Operation, constant: Any) -> None:
        (result,) = op.results
        self._guesses[id(result)] = constant, None, None, self.block, self.block.visits

    def record(self, op: Operation, facts: Any) -> None:
        """Keep what `Forward.evaluate` gave."""
        if facts is not None:
            for result, fact in zip(op.results, (facts,) if len(op.results) == 1 else facts, strict=True):
                self.bind(result, None, None, fact)

    def lend(self, node: Node, draft: object, uses: Iterable[tuple[object, object]]) -> None:
        """Note what the draft of `node` uses: each value with an op, a result that it replaces, or None."""
        for position, (value, user) in enumerate(uses):
            if isinstance(value, SSAValue):
                self._borrowers.setdefault(id(value), {})[id(node), position] = self.block, node, draft, user

    def check_regions(self, op: Operation) -> None:
        if op.regions and not self._checks_regions:
            is_structured = isinstance(MODELS[type(op)], Structured)
            if is_structured or any(map(self.is_variable, raw.all_operands(op))):
                raise RegionsMatter

    @contextmanager
    def probing(self, values: Sequence[SSAValue] = ()) -> Generator[None]:
        """Let a handler run with no effects, and with no lasting change to what is known of `values`."""
        saved = [(id(value), self._guesses.get(id(value))) for value in values]
        was_muted, self.journal.is_muted = self.journal.is_muted, True
        try:
            yield
        finally:
            self.journal.is_muted = was_muted
            for key, guess in saved:
                self._guesses[key] = (None, None, None, self.block, -1) if guess is None else guess

    def delete(self, results: Sequence[SSAValue]) -> None:
        """Note values that a draft leaves with no definition, which had better be unused in the end."""
        for result in results:
            if not self._is_backward or self.is_used(result):
                self.may_delete_used = True

    def notify_watchers(self, block: BlockState) -> None:
        """Queue the blocks that read a guess which the last visit to `block` changed."""
        watchers = block.watchers or {}
        for key, (seen, readers) in list(watchers.items()):
            constant, replacement, fact, _, made_in = self._guesses[key]
            if made_in != block.visits or (constant, replacement, fact) != seen:
                del watchers[key]
                for reader, visit in readers.items():
                    if visit == reader.visits:
                        queue(reader)

    def mark_used(self, values: Sequence[SSAValue]) -> None:
        """Going backward. A block that was told that one of these was unused is visited again."""
        used = self.used
        for value in values:
            if (key := id(value)) not in used:
                used.add(key)
                waiting = self._waiting.get(key)
                while waiting is not None:
                    reader, visit, waiting = waiting
                    if visit == reader.visits:
                        queue(reader)
