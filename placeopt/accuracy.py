"""Exact placement: take events out of scripts, offer them back, and count the right orders."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from placeopt.evaluators.script import Script
from placeopt.results import Result
from placeopt.solver import Solver


@dataclass(frozen=True)
class Case:
    """A script, and the indices of the events taken out, in the order in which they are offered."""

    source: Script
    removed: Sequence[int]

    @property
    def kept(self) -> list[int]:
        return [i for i in range(len(self.source.events)) if i not in self.removed]

    @property
    def job(self) -> tuple[list[str], list[str]]:
        return [self.source.events[i] for i in self.kept], [self.source.events[i] for i in self.removed]

    def is_right(self, result: Result) -> bool:
        """Whether the removed events are back in a right order, and nothing that was offered after them is in."""
        if result.script is None or result.positions is None:
            return False
        if tuple(result.script) == self.source.events:
            return True
        placed = [position for position in result.positions if position is not None]
        if placed != result.positions[: len(self.removed)]:
            return False
        others = [position for position in range(len(result.script)) if position not in placed]
        place = dict(zip([*self.removed, *self.kept], placed + others, strict=True))
        return all(place[first] < place[second] for first, second in self.source.constraints)

    def right_gaps(self, result: Result) -> list[bool]:
        """For each removed event, whether it is on the right side of every event that stayed."""
        placed, precedes = [position or 0 for position in result.positions or ()], self.source.precedence()
        gaps = [position - sum(other < position for other in placed) for position in placed]
        return [
            not (precedes[event, self.kept[:gap]].any() or precedes[self.kept[gap:], event].any())
            for event, gap in zip(self.removed, gaps, strict=False)
        ]


def cases(scripts: Sequence[Script], k: int, per_script: int) -> Iterator[Case]:
    """Up to `per_script` different ways to take `k` events out of each script that keeps two or more."""
    rng = Random(k)
    for script in scripts:
        if len(script.events) - k >= 2:
            draws = (rng.sample(range(len(script.events)), k) for _ in range(20 * per_script))
            distinct = list({frozenset(removed): removed for removed in draws}.values())
            yield from (Case(script, removed) for removed in distinct[:per_script])


def exact_placement(solver: Solver, chosen: Sequence[Case]) -> float:
    """The share of the cases that come out right, with the filter off."""
    results = solver.solve_many((case.job for case in chosen), filtering=False)
    return sum(case.is_right(result) for case, result in zip(chosen, results, strict=True)) / len(chosen)
