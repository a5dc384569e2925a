"""What the paths in `kernels.pricing` remember."""

import numpy as np

from placeopt.optimizer.arrays import Bools, Ints

_CLOSEST = 6


class Memories:
    """Which events each event lets a path remember: at first the closest, and then those that faulty paths call for."""

    def __init__(self, closest: Ints, before: Bools, most: int) -> None:
        k = len(closest)
        self.tables = np.zeros((3, k, k), dtype=np.int64)
        """For each event: its neighbours, the bit for each event, and the bits that bar a step to each event."""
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

    def fault(self, path: tuple[int, ...]) -> tuple[int, ...]:
        """The shortest stretch after which a path returns to its first event, or goes to one that should precede it."""
        events = np.array(path)
        starts, ends = np.triu(self._clash[events[:, None], events], 1).nonzero()
        if not len(starts):
            return ()
        shortest = (ends - starts).argmin()
        return path[starts[shortest] : ends[shortest]]

    def learn(self, fault: tuple[int, ...]) -> bool:
        """Remembers enough to bar a fault, as far as there is room, and says whether anything changed."""
        return sum(self._remember(event, fault[0]) for event in fault) > 0
