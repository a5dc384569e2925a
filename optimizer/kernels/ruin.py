"""Ruin and recreate under simulated annealing, after Christiaens and Vanden Berghe's string removals.

A placement is a (2, k) array: its events and their gaps. Related events are taken out, alone or with a string of their
chain. Each piece goes back whole to its cheapest slot, in the better direction, which moves or reverses a chain.
"""

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.kernels.jit import COSTS, helper, kernel

Tables = tuple[Floats, Floats, Floats, Floats, Floats]

_MOST_PIECES = 10
_GAPS_TRIED = 12
# The chances that a related event stays in, that it takes a string with it, that the string is chosen for turning
# round, and that a piece is joined to another.
_SPARED, _STRING, _TURNED, _JOINED = 0.1, 0.5, 0.3, 0.3
_BLINK = 0.04
"""The chance of overlooking a better slot, without which the same ruin would always be mended the same way."""


@helper
def _random(state: Ints) -> float:
    """Knuth's 64-bit congruential generator, whose state belongs to the caller."""
    state[0] = state[0] * 6364136223846793005 + 1442695040888963407
    return float(((state[0] >> 11) & (2**53 - 1)) / 2**53)


@helper
def _below(state: Ints, limit: int) -> int:
    return int(_random(state) * limit)


@helper
def _cost(tables: Tables, placement: Ints) -> float:
    """Compared with leaving every gap empty."""
    empty, enter, leave, between, gap = tables
    total, k = 0.0, placement.shape[1]
    for at in range(k):
        event, g = placement[0, at], placement[1, at]
        linked = at > 0 and placement[1, at - 1] == g
        total += gap[event, g] + (between[placement[0, at - 1], event] if linked else enter[event, g] - empty[g])
        if at == k - 1 or placement[1, at + 1] != g:
            total += leave[event, g]
    return total


@helper
def _link(tables: Tables, placement: Ints, source: int, target: int, g: int) -> float:
    """The link between two ranks in gap g, where a rank outside that gap stands for its side."""
    empty, enter, leave, between, _ = tables
    inside = target < placement.shape[1] and placement[1, target] == g
    if source >= 0 and placement[1, source] == g:
        return float(between[placement[0, source], placement[0, target]] if inside else leave[placement[0, source], g])
    return float(enter[placement[0, target], g] if inside else empty[g])


@helper
def _loose_string(tables: Tables, current: Ints, taken: Ints, at: int, state: Ints) -> tuple[int, int]:
    """A part of a chain that begins or ends at a rank, and that is cheap to cut out or else to turn round."""
    g, step, turned = current[1, at], 1 if _random(state) < 0.5 else -1, _random(state) < _TURNED
    best, chosen, end = np.inf, at, at + step
    while 0 <= end < current.shape[1] and current[1, end] == g and not taken[end]:
        first, last = min(at, end), max(at, end)
        cost = -_link(tables, current, first - 1, first, g) - _link(tables, current, last, last + 1, g)
        if turned:
            cost += _link(tables, current, first - 1, last, g) + _link(tables, current, first, last + 1, g)
        else:
            cost += _link(tables, current, first - 1, last + 1, g)
        if cost < best and _random(state) < 0.7:
            best, chosen = cost, end
        end += step
    return min(at, chosen), max(at, chosen)


@helper
def _ruin(tables: Tables, current: Ints, related: Ints, rank: Ints, taken: Ints, pieces: Ints, state: Ints) -> int:
    """Marks the ranks to take out in `taken`, lists them as (first, last) in shuffled `pieces`, and counts those."""
    k = current.shape[1]
    for at in range(k):
        rank[current[0, at]], taken[at] = at, 0
    wanted, count = 1 + int(_random(state) ** 2 * _MOST_PIECES), 0
    for event in related[_below(state, k)]:
        if count >= wanted:
            break
        if taken[rank[event]] or _random(state) < _SPARED:
            continue
        first = last = rank[event]
        if _random(state) < _STRING:
            first, last = _loose_string(tables, current, taken, first, state)
        for at in range(first, last + 1):
            taken[at] = 1
        other = _below(state, count + 1)
        pieces[count, 0], pieces[count, 1] = pieces[other, 0], pieces[other, 1]
        pieces[other, 0], pieces[other, 1], count = first, last, count + 1
    return count


@helper
def _next_piece(between: Floats, current: Ints, pieces: Ints, count: int, loose: Ints, state: Ints) -> tuple[int, int]:
    """Moves the last of `count` pieces to `loose`, perhaps with others that follow it well. Returns both new lengths.

    Events that are good only together would never meet if each went to its own best slot.
    """
    chosen, size = count - 1, 0
    while chosen >= 0:
        for at in range(pieces[chosen, 0], pieces[chosen, 1] + 1):
            loose[size], size = current[0, at], size + 1
        count -= 1
        pieces[chosen, 0], pieces[chosen, 1], chosen, least = pieces[count, 0], pieces[count, 1], -1, np.inf
        for other in range(count if _random(state) < _JOINED else 0):
            if between[loose[size - 1], current[0, pieces[other, 0]]] < least:
                chosen, least = other, between[loose[size - 1], current[0, pieces[other, 0]]]
    return count, size


@helper
def _window(before: Bools, piece: Ints, work: Ints, placed: int) -> tuple[int, int, bool]:
    """The lowest and highest rank that the order rules leave for a piece, and whether they let it be reversed."""
    low, high, reversible = 0, placed, True
    for member in range(len(piece)):
        event = piece[member]
        for at in range(placed):
            if before[work[0, at], event]:
                low = max(low, at + 1)
            if before[event, work[0, at]]:
                high = min(high, at)
        for later in piece[member + 1 :]:
            reversible &= not before[event, later]
            high = -1 if before[later, event] else high
    return low, high, reversible


