"""What every strategy shares: the clock, the best placements so far and the bound. Fresh for each solve."""

import math
from collections.abc import Callable
from functools import cached_property
from time import perf_counter

import numpy as np

from placeopt.optimizer.arrays import Floats, Ints
from placeopt.optimizer.costs import Costs
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.problem import Problem
from placeopt.optimizer.solution import Progress

_REPORT_EVERY = 0.1
_SLICE_CELLS = 1 << 20
_SORTED_CELLS = 50_000


class TimeUp(Exception):
    """Unwinds a strategy at its time limit, as KeyboardInterrupt does on Ctrl-C. Only `optimize` catches it."""


class Run:
    """A strategy returns nothing: it hands placements to `evaluate`, and what it has proved to `tighten` or `prove`."""

    def __init__(
        self,
        problem: Problem,
        strategy: str,
        time_limit: float = math.inf,
        seed: int = 0,
        top: int = 1,
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        self.problem, self.strategy, self.time_limit, self.seed, self.top = problem, strategy, time_limit, seed, top
        self.start: Placements | None = None
        """The caller's warm start, as a batch of one. It may break rules."""
        nothing = np.zeros((0, problem.k), dtype=np.int64)
        self.pool: tuple[Placements, Floats] = Placements(nothing, nothing), np.zeros(0)
        """The best `top` valid placements so far, best first, and their scores. Of equals, the earlier stays."""
        self.bound = math.inf
        self.proved = False
        self.evaluations = 0
        """Counted by `evaluate`. A strategy that scores placements by itself adds to it."""
        self._progress = progress
        self._started = self._reported = perf_counter()
        self._rate = 0.0

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @cached_property
    def costs(self) -> Costs:
        """For an additive fitness only."""
        return Costs(self.problem)

    @property
    def best(self) -> Placements | None:
        """The best valid placement so far, as a batch of one."""
        return self.pool[0].take(slice(1)) if len(self.pool[1]) else None

    @property
    def score(self) -> float:
        """The best score so far, or minus infinity."""
        return float(self.pool[1][0]) if len(self.pool[1]) else -math.inf

    @property
    def least_kept(self) -> float:
        """The score that a placement must beat to enter the pool."""
        return float(self.pool[1][-1]) if len(self.pool[1]) == self.top else -math.inf

    @property
    def timed(self) -> bool:
        return self.time_limit < math.inf

    @property
    def elapsed(self) -> float:
        return perf_counter() - self._started

    @property
    def remaining(self) -> float:
        """Seconds until the time limit, which is infinite if there is none."""
        return self.time_limit - self.elapsed

    def check(self) -> None:
        """Raises `TimeUp` at the time limit. Call this, or `evaluate`, every few milliseconds."""
        if self.remaining <= 0:
            raise TimeUp
        if perf_counter() > self._reported + _REPORT_EVERY:
            self.report()

    def ranked(self, table: Floats) -> Ints:
        """Each row's columns from least to greatest, with a look at the clock every so often."""
        ranks = np.empty(table.shape, dtype=np.int64)
        step = _SORTED_CELLS // table.shape[1] + 1
        for row in range(0, len(table), step):
            ranks[row : row + step] = table[row : row + step].argsort(axis=1, kind="stable")
            self.check()
        return ranks

    def report(self) -> None:
        if self._progress is not None:
            score, bound = (value if math.isfinite(value) else None for value in (self.score, self.bound))
            self._progress(Progress(score, bound, self.evaluations, self.elapsed))
        self._reported = perf_counter()

    def evaluate(self, placements: Placements) -> tuple[Floats, Ints]:
        """Each placement's score, and how often it breaks a rule. Keeps the best valid ones, then calls `check`."""
        size = len(placements.events)
        scores, broken = np.empty(size), np.empty(size, dtype=np.int64)
        done = 0
        while done < size:
            rows = slice(done, done + self._rows())
            began = perf_counter()
            scores[rows], broken[rows] = self.offer(placements.take(rows))
            done = min(rows.stop, size)
            self._rate = (done - rows.start) / max(perf_counter() - began, 1e-9)
            self.check()
        return scores, broken

    def _rows(self) -> int:
        """A caller's function may be slow, so under a time limit it gets only what it can score in a moment."""
        if isinstance(self.problem.fitness, Additive):
            return _SLICE_CELLS // (8 * self.problem.k + 1)
        most = _SLICE_CELLS // (self.problem.n + self.problem.k + 1)
        return int(min(self._rate * (0.01 + 0.03 * self.time_limit) + 1, most)) if self.timed else most

    def offer(self, placements: Placements) -> tuple[Floats, Ints]:
        """`evaluate` for a small batch, without a look at the clock: for last results, on the way out."""
        scores, broken = self.problem.fitness.totals(placements), self.problem.tables.broken(placements)
        self.evaluations += len(scores)
        entering = np.flatnonzero((scores > self.least_kept) & (broken == 0))
        if len(entering):
            self._keep(placements.take(entering), scores[entering])
        return scores, broken

    def _keep(self, placements: Placements, scores: Floats) -> None:
        (old, old_scores), previous = self.pool, self.score
        events, gaps = np.concatenate((old.events, placements.events)), np.concatenate((old.gaps, placements.gaps))
        scores = np.concatenate((old_scores, scores))
        distinct: dict[bytes, int] = {}
        for row in np.argsort(-scores, kind="stable").tolist():
            distinct.setdefault(events[row].tobytes() + gaps[row].tobytes(), row)
            if len(distinct) == self.top:
                break
        rows = np.array(list(distinct.values()))
        self.pool = Placements(events[rows], gaps[rows]), scores[rows]  # one assignment, which Ctrl-C cannot split
        if self.score > previous:
            self.report()

    def tighten(self, bound: float) -> None:
        """Records that no valid placement scores more than `bound`, apart from those already evaluated."""
        self.bound = min(self.bound, max(float(bound), self.score))
        self.proved = self.proved or self.bound <= self.score

    def prove(self) -> None:
        """Records that the best placement evaluated is optimal or, if none was valid, that none exists."""
        self.tighten(-math.inf)
