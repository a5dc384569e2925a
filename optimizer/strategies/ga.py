"""A genetic algorithm on DEAP: parents win tournaments, and the best distinct individuals survive."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from types import SimpleNamespace

import numpy as np
from deap import base

from placeopt.optimizer import isolated
from placeopt.optimizer.arrays import Floats
from placeopt.optimizer.params import setting
from placeopt.optimizer.population import Judge, PopulationParams, evolve
from placeopt.optimizer.run import Run


@dataclass(frozen=True)
class Params(PopulationParams):
    crossover: float = setting(0.4, least=0, most=1)
    """The chance that two parents exchange genes."""
    mutation: float = setting(0.1, least=0, most=1)
    """The chance that a new child mutates. One that the population already holds always does."""
    tournament: int = setting(2, least=1, most=100)
    """How many individuals compete to be a parent."""


class _Fitness(base.Fitness):  # type: ignore[misc]
    """A subclass, because `deap.creator` writes globals and warns when it is called again."""

    weights = (-1.0, -1.0)


class _Individual(list[float]):
    __slots__ = ("fitness",)

    def __init__(self, keys: list[float]) -> None:
        super().__init__(keys)
        self.fitness = _Fitness()


def search(run: Run, params: Params) -> None:
    generator = Random(run.seed)
    evolve(run, params, partial(_generations, isolated.deap(generator), generator, params))


def _generations(
    deap: SimpleNamespace, generator: Random, params: Params, judge: Judge, keys: Floats
) -> Iterator[None]:
    toolbox = base.Toolbox()
    toolbox.register("clone", _Individual)
    toolbox.register("mate", _exchange_gaps, generator)
    toolbox.register("select", deap.selTournament, k=len(keys), tournsize=params.tournament)
    toolbox.register("survive", deap.selBest, k=len(keys) // 2)
    population: list[_Individual] = []
    while True:
        # Of equals the newest stays, which keeps the population varied and lets it drift across ties.
        distinct = {one.fitness.wvalues: one for one in (*population, *_scored(judge, keys))}
        population = toolbox.survive(distinct.values())
        yield
        children = deap.varAnd(toolbox.select(population), toolbox, params.crossover, mutpb=0)
        held = set(map(tuple, population))
        mutants = [tuple(child) in held or generator.random() < params.mutation for child in children]
        keys = np.array(children)
        keys[mutants] = judge.keys.mutate(keys[mutants])  # all at once, which DEAP's own `mutate` cannot do


def _exchange_gaps(generator: Random, first: _Individual, second: _Individual) -> tuple[_Individual, _Individual]:
    """Swaps the keys of all events that either parent has in a range of gaps, so that chains are passed on whole."""
    low, high = sorted(int(generator.choice(parent)) for parent in (first, second))
    high += 1
    for event, (one, other) in enumerate(zip(first, second, strict=True)):
        if one != other and (low < one < high or low < other < high):
            first[event], second[event] = other, one
    return first, second


def _scored(judge: Judge, keys: Floats) -> Iterator[_Individual]:
    keys, faults = judge(keys)
    for genes, values in zip(keys.tolist(), faults.tolist(), strict=True):
        individual = _Individual(genes)
        individual.fitness.values = values
        yield individual
