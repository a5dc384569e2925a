"""The sets of new events that can stand first in a placement, by size: the states of the dynamic programme.

Without rules those are all `2^k` subsets. Each `precedes` thins them, down to `k + 1` when the order is fixed.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from placeopt.optimizer.arrays import Bools, Ints

_REMEMBERED = 14


class Layer(NamedTuple):
    """The sets of one size. A column lists the ways to reach a set, and repeats its last way to fill the height."""

    last: Ints
    """(height, sets): the event that was added last."""
    parent: Ints
    """(height, sets): the set without it, in the layer before."""
    ways: Ints
    """(sets,): how many of a column's ways differ."""


def lattice(before: Bools, most: int, check: Callable[[], None]) -> list[Layer] | None:
    """The layers for sizes 1 to k, or None if they have more than `most` ways in all."""
    k = len(before)
    # Events with equally many predecessors have no order among them, which shows most hopeless cases at once.
    free = int(np.bincount(before.sum(axis=0)).max())
    if free * 2 ** (free - 1) > most:
        return None
    if free == k <= _REMEMBERED:
        return _unordered(k)
    layers = []
    for layer in _layers(before):
        most -= layer.last.size
        if most < 0:
            return None
        layers.append(layer)
        check()
    return layers


@cache
def _unordered(k: int) -> list[Layer]:
    return list(_layers(np.zeros((k, k), dtype=bool)))


def _layers(before: Bools) -> Iterator[Layer]:
    k = len(before)
    bits = np.array([1 << event for event in range(k)], dtype=np.int64 if k < 63 else object)
    # For each set, how many predecessors each event still lacks; -1 once the event itself is in.
    sets, missing = bits[:1] * 0, before.sum(axis=0, dtype=np.int16)[None]
    supplies = before | np.eye(k, dtype=bool)
    for _ in range(k):
        last, parent = np.nonzero(missing.T == 0)
        grown = sets[parent] + bits[last]
        ranked = np.argsort(grown, kind="stable")
        grown = grown[ranked]
        firsts = np.flatnonzero(np.append(True, grown[1:] != grown[:-1]))
        ways = np.diff(firsts, append=len(grown))
        cells = ranked[firsts + np.minimum(np.arange(ways.max())[:, None], ways - 1)]
        yield (layer := Layer(last[cells], parent[cells], ways))
        sets, missing = grown[firsts], missing[layer.parent[0]] - supplies[layer.last[0]]
