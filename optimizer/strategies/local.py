"""Ruin and recreate: anneals from the best placement so far, each time for twice as long."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from placeopt.optimizer import kernels
from placeopt.optimizer.arrays import Floats, Ints
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.moves import descend, offer_neighbours
from placeopt.optimizer.params import Settings, setting
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import greedy

_SLICE = 30_000
"""Rounds times events in one call of the kernel: a few milliseconds."""
_GROWTH = 1.3
_COOLING = 0.03
"""The last heat of an annealing, as a share of the first."""


@dataclass(frozen=True)
class Params(Settings):
    rounds: int = setting(25, least=1, most=1_000_000)
    """Rounds for each new event in the first annealing."""
    annealings: int | None = setting(None, least=1)
    """How many to run. By default 6, or under a time limit as many as fit."""
    patience: int = setting(6, least=1)
    """It ends early after so many annealings in a row that improve nothing."""
    heat: float = setting(1.0, least=0)
    """The first temperature, as a share of a small worsening."""


def search(run: Run, params: Params) -> None:
    start = greedy.construct(run, greedy.Params())
    run.offer(start)
    if run.best is None and run.start is not None:
        start = run.start
    annealer, idle = _Annealer(run), 0
    for doublings in range(params.annealings or (64 if run.timed else 6)):
        score = run.score
        rounds = int(params.rounds * run.problem.k * _GROWTH**doublings)
        for start in annealer.anneal((run.best or annealer.ordered(start)).take(0), rounds, params.heat):
            run.offer(start)
            if run.best:
                run.offer(_merged(annealer.costs, run.best, start))
        idle = 0 if run.score > score else idle + 1
        if idle == params.patience:
            break
    offer_neighbours(run)


def polish(run: Run, placements: Placements, rounds: int = 5) -> Placements:
    """Each of a batch after a short descent, which also mends broken rules where it can.

    For an additive fitness that is `rounds` of ruin and recreate for each new event; for any other, single events move
    while that helps.
    """
    if isinstance(run.problem.fitness, Additive):
        annealer = _Annealer(run)
        starts = zip(*annealer.ordered(placements), strict=True)
        polished = [[*annealer.anneal(Placements(*start), rounds * run.problem.k, 0)][-1] for start in starts]
    else:
        polished = [descend(run, placements.take([row])) for row in range(len(placements.events))]
    return Placements(*np.concatenate(polished, axis=1)) if polished else placements


class _Annealer:
    """The problem in the form that the kernel takes."""

    def __init__(self, run: Run) -> None:
        kernels.load(run, "ruin")
        self.run, costs, tables, k = run, run.costs, run.problem.tables, run.problem.k
        # A broken rule need only cost more than a placement that is known to be valid.
        known = costs.of(run.best) if run.best else costs.most()
        self.costs = Blocks(*(np.minimum(block, 2 * known or 1) for block in costs.arrays))
        empty, enter, leave, between, gap = self.costs.arrays
        run.check()
        self.before = tables.before if len(tables.pairs) else np.zeros((0, 0), dtype=bool)
        self.related = self._ranked(np.minimum(between, between.T) - np.eye(k) * (4 * known + 2))
        self.liked = self._ranked(enter + leave + gap - empty)
        self.step = np.array([(known or 1) / k])
        self.state = run.rng.integers(2**62, size=1)

    def _ranked(self, table: Floats) -> Ints:
        ranked = np.empty(table.shape, dtype=np.int64)
        step = _SLICE // table.shape[1] + 1
        for row in range(0, len(table), step):
            ranked[row : row + step] = table[row : row + step].argsort(axis=1, kind="stable")
            self.run.check()
        return ranked

    def ordered(self, placements: Placements) -> Placements:
        """The kernel keeps `precedes` but cannot mend it: so each event that is early waits for its predecessors."""
        rank = placements.events.argsort(axis=1) * self.run.problem.k
        for i, j in self.run.problem.tables.pairs.tolist():
            rank[:, j] = np.maximum(rank[:, j], rank[:, i] + 1)
        return Placements(rank.argsort(axis=1, kind="stable"), placements.gaps)

    def anneal(self, start: Placements, rounds: int, heat: float) -> Iterator[Placements]:
        """The placement after each slice of the rounds, as a batch of one."""
        from placeopt.optimizer.kernels.ruin import anneal

        current = np.array(start, dtype=np.int64)
        step = _SLICE // (self.run.problem.k + 20)
        for done in range(0, rounds, step):
            heats = heat * _COOLING ** (np.arange(done, min(done + step, rounds)) / rounds)
            anneal(*self.costs.arrays, self.before, self.related, self.liked, current, heats, self.step, self.state)
            self.run.evaluations += len(heats)
            yield Placements(*current[:, None].copy())
            self.run.check()


def _merged(costs: Blocks, first: Placements, second: Placements) -> Placements:
    """Two batches of one differ in groups of gaps that trade events only among themselves: the cheaper of each group."""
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
