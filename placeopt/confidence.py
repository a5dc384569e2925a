"""How likely each gap is to be the right one."""

import numpy as np

from placeopt.optimizer import Additive, Problem
from placeopt.optimizer.arrays import Floats


def gap_probabilities(problem: Problem, relocations: Floats, temperature: float) -> Floats:
    """(k, n+1), from each event's scores with the others in place and, for an additive fitness, without them.

    The first view alone is too sure of events that follow each other: neither moves well without the other, but both
    might. The second ignores what the other events reveal. For one event they are the same.
    """
    fitness, views = problem.fitness, [relocations]
    if isinstance(fitness, Additive):
        alone = fitness.enter + fitness.leave + fitness.gap - fitness.empty
        views.append(np.where(problem.tables.allowed if problem.k > 1 else np.isfinite(relocations), alone, -np.inf))
    weights = np.exp([(view - view.max(axis=1, keepdims=True)) / temperature for view in views])
    probabilities: Floats = (weights / weights.sum(axis=2, keepdims=True)).mean(axis=0)
    return probabilities
