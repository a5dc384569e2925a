"""Equation 1 of the paper, and its phase one (Fig. 2), for any measure of similarity."""

import numpy as np

from placeopt.optimizer.arrays import Floats
from placeopt.optimizer.fitness import Additive

THRESHOLD = 0.8
"""The paper's least similarity ratio."""


def coherence(links: Floats, similarity: Floats) -> Additive:
    """Equation 1, the mean similarity of neighbours, as a fitness.

    `links` (n-1,) holds each script event's similarity to the next, and `similarity` (k, n+k) each new event's to
    the script's events and then to the new ones.
    """
    k = len(similarity)
    n = similarity.shape[1] - k
    scale = 1 / max(n + k - 1, 1)
    empty = np.zeros(n + 1)
    empty[1:n] = links * scale
    sides = np.zeros((k, n + 2))
    sides[:, 1:-1] = similarity[:, :n] * scale
    return Additive(
        empty=empty,
        enter=sides[:, :-1].copy(),
        leave=sides[:, 1:].copy(),
        between=similarity[:, n:] * scale,
        gap=np.zeros((k, n + 1)),
    )
