"""The dynamic programme over (events placed, last event, gap), a layer of sets at a time and all gaps at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count, islice

import numpy as np

from placeopt.optimizer.arrays import Floats, Ints
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.costs import plain_costs
from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.lattice import Layer, lattice
from placeopt.optimizer.params import Settings, setting
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import greedy

_CHUNK = 1 << 15
"""States worked on at a time, few enough to stay in the processor's cache."""
INSTANT = 200_000
"""Up to this many states take a few milliseconds: the clock is not watched, and no fallback is needed."""


@dataclass(frozen=True)
class Params(Settings):
    limit: int = setting(50_000_000, least=1)
    """The most states, of 8 bytes each; a larger problem is refused."""


def search(run: Run, params: Params) -> None:
    if not solve_within(run, params.limit):
        raise PlaceoptError(
            f"dp needs more than its limit of {params.limit:,} states for {run.problem.k} new events "
            f"in {run.problem.n + 1} gaps; use auto or columns"
        )


def solve_within(run: Run, states: int) -> bool:
    """Solves the problem if that takes no more than so many states, and says whether it did."""
    gaps = run.problem.n + 1

    def watch() -> None:
        if run.best is None and run.remaining <= 0:
            greedy.search(run, greedy.Params())
        run.check()

    # Each way into a set has a state for each gap, and takes about k more to find.
    layers = lattice(run.problem.tables.before, states // (gaps + run.problem.k), watch)
    if layers is None:
        return False
    size = gaps * sum(layer.last.size for layer in layers)
    if size > INSTANT and run.best is None:
        greedy.search(run, greedy.Params())
    costs = plain_costs(run.problem)
    tables = _fill(run, costs, layers, watched=size > INSTANT)
    placements = islice(_cheapest_first(costs, layers, tables, run.top), run.top)
    batch = _CHUNK // (run.problem.k * (gaps + 100))
    for first in placements:
        run.offer(Placements(*np.array([first, *islice(placements, batch)]).transpose(2, 0, 1)))
        run.prove()
        if run.top > 1 and len(run.pool[1]) < run.top:
            run.check()
    run.prove()
    return True


def _fill(run: Run, costs: Blocks, layers: list[Layer], watched: bool) -> list[Floats]:
    """For each layer, (height, sets, gaps): the least cost up to and including a way's event, in each gap."""
    gaps, jumps = costs.n + 1, _jumps(costs.empty)
    # (sets, gaps): the least cost of reaching the left side of each gap with just that set placed.
    reached = np.concatenate(([0], costs.empty[:-1].cumsum()))[None]
    tables: list[Floats] = []
    for size, layer in enumerate(layers):
        table, onward = np.empty((*layer.last.shape, gaps)), np.empty((len(layer.ways), gaps))
        step = max(_CHUNK // table[:, 0].size, 1)
        for start in range(0, len(onward), step):
            rows = slice(start, start + step)
            last, parent, best = layer.last[:, rows], layer.parent[:, rows], table[:, rows]
            np.add(reached.take(parent, axis=0), costs.enter.take(last, axis=0), out=best)
            if size:
                links = costs.between.take(layers[size - 1].last.take(parent, axis=1) * costs.k + last)
                _extend_chains(best, tables[-1], parent, links)
            best += costs.gap.take(last, axis=0)
            if size + 1 < len(layers):
                onward[rows] = _carried((best + costs.leave.take(last, axis=0)).min(axis=0), jumps)
            if watched:
                run.check()
        reached = onward
        tables.append(table)
        run.evaluations += table.size
    return tables


def _extend_chains(best: Floats, previous: Floats, parent: Ints, links: Floats) -> None:
    """Lowers `best` where the event does better straight after the last one of its parent set."""
    for way, link in zip(previous, links[..., None], strict=True):
        linked = way.take(parent, axis=0)
        linked += link
        np.minimum(best, linked, out=best)


def _jumps(empty: Floats) -> list[Floats]:
    """The cost of leaving 1, 2, 4, ... gaps in a row empty, from each gap but the first."""
    jumps, span = [empty[1:-1]], 1
    while len(jumps[-1]) > span:
        jumps.append(jumps[-1][:-span] + jumps[-1][span:])
        span *= 2
    return jumps


def _carried(left: Floats, jumps: list[Floats]) -> Floats:
    """From the cost of leaving each gap, that of reaching each later one across empty gaps.

    Doubling needs no subtraction of running sums, which a huge or infinite link would spoil.
    """
    reached = np.full(left.shape[::-1], np.inf)
    reached[1:] = left.T[:-1]
    for power, jump in enumerate(jumps):
        later = reached[1 + 2**power :]
        np.minimum(later, reached[1 : 1 + len(jump)] + jump[:, None], out=later)
    return reached.T


Suffix = tuple[tuple[int, int], ...]
"""The end of a placement, as (event, gap) pairs."""


def _cheapest_first(costs: Blocks, layers: list[Layer], tables: list[Floats], top: int) -> Iterator[Suffix]:
    """Walks back from the end by the cheapest choices, and later returns to the cheapest choice passed over."""
    # An entry: the extra cost of a choice, a tie-break, and where to resume: (size, set, suffix, rank, extra so far).
    waiting: list[tuple[float, int, int, int, Suffix, int, float]] = [(0.0, 0, len(layers), 0, (), 0, 0.0)]
    ticket = count(1)
    while waiting:
        _, _, size, row, suffix, rank, extra = heappop(waiting)
        while size:
            layer = layers[size - 1]
            ways = layer.ways[row]
            options = _options(costs, tables[size - 1][:ways, row], layer.last[:ways, row], suffix)
            ranked = options.argsort(axis=None, kind="stable") if top > 1 else [options.argmin()]
            least = options.flat[ranked[0]]
            if least == np.inf:
                return
            if rank + 1 < len(ranked) and (second := options.flat[ranked[rank + 1]]) < np.inf:
                heappush(waiting, (extra + (second - least), next(ticket), size, row, suffix, rank + 1, extra))
            extra += options.flat[ranked[rank]] - least
            way, gap = divmod(int(ranked[rank]), options.shape[1])
            size, row, suffix, rank = size - 1, layer.parent[way, row], ((layer.last[way, row], gap), *suffix), 0
        yield suffix


def _options(costs: Blocks, table: Floats, last: Ints, suffix: Suffix) -> Floats:
    """(ways, gaps): the least cost up to `suffix`, by which event comes just before it and in which gap."""
    event, gap = suffix[0] if suffix else (None, costs.n + 1)
    links = costs.leave[last, : gap + 1]
    if gap > 1:
        links[:, : gap - 1] += costs.empty[gap - 1 : 0 : -1].cumsum()[::-1]
    if event is not None:
        links += costs.enter[event, gap]
        links[:, gap] = costs.between[last, event]
    return np.asarray(links + table[:, : gap + 1])
