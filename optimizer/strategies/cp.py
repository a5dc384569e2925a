"""OR-Tools CP-SAT, with a quick placement as its hint and only the choices that could beat that."""

import math
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.moves import descend, offer_neighbours
from placeopt.optimizer.params import Settings, setting
from placeopt.optimizer.pruning import choices, pruned
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import greedy, local

_RESOLUTION = 2.0**40
"""CP-SAT takes whole numbers only: the cost to beat becomes this."""
_WITHOUT_NUMBA = 14
_POLL = 0.005


@dataclass(frozen=True)
class Params(Settings):
    work: float | None = setting(None, least=0)
    """CP-SAT's deterministic time. By default 10, or under a time limit no end."""
    workers: int = setting(1, least=1, most=256)
    """With more than one, runs are not repeatable."""
    limit: int = setting(200_000, least=1)
    """About the most clauses. A larger model keeps only its cheapest choices, and so proves nothing."""


def search(run: Run, params: Params) -> None:
    if run.problem.k > _WITHOUT_NUMBA:
        local.search(run, local.Params(annealings=4))
    else:
        start = greedy.construct(run, greedy.Params("regret"))
        run.offer(start)
        descend(run, start)
    thread = ThreadPoolExecutor(1, "placeopt-cp")
    try:
        loading = thread.submit(import_module, "placeopt.optimizer.circuit")
        while not wait([loading], _POLL).done:
            run.check()
        loading.result()
        while _solve(run, params, thread):
            pass
    finally:
        thread.shutdown(wait=False)
    offer_neighbours(run)


def _solve(run: Run, params: Params, thread: ThreadPoolExecutor) -> bool:
    """One call of CP-SAT. Says whether its answer is so far below the cost to beat that rounding calls for another."""
    from placeopt.optimizer.circuit import Circuit, Solver

    costs = run.costs
    most = costs.of(run.best) if run.best else costs.most()
    unit = most / _RESOLUTION or 1.0
    hint = choices(costs, run.best) if run.best else None
    kept, complete = pruned(run, most, hint, params.limit)
    # Rounding down keeps the solver's bounds true.
    circuit = Circuit(
        Blocks(*(np.floor(block / unit) for block in kept.arrays)), run.problem.tables.pairs, hint, run.check
    )
    work = params.work if params.work is not None else math.inf if run.timed else 10.0
    solver = Solver(circuit, run.seed, work, params.workers)
    solving: Future[bool] = thread.submit(solver.solve)
    try:
        done = False
        while not done:
            done = bool(wait([solving], _POLL).done)
            while solver.found:
                run.offer(solver.found.pop(0))
            run.tighten(costs.score(solver.bound * unit if complete else 0))
            run.check()
    finally:
        while not solving.done():  # a request that comes before the search has begun is lost
            solver.stop()
            wait([solving], _POLL)
    if not (solving.result() and complete):
        return False
    if run.best and costs.of(run.best) < most / 64:
        return True
    run.prove()
    return False
