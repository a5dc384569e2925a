"""A script of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Script:
    """Events in a right order."""

    events: tuple[str, ...]
    id: str = ""
    title: str = ""
    edges: tuple[tuple[int, int], ...] | None = None
    """Pairs of indices, the first before the second. Any order that respects them is right. None: only this one is."""
    misfits: tuple[str, ...] = ()
    """Events that are known not to belong."""
    paraphrases: tuple[str, ...] = ()
    """Each event in other words, or nothing."""

    @property
    def scenario(self) -> str:
        """What the scripts that tell of the same activity share."""
        return self.title.casefold() or self.id

    @property
    def constraints(self) -> Sequence[tuple[int, int]]:
        """The pairs that a right order keeps in order."""
        return list(pairwise(range(len(self.events)))) if self.edges is None else self.edges
