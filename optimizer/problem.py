"""A fitness and the rules that a placement must keep."""

from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from placeopt.optimizer.arrays import Ints, as_array, as_indices
from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.fitness import Additive, Fitness, WholeSequence
from placeopt.optimizer.rules import Rule, RuleTables

Pairs = Iterable[Sequence[int]] | Ints


class Problem:
    """Events 0..n-1 are the script, whose order is fixed, and n..n+k-1 the new events.

    `allowed` is (k, n+1): the gaps that each new event may take. A pair (i, j) in `forbidden` keeps j from coming
    straight after i; in `precedes` it puts i somewhere before j. Pairs may name script events too.
    """

    def __init__(
        self, fitness: Fitness, allowed: ArrayLike | None = None, forbidden: Pairs = (), precedes: Pairs = ()
    ) -> None:
        if not isinstance(fitness, Fitness):
            raise PlaceoptError("fitness must be Additive or WholeSequence; see Problem.from_matrix and from_function")
        self.fitness = fitness
        self.n, self.k = int(fitness.n), int(fitness.k)
        self.allowed = None
        if allowed is not None:
            flags = as_array("allowed", allowed, (self.k, self.n + 1))
            self.allowed = flags.astype(bool, order="C")
            if (flags != self.allowed).any():
                raise PlaceoptError("allowed must hold True or False for each new event and gap")
        self.forbidden = self._pairs("forbidden", forbidden)
        self.precedes = self._pairs("precedes", precedes)
        self.tables = RuleTables(self.n, self.k, self.allowed, self.forbidden, self.precedes)

    def _pairs(self, name: str, pairs: Pairs) -> Ints:
        listed = list(pairs) if isinstance(pairs, Iterable) and not isinstance(pairs, np.ndarray) else pairs
        return as_indices(name, listed, (None, 2), self.n + self.k)

    @classmethod
    def from_matrix(
        cls,
        adjacent: ArrayLike,
        n: int,
        first: ArrayLike | None = None,
        last: ArrayLike | None = None,
        gap: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        forbidden: Pairs = (),
        precedes: Pairs = (),
    ) -> Self:
        """A problem with the fitness of `Additive.from_matrix`."""
        return cls(Additive.from_matrix(adjacent, n, first, last, gap), allowed, forbidden, precedes)

    @classmethod
    def from_function(
        cls,
        fitness: Callable[[Ints], ArrayLike],
        n: int,
        k: int,
        allowed: ArrayLike | None = None,
        forbidden: Pairs = (),
        precedes: Pairs = (),
    ) -> Self:
        """A problem whose fitness is any function from (m, n+k) orders to (m,) scores."""
        return cls(WholeSequence(fitness, n, k), allowed, forbidden, precedes)

    @property
    def rules(self) -> list[Rule]:
        """Every rule, once."""
        limited = [] if self.allowed is None else np.flatnonzero(~self.allowed.all(axis=1)).tolist()
        return self._named(limited, self.forbidden, self.precedes)

    def broken_rules(self, order: Sequence[int] | Ints) -> list[Rule]:
        """The rules that a complete order breaks. This checks every solution, so it uses nothing that a search does."""
        if not self.tables.any:
            return []
        position = np.argsort(order)
        gaps = np.searchsorted(position[: self.n], position[self.n :])
        outside = [] if self.allowed is None else np.flatnonzero(~self.allowed[np.arange(self.k), gaps]).tolist()
        touching = position[self.forbidden[:, 0]] + 1 == position[self.forbidden[:, 1]]
        late = position[self.precedes[:, 0]] >= position[self.precedes[:, 1]]
        return self._named(outside, self.forbidden[touching], self.precedes[late])

    def _named(self, limited: list[int], forbidden: Ints, precedes: Ints) -> list[Rule]:
        rules = [Rule("allowed", self.n + event) for event in limited]
        rules += [Rule("forbidden", i, j) for i, j in forbidden.tolist()]
        rules += [Rule("precedes", i, j) for i, j in precedes.tolist()]
        return list(dict.fromkeys(rules))
