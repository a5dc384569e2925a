"""Moving one new event while the others stay."""

from collections.abc import Sequence

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.problem import Problem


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


def _at_each_slot(problem: Problem, placement: Placements, event: int) -> tuple[Floats, Bools]:
    """The score, and whether it is valid, of one complete placement with `event` moved to each slot."""
    fitness, rest, moved = problem.fitness, placement.without(event), np.array([event])
    if isinstance(fitness, Additive):
        scores = fitness.exact_totals(rest.take(None)) + fitness.changes(rest, moved)[0]
    else:
        scores = fitness.totals(rest.inserted(event, np.arange(problem.n + problem.k)))
    return scores, problem.tables.valid_with(rest, event)
