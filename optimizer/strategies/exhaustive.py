"""Every placement, in vectorised chunks."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations_with_replacement, islice, permutations

import numpy as np

from placeopt.optimizer.arrays import Ints
from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.params import Settings, setting
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.problem import Problem
from placeopt.optimizer.run import Run

_CHUNK = 4096


@dataclass(frozen=True)
class Params(Settings):
    limit: int = setting(200_000_000, least=1)
    """The most placements that it will try; a larger problem is refused."""


def count(problem: Problem) -> int:
    """The number of placements, valid or not."""
    return math.perm(problem.n + problem.k, problem.k)


def search(run: Run, params: Params) -> None:
    n, k = run.problem.n, run.problem.k
    if count(run.problem) > params.limit:
        better = "auto, dp or columns" if isinstance(run.problem.fitness, Additive) else "auto or ga"
        raise PlaceoptError(
            f"exhaustive would try about 10^{math.log10(count(run.problem)):.0f} placements, "
            f"and its limit is {params.limit:,}; use {better}"
        )
    for events in _chunks(permutations(range(k)), k, _CHUNK):
        for gaps in _chunks(combinations_with_replacement(range(n + 1), k), k, _CHUNK // len(events)):
            run.evaluate(Placements(np.tile(events, (len(gaps), 1)), gaps.repeat(len(events), axis=0)))
    run.prove()


def _chunks(rows: Iterable[tuple[int, ...]], width: int, size: int) -> Iterator[Ints]:
    cells = chain.from_iterable(rows)
    while len(chunk := np.fromiter(islice(cells, size * width), dtype=np.int64)):
        yield chunk.reshape(-1, width)
