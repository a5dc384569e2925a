"""The quickest way to a proof; where none comes, the best found with its bound."""

from dataclasses import dataclass

from placeopt.optimizer.params import Settings
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import exhaustive, greedy


@dataclass(frozen=True)
class Params(Settings):
    """`auto` has no settings."""


def search(run: Run, params: Params) -> None:
    module = exhaustive if exhaustive.count(run.problem) <= 1_000_000 else greedy
    run.strategy = module.__name__.rpartition(".")[2]
    module.search(run, module.Params())
