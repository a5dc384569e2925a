"""Column generation, and the bound that it gives.

For any price on each event, the prices' sum plus each gap's cheapest choice at those prices is a lower bound on the
cost. So the bound rests on the pricing alone: the linear programme only suggests good prices.
"""

from collections.abc import Iterator

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.costs import closest
from placeopt.optimizer.kernels.pricing import price
from placeopt.optimizer.partition.master import USED, Master, Relaxed
from placeopt.optimizer.partition.memories import Memories
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run

_CHAINS = 3
"""Taken from each gap at a time."""
_NARROW, _WIDE = 4, 128
"""Labels kept for each event: in every round, and where a bound is wanted."""
_RADIUS, _WIDENING = 0.1, 1.5
"""The box around the duals, in which an event costs about 1."""


class Relaxation:
    """The columns and memories that all branches share."""

    def __init__(self, run: Run, costs: Blocks, memory: int) -> None:
        self.run, self.costs = run, costs
        self.master = Master(costs)
        self.memories = Memories(closest(costs), run.problem.tables.before, memory)
        self.work = 0
        """Steps taken, each of a nanosecond or two."""
        self._faulty: set[int] = set()
        self._forgotten: list[int] = []
        self._checked = 0

    def include(self, placement: Placements) -> Floats:
        """Adds the chains of a batch of one. Returns prices that share each chain's cost among its events."""
        events, gaps = placement.take(0)
        for gap in np.unique(gaps).tolist():
            self.master.add((gap, tuple(events[gaps == gap].tolist())))
        costs = np.bincount(gaps, self.costs.shares(placement)[0])[gaps] / np.bincount(gaps)[gaps]
        return np.asarray(costs[events.argsort()])

    def restrict(self, allowed: Bools, links: Bools) -> None:
        """Closes the columns that use another gap or link, or that pricing could no longer find."""
        column, gap, source, target = self.master.links
        closed = np.zeros(len(self.master.columns), dtype=bool)
        closed[column[~links[source, target] | ~np.vstack((allowed, np.ones_like(allowed[0])))[target, gap]]] = True
        closed[self._forgotten] = True
        self.master.keep_only(~closed)

    def solve(self) -> Relaxed | None:
        self.work += 100_000 + 100 * self.master.links.shape[1]
        solution = self.master.solve(self.run.remaining)
        self.run.check()
        return solution

    def bounds(self, allowed: Bools, links: Bools, prices: Floats, cutoff: float) -> Iterator[tuple[float, Relaxed]]:
        """A bound and a solution for each round in one branch, until the last solution is the best there is."""
        _, enter, leave, between, gap = self.costs.arrays
        tables = (
            np.where(links[-1, :-1], enter.T, np.inf).copy(),
            np.where(links[:-1, -1], leave.T, np.inf).copy(),
            np.where(links[:-1, :-1], between, np.inf),
            np.where(allowed, gap, np.inf).T.copy(),
        )
        radius = _RADIUS
        self.restrict(allowed, links)
        self.master.box(prices, radius)
        while solution := self.solve():
            bound, added, exact = self._price(tables, solution, cutoff)
            yield bound, solution
            if added:
                continue
            if solution.boxed and solution.cost < cutoff:
                radius *= _WIDENING
            elif exact and self._learn(solution):
                self.restrict(allowed, links)
                radius = _RADIUS
            else:
                return
            self.master.box(solution.event_duals, radius)

    def _price(self, tables: tuple[Floats, ...], solution: Relaxed, cutoff: float) -> tuple[float, int, bool]:
        """Adds the chains that would improve the solution. Returns a bound, their number, and whether none was missed."""
        (enter, leave, between, gap), size = tables, self.costs.n + 1
        limits = self.costs.empty + solution.gap_duals
        given = (limits, enter, leave, between, gap - solution.event_duals, between.min(axis=0), self.memories.tables)
        least, lost = np.empty(size), np.ones(size, dtype=bool)
        chains: Ints = np.empty((size, _CHAINS, self.costs.k + 1), dtype=np.int64)
        for width in (_NARROW, _WIDE):
            waiting = gaps = np.flatnonzero(lost)
            while len(waiting):
                done, work = price(*given, waiting, width, least, lost, chains)
                waiting, self.work = waiting[done:], self.work + work
                self.run.check()
            added = self._add(gaps, chains, limits - least)
            if added or (solution.boxed and solution.cost < cutoff):
                break
        return solution.event_duals.sum() + least.sum(), added, not lost.any()

    def _add(self, gaps: Ints, chains: Ints, promise: Floats) -> int:
        """Adds the chains of the most promising gaps."""
        gaps = gaps[chains[gaps, 0, 0] > 0]
        gaps = gaps[np.argsort(-promise[gaps], kind="stable")[: self.costs.k]]
        found = [(g, chain[1 : chain[0] + 1]) for g in gaps.tolist() for chain in chains[g] if chain[0]]
        self.work += 15_000 * len(found)
        return sum(self.master.add((g, tuple(chain.tolist()))) for g, chain in found)

    def _learn(self, solution: Relaxed) -> bool:
        """Rules out the faulty chains that the solution uses, if there is room to remember enough."""
        columns = self.master.columns
        self._faulty |= {i for i in range(self._checked, len(columns)) if self.memories.faults(columns[i][1]).any()}
        self._checked = len(columns)
        used = [index for index in np.flatnonzero(solution.values > USED).tolist() if index in self._faulty]
        if not sum(self.memories.learn(columns[index][1]) for index in used):
            return False
        noticed = [index for index in sorted(self._faulty) if self.memories.notices(columns[index][1])]
        self._forgotten += noticed
        self._faulty -= set(noticed)
        return True
