"""Long scripts are read in overlapping windows, and each new event only in the few that are most likely to suit it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from placeopt.evaluators.events import lemma, words
from placeopt.evaluators.order.tokens import SCRIPT_TOKENS

_WHOLE_EVENTS = 60
_WINDOW_TOKENS = 280
_WINDOW_EVENTS = 40
_WINDOWS_PER_EVENT = 6


class Window(NamedTuple):
    """Events [start, stop), which answer for the gaps [first_gap, stop_gap): those with context on both sides."""

    start: int
    stop: int
    first_gap: int
    stop_gap: int


def cut(lengths: Sequence[int]) -> list[Window]:
    """Windows over events of these lengths in tokens. Every gap belongs to exactly one."""
    n = len(lengths)
    if n <= _WHOLE_EVENTS and sum(lengths) + 2 <= SCRIPT_TOKENS:
        return [Window(0, n, 0, n + 1)]
    ends = np.cumsum([0, *lengths])
    windows: list[Window] = []
    start = first_gap = 0
    while first_gap <= n:
        stop = min(int(np.searchsorted(ends, ends[start] + _WINDOW_TOKENS, "right")) - 1, start + _WINDOW_EVENTS)
        margin = max(1, (stop - start) // 8)
        stop_gap = n + 1 if stop == n else max(stop - margin + 1, first_gap)
        windows.append(Window(start, stop, first_gap, stop_gap))
        start, first_gap = max(start + 1, stop_gap - 1 - margin), stop_gap
    return windows


def shortlist(windows: Sequence[Window], script: Sequence[str], events: Sequence[str]) -> list[list[int]]:
    """For each window, the events to try in it: each goes to the windows that have most of its rarer words."""
    if len(windows) <= _WINDOWS_PER_EVENT:
        return [list(range(len(events)))] * len(windows)
    holders = defaultdict(list)
    for index, window in enumerate(windows):
        for word in lemmas(" ".join(script[window.start : window.stop])):
            holders[word].append(index)
    chosen: list[list[int]] = [[] for _ in windows]
    for index, event in enumerate(events):
        shared = np.zeros(len(windows))
        for word in sorted(lemmas(event) & holders.keys()):
            shared[holders[word]] += np.log1p(len(windows) / len(holders[word]))
        for best in np.argsort(-shared, kind="stable")[:_WINDOWS_PER_EVENT]:
            chosen[best].append(index)
    return chosen


def lemmas(text: str) -> set[str]:
    return set(map(lemma, words(text)))
