"""The narrative cloze measures."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from placeopt.evaluators.nnsm.vocabulary import ABSENT, SIDE, WINDOW, Cases
from placeopt.optimizer.arrays import Floats, Ints

MAX_CASES = 30_000
"""A larger test set is sampled. The paper's has 29,943 cases."""
_STEP = 1000


class Predictor(Protocol):
    """Guesses the middle event of (m, 7, parts) windows."""

    def log_probabilities(self, windows: Ints) -> Floats:
        """(m,): of each middle event, given the others."""

    def likeliest(self, windows: Ints, count: int) -> Ints:
        """(m, up to count, parts): the best guesses first."""


class Measures(NamedTuple):
    recall: float
    """Recall@50: the share of missing events that are among the 50 best guesses."""
    accuracy: float
    """The share of the parts of the best guess that are right."""
    perplexity: float
    adversarial: float
    """How often the true chain beats one with an event replaced. A tie counts half."""


def perplexity(log_probabilities: Floats) -> float:
    return float(np.exp(-log_probabilities.mean()))


def adversarial(predictor: Predictor, cases: Cases, centres: Ints, replacements: Ints) -> Floats:
    """1, ½ or 0 a case. A chain scores the sum of its events' log-probabilities, of which only seven can differ."""
    case, place = np.nonzero(cases.windows(centres)[..., 0] != ABSENT)
    true = cases.windows(centres[case] + WINDOW[place])
    false = true.copy()
    false[np.arange(len(case)), 2 * SIDE - place] = replacements[case]
    ours, theirs = (np.bincount(case, predictor.log_probabilities(windows)) for windows in (true, false))
    return np.where(np.isclose(ours, theirs, rtol=0, atol=1e-4), 0.5, ours > theirs)


def evaluate(
    predictor: Predictor, cases: Cases, seed: int = 0, progress: Callable[[int, int], object] | None = None
) -> Measures:
    """Leave out each event in turn. Replacements are other test events, so frequency alone gives nothing away."""
    rng = np.random.default_rng(seed)
    chosen = rng.permutation(cases.centres)[:MAX_CASES]
    results = []
    for start in range(0, len(chosen), _STEP):
        centres = chosen[start : start + _STEP]
        windows = cases.windows(centres)
        true = windows[:, SIDE, None]
        results.append(
            [
                (predictor.likeliest(windows, 50) == true).all(axis=2).any(axis=1),
                (predictor.likeliest(windows, 1) == true).mean(axis=(1, 2)),
                predictor.log_probabilities(windows),
                adversarial(predictor, cases, centres, cases.events[rng.choice(cases.centres, len(centres))]),
            ]
        )
        if progress:
            progress(start + len(centres), len(chosen))
    recall, accuracy, scores, wins = np.concatenate(results, axis=1)
    return Measures(float(recall.mean()), float(accuracy.mean()), perplexity(scores), float(wins.mean()))
