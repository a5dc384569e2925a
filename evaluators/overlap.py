"""Coherence by shared words (equation 2)."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from placeopt.evaluators.coherence import Unfiltered, coherence
from placeopt.evaluators.morphology import words
from placeopt.optimizer.fitness import Additive


class Overlap(Unfiltered):
    """Two events are as similar as the share of their words that they have in common. Needs no model."""

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> Additive:
        """Equation 1 over equation 2."""
        n = len(script)
        bags = [set(words(text)) for text in (*script, *events)]
        holders = defaultdict(list)
        for i, bag in enumerate(bags):
            for word in bag:
                holders[word].append(i)
        shared = np.zeros((len(events), len(bags)))
        for row, bag in zip(shared, bags[n:], strict=True):
            for word in bag:
                row[holders[word]] += 1
        sizes = np.array([max(len(bag), 1) for bag in bags])
        links = np.array([len(a & b) for a, b in pairwise(bags[:n])]) * 2 / (sizes[:n][:-1] + sizes[1:n])
        return coherence(links, 2 * shared / (sizes[n:, None] + sizes))
