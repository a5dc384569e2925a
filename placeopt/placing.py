"""The two phases: filter the new events, then search for their places."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from time import perf_counter
from typing import Any

import numpy as np

from placeopt.confidence import gap_probabilities
from placeopt.evaluators.base import Evaluator, checked_fitness, checked_fits, temperature
from placeopt.limits import check_flag
from placeopt.optimizer import PlaceoptError, Problem, Progress, Solution, check_size, optimize, relocation_scores
from placeopt.optimizer.arrays import Floats
from placeopt.results import Alternative, Rejected, Result, RunnerUp
from placeopt.rulebook import Rulebook

_LEAST_SEARCH_SECONDS = 0.04
_NOTHING_TO_DO = Problem.from_matrix([[0]], 1)


@dataclass(frozen=True)
class Options:
    """How to filter and search. `Solver.solve` describes each."""

    strategy: str = "auto"
    filtering: bool = True
    threshold: float | None = None
    top: int = 1
    time_limit: float | None = None
    seed: int = 0
    params: Mapping[str, object] | None = None
    progress: Callable[[Progress], object] | None = None
    explain: bool = False

    def __post_init__(self) -> None:
        if self.threshold is not None and not (isinstance(self.threshold, Real) and math.isfinite(self.threshold)):
            raise PlaceoptError(f"threshold must be a finite number, not {self.threshold!r}")
        check_flag("filtering", self.filtering)
        # The optimiser checks the rest, and should do so before the evaluator has done any work.
        optimize(_NOTHING_TO_DO, self.strategy, self.time_limit, self.seed, self.top, self.params)

    def least_fit(self, evaluator: Evaluator) -> float:
        return float(evaluator.threshold if self.threshold is None else self.threshold)

    @property
    def greedy_order(self) -> object:
        return (self.params or {}).get("order", "given") if self.strategy == "greedy" else None


def place(evaluator: Evaluator, book: Rulebook, candidates: Sequence[int], options: Options) -> tuple[Result, set[int]]:
    """Filter and place the `candidates` among the book's offered events. Also gives those to blame for a conflict."""
    started, n = perf_counter(), book.n
    check_size(n, len(candidates))
    script = book.texts[:n]
    fits = np.full(len(book.texts), np.nan)
    if options.filtering or options.greedy_order == "fit":
        fits[candidates] = checked_fits(evaluator, script, [book.texts[event] for event in candidates])
    threshold = options.least_fit(evaluator)
    low = (fits < threshold) & bool(options.filtering)
    kept = [event for event in candidates if not low[event]]
    if options.greedy_order != "given":
        kept.sort(key=book.texts.__getitem__)
    if options.top > 1:
        book.order_twins(kept)
    problem = book.problem(checked_fitness(evaluator, script, [book.texts[event] for event in kept]), kept)
    solution = _search(problem, fits[kept], options, perf_counter() - started)
    result = Result(
        fits=[None if math.isnan(fit) else fit for fit in fits[n:].tolist()],
        rejected=[Rejected(book.texts[i], fits[i].item(), threshold, i - n) for i in np.flatnonzero(low).tolist()],
        score=solution.score,
        bound=solution.bound,
        status=solution.status,
        conflict=book.describe(solution.conflict, kept),
        strategy=solution.strategy,
        evaluations=solution.evaluations,
        stop_reason=solution.stop_reason,
        **_placement(book, kept, solution),
        **_preferences(problem, solution, book, kept, temperature(evaluator), options.explain),
    )
    return replace(result, runtime=perf_counter() - started), _blamed(solution, n, kept)


def _blamed(solution: Solution, n: int, kept: list[int]) -> set[int]:
    """The new events that have no lawful neighbour or, if the conflict is not about neighbours, all that it names."""
    rules = [rule for rule in solution.conflict if rule.kind == "forbidden"] or solution.conflict
    return {
        kept[event - n] for rule in rules for event in (rule.first, rule.second) if event is not None and event >= n
    }


def _search(problem: Problem, fits: Floats, options: Options, spent: float) -> Solution:
    params, limit = options.params, options.time_limit
    if options.greedy_order == "fit" and not np.isnan(fits).all():
        params = {"priority": np.nan_to_num(fits, nan=np.nanmax(fits)).tolist(), **(params or {})}
    if limit is not None:
        limit = max(limit - spent, min(limit, _LEAST_SEARCH_SECONDS))
    return optimize(problem, options.strategy, limit, options.seed, options.top, params, progress=options.progress)


def _placement(book: Rulebook, kept: list[int], solution: Solution) -> dict[str, Any]:
    events = [*range(book.n), *kept]
    distinct: dict[tuple[str, ...], Alternative] = {}
    for found in solution.alternatives:
        position = {events[number]: index for index, number in enumerate(found.order)}
        script = [book.texts[event] for event in position]
        positions = [position.get(event) for event in range(book.n, len(book.texts))]
        distinct.setdefault(tuple(script), Alternative(script, found.score, positions))
    if not (alternatives := list(distinct.values())):
        return {}
    best = alternatives[0]
    return {
        "script": list(best.script),
        "positions": list(best.positions),
        "alternatives": alternatives,
        "adjacent_opposites": book.adjacent_opposites(best.script),
    }


def _preferences(
    problem: Problem, solution: Solution, book: Rulebook, kept: list[int], heat: float | None, explain: bool
) -> dict[str, Any]:
    """How each event's gap compares with its other gaps."""
    if solution.order is None:
        return {}
    n, offered = book.n, len(book.texts) - book.n
    confidence: list[float | None] = [None] * offered
    runner_up: list[RunnerUp | None] = [None] * offered
    answer: dict[str, Any] = {"confidence": confidence, "runner_up": runner_up}
    if heat is None and not explain:
        return answer
    scores = relocation_scores(problem, solution.order)
    if explain:
        answer["gap_scores"] = np.full((offered, n + 1), np.nan)
        answer["gap_scores"][[event - n for event in kept]] = scores
    if heat is not None:
        position = np.argsort(solution.order)
        gaps = np.searchsorted(position[:n], position[n:])
        for event, gap, row in zip(kept, gaps, gap_probabilities(problem, scores, heat), strict=True):
            confidence[event - n], row[gap] = row[gap].item(), 0
            runner_up[event - n] = RunnerUp(int(row.argmax()), row.max().item()) if row.any() else None
    return answer
