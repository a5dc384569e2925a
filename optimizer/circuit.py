"""The CP-SAT model: a circuit through all events, and a literal for each new event in each gap.

Those literals, tied to the links by clauses, give a far tighter relaxation than a gap number for each event does.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from ortools.sat.python import cp_model

from placeopt.optimizer.arrays import Ints, Numbers
from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.placements import Placements

Literals = dict[tuple[int, ...], cp_model.IntVar]


class Circuit:
    """Minimises whole-number `costs`, in which infinity rules a choice out. `check` is called often while building."""

    def __init__(self, costs: Blocks, pairs: Ints, hint: Blocks | None, check: Callable[[], None]) -> None:
        self.model, self._n, self._k, self._check = cp_model.CpModel(), costs.n, costs.k, check
        hints = [None] * len(costs.arrays) if hint is None else hint.arrays
        literals = list(map(self._literals, costs.arrays, hints))
        self._empty, self._enter, self._leave, self._between, self._inside = literals
        weights = np.concatenate([block[block < np.inf] for block in costs.arrays]).astype(np.int64)
        chosen = [literal for block in literals for literal in block.values()]
        self.model.minimize(cp_model.LinearExpr.weighted_sum(chosen, weights.tolist()))
        self._gaps: list[dict[int, cp_model.IntVar]] = [{} for _ in range(self._k)]
        for (event, gap), literal in self._inside.items():
            self._gaps[event][gap] = literal
        self._add_circuit()
        self._add_gaps()
        self._add_links(hint)
        if len(pairs):
            self._add_precedes(pairs)

    def _literals(self, costs: Numbers, hint: Numbers | None) -> Literals:
        literals = {}
        for cell in map(tuple, np.argwhere(costs < np.inf).tolist()):
            literals[cell] = self.model.new_bool_var("")
            if hint is not None:
                self.model.add_hint(literals[cell], bool(hint[cell]))
            self._check()
        return literals

    def _add_circuit(self) -> None:
        """Node g is the left side of gap g. The end of the script is its start, which closes the circuit."""
        sides = self._n + 1
        arcs = [(sides + i, sides + j, literal) for (i, j), literal in self._between.items()]
        arcs += [(gap, sides + event, literal) for (event, gap), literal in self._enter.items()]
        arcs += [(sides + event, (gap + 1) % sides, literal) for (event, gap), literal in self._leave.items()]
        arcs += [(gap, (gap + 1) % sides, literal) for (gap,), literal in self._empty.items() if self._n]
        # A circuit passes over any node that has no arc, so each gets one that is never used.
        arcs += [(node, node, False) for node in range(sides + self._k)]
        self.model.add_circuit(arcs)

    def _add_gaps(self) -> None:
        for gaps in self._gaps:
            self.model.add_exactly_one(gaps.values())
        for cell, inside in self._inside.items():
            for links in (self._enter, self._leave):
                if cell in links:
                    self.model.add_bool_or(~links[cell], inside)
            if cell[1:] in self._empty:
                self.model.add_bool_or(~self._empty[cell[1:]], ~inside)
            self._check()

    def _add_links(self, hint: Blocks | None) -> None:
        """Neighbours share a gap. One literal for both directions makes that half as many clauses, and stronger."""
        for i, j in combinations(range(self._k), 2):
            links = [self._between[link] for link in ((i, j), (j, i)) if link in self._between]
            if not links:
                continue
            apart = self.model.new_bool_var("")
            self.model.add_exactly_one(apart, *links)
            if hint is not None:
                self.model.add_hint(apart, not (hint.between[i, j] or hint.between[j, i]))
            for own, other in ((self._gaps[i], self._gaps[j]), (self._gaps[j], self._gaps[i])):
                for gap, inside in own.items():
                    self.model.add_bool_or([apart, ~inside, other[gap]] if gap in other else [apart, ~inside])
            self._check()

    def _add_precedes(self, pairs: Ints) -> None:
        """An earlier event is in no later gap and has a lower rank, which rises along every link."""
        rank = [self.model.new_int_var(0, self._k - 1, "") for _ in range(self._k)]
        for (i, j), link in self._between.items():
            self.model.add(rank[j] == rank[i] + 1).only_enforce_if(link)
            self._check()
        gap = [cp_model.LinearExpr.weighted_sum(list(gaps.values()), list(gaps)) for gaps in self._gaps]
        for i, j in pairs.tolist():
            self.model.add(gap[i] <= gap[j])
            self.model.add(rank[i] < rank[j])
            self._check()

    def placement(self, values: list[int]) -> Placements:
        """The batch of one that the values of the model's variables stand for."""
        following = {i: j for (i, j), link in self._between.items() if values[link.index]}
        placed = []
        for gap, event in sorted((gap, event) for (event, gap), link in self._enter.items() if values[link.index]):
            while event >= 0:
                placed.append((event, gap))
                event = following.get(event, -1)
        return Placements(*np.array(placed).T[:, None])


class Solver(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
    """Solves in whichever thread calls `solve`, while another reads `found` and `bound` and may call `stop`."""

    def __init__(self, circuit: Circuit, seed: int, work: float, workers: int) -> None:
        super().__init__()
        self.found: list[Placements] = []
        self.bound = 0.0
        self._circuit, self._solver = circuit, cp_model.CpSolver()
        settings = self._solver.parameters
        settings.catch_sigint_signal = False  # or it keeps Ctrl-C for the rest of the process, and aborts in a thread
        settings.num_workers, settings.random_seed, settings.max_deterministic_time = workers, seed % 2**31, work
        settings.linearization_level = 2  # a single worker cuts off no subtours below that
        settings.absolute_gap_limit = 0
        # On this model these cost more than they save.
        settings.cp_model_presolve, settings.cp_model_probing_level, settings.symmetry_level = False, 0, 0
        settings.add_mir_cuts = settings.add_cg_cuts = settings.add_zero_half_cuts = settings.add_rlt_cuts = False
        settings.add_clique_cuts = settings.use_sat_inprocessing = False

    def on_solution_callback(self) -> None:
        self.found.append(self._circuit.placement(list(self.response_proto.solution)))

    def stop(self) -> None:
        self._solver.parameters.max_deterministic_time = 0  # for a search that has not yet begun
        self._solver.stop_search()

    def solve(self) -> bool:
        """Whether the search was complete. Only the callback reads values: without a solution they are garbage."""
        self._solver.best_bound_callback = lambda bound: setattr(self, "bound", bound)
        status = self._solver.solve(self._circuit.model, self)
        if status == cp_model.MODEL_INVALID:
            raise AssertionError(self._circuit.model.validate())
        return status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
