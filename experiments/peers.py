"""Two general solvers, each given an additive problem as its own users would model it, on one core."""

from collections.abc import Callable
from itertools import product
from time import perf_counter

import numpy as np
from ortools.sat.python import cp_model

from placeopt.optimizer import Additive, PlaceoptError, Problem, Solution, Status
from placeopt.optimizer.arrays import Bools
from placeopt.optimizer.blocks import Blocks

_RESOLUTION = 1e6
"""Both take whole numbers only: the largest score, in size, becomes this."""


def plain_cpsat(problem: Problem, time_limit: float, seed: int = 0) -> Solution:
    """A circuit constraint and a gap variable per new event. The limit leaves out building the model."""
    started, n, k = perf_counter(), problem.n, problem.k
    fitness, banned = _whole_numbers(problem), problem.tables.breaches
    model = cp_model.CpModel()
    gap = [model.new_int_var_from_domain(_domain(allowed), "") for allowed in problem.tables.allowed]
    arcs, terms = [], []

    def arc(tail: int, head: int, score: int) -> cp_model.IntVar:
        arcs.append((tail, head, used := model.new_bool_var("")))
        terms.append(int(score) * used)
        return used

    depot = n + k
    left, right = [depot, *range(n)], [*range(n), depot]
    for g in range(n + 1):
        if n and not banned.empty[g]:
            arc(left[g], right[g], fitness.empty[g])
    for j, g in product(range(k), range(n + 1)):
        if not banned.enter[j, g]:
            model.add(gap[j] == g).only_enforce_if(arc(left[g], n + j, fitness.enter[j, g]))
        if not banned.leave[j, g]:
            model.add(gap[j] == g).only_enforce_if(arc(n + j, right[g], fitness.leave[j, g]))
    for i, j in product(range(k), range(k)):
        if i != j and not banned.between[i, j]:
            model.add(gap[i] == gap[j]).only_enforce_if(arc(n + i, n + j, fitness.between[i, j]))
    for j in np.flatnonzero(fitness.gap.any(axis=1)).tolist():
        inside = [model.new_bool_var("") for _ in range(n + 1)]
        model.add_map_domain(gap[j], inside)
        terms.append(cp_model.LinearExpr.weighted_sum(inside, fitness.gap[j].tolist()))
    model.add_circuit(arcs)
    model.maximize(cp_model.LinearExpr.sum(terms))

    solver = cp_model.CpSolver()
    settings = solver.parameters
    settings.num_workers, settings.linearization_level, settings.catch_sigint_signal = 1, 2, False
    settings.max_time_in_seconds, settings.random_seed = time_limit, seed
    outcome = solver.solve(model)
    order = None
    if outcome in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        following = {tail: head for tail, head, used in arcs if solver.value(used)}
        order = [following[depot]]
        while len(order) < n + k:
            order.append(following[order[-1]])
    return _solution(problem, "plain CP-SAT", order, outcome in (cp_model.OPTIMAL, cp_model.INFEASIBLE), started)


def _domain(allowed: Bools) -> cp_model.Domain:
    return cp_model.Domain.from_values(np.flatnonzero(allowed).tolist())


def vehicle_routing(problem: Problem, time_limit: float, seed: int = 0) -> Solution:
    """PyVRP, with a vehicle per gap that drives from its left side to its right. The limit is the solver's."""
    import pyvrp

    started, n, k = perf_counter(), problem.n, problem.k
    pairs = zip(_whole_numbers(problem).arrays, problem.tables.breaches.arrays, strict=True)
    empty, enter, leave, between, gap = (int(100 * _RESOLUTION) * banned.astype(int) - score for score, banned in pairs)
    # An unused vehicle is free, so a used one pays only what it adds to the empty gap.
    enter = enter + gap - empty
    if gap.any():  # a client's cost depends on the vehicle, which takes a matrix for each
        depots, ends = 1, [(0, 0, g) for g in range(n + 1)]
        costs = np.zeros((n + 1, 1 + k, 1 + k), dtype=np.int64)
        costs[:, 0, 1:], costs[:, 1:, 0], costs[:, 1:, 1:] = enter.T, leave.T, between + gap.T[:, None]
    else:
        depots, ends = n + 2, [(g, g + 1, 0) for g in range(n + 1)]
        costs = np.zeros((1, depots + k, depots + k), dtype=np.int64)
        costs[0, : n + 1, depots:], costs[0, depots:, 1:depots], costs[0, depots:, depots:] = enter.T, leave, between
    costs[:, :, depots:] -= costs[:, :, depots:].min()  # distances may not be negative
    costs[:, depots:] -= costs[:, depots:].min()
    costs[:, np.arange(depots + k), np.arange(depots + k)] = 0
    data = pyvrp.ProblemData(
        [pyvrp.Location(0, 0) for _ in range(depots + k)],
        [pyvrp.Client(depots + j) for j in range(k)],
        [pyvrp.Depot(place) for place in range(depots)],
        [pyvrp.VehicleType(1, start_depot=start, end_depot=end, profile=profile) for start, end, profile in ends],
        list(costs),
        list(np.zeros_like(costs)),
    )
    best = pyvrp.solve(data, pyvrp.stop.MaxRuntime(time_limit), seed, collect_stats=False).best
    chains = {route.vehicle_type(): [n + stop.idx for stop in route if stop.is_client()] for route in best.routes()}
    order = [event for g in range(n + 1) for event in (*chains.get(g, ()), g)][:-1]
    return _solution(problem, "PyVRP", order, False, started)


def _whole_numbers(problem: Problem) -> Blocks:
    if not isinstance(problem.fitness, Additive) or len(problem.tables.pairs):
        raise PlaceoptError("the peers take only an additive fitness, with no order among the new events")
    largest = max(np.abs(block).max(initial=0) for block in problem.fitness.arrays) or 1
    return Blocks(*(np.rint(block * (_RESOLUTION / largest)).astype(np.int64) for block in problem.fitness.arrays))


def _solution(problem: Problem, name: str, order: list[int] | None, proved: bool, started: float) -> Solution:
    runtime = perf_counter() - started
    if order is None or len(order) < problem.n + problem.k or problem.broken_rules(order):
        status = Status.INFEASIBLE if proved else Status.UNKNOWN
        return Solution(None, None, None, status, (), name, runtime, 0, "proved" if proved else "time_limit")
    score = float(problem.fitness.score([order])[0])
    if proved:
        return Solution(tuple(order), score, score, Status.OPTIMAL, (), name, runtime, 0, "proved")
    return Solution(tuple(order), score, None, Status.FEASIBLE, (), name, runtime, 0, "time_limit")


PEERS: dict[str, Callable[[Problem, float, int], Solution]] = {"plain CP-SAT": plain_cpsat, "PyVRP": vehicle_routing}
"""Each takes a problem, a time limit and a seed."""
