"""What an evaluator is."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from placeopt.optimizer import Fitness, PlaceoptError
from placeopt.optimizer.arrays import Floats, as_array


@runtime_checkable
class Evaluator(Protocol):
    """Turns a script and new events into numbers. One object may be called from several threads at once."""

    @property
    def threshold(self) -> float:
        """The least fit that the filter keeps, unless the caller names another."""

    def fits(self, script: Sequence[str], events: Sequence[str]) -> Floats:
        """How well each new event belongs in the script, whatever else is offered. NaN: no opinion, so keep it."""

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> Fitness:
        """The fitness of the placements of `events` in `script`, in the units that the result reports."""


def temperature(evaluator: Evaluator) -> float | None:
    """An evaluator with this optional attribute promises that fitness over temperature is a log-probability."""
    return getattr(evaluator, "temperature", None)


def checked_fits(evaluator: Evaluator, script: Sequence[str], events: Sequence[str]) -> Floats:
    """The fits, of which an empty script has none."""
    if not script or not events:
        return np.full(len(events), np.nan)
    return as_array("the evaluator's fits", evaluator.fits(script, events), (len(events),)).astype(np.float64)


def checked_fitness(evaluator: Evaluator, script: Sequence[str], events: Sequence[str]) -> Fitness:
    """The fitness, which must be for as many events as were given."""
    fitness = evaluator.fitness(script, events)
    if not isinstance(fitness, Fitness) or (fitness.n, fitness.k) != (len(script), len(events)):
        raise PlaceoptError(
            f"the evaluator's fitness must be an Additive or a WholeSequence with n={len(script)} and k={len(events)}"
        )
    return fitness
