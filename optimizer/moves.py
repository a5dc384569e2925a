"""Moving one new event while the others stay."""

from collections.abc import Sequence

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.problem import Problem
from placeopt.optimizer.run import Run

_MOST_EXPANDED = 20


def relocation_scores(problem: Problem, order: Sequence[int] | Ints) -> Floats:
    """(k, n+1): the best score with new event j alone moved to gap g; minus infinity where that breaks a rule."""
    n, k = problem.n, problem.k
    placement = Placements.from_orders([order], n, k, "order").take(0)
    table = np.empty((k, n + 1))
    for event in range(k):
        rest = placement.without(event)
        scores, valid = _at_each_slot(problem, placement, event)
        firsts = np.searchsorted(rest.slots(n)[1], np.arange(n + 1))
        table[event] = np.maximum.reduceat(np.where(valid, scores, -np.inf), firsts)
    return table


def descend(run: Run, placement: Placements) -> Placements:
    """Moves each event of a batch of one to its best slot, until no move helps. Rules count before scores."""
    k, slots = run.problem.k, np.arange(run.problem.n + run.problem.k)
    event, settled, best = 0, 0, (np.inf, 0.0)
    while settled < k:
        moved = placement.take(0).without(event).inserted(event, slots)
        scores, broken = run.evaluate(moved)
        slot = int(np.lexsort((-scores, broken))[0])
        if (broken[slot], -scores[slot]) < best:
            placement, best, settled = moved.take([slot]), (broken[slot], -scores[slot]), 0
        event, settled = (event + 1) % k, settled + 1
    return placement


def offer_neighbours(run: Run) -> None:
    """Finds alternatives for a search that sought only the best: each one kept has its events moved in turn."""
    tried: set[bytes] = set()
    while run.top > 1 and len(tried) < _MOST_EXPANDED:
        pool = map(run.pool[0].take, range(len(run.pool[1])))
        placement = next((one for one in pool if np.array(one).tobytes() not in tried), None)
        if placement is None:
            return
        tried.add(np.array(placement).tobytes())
        for event in range(run.problem.k):
            scores, valid = _at_each_slot(run.problem, placement, event)
            slots = np.flatnonzero(valid & (scores > run.least_kept))
            slots = slots[np.argsort(-scores[slots], kind="stable")[: run.top]]
            run.evaluate(placement.without(event).inserted(event, slots))
            run.check()


def _at_each_slot(problem: Problem, placement: Placements, event: int) -> tuple[Floats, Bools]:
    """The score, and whether it is valid, of one complete placement with `event` moved to each slot."""
    fitness, rest, moved = problem.fitness, placement.without(event), np.array([event])
    if isinstance(fitness, Additive):
        scores = fitness.exact_totals(rest.take(None)) + fitness.changes(rest, moved)[0]
    else:
        scores = fitness.totals(rest.inserted(event, np.arange(problem.n + problem.k)))
    return scores, problem.tables.valid_with(rest, event)
