"""Small numbers for the keys of sets and maps."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from xdsl.ir import Block, Operation, SSAValue

K = TypeVar("K", bound=Hashable)


class Numbering(Generic[K]):
    """Numbers keys in the order met. All facts that derive from one empty set or map share one."""

    __slots__ = ("by_id", "by_key", "keys")

    def __init__(self) -> None:
        self.keys: list[K] = []
        self.by_id: dict[int, int] = {}
        """Parts of the IR, which xDSL hashes with a slow method of its own."""
        self.by_key: dict[K, int] = {}
        """All other keys."""

    def number(self, key: K) -> int:
        if isinstance(key, SSAValue | Operation | Block):
            number = self.by_id.setdefault(id(key), len(self.keys))
        else:
            number = self.by_key.setdefault(key, len(self.keys))
        if number == len(self.keys):
            self.keys.append(key)
        return number
