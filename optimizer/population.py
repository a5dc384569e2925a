"""What `ga` and `pso` share: scoring a generation, polishing, starting afresh and stopping."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from placeopt.optimizer.arrays import Floats
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.keys import Keys, encode
from placeopt.optimizer.params import Settings, setting
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import local

_POLISH_EVERY, _POLISH_ROUNDS = 10, 30
_REMEMBERED = 4_000_000
"""About the most keys that are kept with their placements' scores."""
_WORK = 60_000_000
"""About the most events that are scored without a time limit."""
_OVERHEAD = 30
"""Handling an individual costs about as much as scoring so many events."""


@dataclass(frozen=True)
class PopulationParams(Settings):
    """Each default of None grows with the problem."""

    population: int | None = setting(None, least=2, most=10_000)
    """Individuals or particles."""
    generations: int | None = setting(None, least=1)
    """The most in all."""
    stall: int | None = setting(None, least=1)
    """After so many generations that improve nothing, the search starts afresh."""
    patience: int | None = setting(None, least=0)
    """It ends after so many fresh starts in a row that improve nothing."""
    polish: bool = False
    """Whether local search improves the best of every tenth generation."""


class Judge:
    """Scores whole generations, and counts those that improve nothing."""

    def __init__(self, run: Run, polish: bool) -> None:
        self.run, self.keys = run, Keys(run)
        self._polish, self._polished = polish, np.zeros(0)
        self._known: dict[bytes, tuple[float, float]] = {}
        self.restart()

    def restart(self) -> None:
        self.idle, self._generation, self._best = 0, 0, [math.inf]

    def __call__(self, keys: Floats) -> tuple[Floats, Floats]:
        """The keys as repaired, and (m, 2) faults to minimise in turn: rules broken, and minus the score."""
        placements = self.keys.decode(keys)
        keys = encode(placements)
        faults = self._faults(placements, keys)
        best = np.lexsort(faults.T[::-1])[:1]
        if self._polish and self._generation % _POLISH_EVERY == 0 and not np.array_equal(keys[best], self._polished):
            polished = local.polish(self.run, placements.take(best), _POLISH_ROUNDS)
            keys[best] = self._polished = encode(polished)
            faults[best] = self._faults(polished, self._polished)
        least = faults[best[0]].tolist()
        self.idle = 0 if least < self._best else self.idle + 1
        self._generation, self._best = self._generation + 1, min(least, self._best)
        return keys, faults

    def _faults(self, placements: Placements, keys: Floats) -> Floats:
        if isinstance(self.run.problem.fitness, Additive):  # quicker to score than to look up
            scores, broken = self.run.evaluate(placements)
            return np.column_stack((broken, -scores))
        if len(self._known) * (keys.shape[1] + 20) > _REMEMBERED:
            self._known.clear()
        names = [row.tobytes() for row in keys]
        if new := {name: row for row, name in enumerate(names) if name not in self._known}:
            scores, broken = self.run.evaluate(placements.take(list(new.values())))
            self._known.update(zip(new, zip(broken.tolist(), (-scores).tolist(), strict=True), strict=True))
        self.run.check()
        return np.array([self._known[name] for name in names])


def evolve(run: Run, params: PopulationParams, method: Callable[[Judge, Floats], Iterator[None]]) -> None:
    """Runs `method`, which takes random keys and yields after each generation, from one fresh start after another."""
    n, k, additive = run.problem.n, run.problem.k, isinstance(run.problem.fitness, Additive)
    moves = k * (n + k)
    size = params.population or min(16 + moves, 100)
    # An additive polish leaves little for the generations after it to find.
    stall = params.stall or 2 + min(6 * moves // size, 2 * _POLISH_EVERY if params.polish and additive else 150)
    patience = params.patience if params.patience is not None else k * k if run.timed else min(k + 1, 6)
    work = size * (_OVERHEAD + (k if additive else n + k))
    left = params.generations or (math.inf if run.timed else _WORK // work + 1)
    judge, idle = Judge(run, params.polish), -1
    while idle < patience and left:
        keys, score = judge.keys.random(size), run.score
        if run.start is not None and idle < 0:
            keys[:1] = encode(run.start)
        judge.restart()
        for _ in method(judge, keys):
            left -= 1
            if not left or judge.idle >= stall:
                break
        idle = 0 if run.score > score else idle + 1
