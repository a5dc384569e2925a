"""Set partitioning over one chain for each gap, by column generation and branching."""

import math
from dataclasses import dataclass

from placeopt.optimizer.loading import load
from placeopt.optimizer.moves import offer_neighbours
from placeopt.optimizer.params import Settings, setting
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import local

_FIRST_ANNEALINGS = 3


@dataclass(frozen=True)
class Params(Settings):
    work: float | None = setting(None, least=0)
    """The budget, in counted steps that take about a second. By default 10, or under a time limit no end."""
    memory: int = setting(16, least=1, most=62)
    """The most events that a path may remember. More gives tighter bounds, more slowly."""


def search(run: Run, params: Params) -> None:
    run.tighten(run.costs.ceiling)
    annealer = local.begin(run)
    for _ in range(_FIRST_ANNEALINGS):
        annealer.again()
    load(run, "partition.tree")
    from placeopt.optimizer.partition.tree import Tree

    budget = 1e9 * (params.work if params.work is not None else math.inf if run.timed else 10)
    if run.best is None:
        Tree(run, annealer, params.memory).explore(budget)
    if run.best is not None and run.costs.of(run.best) == 0:
        run.prove()
    elif run.best is not None:
        Tree(run, annealer, params.memory).explore(budget)
    offer_neighbours(run)
