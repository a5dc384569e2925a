"""What the paths in `kernels.pricing` remember."""

import numpy as np

from placeopt.optimizer.arrays import Bools, Ints

_CLOSEST = 6
LEARN = 99


class Memories:
    """Which events each event lets a path remember. It starts with the closest and learns from faulty paths."""

    def __init__(self, closest: Ints, before: Bools, most: int) -> None:
        k = len(closest)
        self.tables = np.zeros((3, k, k), dtype=np.int64)
        """As `price` takes them."""
        self._clash = before.T | np.eye(k, dtype=bool)
        self._sizes, self._most = [0] * k, most
        for event, others in enumerate(closest[:, :_CLOSEST].tolist()):
            for other in others:
                self._remember(event, other)

    def _remember(self, event: int, other: int) -> bool:
        (neighbours, bits, barred), size = self.tables[:, event], self._sizes[event]
        if bits[other] or size == self._most:
            return False
        neighbours[size], bits[other] = other, 1 << size
        barred[self._clash[other]] |= 1 << size
        self._sizes[event] += 1
        return True

    def faults(self, chain: tuple[int, ...]) -> Bools:
        """(length, length): where an event returns later in a chain, or is followed by one that should precede it."""
        events = np.array(chain)
        return np.triu(self._clash[events[:, None], events], 1)

    def learn(self, chain: tuple[int, ...]) -> bool:
        """Makes room to notice a chain's faults, shortest first, and says whether anything changed."""
        faults = self.faults(chain)
        stretches = [chain[start : faults[start].argmax()] for start in np.flatnonzero(faults.any(axis=1))]
        stretches = sorted(stretches, key=len)[:LEARN]
        return sum(self._remember(event, stretch[0]) for stretch in stretches for event in stretch) > 0

    def notices(self, chain: tuple[int, ...]) -> bool:
        """Whether pricing could no longer find this chain."""
        events = np.array(chain)
        forgotten = np.triu(self.tables[1, events, events[:, None]] == 0).cumsum(axis=1)
        return bool((self.faults(chain)[:, 1:] & (forgotten[:, :-1] == 0)).any())
