"""One event at a time, each where it scores best among those already placed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from placeopt.optimizer.arrays import Floats, Ints
from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.params import Settings
from placeopt.optimizer.placements import NOTHING_PLACED, Placements
from placeopt.optimizer.run import Run


@dataclass(frozen=True)
class Params(Settings):
    order: Literal["given", "fit", "regret"] = "given"
    """Which event goes next: as numbered, the best fitting, or the one that loses most by missing its best slot."""
    priority: tuple[float, ...] | None = None
    """For "fit": a number for each new event, highest first. Without it, each event's best score on its own."""


def search(run: Run, params: Params) -> None:
    run.evaluate(construct(run, params))


def construct(run: Run, params: Params) -> Placements:
    """A complete placement, as a batch of one. It breaks rules if there was no other way."""
    placement, waiting = NOTHING_PLACED, _queue(run, params)
    while len(waiting):
        # Short of time, a quick complete answer is worth more than a careful half of one.
        careful = params.order == "regret" and run.remaining > 0
        scores = _scores(run, placement, waiting, len(waiting) if careful else 1)
        chosen = 0
        if len(scores) > 1 and scores.shape[1] > 1:
            second, best = np.partition(scores, -2, axis=1)[:, -2:].T
            chosen = int((best - second).argmax())
        placement = placement.inserted(waiting[chosen], scores[chosen].argmax(keepdims=True)).take(0)
        waiting = np.delete(waiting, chosen)
    return placement.take(None)


def _queue(run: Run, params: Params) -> Ints:
    events = np.arange(run.problem.k)
    if params.order != "fit":
        return events
    if params.priority is None:
        return np.argsort(-_scores(run, NOTHING_PLACED, events, len(events)).max(axis=1), kind="stable")
    if len(params.priority) != len(events):
        raise PlaceoptError(f"priority needs a number for each of {len(events)} events, not {len(params.priority)}")
    return np.argsort(-np.array(params.priority), kind="stable")


def _scores(run: Run, placement: Placements, waiting: Ints, count: int) -> Floats:
    """The first `count` waiting events at each slot; minus infinity where another slot breaks fewer rules."""
    fitness, events = run.problem.fitness, waiting[:count]
    if isinstance(fitness, Additive):
        scores = fitness.changes(placement, events)
        run.evaluations += scores.size
    else:
        scores = np.array([_completed(run, placement, event, waiting[waiting != event]) for event in events])
    if run.problem.tables.any:
        broken = run.problem.tables.broken_by(placement, events)
        scores[broken > broken.min(axis=1, keepdims=True)] = -np.inf
    return scores


def _completed(run: Run, placement: Placements, event: int, others: Ints) -> Floats:
    """A whole-sequence fitness takes only complete orders, so the other waiting events stand at the end."""
    n = run.problem.n
    events, gaps = placement.inserted(event, np.arange(n + len(placement.events) + 1))
    parked = np.tile(others, (len(events), 1))
    return run.evaluate(Placements(np.hstack((events, parked)), np.hstack((gaps, np.full_like(parked, n)))))[0]
