"""The problems of the comparison. Each has a seed of its own, for its making and for every method."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.instances import atsp_instances, draw_texts, script_problem
from experiments.paper import removals
from placeopt.evaluators.base import Evaluator, checked_fits
from placeopt.files import Script
from placeopt.optimizer import Problem
from placeopt.rulebook import Rulebook

TARGET_SIZE = 20, 10


class Plan(NamedTuple):
    """How many cases each suite has, by k where it has several, and the seconds that a method gets."""

    paper_step: int
    scripts: dict[int, int]
    whole_sequence: dict[int, int]
    sequential: dict[int, int]
    targets: int
    proofs: int
    atsp_step: int
    atsp_seeds: int
    limit: float


FULL = Plan(
    paper_step=1,
    scripts={1: 40, 2: 40, 3: 30, 5: 12, 10: 5, 20: 4, 50: 4, 100: 4},
    whole_sequence={1: 20, 2: 20, 3: 10, 5: 4, 10: 5, 20: 3},
    sequential={2: 300, 3: 300, 5: 200, 10: 100},
    targets=100,
    proofs=15,
    atsp_step=1,
    atsp_seeds=2,
    limit=1.0,
)
QUICK = Plan(10, {1: 4, 2: 4, 5: 3, 10: 2, 30: 1}, {2: 3, 5: 1, 10: 1}, {2: 20, 5: 20}, 10, 2, 7, 1, 0.25)


class Task(NamedTuple):
    problem: Problem
    fits: list[float] | None = None
    """The filter's, for inserting the best fitting event first."""
    is_right: Callable[[Sequence[int]], bool] | None = None
    """Whether an order restores the script that the events were taken from."""
    optimum: float | None = None


class Case(NamedTuple):
    suite: str
    evaluator: str
    seed: int
    limit: float
    task: Callable[[], Task]


def paper_cases(plan: Plan, evaluators: Mapping[str, Evaluator], scripts: Sequence[Script]) -> Iterator[Case]:
    """Every removal of one or two events, under the paper's rule on opposites."""
    removed = [(script, gone) for k in (1, 2) for script in scripts for _, gone in removals(len(script.events), k)]
    for (name, evaluator), seed in product(evaluators.items(), range(0, len(removed), plan.paper_step)):
        script, gone = removed[seed]
        shuffled = np.random.default_rng(seed).permutation(gone).tolist()
        yield Case("paper", name, seed, plan.limit, partial(_restoring, evaluator, script, shuffled, "strict"))


def script_cases(
    suite: str, counts: Mapping[int, int], limit: float, evaluators: Mapping[str, Evaluator], scripts: Sequence[Script]
) -> Iterator[Case]:
    for (name, evaluator), (k, count) in product(evaluators.items(), counts.items()):
        for seed in range(count):
            yield Case(suite, name, seed, limit, partial(_drawn, evaluator, scripts, k, seed))


def target_cases(plan: Plan, evaluators: Mapping[str, Evaluator], scripts: Sequence[Script]) -> Iterator[Case]:
    """The new events come from other scripts on the same scenarios."""

    def task(evaluator: Evaluator, seed: int) -> Task:
        return Task(script_problem(evaluator, scripts, *TARGET_SIZE, seed))

    for suite, count, limit in (("targets", plan.targets, 1.0), ("proofs", plan.proofs, 10.0)):
        for (name, evaluator), seed in product(evaluators.items(), range(count)):
            yield Case(suite, name, seed, limit, partial(task, evaluator, seed))


def atsp_cases(plan: Plan, data: Path) -> Iterator[Case]:
    def task(problem: Callable[[], Problem], optimum: int) -> Task:
        return Task(problem(), optimum=-optimum)

    for atsp, seed in product(list(atsp_instances(data))[:: plan.atsp_step], range(plan.atsp_seeds)):
        for name, k in (("k = 10", 10), ("k = half the nodes", len(atsp.tour) // 2)):
            yield Case("atsp", name, seed, plan.limit / 4, partial(task, partial(atsp.problem, k, seed), atsp.optimum))


def _drawn(evaluator: Evaluator, scripts: Sequence[Script], k: int, seed: int) -> Task:
    """k events out of a script that keeps three or more; if none is so long, out of 3k events of scripts end to end."""
    rng = np.random.default_rng([seed, k])
    long = [script for script in scripts if len(script.events) >= k + 3]
    script = long[rng.integers(len(long))] if long else Script(tuple(draw_texts(scripts, 3 * k, 0, seed)[0]))
    return _restoring(evaluator, script, rng.permutation(len(script.events))[:k].tolist(), "new")


def _restoring(evaluator: Evaluator, script: Script, removed: list[int], opposites: str) -> Task:
    source = [index for index in range(len(script.events)) if index not in removed] + removed
    texts, n = [script.events[index] for index in source], len(source) - len(removed)

    def is_right(order: Sequence[int]) -> bool:
        if script.edges is None:
            return [texts[event] for event in order] == list(script.events)
        position = {source[event]: place for place, event in enumerate(order)}
        return all(position[first] < position[second] for first, second in script.edges)

    book = Rulebook(texts[:n], texts[n:], opposites=opposites)
    problem = book.problem(evaluator.fitness(texts[:n], texts[n:]), range(n, len(texts)))
    fits = checked_fits(evaluator, texts[:n], texts[n:])
    return Task(problem, np.nan_to_num(fits, nan=np.nanmax(fits, initial=0)).tolist(), is_right)
