"""The evaluator `nnsm`, which also fills a gap in a script."""

import os
from collections.abc import Sequence

import numpy as np

from placeopt.evaluators.nnsm.chains import NULL, script_chain
from placeopt.evaluators.nnsm.fitness import OrderScores
from placeopt.evaluators.nnsm.folder import SHIPPED, load
from placeopt.evaluators.nnsm.vocabulary import SIDE, UNKNOWN, gap_windows
from placeopt.optimizer import PlaceoptError, WholeSequence
from placeopt.optimizer.arrays import Floats, Ints


class Nnsm:
    """Modi's script model: the one in `folder`, or else the small one that comes with placeopt."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.model, self.threshold = load(SHIPPED if folder is None else folder)

    def fits(self, script: Sequence[str], events: Sequence[str]) -> Floats:
        encoded = self._encode(script, events)
        return self.model.fits(encoded[: len(script)], encoded[len(script) :])

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> WholeSequence:
        return WholeSequence(OrderScores(self.model, self._encode(script, events)), len(script), len(events))

    def rank(self, script: Sequence[str], gap: int, candidates: Sequence[str]) -> list[tuple[str, float]]:
        """The candidates for the event missing just before `script[gap]`, best first, with their log-probabilities."""
        encoded, vocabulary = self._encode(script, candidates), self.model.vocabulary
        windows = _around(encoded[: len(script)], gap, encoded[len(script) :])
        # UNK is frequent only because it stands for many words; any one of them gets its share.
        shares = np.log([max(1, vocabulary.rare[kind]) for kind in vocabulary.kinds])
        scores = self.model.log_probabilities(windows) - (windows[:, SIDE] == UNKNOWN) @ shares
        return _best_first(candidates, scores)

    def guess(self, script: Sequence[str], gap: int, count: int = 10) -> list[tuple[str, float]]:
        """The model's own candidates, as bare lemmas. It names no word that it does not know."""
        encoded = self._encode(script, ())
        # Many of the likeliest events have an unknown word, so the beam is much wider than the count.
        events = self.model.likeliest(_window(encoded, gap), 20 * count + 200)[0]
        events = events[(events != UNKNOWN).all(axis=1) & (events[:, 0] > UNKNOWN)]
        texts = [
            f"{event[0].replace('_', ' ')} {', '.join(word for word in event[2:] if word != NULL)}".strip()
            for event in self.model.vocabulary.decode(events)
        ]
        best: dict[str, float] = {}
        for text, score in _best_first(texts, self.model.log_probabilities(_around(encoded, gap, events))):
            best.setdefault(text, score)
        return list(best.items())[:count]

    def _encode(self, script: Sequence[str], events: Sequence[str]) -> Ints:
        return self.model.vocabulary.encode(script_chain(script, events))


def _window(script: Ints, gap: int) -> Ints:
    if not 0 <= gap <= len(script):
        raise PlaceoptError(f"the gap must be from 0 to {len(script)}, not {gap}")
    return gap_windows(script)[gap : gap + 1]


def _around(script: Ints, gap: int, events: Ints) -> Ints:
    """The window of each event in the gap."""
    windows = _window(script, gap).repeat(len(events), axis=0)
    windows[:, SIDE] = events
    return windows


def _best_first(texts: Sequence[str], scores: Floats) -> list[tuple[str, float]]:
    return sorted(zip(texts, scores.tolist(), strict=True), key=lambda pair: -pair[1])
