"""Set partitioning over one chain for each gap, by column generation and branching."""

import math
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

import numpy as np

from placeopt.optimizer.annealing import Annealer
from placeopt.optimizer.arrays import Floats
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.moves import offer_neighbours
from placeopt.optimizer.params import Settings, setting
from placeopt.optimizer.partition.branches import Decisions, Flows, Split, permitted
from placeopt.optimizer.partition.master import Relaxed
from placeopt.optimizer.partition.relaxation import Relaxation
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import local

_TOLERANCE = 1e-7
"""A proof leaves room for this much, where an event costs about 1."""
CAND = 4
ROUNDS = 10
HEAT = 0.3
ANN = 3


@dataclass(frozen=True)
class Params(Settings):
    effort: float | None = setting(None, least=0)
    """The budget of work, in units of about a second. By default 10, or under a time limit no end."""
    memory: int = setting(20, least=1, most=62)
    """The most events that a path may remember. More gives tighter bounds, more slowly."""


def search(run: Run, params: Params) -> None:
    run.tighten(run.costs.ceiling)
    annealer = local.improve(run, local.Params(annealings=ANN))
    effort = params.effort if params.effort is not None else math.inf if run.timed else 10
    if run.best is None:
        _Tree(run, annealer, params.memory).explore(1e9 * effort)
    if run.best is not None and run.costs.of(run.best) <= 0:
        run.prove()
    elif run.best is not None:
        _Tree(run, annealer, params.memory).explore(1e9 * effort)
    offer_neighbours(run)


class _Tree:
    """Best-first branching. Until a valid placement is known it seeks only that, and everything valid is free."""

    def __init__(self, run: Run, annealer: Annealer, memory: int) -> None:
        self.run, self.annealer, k = run, annealer, run.problem.k
        known = run.costs.of(run.best) if run.best else None
        self.unit = known and known / k
        # No cost is negative, so whatever costs more than a whole placement is of no use.
        empty, *others = (
            np.where(block <= known, block * (k / known), np.inf) if known else np.where(block < np.inf, 0, block)
            for block in run.costs.arrays
        )
        self.relaxation = Relaxation(run, Blocks(np.minimum(empty, 2 * k), *others), memory)
        prices = self.relaxation.include(run.best) if run.best else np.zeros(k)
        self.waiting: list[tuple[float, int, Decisions, Floats]] = [(0.0, 0, (), prices)]
        self.unsettled = math.inf
        """The least bound of the branches that could be neither closed nor split."""
        self.nodes = 0

    @property
    def cutoff(self) -> float:
        """A branch with this bound holds nothing worth finding."""
        if self.unit is None:
            return -math.inf if self.run.best else 1e-3
        assert self.run.best
        return self.run.costs.of(self.run.best) / self.unit - _TOLERANCE

    def explore(self, budget: float) -> None:
        ticket = count(-1, -1)  # of equal bounds the newest goes first, which dives
        while self.waiting and self.waiting[0][0] < self.cutoff and self.relaxation.work < budget:
            bound, _, decisions, prices = heappop(self.waiting)
            self.nodes += 1
            bound, solution = self._bound(bound, decisions, prices, budget)
            children = self._children(decisions, solution) if solution and bound < self.cutoff else []
            for child in children:
                heappush(self.waiting, (bound, next(ticket), child, solution.event_duals))
            if not children:
                self.unsettled = min(self.unsettled, bound)
            self._publish(math.inf)
        self.run.stats = (self.nodes, len(self.relaxation.master.columns), self.relaxation.work / 1e9, self.unsettled < self.cutoff)

    def _publish(self, current: float) -> None:
        bound = min(current, self.unsettled, self.waiting[0][0] if self.waiting else math.inf)
        if bound >= self.cutoff > -math.inf:
            self.run.prove()
        elif self.unit:
            self.run.tighten(self.run.costs.score(bound * self.unit))

    def _bound(self, bound: float, decisions: Decisions, prices: Floats, budget: float) -> tuple[float, Relaxed | None]:
        allowed, links = permitted(self.run.problem.tables, decisions)
        if not allowed.any(axis=1).all():
            return math.inf, None
        cutoff, solution = self.cutoff, None
        for found, solution in self.relaxation.bounds(allowed, links, prices, cutoff):  # noqa: B007
            if found > bound:
                self._publish(bound := found)
            if bound >= cutoff or self.relaxation.work >= budget:
                return bound, None
        return bound, solution

    def _children(self, decisions: Decisions, solution: Relaxed) -> list[Decisions]:
        """Searches near the solution, then splits the branch."""
        problem, master = self.run.problem, self.relaxation.master
        values = np.pad(solution.values, (0, len(master.columns) - len(solution.values)))
        flows = Flows(problem.n, problem.k, master.links, values)
        self.run.offer(rounded := flows.rounded())
        if solution.cost < self.cutoff:
            self.annealer.improve(rounded, ROUNDS * problem.k, HEAT)
            self.relaxation.work += 3000 * ROUNDS * problem.k
        splits = [] if solution.boxed or solution.cost >= self.cutoff else flows.splits(problem.tables, CAND)
        if not splits:
            return []
        split = max(splits, key=lambda split: self._promise(decisions, split, solution)) if CAND > 1 else splits[0]
        return [(*decisions, (split, holds)) for holds in (False, True)]

    def _promise(self, decisions: Decisions, split: Split, solution: Relaxed) -> float:
        """How much both sides of a split would rise if there were no columns but the present ones."""
        promise = 1.0
        for holds in (False, True):
            self.relaxation.restrict(*permitted(self.run.problem.tables, (*decisions, (split, holds))))
            side = self.relaxation.solve()
            promise *= min(side.cost if side else 0, self.cutoff) - solution.cost + 1e-4
        return promise
