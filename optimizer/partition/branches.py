"""Splitting the placements in two, so that a fractional solution is in neither part."""

from typing import Literal, NamedTuple

import numpy as np

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.partition.master import USED
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.rules import RuleTables


class Split(NamedTuple):
    """Whether event `first` lies in a gap up to `second`; or whether event `second` comes straight after it."""

    kind: Literal["gap", "link"]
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
        used = np.flatnonzero(values[links[0]] > USED)
        column, gap, source, target = links[:, used]
        self.gaps, self.links, self._depth = np.zeros((k + 1, n + 1)), np.zeros((k + 1, k + 1)), np.zeros((k + 1, n + 1))
        np.add.at(self.gaps, (target, gap), values[column])
        np.add.at(self.links, (source, target), values[column])
        np.add.at(self._depth, (target, gap), values[column] * (used - np.searchsorted(links[0], column)))
        self.gaps, self.links = self.gaps[:k], self.links[:k, :k]

    def rounded(self) -> Placements:
        """Each event in the gap that has most of it, at its mean depth there. An integral solution stays as it is."""
        events, gaps = np.arange(len(self.gaps)), self.gaps.argmax(axis=1)
        order = np.lexsort((self._depth[events, gaps] / np.maximum(self.gaps[events, gaps], USED), gaps))
        return Placements(order, gaps[order]).take(None)

    def splits(self, tables: RuleTables, count: int) -> list[Split]:
        """The most even splits of either kind; for an integral solution, one that parts a pair in the wrong gaps."""
        found = []
        for kind, flow in (("gap", self.gaps.cumsum(axis=1)), ("link", self.links)):
            evenness = np.minimum(flow, 1 - flow)
            best, second = evenness.max(axis=1), evenness.argmax(axis=1)
            for first in np.argsort(-best.round(6), kind="stable")[:count].tolist():
                if best[first] > 10 * USED:
                    found.append((-round(best[first], 6), len(found), Split(kind, first, int(second[first]))))
        gaps = self.gaps.argmax(axis=1)
        late = [Split("gap", j, int(gaps[j])) for i, j in tables.pairs.tolist() if gaps[i] > gaps[j]]
        return [split for _, _, split in sorted(found)] or late[:1]
