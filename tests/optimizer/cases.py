"""Random problems, and their answers by a brute force that shares no code with the optimiser."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from placeopt.optimizer import Problem


@dataclass
class Case:
    n: int
    k: int
    adjacent: np.ndarray
    first: np.ndarray
    last: np.ndarray
    gap: np.ndarray
    allowed: np.ndarray | None = None
    forbidden: list = field(default_factory=list)
    precedes: list = field(default_factory=list)

    def problem(self, whole=False):
        rules = {"allowed": self.allowed, "forbidden": self.forbidden, "precedes": self.precedes}
        if whole:
            return Problem.from_function(lambda orders: [*map(self.score, orders.tolist())], self.n, self.k, **rules)
        return Problem.from_matrix(self.adjacent, self.n, self.first, self.last, self.gap, **rules)

    def gaps(self, order):
        """(new event, its gap), with new events numbered from 0."""
        new = [(place, event) for place, event in enumerate(order) if event >= self.n]
        return [(event - self.n, place - rank) for rank, (place, event) in enumerate(new)]

    def score(self, order):
        ends = self.first[order[0]] + self.last[order[-1]] if order else 0.0
        return ends + sum(self.adjacent[link] for link in pairwise(order)) + sum(self.gap[c] for c in self.gaps(order))

    def valid(self, order):
        return (
            sorted(order) == list(range(self.n + self.k))
            and [event for event in order if event < self.n] == list(range(self.n))
            and (self.allowed is None or all(self.allowed[cell] for cell in self.gaps(order)))
            and not set(pairwise(order)) & set(self.forbidden)
            and all(order.index(i) < order.index(j) for i, j in self.precedes)
        )

    @cached_property
    def orders(self):
        orders = [tuple(range(self.n))]
        for event in range(self.n, self.n + self.k):
            orders = [(*order[:at], event, *order[at:]) for order in orders for at in range(len(order) + 1)]
        return orders

    @cached_property
    def ranking(self):
        """The scores of all valid placements, best first."""
        return sorted((self.score(order) for order in self.orders if self.valid(order)), reverse=True)


def random_case(seed, n, k, rules=True):
    """Scores of either sign: asymmetric, full of ties, or similarities among repeated events."""
    rng, size = np.random.default_rng(seed), n + k
    style = rng.integers(3)
    draw = (lambda *shape: rng.integers(-1, 2, shape) * 1.0) if style == 0 else (lambda *shape: rng.normal(size=shape))
    case = Case(n, k, draw(size, size), draw(size), draw(size), draw(k, n + 1) * rng.choice([0, 1, 4]))
    if style == 1:
        points = draw(size + 1, 3)[rng.integers(size + 1, size=size)]
        case.adjacent = -np.linalg.norm(points[:, None] - points, axis=2)
    if rules and size:
        if rng.random() < 0.4:
            case.allowed = rng.random((k, n + 1)) < 0.6
            case.allowed[np.arange(k), rng.integers(n + 1, size=k)] |= rng.random() < 0.9
        if rng.random() < 0.5:
            case.forbidden = [*map(tuple, np.argwhere(rng.random((size, size)) < rng.uniform(0, 0.5)).tolist())]
        if rng.random() < 0.5:
            rank = np.concatenate((np.sort(rng.random(n)), rng.random(k)))
            pairs = rng.integers(size, size=(rng.integers(1, k + 2), 2)).tolist()
            case.precedes = [(i, j) for i, j in pairs if rank[i] < rank[j] or rng.random() < 0.05]
    return case


@cache
def small_cases():
    """Few enough placements for brute force, with the empty sizes among them."""
    sizes = [(0, 0), (1, 0), (3, 0), (0, 1), (1, 1), (4, 1), (0, 2), (0, 5), (1, 4), (2, 4), (3, 3), (4, 3), (6, 2)]
    return [random_case(seed, *sizes[seed % len(sizes)], rules=seed >= len(sizes)) for seed in range(8 * len(sizes))]
