"""The evaluator `order`."""

import os
import threading
import unicodedata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from placeopt.evaluators.order.model import SHIPPED, Model
from placeopt.evaluators.order.windows import Window, cut, shortlist
from placeopt.optimizer import Additive
from placeopt.optimizer.arrays import Floats, Ints

_UNTRIED = -40.0
"""The score of a gap in a window where the event was not tried."""
_APART = -10.0
"""The link between two new events that were never tried in the same window."""
_THREADS = 4


class _Scores(NamedTuple):
    """What the model says of a script and its new events."""

    fits: Floats
    enter: Floats
    leave: Floats
    between: Floats
    gap: Floats
    restates: Floats

    def of(self, rows: Ints) -> "_Scores":
        picked = _Scores(*(block[rows] for block in self))
        return picked._replace(between=picked.between[:, rows])


class _Answer(NamedTuple):
    script: tuple[str, ...]
    rows: dict[str, int]
    scores: _Scores


class Order:
    """A trained model of what comes before what. `folder` is one that `placeopt train` wrote.

    A fit is the probability that the event belongs. The fitness of one new event is the log-probability of its gap.
    """

    def __init__(self, folder: str | os.PathLike[str] = SHIPPED) -> None:
        self._model = Model(folder)
        self.threshold, self.temperature = self._model.threshold, self._model.temperature
        self._last = threading.local()

    def fits(self, script: Sequence[str], events: Sequence[str]) -> Floats:
        """The model reads English, so it has no opinion of an event, or for a script, in another alphabet."""
        readable = np.array([_is_latin(event) for event in events], bool) & _is_latin(" ".join(script[:100]))
        return np.where(readable, self._scores(script, events).fits, np.nan)

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> Additive:
        scores = self._scores(script, events)
        return Additive(np.zeros(len(script) + 1), scores.enter, scores.leave, scores.between, scores.gap)

    def restatements(self, script: Sequence[str], events: Sequence[str]) -> Floats:
        """(k, n): the probability that new event j tells script event i again, in the same or other words."""
        return self._scores(script, events).restates

    def _scores(self, script: Sequence[str], events: Sequence[str]) -> _Scores:
        """The filter and the search ask about the same script in turn, so each thread keeps its last answer."""
        last: _Answer | None = getattr(self._last, "answer", None)
        if last is None or tuple(script) != last.script or not last.rows.keys() >= set(events):
            rows = {event: row for row, event in enumerate(sorted(set(events)))}
            last = self._last.answer = _Answer(tuple(script), rows, self._all_windows(script, list(rows)))
        return last.scores.of(np.array([last.rows[event] for event in events], np.int64))

    def _all_windows(self, script: Sequence[str], events: Sequence[str]) -> _Scores:
        n, k = len(script), len(events)
        windows = cut([len(self._model.reader.ids(event)) for event in script])
        jobs = [job for job in zip(windows, shortlist(windows, script, events), strict=True) if job[1]]

        def read(job: tuple[Window, list[int]]) -> _Scores:
            return self._one_window(script[job[0].start : job[0].stop], [events[row] for row in job[1]])

        if len(windows) == len(jobs) == 1:
            return read(jobs[0])
        enter, leave, gap = np.zeros((k, n + 1)), np.zeros((k, n + 1)), np.full((k, n + 1), _UNTRIED)
        whole = _Scores(np.zeros(k), enter, leave, np.full((k, k), _APART), gap, np.zeros((k, n)))
        joint_fits = np.zeros((k, k))
        pool = ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1))
        try:
            for (window, rows), part in zip(jobs, pool.map(read, jobs), strict=True):
                _merge(whole, joint_fits, part, window, rows)
        finally:
            pool.shutdown(cancel_futures=True)
        return whole

    def _one_window(self, script: Sequence[str], events: Sequence[str]) -> _Scores:
        nodes, vectors, logits = self._model.read(script, events)
        link, before, same = self._model.pairs(np.concatenate([nodes, vectors])).astype(np.float64)
        lefts, rights, new = slice(0, len(nodes) - 1), slice(1, len(nodes)), slice(len(nodes), None)
        inner = slice(1, len(nodes) - 1)
        # A gap that takes events loses its own link exactly once, so that loss can go with the link that enters it.
        enter, leave = link[lefts, new].T - link[lefts, rights].diagonal(), link[new, rights]
        gap = np.pad(before[inner, new].T, ((0, 0), (1, 0))).cumsum(1)
        gap -= np.logaddexp.reduce(enter + leave + gap, axis=1, keepdims=True)
        restates = np.exp(same[inner, new].T)
        restates /= 1 + restates.sum(1, keepdims=True)
        return _Scores(1 / (1 + np.exp(-logits.astype(np.float64))), enter, leave, link[new, new], gap, restates)


def _merge(whole: _Scores, joint_fits: Floats, part: _Scores, window: Window, rows: list[int]) -> None:
    """A window's gaps count as far as the event belongs in it; two events are linked where both belong most."""
    ours, theirs = (
        slice(window.first_gap, window.stop_gap),
        slice(window.first_gap - window.start, window.stop_gap - window.start),
    )
    whole.fits[rows] = np.maximum(whole.fits[rows], part.fits)
    whole.enter[rows, ours], whole.leave[rows, ours] = part.enter[:, theirs], part.leave[:, theirs]
    whole.gap[rows, ours] = part.gap[:, theirs] + np.log(part.fits / (1.001 - part.fits))[:, None]
    events = slice(window.start, window.stop)
    whole.restates[rows, events] = np.maximum(whole.restates[rows, events], part.restates)
    pairs, joint = np.ix_(rows, rows), np.outer(part.fits, part.fits)
    whole.between[pairs] = np.where(joint > joint_fits[pairs], part.between, whole.between[pairs])
    joint_fits[pairs] = np.maximum(joint, joint_fits[pairs])


def _is_latin(text: str) -> bool:
    letters = [letter for letter in unicodedata.normalize("NFKD", text) if letter.isalpha()]
    return 2 * sum(map(str.isascii, letters)) > len(letters)
