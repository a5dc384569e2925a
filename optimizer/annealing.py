"""Drives the ruin-and-recreate kernel."""

from collections.abc import Iterator

import numpy as np

from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.costs import closest
from placeopt.optimizer.loading import load
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run

_SLICE = 60_000
"""Rounds times events in one call of the kernel: a few milliseconds."""
_GROWTH = 1.3
_COOLING = 0.03
"""The last heat of an annealing, as a share of the first."""


class Annealer:
    """The problem in the form that the kernel takes, and a series of ever longer annealings."""

    def __init__(self, run: Run, start: Placements, rounds: int = 25, heat: float = 1.0) -> None:
        load(run, "kernels.ruin")
        self._reached, self._heat = start, heat
        self.rounds = 0
        """Those of the series so far."""
        self._next = rounds * run.problem.k
        self.run, costs, tables, k = run, run.costs, run.problem.tables, run.problem.k
        # A broken rule need only cost more than a placement that is known to be valid.
        known = costs.of(run.best) if run.best else costs.most()
        self.costs = Blocks(*(np.minimum(block, 2 * known or 1) for block in costs.arrays))
        empty, enter, leave, _, gap = self.costs.arrays
        run.check()
        self.before = tables.before if len(tables.pairs) else np.zeros((0, 0), dtype=bool)
        self.related = closest(self.costs)
        self.liked = self.run.ranked(enter + leave + gap - empty)
        self.step = np.array([(known or 1) / k])
        self.state = run.rng.integers(2**62, size=1)

    def _ordered(self, placements: Placements) -> Placements:
        """The kernel keeps `precedes` but cannot mend it: so each event that is early waits for its predecessors."""
        rank = placements.events.argsort(axis=1) * self.run.problem.k
        for i, j in self.run.problem.tables.pairs.tolist():
            rank[:, j] = np.maximum(rank[:, j], rank[:, i] + 1)
        return Placements(rank.argsort(axis=1, kind="stable"), placements.gaps)

    def again(self) -> None:
        """The next of the series: from the best placement or, while none is valid, from where the last ended."""
        self._reached = self.improve(self.run.best or self._reached, self._next, self._heat)
        self.rounds, self._next = self.rounds + self._next, int(self._next * _GROWTH) + 1

    def improve(self, start: Placements, rounds: int, heat: float) -> Placements:
        """Anneals a batch of one, and hands the run whatever is better in it along the way. Returns where it ended."""
        for reached in self.anneal(start, rounds, heat):
            self.run.offer(reached)
            if self.run.best:
                self.run.offer(_merged(self.costs, self.run.best, reached))
        return reached

    def anneal(self, start: Placements, rounds: int, heat: float) -> Iterator[Placements]:
        """A batch of one, after each slice of the rounds."""
        from placeopt.optimizer.kernels.ruin import anneal

        current = np.concatenate(self._ordered(start), dtype=np.int64)
        step = _SLICE // (self.run.problem.k + 20)
        for done in range(0, rounds, step):
            heats = heat * _COOLING ** (np.arange(done, min(done + step, rounds)) / rounds)
            anneal(*self.costs.arrays, self.before, self.related, self.liked, current, heats, self.step, self.state)
            self.run.evaluations += len(heats)
            yield Placements(*current[:, None].copy())
            self.run.check()


def _merged(costs: Blocks, first: Placements, second: Placements) -> Placements:
    """Two batches of one differ in groups of gaps that trade events among themselves: the cheaper of each group."""
    both = Placements(*np.concatenate((first, second), axis=1))
    homes = np.take_along_axis(both.gaps, both.events.argsort(axis=1), axis=1)
    group = np.arange(costs.n + 1)
    while ((ends := group[homes])[0] != ends[1]).any():
        np.minimum.at(group, ends.max(axis=0), ends.min(axis=0))
        group = group[group]
    groups = group[both.gaps]
    saving = np.bincount(groups.ravel(), (costs.shares(both) * [[1], [-1]]).ravel())
    kept = (saving[groups] > 0) == [[False], [True]]
    return both.take(kept).take(both.gaps[kept].argsort(kind="stable")).take(None)
