"""The two forms of fitness. Events 0..n-1 are the script and n..n+k-1 the new events."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from placeopt.optimizer.arrays import Floats, Ints, as_array, as_count, as_scores
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.placements import Placements

MAX_SCRIPT = 100_000
MAX_EVENTS = 1_000
MAX_CELLS = 10_000_000


def check_size(n: int, k: int) -> None:
    """Refuses a problem that is past the limits."""
    if as_count("n", n) > MAX_SCRIPT or as_count("k", k) > MAX_EVENTS or int(n) * int(k) > MAX_CELLS:
        raise PlaceoptError(
            f"{n:,} script events and {k:,} new events are too many: the limits are {MAX_SCRIPT:,} script events, "
            f"{MAX_EVENTS:,} new events and {MAX_CELLS:,} for the two multiplied"
        )


class Additive(Blocks):
    """A sum of link scores and gap scores, in blocks of `O(nk + k²)` numbers, which are checked and copied."""

    def __init__(self, empty: ArrayLike, enter: ArrayLike, leave: ArrayLike, between: ArrayLike, gap: ArrayLike):
        gaps, k = len(as_array("empty", empty, (None,))), len(as_array("between", between, (None, None)))
        check_size(gaps - 1, k)
        super().__init__(
            as_scores("empty", empty, (gaps,)),
            as_scores("enter", enter, (k, gaps)),
            as_scores("leave", leave, (k, gaps)),
            as_scores("between", between, (k, k)),
            as_scores("gap", gap, (k, gaps)),
        )

    @classmethod
    def from_matrix(
        cls,
        adjacent: ArrayLike,
        n: int,
        first: ArrayLike | None = None,
        last: ArrayLike | None = None,
        gap: ArrayLike | None = None,
    ) -> Self:
        """`adjacent[i, j]` scores j straight after i; `first` and `last` score each event at either end."""
        links = as_array("adjacent", adjacent, (None, None))
        size, n = len(links), as_count("n", n)
        if n > size:
            raise PlaceoptError(f"n is {n}, but adjacent has only {size} rows")
        check_size(n, size - n)
        if np.isinf(links.diagonal()).any():  # the usual way to say that nothing follows itself
            links = np.where(np.eye(size, links.shape[1]), 0, links)
        links = as_scores("adjacent", links, (size, size))
        starts = np.zeros(size) if first is None else as_scores("first", first, (size,))
        ends = np.zeros(size) if last is None else as_scores("last", last, (size,))
        return cls(
            np.concatenate((starts[:1], links.diagonal(1)[: n - 1], ends[n - 1 : n])) if n else np.zeros(1),
            np.column_stack((starts[n:], links[:n, n:].T)),
            np.column_stack((links[n:, :n], ends[n:])),
            links[n:, n:],
            np.zeros((size - n, n + 1)) if gap is None else gap,
        )

    @classmethod
    def zero(cls, n: int, k: int) -> Self:
        """The fitness under which all placements tie, which leaves only the rules."""
        cells = np.zeros((k, n + 1))
        return cls(np.zeros(n + 1), cells, cells, np.zeros((k, k)), cells)

    def score(self, orders: ArrayLike) -> Floats:
        """The scores of (m, n+k) orders."""
        return self.exact_totals(Placements.from_orders(orders, self.n, self.k))


@dataclass(frozen=True, eq=False)
class WholeSequence:
    """Any function of the complete order: (m, n+k) orders to (m,) scores."""

    function: Callable[[Ints], ArrayLike]
    n: int
    k: int

    def __post_init__(self) -> None:
        check_size(self.n, self.k)
        if not callable(self.function):
            raise PlaceoptError("a whole-sequence fitness must be a function from a batch of orders to their scores")

    def totals(self, placements: Placements) -> Floats:
        """The score of each placement of a batch."""
        orders = placements.orders(self.n)
        return as_scores("the fitness function's answer", self.function(orders), (len(orders),))

    def score(self, orders: ArrayLike) -> Floats:
        """The scores of (m, n+k) orders."""
        return self.totals(Placements.from_orders(orders, self.n, self.k))


Fitness = Additive | WholeSequence
