"""Random choices that can be played back, and shrunk. Zero is always the simplest choice."""

import random
from itertools import combinations, islice


class Choices:
    def __init__(self, seed=None, recorded=()):
        """With no seed it plays back what was `recorded`, and then zeros."""
        self.rng, self.recorded, self.made = None if seed is None else random.Random(seed), iter(recorded), []

    def below(self, bound):
        number = next(self.recorded, 0) % bound if self.rng is None else self.rng.randrange(bound)
        self.made.append(number)
        return number

    def one_of(self, *items):
        return items[self.below(len(items))]

    def chance(self, percent):
        return self.below(100) >= 100 - percent


def shrink(recorded, still_fails, attempts=1500):
    """Any list of numbers gives a valid program, so it is enough to delete some and lower others.

    `still_fails(numbers)` gives the choices that were really made, or None.
    """
    size = max(len(recorded) // 2, 1)
    while size and attempts > 0:
        start, before = 0, recorded
        while start < len(recorded) and attempts > 0:
            for middle in ([], [0] * size):
                candidate = [*recorded[:start], *middle, *recorded[start + size :]]
                attempts -= 1
                made = None if candidate[: len(recorded)] == recorded else still_fails(candidate)
                if made is not None and (len(made), made) < (len(recorded), recorded):
                    recorded = made
                    break
            else:
                start += size
        size = size // 2 if size > 1 or recorded == before else 4
    # To lift a statement out of one round it takes a cut of just the right length.
    for start, end in islice(combinations(range(len(recorded)), 2), max(attempts, 0)):
        made = still_fails([*recorded[:start], *recorded[end:]]) if end < len(recorded) else None
        if made is not None and len(made) < len(recorded):
            return shrink(made, still_fails, attempts // 2)
    return recorded
