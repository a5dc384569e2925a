"""The paper's count-based rivals. Each names its likeliest events, which does at least as well as sampling them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import sparse

from placeopt.evaluators.nnsm.chains import Chain
from placeopt.evaluators.nnsm.metrics import Predictor
from placeopt.evaluators.nnsm.model import beam_search, highest, in_chunks
from placeopt.evaluators.nnsm.vocabulary import ABSENT, CONTEXT, SIDE, Cases, Vocabulary
from placeopt.optimizer.arrays import Floats, Ints


def _for_every(windows: Ints, events: Ints) -> Ints:
    return np.broadcast_to(events, (len(windows), *events.shape))


class MostFrequent:
    """Each part on its own, from its five most frequent words. Any other event is impossible."""

    def __init__(self, vocabulary: Vocabulary, train: Cases) -> None:
        self._scores = []
        for counts in train.part_counts(vocabulary.sizes):
            counts[np.argsort(-counts, kind="stable")[5:]] = 0
            self._scores.append(np.log(counts / counts.sum(), out=np.full(len(counts), -np.inf), where=counts > 0))

    def log_probabilities(self, windows: Ints) -> Floats:
        return np.asarray(sum(scores[words] for scores, words in zip(self._scores, windows[:, SIDE].T, strict=True)))

    def likeliest(self, windows: Ints, count: int) -> Ints:
        parts = len(self._scores)
        events = beam_search(lambda _, before: self._scores[before.shape[1]][None], 1, parts, count)[0]
        return _for_every(windows, events[np.isfinite(self.log_probabilities(events[:, None].repeat(SIDE + 1, 1)))])


class Unigram:
    """Whole events by frequency. Witten-Bell smoothing gives unseen ones a share, by their parts' add-one counts."""

    def __init__(self, vocabulary: Vocabulary, train: Cases) -> None:
        self._sizes = vocabulary.sizes
        self._parts = [(counts + 1) / (counts + 1).sum() for counts in train.part_counts(vocabulary.sizes)]
        self._keys, counts = np.unique(self._key(train.events[train.centres]), return_counts=True)
        self._counts = np.append(counts, 0)
        self.seen = np.stack(np.unravel_index(self._keys, self._sizes), axis=1)

    def _key(self, events: Ints) -> Ints:
        return np.asarray(np.ravel_multi_index(tuple(np.moveaxis(events, -1, 0)), self._sizes))

    def index(self, events: Ints) -> Ints:
        """Each event's row in `seen`; one past the last row for an unseen event."""
        keys = self._key(events)
        rows = np.searchsorted(self._keys, keys)
        return np.where(self._keys.take(rows, mode="clip") == keys, rows, len(self.seen))

    def probabilities(self, events: Ints) -> Floats:
        by_parts = np.prod([shares[words] for shares, words in zip(self._parts, events.T, strict=True)], axis=0)
        types = len(self.seen)
        return np.asarray((self._counts[self.index(events)] + types * by_parts) / (self._counts.sum() + types))

    def log_probabilities(self, windows: Ints) -> Floats:
        return np.log(self.probabilities(windows[:, SIDE]))

    def likeliest(self, windows: Ints, count: int) -> Ints:
        return _for_every(windows, self.seen[highest(self._counts[None, :-1], count)[0]])


class MultiProtagonist:
    """M-Pr (Pichotta and Mooney, 2014): counts of one event following another at a distance of up to three.

    P(b | a) = (count(a, b) + smoothing · unigram(b)) / (count(a, any) + smoothing).
    """

    def __init__(self, vocabulary: Vocabulary, train: Cases, smoothing: float = 30) -> None:
        self._unigram, self._smoothing = Unigram(vocabulary, train), smoothing
        size = len(self._unigram.seen)
        rows = self._unigram.index(train.events)
        earlier, later = rows[train.centres].repeat(SIDE), rows[train.centres[:, None] + np.arange(1, SIDE + 1)].ravel()
        pairs = (earlier[later < size], later[later < size])
        self._counts = sparse.csr_array((np.ones(len(pairs[0])), pairs), shape=(size + 1, size + 1))
        self._followed, self._preceded = self._counts.sum(axis=1) + smoothing, self._counts.sum(axis=0) + smoothing

    def log_probabilities(self, windows: Ints) -> Floats:
        """The mean of what each neighbour predicts, since the product that ranks events is not a distribution."""
        rows = self._unigram.index(windows)
        prior = self._smoothing * self._unigram.probabilities(windows[:, SIDE])
        centre = rows[:, SIDE]
        votes = [(self._counts[other, centre] + prior) / self._followed[other] for other in rows.T[:SIDE]]
        votes += [(self._counts[centre, other] + prior) / self._preceded[other] for other in rows.T[SIDE + 1 :]]
        present = windows[:, CONTEXT, 0].T != ABSENT
        # With no neighbour at all, every vote is the unigram's.
        return np.asarray(np.log(np.average(votes, axis=0, weights=present | ~present.any(axis=0))))

    def likeliest(self, windows: Ints, count: int) -> Ints:
        """By the paper's sum: log P(e | earlier event) and log P(later event | e), over the window."""
        prior = np.append(self._unigram.probabilities(self._unigram.seen), 1)
        gain = (self._counts / (self._smoothing * prior)).log1p()
        # P(b | a) = unigram(b) · smoothing / followed(a) · exp(gain(a, b)), so only the gain depends on both.
        rank = partial(self._rank, sparse.vstack([gain, gain.T], "csr"), np.log([prior, 1 / self._followed]), count)
        return np.asarray(self._unigram.seen[in_chunks(rank, len(prior), windows[:, CONTEXT])])

    def _rank(self, gains: sparse.csr_array, bases: Floats, count: int, neighbours: Ints) -> Ints:
        rows = self._unigram.index(neighbours) + np.repeat([0, bases.shape[1]], SIDE)
        present = (neighbours[..., 0] != ABSENT).reshape(-1, 2, SIDE).sum(axis=2)
        scores = sum(gains[column] for column in rows.T).toarray() + present @ bases  # type: ignore[union-attr]
        return highest(scores[:, :-1], count)


def baselines(vocabulary: Vocabulary, chains: Sequence[Chain]) -> dict[str, Predictor]:
    """All three, counted on these chains."""
    train = vocabulary.cases(chains)
    return {
        "Most frequent": MostFrequent(vocabulary, train),
        "Unigram": Unigram(vocabulary, train),
        "M-Pr": MultiProtagonist(vocabulary, train),
    }
