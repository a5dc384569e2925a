"""Which links and gaps a model of the problem can do without."""

import numpy as np

from placeopt.optimizer.arrays import Bools
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run

_CLAUSES_PER_GAP = 10
"""What an event's gap adds to a model, apart from one clause for each of the event's links."""
_MOST_DETOURS = 20_000_000


def choices(costs: Blocks, placement: Placements) -> Blocks:
    """Which links and gaps a batch of one uses."""
    used = Blocks(*(np.zeros(block.shape, dtype=bool) for block in costs.arrays))
    events, gaps = placement.take(0)
    first, last = np.diff(gaps, prepend=-1) > 0, np.diff(gaps, append=costs.n + 1) > 0
    used.empty[:] = np.bincount(gaps, minlength=costs.n + 1) == 0
    used.enter[events, gaps], used.leave[events, gaps], used.gap[events, gaps] = first, last, True
    used.between[events[:-1], events[1:]] = ~last[:-1]
    return used


def pruned(run: Run, most: float, needed: Blocks | None, limit: int) -> tuple[Blocks, bool]:
    """The costs, infinite for the choices left out, and whether every optimal placement remains.

    None of those costs more than `most`. The `needed` choices stay; the others are cut down to about `limit` clauses.
    """
    costs, k = run.costs, run.problem.k
    empty, enter, leave, between, gap = costs.arrays
    between = np.where(run.problem.tables.follows, between, np.inf)
    links, gaps = between <= most, gap <= most
    if k * k * gaps.sum() <= _MOST_DETOURS:
        _drop_dominated(run, gaps, margin=most * 1e-9)
    complete = bool((links.sum(axis=1) + _CLAUSES_PER_GAP) @ gaps.sum(axis=1) <= limit)
    if not complete:
        width = int((limit / k) ** 0.5 / 4) + 1
        for flags, table in ((links, between), (gaps, enter + leave + gap - np.minimum(empty, most))):
            run.check()
            ranked = table.argpartition(min(width, table.shape[1]) - 1, axis=1)
            np.put_along_axis(flags, ranked[:, width:], False, axis=1)
    keep = empty <= most, gaps & (enter + gap <= most), gaps & (leave + gap <= most), links, gaps
    kept = map(np.logical_or, keep, needed.arrays) if needed else keep
    return Blocks(*(np.where(flags, block, np.inf) for flags, block in zip(kept, costs.arrays, strict=True))), complete


def _drop_dominated(run: Run, gaps: Bools, margin: float) -> None:
    """Drops from `gaps` each one that its event would gain by leaving, whoever its neighbours there and elsewhere."""
    costs, k = run.costs, run.problem.k
    free = np.flatnonzero(~np.isin(np.arange(k), run.problem.tables.pairs))
    for event in np.tile(free, 2).tolist():  # each drop leaves the other events fewer possible neighbours
        own = np.flatnonzero(gaps[event])
        # (gaps, from, to), in which k stands for the gap's side. NaN marks a pair that cannot be.
        links = np.empty((len(own), k + 1, k + 1))
        links[:, :k, :k], links[:, k, k] = costs.between, costs.empty[own]
        links[:, k, :k], links[:, :k, k] = costs.enter[:, own].T, costs.leave[:, own].T
        absent = np.pad(~gaps[:, own].T, ((0, 0), (0, 1))) | (np.arange(k + 1) == event)
        into, out = (np.where(absent, np.nan, side) for side in (links[:, :, event], links[:, event]))
        with np.errstate(invalid="ignore"):
            detours = (into + costs.gap[event, own, None])[:, :, None] + out[:, None] - links
        detours[:, np.arange(k), np.arange(k)] = np.nan
        at_worst = np.fmax.reduce([detours[:, k], detours[:, :, k]], axis=2)  # as the first of a gap, or as its last
        at_best = np.fmin.reduce(detours, axis=(1, 2))
        gaps[event, own] = ~(at_best > np.fmin.reduce(at_worst, axis=None, initial=np.inf) + margin)
        run.check()
