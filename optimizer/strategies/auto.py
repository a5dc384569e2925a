"""The quickest way to a proof; where none comes, the best found with its bound."""

from dataclasses import dataclass

from placeopt.optimizer import strategies
from placeopt.optimizer.fitness import Additive
from placeopt.optimizer.loading import is_loaded
from placeopt.optimizer.params import Settings
from placeopt.optimizer.problem import Problem
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import dp, exhaustive

_QUICK_STATES = 2_500_000
"""Up to here `dp` is about as quick as `columns` is once loaded, and it loads nothing."""
_STATES_A_SECOND = 20_000_000
_FEW_GAPS = 3
"""With so few, the problem is nearly a travelling salesman's, whose long chains suit `cp` better than `columns`."""
_FEW_PLACEMENTS = 100_000
_FEW_MOVES = 2_000


@dataclass(frozen=True)
class Params(Settings):
    """`auto` has no settings."""


def search(run: Run, params: Params) -> None:
    if isinstance(run.problem.fitness, Additive):
        _additive(run)
    else:
        _whole_sequence(run)


def _use(run: Run, name: str, **settings: object) -> None:
    run.strategy = name
    module = strategies.load(name, run.problem.fitness)
    module.search(run, module.Params(**settings))


def _dp(run: Run, states: int) -> bool:
    """Uses `dp` if it needs no more states than that, or than there is time for."""
    earlier, run.strategy = run.strategy, "dp"
    if not dp.solve_within(run, int(min(states, max(run.remaining * _STATES_A_SECOND, dp.INSTANT)))):
        run.strategy = earlier
    return run.strategy == "dp"


def _additive(run: Run) -> None:
    problem = run.problem
    # Only `dp` ranks alternatives, gains from order rules, and is sure to answer while a kernel is being compiled.
    favoured = run.top > 1 or 2 * len(problem.tables.pairs) >= problem.k
    favoured |= run.timed and not is_loaded("partition.tree")
    try:
        if _dp(run, dp.Params.limit if favoured else _QUICK_STATES):
            return
    finally:
        if not run.proved:
            run.tighten(run.costs.ceiling)
    if problem.n < _FEW_GAPS and problem.k <= 200:
        _use(run, "cp")
        return
    if problem.k <= 18:
        _use(run, "columns", work=0.3)
        if run.proved or _dp(run, dp.Params.limit):
            return
    _use(run, "columns")
    if not run.proved and (run.timed or run.best is None):
        _use(run, "cp")


def _whole_sequence(run: Run) -> None:
    problem, count = run.problem, exhaustive.count(run.problem)
    if count > _FEW_MOVES or run.timed:
        _use(run, "greedy")
    if count <= _FEW_PLACEMENTS:
        _use(run, "exhaustive")
        return
    if run.best is None:
        rules_alone = Problem(Additive.zero(problem.n, problem.k), problem.allowed, problem.forbidden, problem.precedes)
        valid = find_valid(rules_alone, run.remaining, work=10)
        if valid.best:
            run.offer(valid.best)
        elif valid.proved:
            run.strategy = valid.strategy
            run.prove()
            return
    run.start = run.best or run.start
    small = problem.k * (problem.n + problem.k) <= _FEW_MOVES
    _use(run, "ga", polish=small, generations=None if small or run.timed else 500)


def find_valid(problem: Problem, seconds: float, work: float) -> Run:
    """Seeks any valid placement of a problem whose fitness is zero, or a proof that there is none."""
    run = Run(problem, "auto", seconds)
    if problem.tables.impossible:
        run.prove()
        return run
    _use(run, "greedy")
    if run.best is None and not _dp(run, _QUICK_STATES):
        _use(run, "columns", work=work)
    return run
