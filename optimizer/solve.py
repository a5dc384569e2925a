"""The one way in."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real

from placeopt.optimizer import strategies
from placeopt.optimizer.arrays import Ints, as_array, as_count
from placeopt.optimizer.conflict import Conflict
from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.placements import NOTHING_PLACED, Placements
from placeopt.optimizer.problem import Problem
from placeopt.optimizer.run import Run, TimeUp
from placeopt.optimizer.solution import Alternative, Progress, Solution, Status, StopReason

MAX_TOP = 10_000


def optimize(
    problem: Problem,
    strategy: str = "auto",
    time_limit: float | None = None,
    seed: int = 0,
    top: int = 1,
    params: Mapping[str, object] | None = None,
    warm_start: Sequence[int] | Ints | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Solution:
    """The best placement that `strategy` finds. At the time limit, or on Ctrl-C, the best so far.

    `params` are the strategy's own settings, `warm_start` is an order to begin from, and `progress` is called at each
    improvement and about ten times a second. Without a time limit, the same arguments give the same answer.
    """
    if not isinstance(problem, Problem):
        raise PlaceoptError(f"problem must be a Problem, not a {type(problem).__name__}")
    if as_count("top", top, 1) > MAX_TOP:
        raise PlaceoptError(f"top may be at most {MAX_TOP:,}, not {top:,}")
    if progress is not None and not callable(progress):
        raise PlaceoptError("progress must be a function that takes a Progress")
    run = Run(problem, strategy, _seconds(time_limit), as_count("seed", seed), int(top), progress)
    if warm_start is not None:
        order = as_array("warm_start", warm_start, (problem.n + problem.k,))
        run.start = Placements.from_orders(order[None], problem.n, problem.k, "warm_start")
    conflict = None
    reason: StopReason | None = None
    try:
        _search(run, params)
        if run.proved and run.best is None:
            conflict = Conflict(run)
            conflict.shrink()
    except TimeUp:
        reason = "time_limit"
    except KeyboardInterrupt:
        reason = "interrupted"
    return _solution(run, reason or ("proved" if run.proved else "budget"), conflict)


def _seconds(time_limit: object) -> float:
    if time_limit is None:
        return math.inf
    if not isinstance(time_limit, Real) or not float(time_limit) >= 0:
        raise PlaceoptError(f"time_limit must be a number of seconds, at least 0, not {time_limit!r}")
    return float(time_limit)


def _search(run: Run, values: Mapping[str, object] | None) -> None:
    module = strategies.load(run.strategy, run.problem.fitness)
    params = module.Params.parse(run.strategy, values)
    if run.problem.tables.impossible:
        run.prove()
    elif run.problem.k == 0:
        run.offer(NOTHING_PLACED.take(None))
        run.prove()
    else:
        if run.start is not None:
            run.offer(run.start)
        module.search(run, params)


def _solution(run: Run, reason: StopReason, conflict: Conflict | None) -> Solution:
    found = _checked(run)
    bound = run.bound if math.isfinite(run.bound) else None
    if not found:
        status = Status.INFEASIBLE if run.proved else Status.UNKNOWN
        rules = (conflict or Conflict(run)).rules if run.proved else ()
        return Solution(None, None, bound, status, (), run.strategy, run.elapsed, run.evaluations, reason, rules)
    best, status = found[0], Status.OPTIMAL if run.proved else Status.FEASIBLE
    if bound is not None:
        bound = best.score if run.proved else max(bound, best.score)
    return Solution(best.order, best.score, bound, status, found, run.strategy, run.elapsed, run.evaluations, reason)


def _checked(run: Run) -> tuple[Alternative, ...]:
    """The pool, scored afresh and held against the rules as the caller stated them."""
    problem, (placements, scores) = run.problem, run.pool
    if isinstance(problem.fitness, Additive):
        scores = problem.fitness.exact_totals(placements)
    orders = placements.orders(problem.n)
    for order in orders:
        if broken := problem.broken_rules(order):
            raise AssertionError(f"{run.strategy} kept an order that breaks {broken[0]}")
    found = map(Alternative, map(tuple, orders.tolist()), scores.tolist())
    return tuple(sorted(found, key=lambda alternative: -alternative.score))
