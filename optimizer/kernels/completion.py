"""Lower bounds on finishing a chain, which let `pricing` drop most paths early.

At the right prices some cycles of events cost less than nothing, so shortest paths alone bound nothing. A toll on their
events ends that. A true chain pays each toll at most once, so a shortest path with tolls, less all tolls, is a bound.
"""

import numpy as np

from placeopt.optimizer.arrays import Floats, Ints
from placeopt.optimizer.kernels.jit import COSTS, helper, kernel


@helper
def _rough(enter: Floats, leave: Floats, weight: Floats, nearest: Floats, limit: float, onward: Floats) -> float:
    """In `O(k)`: as if a chain could reach every event that pays by its cheapest link."""
    gain, way_out, way_in = 0.0, np.inf, np.inf
    for j in range(len(weight)):
        onward[j] = min(weight[j] + nearest[j], 0.0)
        gain += onward[j]
        way_in, way_out = min(way_in, enter[j] + weight[j] - onward[j]), min(way_out, leave[j])
    for j in range(len(weight)):
        onward[j] = gain - onward[j] + way_out
        if min(enter[j], way_in + nearest[j]) + weight[j] + onward[j] >= limit:
            onward[j] = np.inf
    return way_in + gain + way_out


@helper
def _assign(costs: Floats, size: int, duals: Floats, scratch: Ints) -> None:
    """The Hungarian method on the first `size` rows and columns. Their duals are left in `duals[0]` and `duals[1]`."""
    rows, columns, slack, owner, via, seen = duals[0], duals[1], duals[2], scratch[0], scratch[1], scratch[2]
    for j in range(size + 1):
        rows[j], columns[j], owner[j] = 0.0, 0.0, -1
    for row in range(size):
        owner[size], column = row, size
        for j in range(size + 1):
            slack[j], seen[j] = np.inf, 0
        while owner[column] >= 0:
            seen[column], i, step, nearest = 1, owner[column], np.inf, size
            for j in range(size):
                if not seen[j] and costs[i, j] - rows[i] - columns[j] < slack[j]:
                    slack[j], via[j] = costs[i, j] - rows[i] - columns[j], column
                if not seen[j] and slack[j] < step:
                    step, nearest = slack[j], j
            for j in range(size + 1):
                slack[j] -= step
                if seen[j]:
                    rows[owner[j]] += step
                    columns[j] -= step
            column = nearest
        while column != size:
            owner[column], column = owner[via[column]], via[column]


@helper
def _shortest(costs: Floats, events: Ints, potential: Floats, tolls: Floats, onward: Floats, seen: Ints) -> None:
    """Dijkstra's method, backwards from the costs of leaving in `onward`. The potentials make every step positive."""
    for at in range(len(events)):
        seen[at] = 0
    for _ in range(len(events)):
        nearest, least = 0, np.inf
        for at in range(len(events)):
            if not seen[at] and onward[events[at]] - potential[at] <= least:
                nearest, least = at, onward[events[at]] - potential[at]
        seen[nearest], rest = 1, tolls[events[nearest]] + onward[events[nearest]]
        for at in range(len(events)):
            if not seen[at]:
                onward[events[at]] = min(onward[events[at]], costs[at, nearest] + rest)


@kernel(f"i8({COSTS}, f8[::1], b1, f8[::1], f8[:, ::1], f8[:, ::1])")
def bound_chains(
    limits: Floats,
    enter: Floats,
    leave: Floats,
    between: Floats,
    weight: Floats,
    nearest: Floats,
    sharp: bool,
    floors: Floats,
    onward: Floats,
    tolls: Floats,
) -> int:
    """Fills, for each gap, the least that a chain can cost, and can still cost after each event. Returns the work done.

    Rows are gaps, as in `pricing`, and `nearest` is each event's cheapest link from another. `onward` is infinite for
    an event that is in no chain below the limit. It may be raised by the `tolls` of events known to have been passed.
    Those stay zero unless the bounds are `sharp`: then they are the duals of the cheapest set of disjoint cycles.
    """
    k, work = len(between), 0
    costs, duals = np.empty((k, k)), np.empty((3, k + 1))
    events, scratch = np.empty(k, np.int64), np.empty((3, k + 1), np.int64)
    for g in range(len(limits)):
        floors[g], size = _rough(enter[g], leave[g], weight[g], nearest, limits[g], onward[g]), 0
        for j in range(k if sharp else 0):
            if onward[g, j] < np.inf:
                events[size], onward[g, j], size = j, leave[g, j], size + 1
        work += 8 * k + 10 * size * size
        if not size:
            continue
        for i in range(size):
            for j in range(size):
                costs[i, j] = 0.0 if i == j else between[events[i], events[j]] + weight[g, events[j]]
        _assign(costs, size, duals, scratch)
        total, floors[g] = 0.0, np.inf
        for at in range(size):
            tolls[g, events[at]] = max(-duals[0, at] - duals[1, at], 0.0)
            total += tolls[g, events[at]]
        _shortest(costs, events[:size], duals[0], tolls[g], onward[g], scratch[0])
        for j in events[:size]:
            onward[g, j] -= total
            floors[g] = min(floors[g], enter[g, j] + weight[g, j] + tolls[g, j] + onward[g, j])
    return work
