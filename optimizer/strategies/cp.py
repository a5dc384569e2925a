"""OR-Tools CP-SAT, with a quick placement as its hint and only the choices that could beat that."""

import math
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np

from placeopt.optimizer.blocks import Blocks
from placeopt.optimizer.loading import load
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
    load(run, "circuit")
    while True:
        most = run.costs.of(run.best) if run.best else run.costs.most()
        if not _solve(run, params, most):
            break
        # Rounding is in proportion to the cost to beat, so an answer far below that is solved for again.
        if run.best is None or run.costs.of(run.best) >= most / 64:
            run.prove()
            break
    offer_neighbours(run)


def _solve(run: Run, params: Params, most: float) -> bool:
    """One call of CP-SAT, among placements that cost at most `most`. Says whether it searched them all."""
    from placeopt.optimizer.circuit import Circuit, Solver

    unit = most / _RESOLUTION or 1.0
    hint = choices(run.costs, run.best) if run.best else None
    kept, complete = pruned(run, most, hint, params.limit)
    rounded = Blocks(*(np.floor(block / unit) for block in kept.arrays))  # down, which keeps the solver's bounds true
    work = params.work if params.work is not None else math.inf if run.timed else 10.0
    solver = Solver(Circuit(rounded, run.problem.tables.pairs, hint, run.check), run.seed, work, params.workers)
    with ThreadPoolExecutor(1, "placeopt-cp") as thread:
        try:
            solving = thread.submit(solver.solve)
            while True:
                done = wait([solving], _POLL).done
                while solver.found:
                    run.offer(solver.found.pop(0))
                run.tighten(run.costs.score(solver.bound * unit if complete else 0))
                if done:
                    return solving.result() and complete
                run.check()
        finally:
            solver.stop()
