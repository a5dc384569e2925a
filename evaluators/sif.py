"""Smooth inverse frequency embeddings (Arora, Liang and Ma 2017)."""

from collections import Counter
from itertools import chain

import numpy as np

from placeopt.evaluators.glove import Glove
from placeopt.optimizer.arrays import Floats

SMOOTHING = 1e-3


class Sif(Glove):
    """Weighs frequent words down and removes what all events have in common. Phase one is GloVe's, as in the paper.

    Frequencies and the common direction come from the script and the new events together, so a finished script has
    the same coherence whichever of its events were new.
    """

    def _embed(self, bags: list[list[str]]) -> Floats:
        counts = Counter(chain.from_iterable(bags))
        frequencies = np.array([counts[word] for bag in bags for word in bag]) / counts.total()
        means: Floats = self._sums(bags, SMOOTHING / (SMOOTHING + frequencies)) / [[len(bag)] for bag in bags]
        common = np.linalg.svd(means, full_matrices=False).Vh[0]
        means -= np.outer(means @ common, common)
        return means
