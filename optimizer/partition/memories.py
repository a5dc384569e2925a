"""What the paths in `kernels.pricing` remember."""

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats

_CLOSEST = 6


class Memories:
    """Which events each event lets a path remember. It starts with the closest and learns from faulty paths."""

    def __init__(self, between: Floats, before: Bools, most: int) -> None:
        k = len(between)
        self.tables = np.zeros((3, k, k), dtype=np.int64)
        """As `price` takes them."""
        self._clash = before.T | np.eye(k, dtype=bool)
        self._sizes, self._most = [0] * k, most
        distance = np.where(np.eye(k, dtype=bool), -1, between + between.T)
        for event, closest in enumerate(distance.argsort(axis=1, kind="stable")[:, :_CLOSEST].tolist()):
            for other in closest:
                self._remember(event, other)

    def _remember(self, event: int, other: int) -> bool:
        (neighbours, bits, barred), size = self.tables[:, event], self._sizes[event]
        if bits[other] or size == self._most:
            return False
        neighbours[size], bits[other] = other, 1 << size
        barred[self._clash[other]] |= 1 << size
        self._sizes[event] += 1
        return True

    def faults(self, chain: tuple[int, ...]) -> list[tuple[int, ...]]:
        """Each stretch from an event to just before its return, or to just before one that should precede it."""
        events = np.array(chain)
        return [chain[a:b] for a, b in np.argwhere(self._clash[events[:, None], events]).tolist() if a < b]

    def learn(self, chain: tuple[int, ...]) -> bool:
        """Makes room to notice a chain's faults, and says whether anything changed."""
        return sum(self._remember(event, stretch[0]) for stretch in self.faults(chain) for event in stretch) > 0

    def notices(self, chain: tuple[int, ...]) -> bool:
        """Whether pricing could no longer find this chain."""
        return any(self.tables[1, list(stretch), stretch[0]].all() for stretch in self.faults(chain))
