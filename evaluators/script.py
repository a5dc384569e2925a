"""A script of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from placeopt.optimizer.arrays import Bools


@dataclass(frozen=True)
class Script:
    """Events in a right order."""

    events: tuple[str, ...]
    id: str = ""
    title: str = ""
    edges: tuple[tuple[int, int], ...] | None = None
    """Pairs of indices, the first before the second. Any order that respects them is right. None: only this one is."""
    misfits: tuple[str, ...] = ()
    """Events that are known not to belong."""
    paraphrases: tuple[str, ...] = ()
    """Nothing, or each event again: in other words where there are any."""
    extras: tuple[str, ...] = ()
    """Events that are not needed, but would be plausible."""

    @property
    def scenario(self) -> str:
        """What the scripts that tell of the same activity share."""
        return self.title.casefold() or self.id

    @property
    def constraints(self) -> Sequence[tuple[int, int]]:
        """The pairs that a right order keeps in order."""
        return list(pairwise(range(len(self.events)))) if self.edges is None else self.edges

    def precedence(self) -> Bools:
        """[i, j]: every right order has i before j."""
        precedes = np.zeros((len(self.events),) * 2, bool)
        for first, second in sorted(self.constraints, reverse=True):
            precedes[first] |= precedes[second]
            precedes[first, second] = True
        return precedes
