"""A trained model, on numpy alone."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from placeopt.evaluators.nnsm.network import Array, Network
from placeopt.evaluators.nnsm.settings import Params
from placeopt.evaluators.nnsm.vocabulary import CONTEXT, SIDE, UNKNOWN, WINDOW, Vocabulary, gap_windows
from placeopt.optimizer.arrays import Floats, Ints

_CELLS = 1 << 18
"""Scores held at once: few enough to stay in the processor's cache."""


def in_chunks(function: Callable[..., Array], width: int, *arrays: Array) -> Array:
    """`function` over the arrays' rows, a few at a time, when it needs `width` numbers of room for each."""
    step = max(1, _CELLS // width)
    starts = range(0, max(1, len(arrays[0])), step)
    return np.concatenate([function(*(array[start : start + step] for array in arrays)) for start in starts])


def highest(scores: Array, count: int) -> Ints:
    """The columns of each row's `count` highest scores, highest first."""
    count = min(count, scores.shape[1])
    columns = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    return np.take_along_axis(columns, np.argsort(-np.take_along_axis(scores, columns, 1), 1, kind="stable"), 1)


def beam_search(next_part: Callable[[Ints, Ints], Array], cases: int, parts: int, count: int) -> Ints:
    """(cases, count, parts): likely events, best first. `next_part` maps (case, parts so far) to log-probabilities."""
    rows = np.arange(cases)[:, None]
    events, totals = np.zeros((cases, 1, 0), np.int64), np.zeros((cases, 1), np.float32)
    for part in range(parts):
        width = totals.shape[1]
        scores = next_part(rows.repeat(width), events.reshape(cases * width, part))
        words = scores.shape[1]
        scores = (scores + totals.reshape(-1, 1)).reshape(cases, -1)
        chosen = highest(scores, count)
        events = np.concatenate([events[rows, chosen // words], (chosen % words)[..., None]], axis=2)
        totals = scores[rows, chosen]
    return events


def _log_normaliser(logits: Array) -> Array:
    """Overwrites `logits`."""
    top = logits.max(axis=1, keepdims=True)
    logits -= top
    return np.log(np.exp(logits, out=logits).sum(axis=1)) + top[:, 0]


class Model(Network):
    def __init__(self, vocabulary: Vocabulary, params: Params, weights: Mapping[str, Array]) -> None:
        super().__init__({name: weight.astype(np.float32) for name, weight in weights.items()})
        self.vocabulary, self.params = vocabulary, params
        self._width = max(*vocabulary.sizes, len(WINDOW) * params.hidden)

    def contexts(self, windows: Ints) -> Array:
        return in_chunks(lambda some: self.context(self.compose(some[:, CONTEXT])), self._width, windows)

    def part_scores(self, contexts: Array, windows: Ints) -> Floats:
        """(m, parts): the logarithms of the factors of equation 3."""
        return np.asarray(in_chunks(self._part_scores, self._width, contexts, windows), np.float64)

    def _part_scores(self, contexts: Array, windows: Ints) -> Array:
        scores, neighbours, parts = [], windows[:, CONTEXT], list(windows[:, SIDE].T)
        for part, words in enumerate(parts):
            logits = self.logits(contexts, neighbours, parts[:part])
            scores.append(logits[np.arange(len(words)), words] - _log_normaliser(logits))
        return np.stack(scores, axis=1)

    def log_probabilities(self, windows: Ints) -> Floats:
        return np.asarray(self.part_scores(self.contexts(windows), windows).sum(axis=1))

    def likeliest(self, windows: Ints, count: int) -> Ints:
        """With a count of 1 this is the paper's prediction: each part from the predictions before it."""
        return np.asarray(in_chunks(partial(self._search, count=count), self._width * count, windows))

    def _search(self, windows: Ints, count: int) -> Ints:
        contexts, neighbours = self.contexts(windows), windows[:, CONTEXT]

        def next_part(cases: Ints, before: Ints) -> Array:
            logits = self.logits(contexts[cases], neighbours[cases], list(before.T))
            return logits - _log_normaliser(logits.copy())[:, None]

        return beam_search(next_part, len(contexts), len(self.vocabulary.kinds), count)

    def fits(self, script: Ints, events: Ints) -> Floats:
        """How much likelier each event's known words are in its best gap than in a typical context, as a logarithm.

        Unknown words count neither for nor against an event, and one with no known word gets NaN.
        """
        gaps = np.concatenate([gap_windows(script[:0]), gap_windows(script)])
        contexts = np.concatenate([self.weights["typical"][None], self.contexts(gaps[1:])])
        fits = np.full(len(events), np.nan)
        for index, event in enumerate(events):
            if (known := (event > UNKNOWN) & (np.array(self.vocabulary.kinds) != "positions")).any():
                gaps[:, SIDE] = event
                scores = self.part_scores(contexts, gaps)[:, known].sum(axis=1)
                fits[index] = scores[1:].max() - scores[0]
        return fits
