"""Runs the methods on one case."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from experiments.compare.cases import Case, Task
from placeopt.optimizer import Additive, PlaceoptError, Problem, Progress, Solution, Status, optimize
from placeopt.optimizer.keys import Keys
from placeopt.optimizer.run import Run

GREEDY = ("greedy, given", "greedy, fit", "greedy, regret")
POPULATION = ("ga", "ga, polish", "pso", "pso, polish")
PEERS = ("plain CP-SAT", "PyVRP")
METHODS = (
    *("auto", "exhaustive", "dp", "columns", "cp", "local", *GREEDY),
    *(*POPULATION, "random, as ga", "random, as pso", *PEERS),
)
_SUITES = {"sequential": ("auto", *GREEDY), "targets": POPULATION, "proofs": ("cp", "plain CP-SAT")}
_TIE = 1e-9
_MODEL_TIE = 1e-6
"""A whole-sequence model in single precision scores one order a little differently in each batch."""
_PYVRP_PER_EVENT = 0.01
"""Seconds. PyVRP never ends by itself."""


class Row(NamedTuple):
    """One method on one case."""

    suite: str
    evaluator: str
    case: int
    n: int
    k: int
    seed: int
    method: str
    limit: float
    runtime: float
    evaluations: int | None
    status: str
    score: float | None
    best: float
    """The optimum if `proved`, else the best score known."""
    proved: bool
    reached: bool
    gap: float
    """Percent of the way from `best` down to the mean of random placements. At most 100, as without a placement."""
    right: bool | None
    trace: list[tuple[float, float]]
    """(seconds, gap) at each improvement. A peer shows only its end."""


def warm_up() -> None:
    """Imports and compiles everything, so that no timing pays for that."""
    task = Task(Problem.from_matrix(np.random.default_rng(0).random((8, 8)), 4))
    _outcomes(Case("warm-up", "", 0, 600, lambda: task), task, math.inf)


def measure(number: int, case: Case) -> list[Row]:
    """A row for each method that takes the case; none if the case has no known placement."""
    task = case.task()
    problem = task.problem
    reference = optimize(problem, time_limit=3 * case.limit) if task.optimum is None else None
    known = task.optimum if reference is None else reference.score
    if reference and reference.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if known is None:
        return []
    outcomes = _outcomes(case, task, known if case.suite == "targets" else math.inf)
    solutions = [solution for solution, _ in outcomes.values()]
    best = max([known, *(solution.score for solution in solutions if solution.score is not None)])
    proved = reference is None or any(solution.status == "optimal" for solution in (reference, *solutions))
    spread = max(best - _chance(problem), 1e-300)
    tie = _TIE if isinstance(problem.fitness, Additive) else _MODEL_TIE

    def gap(score: float | None) -> float:
        if score is None:
            return 100
        return 0 if math.isclose(score, best, rel_tol=tie) else 100 * min((best - score) / spread, 1)

    return [
        Row(
            *(case.suite, case.evaluator, number, problem.n, problem.k, case.seed, method, case.limit),
            *(found.runtime, None if method in PEERS else found.evaluations, found.status, found.score, best, proved),
            reached=gap(found.score) == 0,
            gap=gap(found.score),
            right=task.is_right and found.order is not None and task.is_right(found.order),
            trace=[(seconds, gap(score)) for seconds, score in (*trace, (found.runtime, found.score))],
        )
        for method, (found, trace) in outcomes.items()
    ]


def _chance(problem: Problem) -> float:
    """The mean score of random placements: of those that break no rule, if there are any."""
    run = Run(problem, "random")
    keys = Keys(run)
    scores, broken = run.evaluate(keys.decode(keys.random(200)))
    return float(scores[broken == broken.min()].mean())


Outcome = tuple[Solution, list[tuple[float, float]]]


def _outcomes(case: Case, task: Task, goal: float) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    for method in _SUITES.get(case.suite, METHODS):
        if not isinstance(task.problem.fitness, Additive):  # it may remember what the last method asked
            task = case.task()
        if method.startswith("random"):
            outcomes[method] = _random_search(task.problem, outcomes[method.split()[-1]][0].evaluations, case.seed), []
        else:
            with suppress(PlaceoptError):  # it is not installed, or refuses this size or this form of fitness
                outcomes[method] = _solve(method, task, case.limit, case.seed, goal)
    return outcomes


def _solve(method: str, task: Task, limit: float, seed: int, goal: float) -> Outcome:
    """Stops early on reaching `goal`."""
    if method in PEERS:
        return _peer(method, task.problem, limit, seed), []
    trace: list[tuple[float, float]] = []

    def arrived() -> bool:
        return bool(trace) and math.isclose(trace[-1][1], goal, rel_tol=_TIE)

    def note(progress: Progress) -> None:
        if progress.score is not None and (not trace or progress.score > trace[-1][1]):
            trace.append((progress.elapsed, progress.score))
            if arrived():
                raise KeyboardInterrupt

    strategy, _, variant = method.partition(", ")
    params: dict[str, object] = {"polish": True} if variant == "polish" else {}
    if strategy == "greedy":
        params = {"order": variant, "priority": task.fits}
    solution = optimize(task.problem, strategy, limit, seed, params=params, progress=note)
    if solution.stop_reason == "interrupted" and not arrived():
        raise KeyboardInterrupt
    return solution, trace


def _peer(name: str, problem: Problem, limit: float, seed: int) -> Solution:
    try:
        from experiments import peers

        seconds = min(limit, _PYVRP_PER_EVENT * problem.k) if name == "PyVRP" else limit
        return peers.PEERS[name](problem, seconds, seed)
    except ImportError as error:
        raise PlaceoptError(str(error)) from None


def _random_search(problem: Problem, evaluations: int, seed: int) -> Solution:
    """The best of so many placements, drawn as the first generation of `ga` and `pso` is."""
    run = Run(problem, "random", seed=seed)
    keys = Keys(run)
    while run.evaluations < evaluations:
        run.evaluate(keys.decode(keys.random(min(500, evaluations - run.evaluations))))
    order = tuple(run.best.orders(problem.n)[0].tolist()) if run.best else None
    score, status = (run.score, Status.FEASIBLE) if order else (None, Status.UNKNOWN)
    return Solution(order, score, None, status, (), "random", run.elapsed, run.evaluations, "budget")
