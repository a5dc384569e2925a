"""Events as the network reads them. Training and solving share this layout."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from placeopt.optimizer.arrays import Ints

EVENT_TOKENS = 64
"""An event is read up to this many tokens, about fifty words."""
SCRIPT_TOKENS = 440
"""The positions below this are the script's. Every new event starts here, so none comes before another."""
FEATURES = 8

Singles = NDArray[np.float32]


class Layout(NamedTuple):
    """One row per token."""

    ids: Ints
    positions: Ints
    features: Singles
    """Whether the token is a new event's and, if it is not, how far along the script it stands."""
    nodes: Ints
    """Whose token it is: 0 is the start of the script, 1..n are its events and n+1 is its end."""


class Reader:
    """Turns events into tokens."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in an event is text.
        self.tokenizer = tokenizer
        self._start, self._stop, self._end = tokenizer.encode(".").ids
        self.ids = lru_cache(maxsize=1 << 15)(self._ids)

    def _ids(self, event: str) -> tuple[int, ...]:
        text = " ".join(event.lower().split()).replace("\u2019", "'").rstrip(" .!;,")
        ids = self.tokenizer.encode(" " + text.encode(errors="replace").decode(), add_special_tokens=False).ids
        return (*ids[: EVENT_TOKENS - 1], self._stop)

    def script(self, script: Sequence[str]) -> Layout:
        """A script as one text. It must fit in `SCRIPT_TOKENS`."""
        parts = [(self._start,), *map(self.ids, script), (self._end,)]
        nodes = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        features = np.cos(np.outer(nodes / (len(parts) - 1), np.pi * np.arange(FEATURES))).astype(np.float32)
        features[:, 0] = 0
        return Layout(np.fromiter(chain(*parts), np.int64), np.arange(len(nodes)), features, nodes)

    def events(self, events: Sequence[str]) -> Layout:
        """New events, one after another; their nodes count from 0."""
        parts = [self.ids(event) for event in events]
        nodes = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        features = np.zeros((len(nodes), FEATURES), np.float32)
        features[:, 0] = 1
        positions = SCRIPT_TOKENS + np.arange(len(nodes)) - np.searchsorted(nodes, nodes)
        return Layout(np.fromiter(chain(*parts), np.int64), positions, features, nodes)
