"""An additive problem as costs to minimise, with the rules on links and gaps folded in."""

import numpy as np

from placeopt.optimizer.arrays import Floats, Ints
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.problem import Problem


def plain_costs(problem: Problem) -> Blocks:
    """Minus the scores; infinite where a rule forbids, and for an event after itself."""
    assert isinstance(problem.fitness, Additive)
    costs = Blocks(*(-block for block in problem.fitness.arrays))
    np.fill_diagonal(costs.between, np.inf)
    if problem.tables.any:
        for block, breaches in zip(costs.arrays, problem.tables.breaches.arrays, strict=True):
            np.copyto(block, np.inf, where=breaches.view(bool))
    return costs


class Costs(Blocks):
    """`plain_costs`, less what every placement pays anyway. All are zero or more, whatever offsets the scores had.

    Each event has one link in and one out, and each new event one gap, so lowering all the choices for any of those by
    the same amount changes no comparison. The rules must not be `impossible`.
    """

    ceiling: float
    """The score of a placement that costs nothing, and so an upper bound."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(*plain_costs(problem).arrays)
        empty, enter, leave, between, gap = self.arrays
        for block in (enter, leave):
            np.copyto(block, np.inf, where=~problem.tables.allowed)
        # Scores for coming last may be on another scale than the links, so they have no say in the first step.
        sides = np.minimum(enter.min(axis=0), np.append(empty[:-1], np.inf))
        events = np.minimum(between.min(axis=1), leave[:, :-1].min(axis=1, initial=np.inf))
        outs = _typical_where_infinite(np.concatenate((sides, events)))
        paid = _lower(enter.T, empty[:, None], by=outs[: self.n + 1]) + _lower(between, leave, by=outs[self.n + 1 :])
        paid += _lower(between.T, enter) + _lower(leave.T, empty[:, None])
        paid += _lower(between, leave) + _lower(enter.T, empty[:, None]) + _lower(gap)
        self.ceiling = 0 - paid

    def score(self, cost: float) -> float:
        """The score of a placement with this cost."""
        return self.ceiling - cost

    def of(self, placement: Placements) -> float:
        """The cost of a batch of one."""
        return float(self.exact_totals(placement)[0])

    def most(self) -> float:
        """No valid placement costs more."""
        empty, *others = (np.where(block < np.inf, block, 0) for block in self.arrays)
        return float(empty.sum() + sum(block.max(axis=1).sum() for block in others))


def closest(costs: Blocks) -> Ints:
    """(k, k): for each event, itself and then the others by how cheaply they could be its neighbours."""
    visiting = costs.gap[:, costs.gap.argmin(axis=1)]
    distance = costs.between + costs.between.T + np.minimum(visiting, visiting.T)
    np.fill_diagonal(distance, -np.inf)
    return np.argsort(distance, axis=1, kind="stable")


def _lower(*blocks: Floats, by: Floats | None = None) -> float:
    """Lowers each row of the blocks, taken side by side, by its least entry. Returns the sum of those."""
    least = np.min([block.min(axis=1) for block in blocks], axis=0) if by is None else by
    for block in blocks:
        block -= least[:, None]
    return float(least.sum())


def _typical_where_infinite(values: Floats) -> Floats:
    finite = np.isfinite(values)
    return np.where(finite, values, np.median(values[finite]) if finite.any() else 0)
