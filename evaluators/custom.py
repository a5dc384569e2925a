"""Evaluators made of a caller's function. Neither filters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from placeopt.evaluators.coherence import Unfiltered
from placeopt.optimizer import Additive, WholeSequence
from placeopt.optimizer.arrays import Floats, as_scores


@dataclass(frozen=True)
class LinkEvaluator(Unfiltered):
    """The mean of `link(event, next_event)` over the script. Every strategy takes it."""

    link: Callable[[str, str], float]

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> Additive:
        n, k = len(script), len(events)

        def links(pairs: list[tuple[str, str]]) -> Floats:
            return as_scores("the links", [self.link(a, b) for a, b in pairs], (len(pairs),)) / max(n + k - 1, 1)

        empty, (enter, leave, gap) = np.zeros(n + 1), np.zeros((3, k, n + 1))
        empty[1:n] = links(list(pairwise(script)))
        enter[:, 1:] = links([(old, new) for new in events for old in script]).reshape(k, n)
        leave[:, :-1] = links([(new, old) for new in events for old in script]).reshape(k, n)
        return Additive(empty, enter, leave, links([(a, b) for a in events for b in events]).reshape(k, k), gap)


@dataclass(frozen=True)
class ScriptEvaluator(Unfiltered):
    """`score(script)` of each complete script. `auto`, `exhaustive`, `greedy`, `ga` and `pso` take it."""

    score: Callable[[list[str]], float]

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> WholeSequence:
        texts = np.array([*script, *events], dtype=object)
        return WholeSequence(lambda orders: list(map(self.score, texts[orders].tolist())), len(script), len(events))
