"""Random keys (Bean, 1994), the encoding of `ga` and `pso`: a number for each new event.

The whole part of a key is the event's gap, and the keys' order is the events' order. So any mixture of two placements'
keys is a placement, and whole populations are decoded and mutated at once.
"""

from functools import cached_property

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run

# `encode` keeps keys 5e-4 from a gap's ends, since k is at most 1,000. Each of these fits many times in the one before.
_EDGE, _SQUEEZE, _STEP = 2e-4, 1e-5, 1e-9
_JOIN = 0.5
"""The chance that an event moves to another's side, rather than to one end of a gap."""
_EVICT = 0.3
"""The chance that what was in that gap moves out."""
_BIAS = 3
"""A uniform draw to this power picks from a ranking: half of the picks fall on the best eighth."""


def encode(placements: Placements) -> Floats:
    """Each gap's events are spread evenly over it, so that equal chains have equal keys."""
    events, gaps = placements
    m, k = events.shape
    starts = np.ones((m, k), dtype=bool)
    starts[:, 1:] = gaps[:, 1:] != gaps[:, :-1]
    firsts, chain = np.flatnonzero(starts), starts.cumsum() - 1
    within = (np.arange(m * k) - firsts[chain] + 0.5) / np.bincount(chain)[chain]
    keys = np.empty((m, k))
    keys[np.arange(m)[:, None], events] = gaps + within.reshape(m, k)
    return keys


class Keys:
    """The operators on (m, k) keys for one problem."""

    def __init__(self, run: Run) -> None:
        self._run, self._tables, self._n, self._k = run, run.problem.tables, run.problem.n, run.problem.k
        allowed, before, pairs = self._tables.allowed, self._tables.before, self._tables.pairs
        self._ruled = len(pairs) > 0 or not allowed.all()
        if self._ruled:
            self._later = _Repair(allowed, before, pairs)
            self._earlier = _Repair(allowed[:, ::-1], before.T, pairs[:, ::-1])

    def random(self, count: int) -> Floats:
        shape, rng = (count, self._k), self._run.rng
        keys = rng.integers(self._n + 1, size=shape) + rng.uniform(_EDGE, 1 - _EDGE, shape)
        if len(self._tables.pairs):  # repair alone would heap a long chain of rules at one end of the script
            return encode(Placements(self.decode(keys).events, np.sort(keys).astype(np.int64)))
        return keys

    def decode(self, keys: Floats) -> Placements:
        """Placements that keep every rule on gaps and order. Only forbidden neighbours are left to selection."""
        if self._ruled:
            end = self._n + 1
            keys = self._later(keys) if self._run.rng.random() < 0.5 else end - self._earlier(end - keys)
        events = keys.argsort(axis=1, kind="stable")
        return Placements(events, keys[np.arange(len(keys))[:, None], events].astype(np.int64))

    def mutate(self, keys: Floats) -> Floats:
        """In each row one event moves, half of the time with some of its chain, in either direction."""
        m, rows, rng = len(keys), np.arange(len(keys)), self._run.rng
        event, behind, onward = rng.integers(self._k, size=m), *rng.integers(2, size=(2, m))
        joins, evicts, swaps = rng.random((3, m)) < [[_JOIN], [_EVICT], [0.5]]
        gaps, own, gap = np.floor(keys), keys[rows, event], self._gap(event)
        partner = self._pick(self._partners, event + self._k * behind, self._k)
        target = np.where(joins, keys[rows, partner], gap + np.where(behind, _EDGE, 1 - _EDGE))
        # The piece runs from the event along its chain, and stops short of the target: that reverses it in place.
        distance, ahead = (keys - own[:, None]) * (2 * onward[:, None] - 1), (target - own) * (2 * onward - 1)
        reach = np.minimum(rng.uniform(-1.5, 1.5, m).clip(0), np.where(ahead > 0, ahead - _STEP, 1))
        piece = (distance >= 0) & (distance <= reach[:, None]) & (gaps == np.floor(own)[:, None])
        moved = np.where(piece, target[:, None] + (2 * behind[:, None] - 1) * (distance + 1) * _SQUEEZE, keys)
        evicted = (evicts & ~joins)[:, None] & (gaps == gap[:, None]) & ~piece
        refuge = np.where(swaps, own, self._gap(evicted.argmax(axis=1)) + _EDGE)
        return np.where(evicted, refuge[:, None] + (keys - gaps) * _SQUEEZE, moved)

    def _gap(self, events: Ints) -> Ints:
        return self._pick(self._gaps, events, self._n + 1)

    def _pick(self, ranking: Ints | None, rows: Ints, size: int) -> Ints:
        draws = self._run.rng.random(len(rows))
        if ranking is None:
            return (draws * size).astype(np.int64)
        return ranking[rows, (draws**_BIAS * size).astype(np.int64)]

    @cached_property
    def _gaps(self) -> Ints | None:
        """For each event, the gaps that suit it, best first. A whole-sequence fitness gives no such hints."""
        if not isinstance(self._run.problem.fitness, Additive):
            return None
        empty, enter, leave, _, gap = self._run.costs.arrays
        return self._run.ranked(enter + leave + gap - np.where(empty < np.inf, empty, 0))

    @cached_property
    def _partners(self) -> Ints | None:
        """For each event, those that it should stand before; then, in k more rows, those that it should follow."""
        if self._gaps is None:
            return None
        between, apart = self._run.costs.between, self._run.costs.gap[:, self._gaps[:, 0]]
        return self._run.ranked(np.vstack((between + apart, between.T + apart)))


class _Repair:
    """Moves each event later until it is in an allowed gap and behind its predecessors. Mirrored, it moves earlier."""

    def __init__(self, allowed: Bools, before: Bools, pairs: Ints) -> None:
        gaps = np.arange(allowed.shape[1], dtype=np.int32)
        last = (allowed * gaps).max(axis=1, keepdims=True)
        self._shift = np.minimum.accumulate(np.where(allowed, gaps, last)[:, ::-1], axis=1)[:, ::-1] - gaps
        direct = np.zeros_like(before)
        direct[*pairs.T] = True
        in_order = before.sum(axis=0).argsort(kind="stable").tolist()
        self._waiting = [(event, direct[:, event].nonzero()[0]) for event in in_order if direct[:, event].any()]

    def __call__(self, keys: Floats) -> Floats:
        keys = (keys + self._shift[np.arange(keys.shape[1]), keys.astype(np.int64)]).T.copy()
        for event, predecessors in self._waiting:
            pushed = np.maximum(keys[event], keys.take(predecessors, axis=0).max(axis=0) + _STEP)
            keys[event] = pushed + self._shift[event].take(pushed.astype(np.int64))
        return keys.T
