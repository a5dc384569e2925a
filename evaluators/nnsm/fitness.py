"""The score of whole orders, many at a time."""

import numpy as np

from placeopt.evaluators.nnsm.model import Model, in_chunks
from placeopt.evaluators.nnsm.vocabulary import CONTEXT, SIDE, WINDOW
from placeopt.optimizer.arrays import Floats, Ints

_SLOT_BITS = 20


class OrderScores:
    """The sum of each event's log-probability given its context.

    Nearly all the work is in the softmaxes, and the orders that a search visits share most of their windows. So each
    distinct window is scored once and kept in a table of fixed size, under a 64-bit hash of its seven events.
    """

    def __init__(self, model: Model, events: Ints) -> None:
        self._model = model
        self._events = np.pad(events, ((0, 1), (0, 0)))
        self._hidden = model.compose(self._events)
        self._codes = np.random.default_rng(0).integers(2**64, size=(len(WINDOW), len(self._events)), dtype=np.uint64)
        self._table = np.zeros(1 << _SLOT_BITS, [("key", np.uint64), ("score", np.float64)])

    def __call__(self, orders: Ints) -> Floats:
        size = orders.shape[1]
        if not orders.size:
            return np.zeros(len(orders))
        padded = np.full((len(orders), size + 2 * SIDE), len(self._events) - 1)
        padded[:, SIDE:-SIDE] = orders
        keys = np.zeros(orders.shape, np.uint64)
        for place, codes in enumerate(self._codes):
            keys ^= codes[padded[:, place : place + size]]
        found = self._table[keys >> (64 - _SLOT_BITS)]
        order, centre = np.nonzero(found["key"] != keys)
        if len(order):
            new, first, repeats = np.unique(keys[order, centre], return_index=True, return_inverse=True)
            windows = padded[order[first, None], centre[first, None] + SIDE + WINDOW]
            entries = np.empty(len(new), self._table.dtype)
            entries["key"], entries["score"] = new, in_chunks(self._score, self._hidden.shape[1] * len(WINDOW), windows)
            self._table[new >> (64 - _SLOT_BITS)] = entries
            found[order, centre] = entries[repeats]
        return np.asarray(found["score"].sum(axis=1))

    def _score(self, windows: Ints) -> Floats:
        contexts = self._model.context(self._hidden[windows[:, CONTEXT]])
        return np.asarray(self._model.part_scores(contexts, self._events[windows]).sum(axis=1))
