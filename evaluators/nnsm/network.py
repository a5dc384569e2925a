"""The forward pass of Modi (2016), Event Embeddings for Semantic Script Modeling, on numpy arrays or torch tensors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from placeopt.evaluators.nnsm.settings import Params
from placeopt.evaluators.nnsm.vocabulary import CONTEXT, KINDS, UNKNOWN, Vocabulary

Array = Any

_ALIKE = ([0], [1], [2, 3], [2, 3])
"""For each part, the parts that draw on the same words."""


def shapes(vocabulary: Vocabulary, params: Params) -> dict[str, tuple[int, ...]]:
    """Every weight. The paper's lookup matrix C is kept as one table for each kind of word."""
    dimensions, hidden = params.dimensions, params.hidden
    result: dict[str, tuple[int, ...]] = {kind: (len(words), dimensions) for kind, words in vocabulary.words.items()}
    places = len(CONTEXT) if params.ordered else 1
    result |= {"R": (dimensions, hidden), "A": (places * hidden, hidden), "b": (hidden,)}
    for part, size in enumerate(vocabulary.sizes):
        result |= {f"context{part}": (hidden, hidden), f"out{part}": (hidden, dimensions), f"bias{part}": (size,)}
        if params.repeats:
            result[f"repeat{part}"] = (len(CONTEXT) * len(_ALIKE[part]),)
        if part:
            result |= {"T": (dimensions, hidden)} | {f"in{i}_{part}": (dimensions, hidden) for i in _inputs(part)}
    return result


def _inputs(part: int) -> list[int]:
    """Equation 3: a part depends on the verb and on the part just before it."""
    return sorted({0, part - 1}) if part else []


class Network:
    """Training overrides the first three methods; the rest is the same arithmetic in both libraries."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def take(self, name: str, words: Array) -> Array:
        return self.weights[name][words]

    def activate(self, layer: Array) -> Array:
        return np.tanh(layer)

    def add_at(self, rows: Array, columns: Array, values: Array) -> None:
        np.add.at(rows, (np.arange(len(rows))[:, None], columns), values.astype(rows.dtype))

    def compose(self, events: Array) -> Array:
        """(..., parts) events to their hidden layers: tanh(R·verb + T·position + T·first + T·second)."""
        layer = self.take("verbs", events[..., 0]) @ self.weights["R"]
        if events.shape[-1] > 1:
            layer = layer + sum(self.take(KINDS[part], events[..., part]) for part in (1, 2, 3)) @ self.weights["T"]
        return self.activate(layer)

    def context(self, neighbours: Array) -> Array:
        """(m, 6, hidden) hidden layers to E, the sum of the six event embeddings A·h + b."""
        a = self.weights["A"]
        merged = neighbours.sum(1) if len(a) == neighbours.shape[-1] else neighbours.reshape(-1, len(a))
        return merged @ a + self.weights["b"]

    def logits(self, context: Array, neighbours: Array, before: Sequence[Array]) -> Array:
        """Equation 4, for the part that follows the parts `before`, amid (m, 6, parts) neighbours."""
        part, weights = len(before), self.weights
        layer = context @ weights[f"context{part}"]
        for i in _inputs(part):
            layer = layer + self.take(KINDS[i], before[i]) @ weights[f"in{i}_{part}"]
        logits = self.activate(layer) @ weights[f"out{part}"] @ weights[KINDS[part]].T
        logits += weights[f"bias{part}"]
        if (bonus := weights.get(f"repeat{part}")) is not None:
            words = neighbours[..., _ALIKE[part]].reshape(-1, len(bonus))
            # The bias is about the logarithm of a word's frequency, and a rare word needs the larger bonus.
            self.add_at(logits, words, -bonus * self.take(f"bias{part}", words) * (words > UNKNOWN))
        return logits
