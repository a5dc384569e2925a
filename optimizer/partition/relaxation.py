"""Column generation, and the bound that it gives.

For any price on each event, the prices' sum plus each gap's cheapest choice at those prices is a lower bound on the
cost. So the bound rests on the pricing alone: the linear programme only suggests good prices.
"""

from collections.abc import Generator, Iterator

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.costs import closest
from placeopt.optimizer.partition.branches import Flows
from placeopt.optimizer.partition.master import USED, Column, Master, Relaxed
from placeopt.optimizer.partition.memories import Memories
from placeopt.optimizer.partition.pricer import Priced, Pricer
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run

_RADIUS, _WIDENING = 0.05, 2
"""The box around the duals, where an event costs about 1."""


class Relaxation:
    """The columns and memories that all branches share."""

    def __init__(self, run: Run, costs: Blocks, memory: int) -> None:
        self._run, self._costs = run, costs
        self._memories = Memories(closest(costs), run.problem.tables.before, memory)
        self.master = Master(costs)
        self.work = 0
        """Steps taken, each of about a nanosecond."""

    def include(self, placement: Placements) -> Floats:
        """Adds the chains of a batch of one. Returns prices that share each chain's cost among its events."""
        events, gaps = placement.take(0)
        costs = np.bincount(gaps, self._costs.shares(placement)[0])[gaps] / np.bincount(gaps)[gaps]
        for gap in np.unique(gaps).tolist():
            self.master.add((gap, tuple(events[gaps == gap].tolist())))
        return np.asarray(costs[events.argsort()])

    def include_singles(self) -> Floats:
        """Adds each event alone in a few gaps, spread out. Prices then rise only for events that are hard to place."""
        costs = self._costs
        for event, alone in enumerate(costs.enter + costs.leave + costs.gap):
            gaps = np.flatnonzero(alone < np.inf)
            for gap in np.roll(gaps, -event * len(gaps) // costs.k)[:3].tolist():
                self.master.add((gap, (event,)))
        return np.zeros(costs.k)

    def bounds(self, allowed: Bools, links: Bools, prices: Floats, cutoff: float) -> Iterator[tuple[float, Relaxed]]:
        """A bound and a solution for each round in one branch, until the solution is the best there is."""
        pricer = Pricer(self._run, self._costs, self._memories, allowed, links)
        radius, lively = _RADIUS, np.zeros(0, dtype=np.int64)
        self.master.restrict(allowed, links)
        self.master.box(prices, radius)
        while solution := self._solve():
            # Most rounds need only the gaps that are in use or that lately had something to offer.
            if len(lively) and self._add(self._search(pricer, solution, lively, thorough=False).paths):
                yield -np.inf, solution
                continue
            settled = not solution.boxed or solution.cost >= cutoff
            if added := (yield from self._all_gaps(pricer, solution, settled)):
                used = [self.master.columns[index][0] for index in np.flatnonzero(solution.values > USED)]
                lively = np.unique(added + used)
            elif settled:
                if not self._cut(solution):
                    return
                self.master.box(solution.event_duals, radius)
            else:
                radius *= _WIDENING
                self.master.box(solution.event_duals, radius)

    def _solve(self) -> Relaxed | None:
        self.work += 100_000 + 100 * self.master.links.shape[1]
        solution = self.master.solve(self._run.remaining)
        self._run.check()
        return solution

    def flows(self, solution: Relaxed) -> Flows:
        return Flows(self._costs.n, self._costs.k, self.master.links, solution.values)

    def _cut(self, solution: Relaxed) -> int:
        tables = self._run.problem.tables
        return len(tables.pairs) and sum(map(self.master.cut, self.flows(solution).cuts(tables)))

    def _all_gaps(
        self, pricer: Pricer, solution: Relaxed, settled: bool
    ) -> Generator[tuple[float, Relaxed], None, list[int]]:
        """Yields ever better bounds at one solution's prices, and returns the gaps in which it added columns."""
        quick = self._search(pricer, solution, np.arange(self._costs.n + 1), thorough=False)
        floors, gaps, added = quick.floors, np.flatnonzero(quick.lost), self._add(quick.paths)
        yield solution.event_duals.sum() + floors.sum(), solution
        while len(gaps) and not added:
            priced = self._search(pricer, solution, gaps, thorough=True)
            floors[gaps] = np.maximum(floors[gaps], priced.floors)
            yield solution.event_duals.sum() + floors.sum(), solution
            # A path with a cycle would weaken the programme, so it is taken only if the memories cannot bar it. They
            # learn only at settled prices, as others would fill them with cycles that never matter.
            faults = {column: fault for column in priced.paths if (fault := self._memories.fault(column[1]))}
            cheapest = {gap: fault for (gap, _), fault in reversed(faults.items())}
            learnt = settled and sum(map(self._memories.learn, cheapest.values()))
            added = self._add([path for path in priced.paths if path not in faults or (settled and not learnt)])
            gaps = np.array(list(cheapest) if learnt else [], dtype=np.int64)
        return added

    def _search(self, pricer: Pricer, solution: Relaxed, gaps: Ints, thorough: bool) -> Priced:
        priced = pricer.search(solution, gaps, thorough)
        self.work += priced.work
        return priced

    def _add(self, columns: list[Column]) -> list[int]:
        return [column[0] for column in columns if self.master.add(column)]
