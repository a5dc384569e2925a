"""The linear programme over the chains found so far."""

from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from ortools.linear_solver import linear_solver_pb2, pywraplp

from placeopt.optimizer.arrays import Bools, Floats, Ints
from placeopt.optimizer.blocks import Blocks

Column = tuple[int, tuple[int, ...]]
"""A gap, and a chain of new events in it."""

Cut = tuple[int, int, int]
"""Events i and j, of which i comes first, and a gap: up to that gap there is no more of j than of i."""

USED = 1e-7
"""A column's value below this is rounding."""


class Relaxed(NamedTuple):
    """A solution of the linear programme."""

    cost: float
    event_duals: Floats
    gap_duals: Floats
    rewards: Floats
    """(n+1, k): what the duals, those of the cuts too, pay for each event in each gap."""
    boxed: bool
    """The box holds some dual back, so the events are not covered exactly."""
    values: Floats


class Master:
    """Each event is covered once, and each gap used at most once.

    The duals are kept in a box, by a column that supplies each event and one that absorbs it. That stops them from
    swinging, and keeps the programme feasible whatever a branch has ruled out.
    """

    def __init__(self, costs: Blocks) -> None:
        self._costs = costs
        self._solver = solver = pywraplp.Solver.CreateSolver("GLOP")
        # Either would throw the last basis away.
        solver.SetSolverSpecificParametersAsString(
            "use_preprocessing:false use_scaling:false dual_feasibility_tolerance:1e-10"
        )
        self._objective = solver.Objective()
        self._event_rows = [solver.Constraint(1, 1) for _ in range(costs.k)]
        self._gap_rows: dict[int, Any] = {}
        self._cuts: dict[Cut, Any] = {}
        self._walls = [self._variable(0, [(row, sign)]) for sign in (1, -1) for row in self._event_rows]
        self._variables: dict[Column, Any] = {}
        self._links: list[tuple[int, int, int, int]] = []
        self._table = np.zeros((4, 0), dtype=np.int64)
        self._open = np.zeros(0, dtype=bool)
        self.columns: list[Column] = []

    def _variable(self, cost: float, entries: list[tuple[Any, int]]) -> Any:
        variable = self._solver.NumVar(0, np.inf, "")
        self._objective.SetCoefficient(variable, cost)
        for row, count in entries:
            row.SetCoefficient(variable, count)
        return variable

    def add(self, column: Column) -> bool:
        """Adds a column, and says whether it was new."""
        if column in self._variables:
            return False
        (gap, chain), side = column, self._costs.k
        if gap not in self._gap_rows:
            self._gap_rows[gap] = self._solver.Constraint(-np.inf, 1)
        empty, enter, leave, between, inside = self._costs.arrays
        cost = enter[chain[0], gap] + leave[chain[-1], gap] - empty[gap]
        cost += sum(inside[event, gap] for event in chain) + sum(between[link] for link in pairwise(chain))
        counts = Counter(chain)
        entries = [(self._event_rows[event], count) for event, count in counts.items()]
        for (i, j, last), row in self._cuts.items():
            if gap <= last and counts[i] != counts[j]:
                entries.append((row, counts[j] - counts[i]))
        self._variables[column] = self._variable(float(cost), [*entries, (self._gap_rows[gap], 1)])
        self._links += [(len(self.columns), gap, *link) for link in pairwise((side, *chain, side))]
        self.columns.append(column)
        return True

    def cut(self, cut: Cut) -> bool:
        """Adds a cut, and says whether it was new."""
        if cut in self._cuts:
            return False
        (i, j, last), (column, gap, _, target) = cut, self.links
        self._cuts[cut] = row = self._solver.Constraint(-np.inf, 0)
        counts = np.bincount(column, (gap <= last) * ((target == j) * 1.0 - (target == i)))
        for index in np.flatnonzero(counts).tolist():
            row.SetCoefficient(self._variables[self.columns[index]], counts[index])
        return True

    @property
    def links(self) -> Ints:
        """(4, links): the column, gap, source and target of every link, where k stands for a side of the gap."""
        if self._links:
            self._table, self._links = np.hstack((self._table, np.transpose(self._links))), []
        return self._table

    def restrict(self, allowed: Bools, links: Bools) -> None:
        """Closes the columns that use any other gap or link, until the next call."""
        column, gap, source, target = self.links
        permitted = links[source, target] & np.pad(allowed, ((0, 1), (0, 0)), constant_values=True)[target, gap]
        keep = np.bincount(column[~permitted], minlength=len(self.columns)) == 0
        was_open = np.append(self._open, np.ones(len(keep) - len(self._open), dtype=bool))
        for index in np.flatnonzero(keep != was_open).tolist():
            self._variables[self.columns[index]].SetUb(np.inf if keep[index] else 0)
        self._open = keep

    def box(self, centre: Floats, radius: float) -> None:
        for wall, cost in zip(self._walls, (np.append(centre, -centre) + radius).tolist(), strict=True):
            self._objective.SetCoefficient(wall, cost)

    def solve(self, seconds: float) -> Relaxed | None:
        """None if the time runs out or the numbers defeat the solver."""
        if seconds < 1e6:
            self._solver.SetTimeLimit(max(int(1000 * seconds), 0) + 2)
        if self._solver.Solve() != pywraplp.Solver.OPTIMAL:
            return None
        response, k = linear_solver_pb2.MPSolutionResponse(), self._costs.k
        self._solver.FillSolutionResponseProto(response)
        values, duals = np.array(response.variable_value), np.array(response.dual_value)
        gap_duals = np.zeros(self._costs.n + 1)
        gap_duals[list(self._gap_rows)] = np.minimum(duals[[row.index() for row in self._gap_rows.values()]], 0)
        rewards = np.broadcast_to(duals[:k], (len(gap_duals), k))
        if self._cuts:
            rewards = rewards.copy()
            for (i, j, last), row in self._cuts.items():
                if (dual := duals[row.index()]) < 0:
                    rewards[: last + 1, [i, j]] += -dual, dual
        cost = response.objective_value + self._costs.empty.sum()
        return Relaxed(cost, duals[:k], gap_duals, rewards, values[: 2 * k].max() > USED, values[2 * k :])
