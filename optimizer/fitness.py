"""The two forms of fitness. Events 0..n-1 are the script and n..n+k-1 the new events."""

from collections.abc import Callable
from dataclasses import dataclass

from placeopt.optimizer.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Additive:
    """A sum of link scores and gap scores, in blocks of `O(nk + k²)` numbers.

    Gap g lies just before script event g. The start of the script is the left side of gap 0 and its end the right
    side of gap n, so scores for coming first or last are links like any other.
    """

    empty: Floats
    """(n+1,): the link across gap g when it takes no new event."""
    enter: Floats
    """(k, n+1): the link from the left side of gap g to new event j."""
    leave: Floats
    """(k, n+1): the link from new event j to the right side of gap g."""
    between: Floats
    """(k, k): new event j straight after new event i."""
    gap: Floats
    """(k, n+1): new event j anywhere in gap g."""


@dataclass(frozen=True, eq=False)
class WholeSequence:
    """Any function of the complete order: (m, n+k) orders to (m,) scores."""

    function: Callable[[Ints], Floats]
    n: int
    k: int


Fitness = Additive | WholeSequence
