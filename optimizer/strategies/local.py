"""Ruin and recreate: anneals from the best placement so far, again and again, each time for longer."""

from dataclasses import dataclass

import numpy as np

from placeopt.optimizer.annealing import Annealer
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.loading import load
from placeopt.optimizer.moves import descend, offer_neighbours
from placeopt.optimizer.params import Settings, setting
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import greedy


@dataclass(frozen=True)
class Params(Settings):
    rounds: int = setting(25, least=1, most=1_000_000)
    """Rounds for each new event in the first annealing."""
    annealings: int | None = setting(None, least=1)
    """How many to run. By default 12, or under a time limit as many as fit."""
    patience: int = setting(10, least=1)
    """It ends early after so many annealings in a row that improve nothing."""
    heat: float = setting(1.0, least=0)
    """The first temperature, as a share of a small worsening."""


def search(run: Run, params: Params) -> None:
    annealer, idle = begin(run, params.rounds, params.heat), 0
    for _ in range(params.annealings or (1000 if run.timed else 12)):
        score = run.score
        annealer.again()
        idle = 0 if run.score > score else idle + 1
        if idle == params.patience:
            break
    offer_neighbours(run)


def begin(run: Run, rounds: int = Params.rounds, heat: float = Params.heat) -> Annealer:
    """Finds a first placement without the kernel, which may not be ready before the time is up."""
    start = greedy.construct(run, greedy.Params())
    run.evaluate(start)
    if not load(run, "kernels.ruin", until=0.7 * run.time_limit):
        start = descend(run, start)
    return Annealer(run, run.start or start, rounds, heat)


def polish(run: Run, placements: Placements, rounds: int = 5) -> Placements:
    """Each of a batch after a short descent, which also mends broken rules where it can.

    For an additive fitness that is `rounds` of ruin and recreate for each new event; for any other, single events move
    while that helps.
    """
    starts = [placements.take([row]) for row in range(len(placements.events))]
    if isinstance(run.problem.fitness, Additive):
        annealer = Annealer(run, placements)
        polished = [[*annealer.anneal(start, rounds * run.problem.k, 0)][-1] for start in starts]
    else:
        polished = [descend(run, start) for start in starts]
    return Placements(*np.concatenate(polished, axis=1)) if polished else placements
