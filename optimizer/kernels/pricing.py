"""The cheapest chains for each gap, by labelling over ng-paths (Baldacci, Mingozzi and Roberti).

Each event has a few neighbours. A path remembers an event for as long as it passes only events that count it as a
neighbour, and may not return to what it remembers. Every true chain is such a path, so the cheapest is a lower bound.
A label is a path: a cost, and a row with the fields below.
"""

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.kernels.jit import COSTS, helper, kernel

_EVENT, _PARENT, _LENGTH, _MEMORY, _DEAD = range(5)
_NEIGHBOURS, _BITS, _BARRED = range(3)
_FILED, _LOST = 1, 2
_MOST_WORK = 10_000_000
"""Steps in one gap, and about so many in one call: some tens of milliseconds."""
_NOTHING = 1e-9


@helper
def _step(memory: int, source: int, target: int, memories: Ints, tolls: Floats) -> tuple[int, float]:
    """A memory, whose bits stand for the neighbours of `source`, after a step to `target`; and its events' tolls."""
    kept, paid, index = memories[_BITS, target, target], tolls[target], 0
    while memory >> index:
        event = memories[_NEIGHBOURS, source, index]
        if memory >> index & 1 and memories[_BITS, target, event]:
            kept, paid = kept | memories[_BITS, target, event], paid + tolls[event]
        index += 1
    return kept, paid


@helper
def _holds(label: int, event: int, labels: Ints) -> bool:
    while label >= 0 and labels[label, _EVENT] != event:
        label = labels[label, _PARENT]
    return label >= 0


@helper
def _admit(label: int, labels: Ints, costs: Floats, bucket: Ints) -> int:
    """Files a label under its event, unless another is as good in every way. A full bucket loses its dearest.

    `bucket[0]` counts the entries. Labels come in order of length, so an earlier one is never the longer.
    """
    cost, memory = costs[label], labels[label, _MEMORY]
    for at in range(1, bucket[0] + 1):
        if costs[bucket[at]] <= cost + 1e-13 and not labels[bucket[at], _MEMORY] & ~memory:
            return 0
    size, dearest = 0, 1
    for at in range(1, bucket[0] + 1):
        other = bucket[at]
        if cost <= costs[other] and not memory & ~labels[other, _MEMORY]:
            labels[other, _DEAD] = labels[other, _LENGTH] == labels[label, _LENGTH]
        else:
            size += 1
            bucket[size] = other
            dearest = size if costs[other] > costs[bucket[dearest]] else dearest
    if size + 1 < len(bucket):
        bucket[0], bucket[size + 1] = size + 1, label
        return _FILED
    if cost >= costs[bucket[dearest]]:
        return _LOST
    labels[bucket[dearest], _DEAD], bucket[dearest] = 1, label
    return _FILED | _LOST


@helper
def _trace(labels: Ints, ends: Ints, end_costs: Floats, limit: float, chains: Ints) -> None:
    """Writes the cheapest paths below `limit`, each with another last event, as a length and then the events."""
    for chain in chains:
        best = 0
        for j in range(len(ends)):
            best = j if end_costs[j] < end_costs[best] else best
        label = ends[best] if end_costs[best] < limit - _NOTHING else -1
        chain[0], end_costs[best] = labels[label, _LENGTH] if label >= 0 else 0, np.inf
        while label >= 0:
            chain[labels[label, _LENGTH]], label = labels[label, _EVENT], labels[label, _PARENT]


@kernel(f"UniTuple(i8, 2)({COSTS}, f8[::1], f8[:, ::1], f8[:, ::1], i8[:, :, ::1], i8, b1, b1[::1], i8[:, :, ::1])")
def price(
    limits: Floats,
    enter: Floats,
    leave: Floats,
    between: Floats,
    weight: Floats,
    floors: Floats,
    onward: Floats,
    tolls: Floats,
    memories: Ints,
    width: int,
    chains_only: bool,
    lost: Bools,
    found: Ints,
) -> tuple[int, int]:
    """Seeks paths that cost less than `limits` in the first few gaps. Returns how many gaps, and the work done.

    Except in `between` and `memories`, rows are gaps; `weight` is the cost of visiting an event. `floors`, `onward` and
    `tolls` come from `completion`. An event keeps at most `width` labels. Unless a gap has `lost` some for that reason,
    or to keep to true chains only, its floor is raised to the cheapest cost. No floor is left above its limit.
    """
    k, g, work = len(between), 0, 0
    capacity = 8 * k * width
    labels, costs, end_costs = np.empty((capacity, 5), np.int64), np.empty(capacity), np.empty(k)
    buckets, events, ends = np.empty((k, width + 1), np.int64), np.empty(k, np.int64), np.empty(k, np.int64)
    while g < len(limits) and work < _MOST_WORK:
        best, floor, stop = limits[g], min(floors[g], limits[g]), work + _MOST_WORK
        label, count, size, lost[g] = -1, 0, 0, False
        for j in range(k):
            end_costs[j], buckets[j, 0], events[size] = np.inf, 0, j
            size += onward[g, j] < np.inf
        while label < count:  # label -1 is the left side of the gap
            if work > stop or count + size > capacity or best < floor - _NOTHING:  # only a cycle beats the floor
                lost[g] = True
                break
            i, length, memory = 0, 0, 0
            if label >= 0:
                i, length, memory = labels[label, _EVENT], labels[label, _LENGTH], labels[label, _MEMORY]
            for at in range(size if label < 0 or (length < size and not labels[label, _DEAD]) else 0):
                j, work = events[at], work + 1
                cost = costs[label] + between[i, j] if label >= 0 else enter[g, j]
                if label >= 0 and (cost >= enter[g, j] or memory & memories[_BARRED, i, j]):
                    continue
                costs[count] = cost = cost + weight[g, j]
                if cost + onward[g, j] >= best:
                    continue
                kept, paid = _step(memory, i, j, memories, tolls[g])
                work += 20 + buckets[j, 0]
                if cost + onward[g, j] + paid >= best:
                    continue
                new = labels[count]
                new[_EVENT], new[_PARENT], new[_LENGTH], new[_MEMORY], new[_DEAD] = j, label, length + 1, kept, 0
                refused = chains_only and _holds(label, j, labels)
                outcome = _LOST if refused else _admit(count, labels, costs, buckets[j])
                lost[g] |= outcome >= _LOST
                if outcome & _FILED:
                    if cost + leave[g, j] < end_costs[j]:
                        ends[j], end_costs[j] = count, cost + leave[g, j]
                        best = min(best, end_costs[j])
                    count += 1
            label += 1
        floors[g] = floor if lost[g] else max(floor, best)
        _trace(labels, ends, end_costs, limits[g], found[g])
        g += 1
    return g, work
