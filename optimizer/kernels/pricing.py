"""The cheapest chains for each gap, by labelling over ng-paths (Baldacci, Mingozzi and Roberti).

Each event has a few neighbours. A path remembers an event for as long as it passes only events that count it as a
neighbour, and may not return to what it remembers. Every true chain is such a path, so the cheapest is a lower bound.
A label is a path: a cost, and a row with the fields below.
"""

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.kernels.jit import COSTS, helper, kernel

_EVENT, _PARENT, _LENGTH, _MEMORY, _DEAD = range(5)
_FILED, _LOST = 1, 2
_MOST_WORK = 10_000_000
"""Steps in one gap, and about so many in one call: some tens of milliseconds."""
_NOTHING = 1e-9


@helper
def _remembered(memory: int, source: int, target: int, neighbours: Ints, bits: Ints) -> int:
    """A memory, whose bits stand for the neighbours of `source`, after a step to `target`."""
    kept, index = bits[target, target], 0
    while memory >> index:
        kept |= bits[target, neighbours[source, index]] * (memory >> index & 1)
        index += 1
    return int(kept)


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
def _shortlist(
    enter: Floats, leave: Floats, weight: Floats, nearest: Floats, limit: float, onward: Floats, events: Ints
) -> tuple[int, float]:
    """Lists in `events` those that could be in a chain that costs less than `limit`.

    Fills `onward` with the least that a chain can cost after each, and returns the count and the least for any chain.
    """
    gain, way_out, way_in = 0.0, np.inf, np.inf
    for j in range(len(weight)):
        onward[j] = min(weight[j] + nearest[j], 0.0)
        gain += onward[j]
        way_in, way_out = min(way_in, enter[j] + weight[j] - onward[j]), min(way_out, leave[j])
    size = 0
    for j in range(len(weight)):
        onward[j] = gain - onward[j] + way_out
        if min(enter[j], way_in + nearest[j]) + weight[j] + onward[j] < limit:
            events[size] = j
            size += 1
    return size, way_in + gain + way_out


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


@kernel(f"UniTuple(i8, 2)({COSTS}, f8[::1], i8[:, :, ::1], i8[::1], i8, f8[::1], b1[::1], i8[:, :, ::1])")
def price(
    limits: Floats,
    enter: Floats,
    leave: Floats,
    between: Floats,
    weight: Floats,
    nearest: Floats,
    memories: Ints,
    gaps: Ints,
    width: int,
    least: Floats,
    lost: Bools,
    chains: Ints,
) -> tuple[int, int]:
    """Seeks chains that cost less than `limits` in the first few of `gaps`. Returns how many gaps, and the work done.

    Here a row of `enter`, `leave` and `weight` is a gap. `nearest` is each event's cheapest link from another. Row i of
    the three `memories` holds i's neighbours, the bit for each event, and the bits that bar a step to each event. An
    event keeps at most `width` labels. `least` gets a lower bound, which is the cheapest cost or the limit unless
    the gap has `lost` labels.
    """
    k, (neighbours, bits, barred) = len(between), (memories[0], memories[1], memories[2])
    capacity = 8 * k * width
    labels, costs = np.empty((capacity, 5), np.int64), np.empty(capacity)
    buckets, events, ends = np.empty((k, width + 1), np.int64), np.empty(k, np.int64), np.empty(k, np.int64)
    onward, end_costs = np.empty(k), np.empty(k)
    done = work = 0
    while done < len(gaps) and work < _MOST_WORK:
        g, stop = gaps[done], work + _MOST_WORK
        best, label, count, lost[g] = limits[g], -1, 0, False
        size, floor = _shortlist(enter[g], leave[g], weight[g], nearest, best, onward, events)
        for j in range(k):
            end_costs[j], buckets[j, 0] = np.inf, 0
        while label < count:  # label -1 is the left side of the gap
            i, length = (labels[label, _EVENT], labels[label, _LENGTH]) if label >= 0 else (0, 0)
            if work > stop or count + size > capacity:
                lost[g] = True
                break
            for at in range(size if label < 0 or (length < size and not labels[label, _DEAD]) else 0):
                j, work = events[at], work + 1
                cost = costs[label] + between[i, j] if label >= 0 else enter[g, j]
                if label >= 0 and (cost >= enter[g, j] or labels[label, _MEMORY] & barred[i, j]):
                    continue
                costs[count] = cost = cost + weight[g, j]
                if cost + onward[j] >= best:
                    continue
                memory = _remembered(labels[label, _MEMORY] if label >= 0 else 0, i, j, neighbours, bits)
                new = labels[count]
                new[_EVENT], new[_PARENT], new[_LENGTH], new[_MEMORY], new[_DEAD] = j, label, length + 1, memory, 0
                work += 10 + buckets[j, 0]
                outcome = _admit(count, labels, costs, buckets[j])
                lost[g] |= outcome >= _LOST
                if outcome & _FILED:
                    if cost + leave[g, j] < end_costs[j]:
                        ends[j], end_costs[j] = count, cost + leave[g, j]
                        best = min(best, end_costs[j])
                    count += 1
            label += 1
        least[g] = min(floor, best) if lost[g] else best
        _trace(labels, ends, end_costs, limits[g], chains[g])
        done, work = done + 1, work + 8 * k
    return done, work
