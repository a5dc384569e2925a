"""What an evaluator is."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from placeopt.optimizer import Fitness
from placeopt.optimizer.arrays import Floats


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
