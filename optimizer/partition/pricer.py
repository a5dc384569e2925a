"""Drives the pricing kernels for one branch."""

from typing import NamedTuple

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.kernels.completion import bound_chains
from placeopt.optimizer.kernels.pricing import price
from placeopt.optimizer.partition.master import Column, Relaxed
from placeopt.optimizer.partition.memories import Memories
from placeopt.optimizer.run import Run

_PATHS = 3
"""Taken from each gap at a time."""
_NARROW, _WIDE = 4, 128
"""Labels kept for each event, in a quick search and in a thorough one."""
_BATCH = 1_000_000
"""Gaps times k² in one call."""


class Priced(NamedTuple):
    """For each of the gaps searched, a lower bound on its cheapest choice and whether that may be loose."""

    floors: Floats
    lost: Bools
    paths: list[Column]
    """Some that would improve the solution, from the most promising gaps."""
    work: int


class Pricer:
    """The costs of a branch, a row for each gap, infinite for the gaps and links that it rules out."""

    def __init__(self, run: Run, costs: Blocks, memories: Memories, allowed: Bools, links: Bools) -> None:
        self._run, self._memories, self._empty = run, memories, costs.empty
        self._enter = np.where(links[-1, :-1], costs.enter.T, np.inf).copy()
        self._leave = np.where(links[:-1, -1], costs.leave.T, np.inf).copy()
        self._between = np.where(links[:-1, :-1], costs.between, np.inf)
        self._inside = np.where(allowed, costs.gap, np.inf).T.copy()
        self._nearest = self._between.min(axis=0)

    def search(self, solution: Relaxed, gaps: Ints, thorough: bool) -> Priced:
        """A quick search finds true chains, until it has plenty. A thorough one bounds tightly, but may find cycles."""
        k, done, work = len(self._between), 0, 0
        limits = (self._empty + solution.gap_duals)[gaps]
        floors, lost = np.full(len(gaps), -np.inf), np.ones(len(gaps), dtype=bool)
        found = np.zeros((len(gaps), _PATHS, k + 1), dtype=np.int64)
        while done < len(gaps) and (thorough or np.count_nonzero(found[:done, 0, 0]) < k):
            rows = slice(done, done + _BATCH // k**2 + 1)
            enter, leave, inside = (
                table.take(gaps[rows], axis=0) for table in (self._enter, self._leave, self._inside)
            )
            costs = limits[rows], enter, leave, self._between, inside - solution.rewards[gaps[rows]]
            bounds = floors[rows], np.empty_like(enter), np.zeros_like(enter)
            work += 30_000 + bound_chains(*costs, self._nearest, thorough, *bounds)
            settings = self._memories.tables, _WIDE if thorough else _NARROW, not thorough
            count, steps = price(*costs, *bounds, *settings, lost[rows], found[rows])
            done, work = done + count, work + 2 * steps
            self._run.check()
        best = np.flatnonzero(found[:, 0, 0])
        best = best[np.argsort((floors - limits)[best], kind="stable")[:k]]
        paths = [(int(gaps[at]), tuple(row[1 : row[0] + 1].tolist())) for at in best for row in found[at] if row[0]]
        return Priced(floors, lost, paths, work + 15_000 * len(paths))
