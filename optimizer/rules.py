"""The rules: as a caller states them, and as tables that a search can use."""

from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

import numpy as np

from placeopt.optimizer.arrays import Bools, Ints
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.placements import Placements


class Rule(NamedTuple):
    """One rule, on events numbered as in an order. "allowed" stands for all the gaps that `first` may take."""

    kind: Literal["allowed", "forbidden", "precedes"]
    first: int
    second: int | None = None


class RuleTables:
    """What the rules mean for each link and gap. New events are numbered from 0, as in `Placements`."""

    def __init__(self, n: int, k: int, allowed: Bools | None, forbidden: Ints, precedes: Ints) -> None:
        self.any = bool(allowed is not None or len(forbidden) or len(precedes))
        self.allowed = np.ones((k, n + 1), dtype=bool) if allowed is None else allowed.copy()
        """(k, n+1): the gaps that each new event may take, narrowed by `precedes`."""
        self.before = np.zeros((k, k), dtype=bool)
        """(k, k): i must come somewhere before j, directly or by implication."""
        self.pairs = np.zeros((0, 2), dtype=np.int64)
        """The fewest (i, j) that imply `before`."""
        self._circular = False
        if len(precedes):
            self._add_precedes(n, precedes)
        cells = np.zeros((2, k, n + 1), dtype=np.int8)
        self.breaches = Blocks(
            np.zeros(n + 1, dtype=np.int8), cells[0], cells[1], np.zeros((k, k), np.int8), (~self.allowed).view(np.int8)
        )
        """1 for each link or gap that breaks a rule, 0 for the others."""
        if len(forbidden):
            self._add_forbidden(n, forbidden)

    def _add_forbidden(self, n: int, forbidden: Ints) -> None:
        i, j = forbidden.T
        empty, enter, leave, between, _ = self.breaches.arrays
        empty[j[(j < n) & (j == i + 1)]] = 1
        pick = (i < n) & (j >= n)
        enter[j[pick] - n, i[pick] + 1] = 1
        pick = (i >= n) & (j < n)
        leave[i[pick] - n, j[pick]] = 1
        pick = (i >= n) & (j >= n)
        between[i[pick] - n, j[pick] - n] = 1

    def _add_precedes(self, n: int, precedes: Ints) -> None:
        earlier: dict[int, list[int]] = {}
        for i, j in precedes.tolist():
            if i >= n and j >= n:
                earlier.setdefault(j - n, []).append(i - n)
            elif i >= n:
                self.allowed[i - n, j + 1 :] = False
            elif j >= n:
                self.allowed[j - n, : i + 1] = False
            elif i >= j:
                self._circular = True
        try:
            ordered = list(TopologicalSorter(earlier).static_order())
        except CycleError:
            self._circular = True
            return
        pairs = []
        for j in ordered:
            direct = earlier.get(j, [])
            self.before[:, j] = self.before[:, direct].any(axis=1)
            pairs += [(i, j) for i in sorted(set(direct)) if not self.before[i, j]]
            self.before[direct, j] = True
        self.pairs = np.array(pairs, dtype=np.int64).reshape(-1, 2)
        self.narrow(self.allowed)

    def narrow(self, allowed: Bools) -> None:
        """Drops from `allowed` the gaps that would leave no room for an earlier or a later event."""
        pairs = self.pairs.tolist()
        for i, j in pairs:
            allowed[j, : allowed[i].argmax()] = False
        for i, j in reversed(pairs):
            allowed[i, allowed.shape[1] - allowed[j, ::-1].argmax() :] = False

    @cached_property
    def follows(self) -> Bools:
        """(k, k): j may come straight after i once all events are placed."""
        follows = ~(self.before | self.before.T)
        follows[*self.pairs.T] = True
        np.fill_diagonal(follows, False)
        return np.asarray(follows & (self.breaches.between == 0))

    @cached_property
    def impossible(self) -> bool:
        """Whether the rules contradict each other in a way that takes no search to see."""
        if not self.any:
            return False
        enter, leave = (self.allowed & (block == 0) for block in (self.breaches.enter, self.breaches.leave))
        to_fill = self.breaches.empty == 1
        linked = (enter.any(axis=1) | self.follows.any(axis=0)) & (leave.any(axis=1) | self.follows.any(axis=1))
        return bool(
            self._circular
            or not (linked & self.allowed.any(axis=1)).all()
            or to_fill.sum() > len(self.allowed)
            or not (enter[:, to_fill].any(axis=0) & leave[:, to_fill].any(axis=0)).all()
        )

    def broken(self, placements: Placements) -> Ints:
        """How often each placement of a batch breaks a rule. Only 0 is valid."""
        if not self.any:
            return np.zeros(len(placements.events), dtype=np.int64)
        count = self.breaches.totals(placements) + self._circular
        if len(self.pairs):
            rank = placements.events.argsort(axis=1)
            count += (rank[:, self.pairs[:, 0]] > rank[:, self.pairs[:, 1]]).sum(axis=1)
        return count

    def broken_by(self, placement: Placements, events: Ints) -> Ints:
        """How much worse one partial placement would break the rules with each of `events` at each slot."""
        if not self.any:
            return np.zeros((len(events), self.breaches.n + len(placement.events) + 1), dtype=np.int64)
        rank, gap = placement.slots(self.breaches.n)
        lasting = self.breaches.gap[events].take(gap, axis=1).astype(np.int64)
        if len(self.pairs):
            passed = np.zeros((len(events), len(placement.events) + 1), dtype=np.int64)
            passed[:, 1:] = self.before[events[:, None], placement.events].cumsum(axis=1)
            passed[:, :-1] += self.before[placement.events[::-1], events[:, None]].cumsum(axis=1)[:, ::-1]
            lasting += passed[:, rank]
        # A later event may yet split a forbidden link, but cannot mend a wrong gap or order: those weigh more.
        return np.asarray(self.breaches.changes(placement, events) + 4 * lasting)

    def valid_with(self, placement: Placements, event: int) -> Bools:
        """At which slots `event`, the only one that is missing, makes a valid placement."""
        added = self.broken_by(placement, np.array([event]))[0]
        if not self.any:
            return np.asarray(added == 0)
        slot = added.argmin(keepdims=True)  # if this slot is not valid, none is
        return np.asarray((added == added[slot]) & (self.broken(placement.inserted(event, slot)) == 0))
