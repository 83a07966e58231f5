"""Keeps names apart."""

from collections.abc import Iterable


class Names(set[str]):
    """The names that are taken."""

    def __init__(self, taken: Iterable[str] = (), separator: str = "."):
        super().__init__(taken)
        self._separator = separator
        self._last_numbers: dict[str, int] = {}

    def fresh(self, stem: str) -> str:
        """Take `stem` if it is free, or else `stem` with a number."""
        name = stem
        while name in self:
            self._last_numbers[stem] = number = self._last_numbers.get(stem, 0) + 1
            name = f"{stem}{self._separator}{number}"
        self.add(name)
        return name
