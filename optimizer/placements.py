"""The compact form of a placement, which takes `O(k)` numbers however long the script is."""

from typing import NamedTuple, Self

import numpy as np

from placeopt.optimizer.arrays import Bools, Ints, as_indices
from placeopt.optimizer.errors import PlaceoptError


class Placements(NamedTuple):
    """One placement, as two (k,) arrays, or a batch, as two (m, k) arrays. A partial placement has fewer than k."""

    events: Ints
    """The new events in the order in which they appear, numbered from 0."""
    gaps: Ints
    """The gap of each, so never falling along a placement."""

    @classmethod
    def from_orders(cls, orders: object, n: int, k: int, name: str = "orders") -> Self:
        """The batch that (m, n+k) orders stand for, checking that each is a placement."""
        full = as_indices(name, orders, (None, n + k), n + k)
        new = full >= n
        complete = (np.sort(full) == np.arange(n + k)).all()
        if not complete or (full[~new].reshape(len(full), n) != np.arange(n)).any():
            raise PlaceoptError(f"{name} must list each of the {n + k} events once, with the script's own in order")
        shape = (len(full), k)
        return cls(full[new].reshape(shape) - n, new.nonzero()[1].reshape(shape) - np.arange(k))

    def orders(self, n: int) -> Ints:
        """The complete orders of a batch, (m, n+k)."""
        m, k = self.events.shape
        new = np.zeros((m, n + k), dtype=bool)
        new[np.arange(m)[:, None], self.gaps + np.arange(k)] = True
        orders: Ints = (~new).cumsum(axis=1) - 1
        orders[new] = self.events.ravel() + n
        return orders

    def take(self, rows: int | slice | list[int] | Ints | Bools | None) -> "Placements":
        """Some rows of a batch. As in numpy, an integer gives one placement and None makes a batch of one."""
        return Placements(self.events[rows], self.gaps[rows])

    def without(self, event: int) -> "Placements":
        """One placement, less one of its events."""
        return self.take(self.events != event)

    def slots(self, n: int) -> tuple[Ints, Ints]:
        """Every place where one more event could go in one placement: how many new events precede it, and its gap."""
        rank = np.zeros(n + len(self.events) + 1, dtype=np.int64)
        rank[self.gaps + np.arange(1, len(self.gaps) + 1)] = 1
        rank = rank.cumsum()
        return rank, np.arange(len(rank)) - rank

    def inserted(self, event: int, slots: Ints) -> "Placements":
        """The batch that one placement gives with `event` at each of `slots`, which count from its start."""
        placed = len(self.events)
        rank = np.searchsorted(self.gaps + np.arange(placed), slots)[:, None]
        column = np.arange(placed + 1)
        source = np.where(column == rank, placed, column - (column > rank))
        gaps = np.where(column == rank, slots[:, None] - rank, np.append(self.gaps, 0)[source])
        return Placements(np.append(self.events, event)[source], gaps)


NOTHING_PLACED = Placements(np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64))
