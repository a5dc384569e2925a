"""Sums over the links and gaps of a placement. Scores, costs and counts of broken rules all take this form."""

from dataclasses import dataclass

import numpy as np

from placeopt.optimizer.arrays import Ints, Numbers
from placeopt.optimizer.placements import Placements


@dataclass(frozen=True, eq=False)
class Blocks:
    """A number for every link that a placement can have, and for every new event in every gap.

    Gap g lies just before script event g. The start of the script is the left side of gap 0 and its end the right
    side of gap n, so coming first or last is a link like any other.
    """

    empty: Numbers
    """(n+1,): the link across gap g when it takes no new event."""
    enter: Numbers
    """(k, n+1): the link from the left side of gap g to new event j."""
    leave: Numbers
    """(k, n+1): the link from new event j to the right side of gap g."""
    between: Numbers
    """(k, k): new event j straight after new event i."""
    gap: Numbers
    """(k, n+1): new event j anywhere in gap g."""

    @property
    def n(self) -> int:
        return len(self.empty) - 1

    @property
    def k(self) -> int:
        return len(self.between)

    @property
    def arrays(self) -> tuple[Numbers, Numbers, Numbers, Numbers, Numbers]:
        return self.empty, self.enter, self.leave, self.between, self.gap

    def totals(self, placements: Placements) -> Numbers:
        """The sum for each placement of a batch, in `O(k)` each."""
        return np.asarray(self.shares(placements).sum(axis=1) + self.empty.sum())

    def exact_totals(self, placements: Placements) -> Numbers:
        """The same in `O(n + k)`, subtracting nothing: a huge link that is not used then costs no precision."""
        empty = np.tile(self.empty, (len(placements.gaps), 1))
        empty[np.arange(len(empty))[:, None], placements.gaps] = 0
        return np.asarray(self._links(placements, 0).sum(axis=1) + empty.sum(axis=1))

    def shares(self, placements: Placements) -> Numbers:
        """(m, k): parts that add up, gap by gap, to what each chain adds to the script as it stands."""
        return self._links(placements, self.empty[placements.gaps])

    def _links(self, placements: Placements, replaced: Numbers | int) -> Numbers:
        events, gaps = placements
        cells = events * (self.n + 1) + gaps
        linked = gaps[:, 1:] == gaps[:, :-1]
        enter, leave = self.enter.take(cells), self.leave.take(cells) - replaced
        np.copyto(enter[:, 1:], self.between.take(events[:, :-1] * self.k + events[:, 1:]), where=linked)
        np.copyto(leave[:, :-1], 0, where=linked)
        return np.asarray(enter + leave + self.gap.take(cells))

    def changes(self, placement: Placements, events: Ints) -> Numbers:
        """What each of `events` would add to the sum at each slot of one partial placement."""
        placed, gaps = placement
        gap = placement.slots(self.n)[1]
        before = gaps + np.arange(len(placed))  # the slot just before each placed event
        linked = np.flatnonzero(gaps[1:] == gaps[:-1])
        cut = self.empty[gap]
        cut[before], cut[before + 1] = self.enter[placed, gaps], self.leave[placed, gaps]
        cut[before[linked] + 1] = self.between[placed[linked], placed[linked + 1]]
        enter, leave, inside = (block[events].take(gap, axis=1) for block in (self.enter, self.leave, self.gap))
        enter[:, before + 1] = self.between[placed, events[:, None]]
        leave[:, before] = self.between[events[:, None], placed]
        return np.asarray(enter + leave + inside - cut)
