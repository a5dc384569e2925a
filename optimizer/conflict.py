"""Explains an infeasible problem by a small set of its rules."""

import numpy as np

from placeopt.optimizer.arrays import Ints
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.problem import Problem
from placeopt.optimizer.rules import Rule
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies.auto import find_valid

_BUDGET = 300_000_000
"""Steps for the whole explanation: a few seconds."""
_SEARCH = 3_000_000
"""Counted for each subset of the rules that takes a search of its own."""


class Conflict:
    """Drops ever smaller blocks of rules for as long as the rest provably cannot hold.

    So `rules` are in conflict whenever this is stopped. If it ends within its budget, none of them can be spared.
    """

    def __init__(self, run: Run) -> None:
        self._run, self._spent, problem = run, 0, run.problem
        self._fitness = Additive.zero(problem.n, problem.k)
        self._ends = np.cumsum([problem.k, len(problem.forbidden), len(problem.precedes)])
        self._kept: Ints = np.arange(problem.k * (problem.allowed is None), self._ends[-1])
        """Indices into: each new event's allowed gaps, then `forbidden`, then `precedes`."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(self._with(self._kept).rules)

    def shrink(self) -> None:
        if self._run.problem.tables.impossible:
            self._drop(searching=False)
        self._drop(searching=True)

    def _drop(self, searching: bool) -> None:
        size = len(self._kept)
        while size > 1:
            size, start = (min(size, len(self._kept)) + 1) // 2, 0
            while start < len(self._kept) and self._spent < _BUDGET:
                self._run.check()
                rest = np.delete(self._kept, slice(start, start + size))
                if self._cannot_hold(self._with(rest), searching):
                    self._kept = rest
                else:
                    start += size

    def _with(self, kept: Ints) -> Problem:
        problem = self._run.problem
        limited, forbidden, precedes = np.split(kept, np.searchsorted(kept, self._ends[:2]))
        allowed = np.ones((problem.k, problem.n + 1), dtype=bool)
        if problem.allowed is not None:
            allowed[limited] = problem.allowed[limited]
        self._spent += 10_000 + allowed.size // 4 + 10 * len(forbidden) + 500 * len(precedes)
        pairs = problem.forbidden[forbidden - self._ends[0]], problem.precedes[precedes - self._ends[1]]
        return Problem(self._fitness, allowed, *pairs)

    def _cannot_hold(self, problem: Problem, searching: bool) -> bool:
        if problem.tables.impossible or not searching or not problem.k:
            return problem.tables.impossible
        trial = find_valid(problem, self._run.remaining, work=0.1)
        self._spent += 10_000 * problem.k + 2 * trial.evaluations + _SEARCH * (trial.strategy == "columns")
        return trial.proved and trial.best is None
