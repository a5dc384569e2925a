"""Equation 1 of the paper, for any measure of similarity."""

from collections.abc import Sequence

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


def unit(vectors: Floats) -> Floats:
    """Vectors scaled to length 1. Those that are zero but for rounding stay zero, and so are similar to nothing."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.where(lengths > 1e-9, lengths, np.inf)
    return scaled


def cosine_coherence(vectors: Floats, n: int) -> Additive:
    """Equation 1 over cosines, from the (n+k, d) vectors of the script's events and the new ones."""
    vectors = unit(vectors)
    return coherence(np.einsum("ij,ij->i", vectors[:n][:-1], vectors[1:n]), vectors[n:] @ vectors.T)


class Unfiltered:
    """Base of the evaluators that have no phase one: the paper defines it for word vectors alone."""

    threshold = THRESHOLD

    def fits(self, script: Sequence[str], events: Sequence[str]) -> Floats:
        """No opinion, so every event is kept."""
        return np.full(len(events), np.nan)
