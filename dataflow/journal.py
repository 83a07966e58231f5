"""The effects of transfers and rewrites, kept so that those of a discarded guess can be taken back."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .diagnostics import Diagnostic
from .flow import BlockState, Flow, stands


class Entry(NamedTuple):
    block: BlockState
    visit: int
    drafts: int
    """How many drafts the visit had made."""
    effect: Diagnostic | Callable[[Any], Any]
    """A diagnostic, or a function from one state to the next."""

    @property
    def is_current(self) -> bool:
        flow = self.block.flow
        while flow.owner is not None and flow.is_running:
            flow = flow.owner.flow
        return self.visit == self.block.visits and (flow.owner is None or stands(flow.owner, flow.node, flow))


class Journal:
    def __init__(self, state: Any):
        self.entries: list[Entry] = []
        self.is_muted = False
        """Set while a transfer is run again only to look at what it gives."""
        self._states = [state]
        """The state before each entry, as far as that is known."""
        self._first: dict[BlockState | Flow, int] = {}

    def add(self, block: BlockState, effect: Diagnostic | Callable[[Any], Any]) -> None:
        if self.is_muted:
            return
        around: BlockState | None = block
        while around is not None:
            for part in (around, around.flow):
                self._first.setdefault(part, len(self.entries))
            around = around.flow.owner
        self.entries.append(Entry(block, block.visits, len(block.drafts), effect))

    def rewind(self, part: BlockState | Flow) -> None:
        """Forget the states that rest on a block or a replacement which is about to be run again."""
        if part in self._first:
            del self._states[self._first[part] + 1 :]

    @property
    def state(self) -> Any:
        """The state after the updates that have not been taken back."""
        states = self._states
        for entry in self.entries[len(states) - 1 :]:
            applies = not isinstance(entry.effect, Diagnostic) and entry.is_current
            states.append(entry.effect(states[-1]) if applies else states[-1])  # pyright: ignore
        return states[-1]

    @property
    def initial_state(self) -> Any:
        return self._states[0]

    def last_visits(self) -> Iterator[Entry]:
        return (entry for entry in self.entries if entry.visit == entry.block.visits)
