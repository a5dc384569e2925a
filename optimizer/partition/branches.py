"""Splitting the placements in two, so that a fractional solution is in neither part."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.partition.master import USED, Cut
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.rules import RuleTables


class Split(NamedTuple):
    """Of kind "gap": whether event `first` lies in a gap up to `second`. "link": whether `second` follows it."""

    kind: str
    first: int
    second: int


Decisions = tuple[tuple[Split, bool], ...]


def permitted(tables: RuleTables, decisions: Decisions) -> tuple[Bools, Bools]:
    """The gaps that each event may still take, and the (k+1, k+1) links, where k stands for a side of any gap."""
    allowed, links = tables.allowed.copy(), np.pad(tables.follows, (0, 1), constant_values=True)
    for (kind, first, second), holds in decisions:
        if kind == "gap":
            allowed[first, slice(second + 1, None) if holds else slice(second + 1)] = False
        else:
            if holds:
                links[first], links[:, second], links[second, first] = False, False, False
            links[first, second] = holds
    tables.narrow(allowed)
    return allowed, links


class Flows:
    """How much of each event a solution puts in each gap, and straight after each other event."""

    def __init__(self, n: int, k: int, links: Ints, values: Floats) -> None:
        used = np.flatnonzero(np.isin(links[0], np.flatnonzero(values > USED)))
        column, gap, source, target = links[:, used]
        (self.gaps, self._depth), self.links = np.zeros((2, k + 1, n + 1)), np.zeros((k + 1, k + 1))
        np.add.at(self.gaps, (target, gap), values[column])
        np.add.at(self.links, (source, target), values[column])
        np.add.at(self._depth, (target, gap), values[column] * (used - np.searchsorted(links[0], column)))
        self.gaps, self.links = self.gaps[:k], self.links[:k, :k]

    def rounded(self) -> Placements:
        """Each event in the gap that has most of it, at its mean depth there. An integral solution stays as it is."""
        events, gaps = np.arange(len(self.gaps)), self.gaps.argmax(axis=1)
        order = np.lexsort((self._depth[events, gaps] / np.maximum(self.gaps[events, gaps], USED), gaps))
        return Placements(order, gaps[order]).take(None)

    def cuts(self, tables: RuleTables) -> list[Cut]:
        """For each `precedes` that the solution breaks by its gaps, the middle one of the cuts that it breaks most."""
        so_far = self.gaps.cumsum(axis=1)
        excess = (so_far[tables.pairs[:, 1]] - so_far[tables.pairs[:, 0]]).round(2)
        worst = (np.flatnonzero(row >= max(row.max(), 0.01)).tolist() for row in excess)
        return [(i, j, gaps[len(gaps) // 2]) for (i, j), gaps in zip(tables.pairs.tolist(), worst, strict=True) if gaps]

    def children(self, tables: RuleTables, decisions: Decisions) -> list[Decisions] | None:
        """Branches that between them hold all valid placements, and in which the solution changes if it is not one.

        None if there is nothing left to decide.
        """
        splits = {}
        for kind, flow in (("gap", self.gaps.cumsum(axis=1)), ("link", self.links)):
            evenness = np.minimum(flow, 1 - flow).round(5)
            splits[-evenness.max(), kind] = divmod(int(evenness.argmax()), flow.shape[1])
        unevenness, kind = min(splits)
        if unevenness < 0:
            return _either(decisions, Split(kind, *splits[unevenness, kind]))
        events, gaps = self.rounded().take(0)
        rank = events.argsort()
        late = [(rank[j], rank[i]) for i, j in tables.pairs.tolist() if rank[i] > rank[j]]
        if not late:  # it is valid, but the bound has fallen short: pricing gets easier as links are decided
            steps = [Split("link", *link) for link in np.argwhere(self.links > 0.5).tolist()]
            return next((_either(decisions, step) for step in steps if (step, True) not in decisions), None)
        start, end = min(late, key=lambda pair: (gaps[pair[0]] == gaps[pair[1]], pair[1] - pair[0]))
        if gaps[start] < gaps[end]:
            return _either(decisions, Split("gap", int(events[start]), int(gaps[start])))
        # One of the links that lead from the later event to the earlier must go.
        steps = [Split("link", *link) for link in pairwise(events[start : end + 1].tolist())]
        steps = [step for step in steps if (step, True) not in decisions]
        return [(*decisions, *((kept, True) for kept in steps[:at]), (step, False)) for at, step in enumerate(steps)]


def _either(decisions: Decisions, split: Split) -> list[Decisions]:
    return [(*decisions, (split, holds)) for holds in (False, True)]
