"""The paper's method: an event is the mean of its words' vectors."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from placeopt.evaluators.coherence import THRESHOLD, cosine_coherence, unit
from placeopt.evaluators.vectors import VectorsPath, WordVectors
from placeopt.evaluators.vectors_read import Progress
from placeopt.optimizer.arrays import Floats
from placeopt.optimizer.fitness import Additive


class Glove:
    """Both phases over word vectors: those in the file `vectors`, else those from `placeopt fetch glove`.

    `progress(done, total)` follows the first reading of a large file, in bytes.
    """

    threshold = THRESHOLD

    def __init__(self, vectors: VectorsPath | None = None, progress: Progress | None = None) -> None:
        self._vectors = WordVectors(vectors, progress)

    def fits(self, script: Sequence[str], events: Sequence[str]) -> Floats:
        """The similarity ratio: each event's similarity to the script (Fig. 2) over the script's own average.

        Fig. 2 compares the words that only the event has with all the words of the other events. An event without
        such words has no ratio, and is left out of the average.
        """
        n = len(script)
        bags = [dict.fromkeys(known) for known in self._vectors.known_words([*script, *events])]
        holders = Counter(chain.from_iterable(bags[:n]))
        own = [[word for word in bag if holders[word] == (i < n)] for i, bag in enumerate(bags)]
        defined = np.array([bool(bag) for bag in own], dtype=bool)
        if not defined[:n].any():
            return np.full(len(events), np.nan)
        sums = self._sums([*own, list(holders)])
        sums, whole = sums[:-1], sums[-1]
        average = (unit(sums[:n]) * unit(whole - sums[:n])).sum() / defined[:n].sum()
        # A script whose events are unrelated to each other sets no standard.
        ratios = (unit(sums[n:]) * unit(whole)).sum(axis=1) / (average if average > 0 else np.nan)
        return np.where(defined[n:], ratios, np.nan)

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> Additive:
        """Equation 1 over the cosines of the events' vectors."""
        bags = self._vectors.known_words([*script, *events])
        return cosine_coherence(self._embed(bags) if bags else np.zeros((0, 1)), len(script))

    def _embed(self, bags: list[list[str]]) -> Floats:
        # A sum points the same way as the mean.
        return self._sums(bags)

    def _sums(self, bags: list[list[str]], weights: Floats | float = 1.0) -> Floats:
        """The sum of each bag's vectors, with a weight for each word of each bag in turn."""
        rows = np.array([self._vectors.get(word) for bag in bags for word in bag], dtype=np.float64)
        sizes = np.array([len(bag) for bag in bags])
        sums = np.zeros((len(bags), rows.shape[1]))
        sums[sizes > 0] = np.add.reduceat(rows * np.reshape(weights, (-1, 1)), (sizes.cumsum() - sizes)[sizes > 0])
        return sums
