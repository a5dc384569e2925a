"""Best-first branching on top of column generation."""

import math
from heapq import heappop, heappush
from itertools import count

import numpy as np

from placeopt.optimizer.annealing import Annealer
from placeopt.optimizer.arrays import Floats
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.partition.branches import Decisions, permitted
from placeopt.optimizer.partition.master import Relaxed
from placeopt.optimizer.partition.relaxation import Relaxation
from placeopt.optimizer.run import Run

_TOLERANCE = 1e-7
"""A proof leaves room for this much, where an event costs about 1."""
_ROUNDS, _HEAT = 10, 0.3
"""The annealing from each branch's rounded solution."""
_STEPS_PER_ROUND = 300
"""For each event. So much bounding earns a round of annealing, which then has about a fifth of the time."""


class Tree:
    """Until a valid placement is known a tree seeks only that, and whatever is valid costs nothing."""

    def __init__(self, run: Run, annealer: Annealer, memory: int) -> None:
        self.run, self.annealer, k = run, annealer, run.problem.k
        known = run.costs.of(run.best) if run.best else 0
        self.unit = known / k
        # No cost is negative, so whatever costs more than a whole placement is of no use.
        empty, *others = (
            np.where(block <= known, block / self.unit, np.inf) if known else np.where(block < np.inf, 0, block)
            for block in run.costs.arrays
        )
        self.relaxation = Relaxation(run, Blocks(np.minimum(empty, 2 * k), *others), memory)
        prices = self.relaxation.include(run.best) if run.best else self.relaxation.include_singles()
        self.waiting: list[tuple[float, int, Decisions, Floats]] = [(0.0, 0, (), prices)]
        self.unsettled = math.inf
        """The least bound of the branches that could be neither closed nor split."""

    @property
    def cutoff(self) -> float:
        """A branch with this bound holds nothing worth finding."""
        if self.run.best is None:
            return 1e-3
        return self.run.costs.of(self.run.best) / self.unit - _TOLERANCE if self.unit else -math.inf

    def explore(self, budget: float) -> None:
        ticket = count(-1, -1)  # of equal bounds the newest goes first, which dives
        while self.waiting and self.waiting[0][0] < self.cutoff and self.relaxation.work < budget:
            bound, _, decisions, prices = heappop(self.waiting)
            bound, solution = self._bound(bound, decisions, prices, budget)
            children = None
            if solution:
                children = self._children(decisions, solution)
                for child in children or ():
                    heappush(self.waiting, (bound, next(ticket), child, solution.event_duals))
            if children is None:
                self.unsettled = min(self.unsettled, bound)
            self._publish(math.inf)

    def _publish(self, current: float) -> None:
        bound = min(current, self.unsettled, self.waiting[0][0] if self.waiting else math.inf)
        if bound >= self.cutoff > -math.inf:
            self.run.prove()
        elif self.unit:
            self.run.tighten(self.run.costs.score(bound * self.unit))

    def _bound(self, bound: float, decisions: Decisions, prices: Floats, budget: float) -> tuple[float, Relaxed | None]:
        """A branch's bound, and its solution if it must be split."""
        allowed, links = permitted(self.run.problem.tables, decisions)
        if not allowed.any(axis=1).all():
            return math.inf, None
        cutoff, last = self.cutoff, None
        for found, solution in self.relaxation.bounds(allowed, links, prices, cutoff):
            if self.relaxation.work > _STEPS_PER_ROUND * self.run.problem.k * self.annealer.rounds:
                self.annealer.again()
                cutoff = self.cutoff
            if found > bound:
                self._publish(bound := found)
            if bound >= cutoff or self.relaxation.work >= budget:
                return bound, None
            last = solution
        return bound, last

    def _children(self, decisions: Decisions, solution: Relaxed) -> list[Decisions] | None:
        """Searches near the solution, then splits the branch. None if that cannot be done."""
        problem = self.run.problem
        flows = self.relaxation.flows(solution)
        self.run.offer(rounded := flows.rounded())
        if solution.cost < self.cutoff:
            self.annealer.improve(rounded, _ROUNDS * problem.k, _HEAT)
        if solution.boxed:
            return None
        return flows.children(problem.tables, decisions)