@helper
def _cheapest(
    tables: Tables, liked: Ints, piece: Ints, work: Ints, placed: int, low: int, high: int, used: Ints, state: Ints
) -> tuple[float, int, int]:
    """The cost, rank and gap of the best slot for a piece. The rank is -1 if that gap is empty."""
    empty, enter, leave, between, gap = tables
    head, tail = piece[0], piece[-1]
    best, best_rank, best_gap = np.inf, -1, -1
    for at in range(max(low - 1, 0), min(high + 1, placed)):
        event, g = work[0, at], work[1, at]
        inside = 0.0
        for member in range(len(piece)):
            inside += gap[piece[member], g]
        if at > 0 and work[1, at - 1] == g:
            cost = between[work[0, at - 1], head] - between[work[0, at - 1], event]
        else:
            cost = enter[head, g] - enter[event, g]
        cost += inside + between[tail, event]
        if cost < best and at >= low and _random(state) > _BLINK:
            best, best_rank, best_gap = cost, at, g
        if at + 1 == placed or work[1, at + 1] != g:
            cost = inside + between[event, head] + leave[tail, g] - leave[event, g]
            if cost < best and at < high and _random(state) > _BLINK:
                best, best_rank, best_gap = cost, at + 1, g
    first_gap, last_gap = work[1, low - 1] if low else 0, work[1, high] if high < placed else len(empty)
    for side in range(min(len(piece), 2)):
        end, untried = tail if side else head, _GAPS_TRIED if len(piece) > 1 else 2
        for choice in range(liked.shape[1]):
            g = liked[end, choice]
            if used[g] or not first_gap <= g <= last_gap:
                continue
            cost = enter[head, g] + leave[tail, g] - empty[g]
            for member in range(len(piece)):
                cost += gap[piece[member], g]
            if cost < best and _random(state) > _BLINK:
                best, best_rank, best_gap = cost, -1, g
            untried -= 1
            if not untried:
                break
    for member in range(1, len(piece)):
        best += between[piece[member - 1], piece[member]]
    return best, best_rank, best_gap


@helper
def _reverse(piece: Ints) -> None:
    for at in range(len(piece) // 2):
        piece[at], piece[-1 - at] = piece[-1 - at], piece[at]


@helper
def _insert(
    tables: Tables, before: Bools, liked: Ints, piece: Ints, work: Ints, placed: int, used: Ints, state: Ints
) -> bool:
    """Puts a piece into the first `placed` columns of `work`, and says whether there was a slot for it."""
    size = len(piece)
    low, high, reversible = _window(before, piece, work, placed) if len(before) else (0, placed, True)
    if low > high:
        return False
    cost, rank, g = _cheapest(tables, liked, piece, work, placed, low, high, used, state)
    if size > 1 and reversible:
        _reverse(piece)
        turned = _cheapest(tables, liked, piece, work, placed, low, high, used, state)
        if turned[0] < cost:
            cost, rank, g = turned
        else:
            _reverse(piece)
    if g < 0:
        return False
    at = placed
    while at > 0 and (at > rank if rank >= 0 else work[1, at - 1] > g):
        at -= 1
        work[0, at + size], work[1, at + size] = work[0, at], work[1, at]
    for member in range(size):
        work[0, at + member], work[1, at + member] = piece[member], g
    used[g] = 1
    return True


@kernel(f"void({COSTS}, b1[:, ::1], i8[:, ::1], i8[:, ::1], i8[:, ::1], f8[::1], f8[::1], i8[::1])")
def anneal(
    empty: Floats,
    enter: Floats,
    leave: Floats,
    between: Floats,
    gap: Floats,
    before: Bools,
    related: Ints,
    liked: Ints,
    current: Ints,
    heats: Floats,
    step: Floats,
    state: Ints,
) -> None:
    """One round for each of `heats`, updating `current`.

    Costs are finite. `before` is empty if no order is prescribed. Each row of `related` ranks the events, and of
    `liked` the gaps, for one event. A round's temperature is its heat times `step[0]`, which tracks the lower quartile
    of the worsenings seen, so that no scale need be known.
    """
    tables, k = (empty, enter, leave, between, gap), len(between)
    work, pieces = np.zeros((2, k), np.int64), np.zeros((k, 2), np.int64)
    rank, taken, loose = np.zeros(k, np.int64), np.zeros(k, np.int64), np.zeros(k, np.int64)
    used = np.zeros(len(empty), np.int64)
    cost = _cost(tables, current)
    for heat in heats:
        count, placed = _ruin(tables, current, related, rank, taken, pieces, state), 0
        for at in range(k):
            if not taken[at]:
                work[0, placed], work[1, placed], used[current[1, at]] = current[0, at], current[1, at], 1
                placed += 1
        while count:
            count, size = _next_piece(between, current, pieces, count, loose, state)
            if not _insert(tables, before, liked, loose[:size], work, placed, used, state):
                break
            placed += size
        for at in range(placed):
            used[work[1, at]] = 0
        if placed < k:
            continue
        new_cost = _cost(tables, work)
        if new_cost > cost + 1e-6 * step[0]:
            step[0] *= 1.01 if new_cost > cost + step[0] else 0.97
        if new_cost <= cost - heat * step[0] * np.log(1 - _random(state)):
            cost = new_cost
            for at in range(k):
                current[0, at], current[1, at] = work[0, at], work[1, at]
