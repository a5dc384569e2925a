"""Words to numbers, and chains to the windows that every model reads."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from placeopt.evaluators.nnsm.chains import NULL, POSITIONS, UNK, Chain, ChainEvent, events_of
from placeopt.optimizer.arrays import Ints

SIDE = 3
"""Events of context on each side."""
WINDOW = np.arange(-SIDE, SIDE + 1)
CONTEXT = np.flatnonzero(WINDOW)
KINDS = ("verbs", "positions", "arguments", "arguments")
"""The word list behind each part of an event."""
ABSENT, UNKNOWN = 0, 1
"""The numbers of NULL and UNK in every list. An event of all NULL stands for what lies beyond a chain's end."""

# The paper cuts at 100 occurrences in 104,041 chains of 10 events.
_CUT_OFF_PER_EVENT = 100 / 1_040_410


@dataclass(frozen=True, eq=False)
class Cases:
    """Every event of some chains, each to be predicted from its neighbours."""

    events: Ints
    """(rows, parts): the chains end to end, with SIDE empty events around each."""
    centres: Ints
    """The rows that are events."""

    def __len__(self) -> int:
        return len(self.centres)

    def windows(self, centres: Ints) -> Ints:
        """(..., 7, parts): each of those rows amid its context."""
        return self.events.take(centres[..., None] + WINDOW, axis=0)

    def sample(self, size: int) -> Ints:
        """At most that many windows, evenly spread."""
        return self.windows(self.centres[:: 1 + len(self) // size])

    def part_counts(self, sizes: Sequence[int]) -> list[Ints]:
        """How often each word fills each part."""
        return [np.bincount(self.events[self.centres, part], minlength=size) for part, size in enumerate(sizes)]


@dataclass(frozen=True)
class Vocabulary:
    words: Mapping[str, Sequence[str]]
    """By kind. A predicate-only vocabulary has verbs alone."""
    rare: Mapping[str, int]
    """How many different words of each kind UNK stands for."""

    @classmethod
    def count(cls, chains: Sequence[Chain], min_count: int = 0, predicate_only: bool = False) -> "Vocabulary":
        """The words seen `min_count` times or more; 0 is the paper's cut-off, scaled to the corpus."""
        min_count = min_count or round(_CUT_OFF_PER_EVENT * sum(map(len, chains)))
        counts = {"verbs": Counter(event.verb for event in events_of(chains))}
        if not predicate_only:
            counts["positions"] = Counter(dict.fromkeys(POSITIONS, min_count))
            counts["arguments"] = Counter(word for event in events_of(chains) for word in event[2:])
        words = {
            kind: list(dict.fromkeys([NULL, UNK, *(word for word, n in seen.most_common() if n >= min_count)]))
            for kind, seen in counts.items()
        }
        return cls(words, {kind: len(seen.keys() - words[kind]) for kind, seen in counts.items()})

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        return KINDS if "arguments" in self.words else KINDS[:1]

    @cached_property
    def sizes(self) -> list[int]:
        return [len(self.words[kind]) for kind in self.kinds]

    @cached_property
    def _numbers(self) -> list[dict[str, int]]:
        return [{word: number for number, word in enumerate(self.words[kind])} for kind in self.kinds]

    def encode(self, events: Iterable[ChainEvent]) -> Ints:
        """(events, parts)."""
        pairs = (pair for event in events for pair in zip(self._numbers, event, strict=False))
        numbers = np.fromiter((numbers.get(word, UNKNOWN) for numbers, word in pairs), np.int64)
        return numbers.reshape(-1, len(self.kinds))

    def decode(self, events: Ints) -> list[tuple[str, ...]]:
        return [tuple(self.words[kind][n] for kind, n in zip(self.kinds, row, strict=True)) for row in events.tolist()]

    def cases(self, chains: Sequence[Chain]) -> Cases:
        chain_numbers = np.arange(len(chains)).repeat(np.fromiter(map(len, chains), np.int64))
        centres = np.arange(len(chain_numbers)) + SIDE * (chain_numbers + 1)
        events = np.zeros((len(centres) + SIDE * (len(chains) + 1), len(self.kinds)), np.int64)
        events[centres] = self.encode(events_of(chains))
        return Cases(events, centres)


def gap_windows(script: Ints) -> Ints:
    """(n+1, 7, parts): the window around each gap of an encoded script, with an empty event in the middle."""
    padded = np.pad(script, ((SIDE, SIDE), (0, 0)))
    neighbours: Ints = padded[np.arange(len(script) + 1)[:, None] + np.arange(2 * SIDE)]
    return np.insert(neighbours, SIDE, ABSENT, axis=1)
