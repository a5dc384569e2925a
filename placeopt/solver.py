"""The solver."""

import inspect
import os
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from placeopt import blending, scoring
from placeopt.evaluators import registry
from placeopt.evaluators.base import Evaluator
from placeopt.files.disk import StrPath
from placeopt.limits import MAX_NEW_EVENTS, check_flag, checked_events
from placeopt.optimizer import PlaceoptError, Progress
from placeopt.optimizer.arrays import as_count
from placeopt.optimizer.errors import suggestion
from placeopt.placing import Options, place
from placeopt.results import Blend, Report, Result
from placeopt.rulebook import Rulebook
from placeopt.rules import Rules, checked_rules
from placeopt.streaming import cores, ordered_map

Job = tuple[Sequence[str], Sequence[str]] | Mapping[str, Any]


class Solver:
    """Loads an evaluator once. Any number of threads may share it, and it can be sent to other processes.

    `evaluator` is a name, the folder of a trained model or an `Evaluator`. `vectors` is the word-vector file of
    `glove` and `sif`, whose first reading `progress(done, total)` follows, or the folder of `wordnet`.
    """

    def __init__(
        self,
        evaluator: StrPath | Evaluator = "order",
        vectors: StrPath | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.evaluator = registry.load(evaluator, vectors, progress)
        self._recipe = (
            evaluator if evaluator in registry.EVALUATORS else _absolute(evaluator),
            _absolute(vectors),
            uuid.uuid4(),
        )

    def __reduce__(self) -> tuple[Callable[..., "Solver"], tuple[Any, ...]]:
        """Only names travel; each process loads the evaluator once."""
        own = self._recipe[0] is self.evaluator
        return (Solver, (self.evaluator,)) if own else (_reloaded, self._recipe)

    def solve(
        self,
        script: Sequence[str],
        events: Sequence[str],
        strategy: str = "auto",
        filtering: bool = True,
        keep_order: bool = False,
        opposites: str = "new",
        threshold: float | None = None,
        rules: Rules = (),
        top: int = 1,
        time_limit: float | None = None,
        seed: int = 0,
        params: Mapping[str, object] | None = None,
        progress: Callable[[Progress], object] | None = None,
        explain: bool = False,
    ) -> Result:
        """Drop the `events` that do not belong in `script`, and put the others where they fit best.

        Args:
            strategy: one of `STRATEGIES`; `params` are its own settings.
            filtering: whether to drop events whose fit is below `threshold`, by default the evaluator's own.
            keep_order: keep the new events in the order given.
            opposites: "new" makes no opposites neighbours, "strict" also splits those that are, "off" does neither.
            rules: `Before`, `Apart`, `Gaps` and `Opposite`.
            top: how many placements `alternatives` may hold.
            time_limit: seconds, after which the best placement so far is the answer, as it is after Ctrl-C.
            progress: called at each improvement, and about ten times a second.
            explain: fill `gap_scores`.
        """
        options = Options(strategy, filtering, threshold, top, time_limit, seed, params, progress, explain)
        script, events = checked_events(script, "script"), checked_events(events, "events", MAX_NEW_EVENTS)
        book = Rulebook(script, events, rules, opposites)
        offered = list(range(book.n, len(book.texts)))
        check_flag("keep_order", keep_order)
        if keep_order:
            book.keep_order(offered)
        return place(self.evaluator, book, offered, options)[0]

    def blend(
        self,
        target: Sequence[str],
        base: Sequence[str],
        mapping: Mapping[str, str] | None = None,
        opposites: str = "new",
        rules: Rules = (),
        **options: Any,
    ) -> Blend:
        """Rename `base` by `mapping`, pass over what `target` has, filter the rest and place it in the base's order.

        Takes the options of `solve`, except `keep_order`.
        """
        _check_names(options, Options)
        target, base = checked_events(target, "target"), checked_events(base, "base", MAX_NEW_EVENTS)
        return blending.blend(self.evaluator, target, base, mapping, rules, opposites, Options(**options))

    def score(
        self,
        script: Sequence[str],
        threshold: float | None = None,
        rules: Rules = (),
        progress: Callable[[int, int], None] | None = None,
    ) -> Report:
        """Judge a finished script. Of `rules`, the `Opposite` ones count."""
        book = Rulebook(checked_events(script, "script"), (), rules)
        return scoring.judge(self.evaluator, book, Options(threshold=threshold).least_fit(self.evaluator), progress)

    def solve_many(
        self, jobs: Iterable[Job], executor: Executor | None = None, workers: int | None = None, **options: Any
    ) -> Iterator[Result]:
        """Solve each job with the same `options`, lazily and in order. A bad job's result has an `error`.

        A job is a (script, events) pair, or a mapping with those keys and any options of its own. The jobs run on
        `executor`, or else on threads; `workers`, by default all cores, sets how many are under way.
        """
        _check_names(options, self.solve)
        if isinstance(jobs, str | Mapping) or not isinstance(jobs, Iterable):
            raise PlaceoptError("jobs must be an iterable of (script, events) pairs")
        if "rules" in options:
            options["rules"] = checked_rules(options["rules"])
        trial: dict[str, Any] = {**options, "rules": (), "progress": None}
        self.solve([], [], **trial)  # A bad option is one error, not one for every job.
        count = cores() if workers is None else as_count("workers", workers, 1)
        return ordered_map(partial(self.solve_job, **options), jobs, executor, count)

    def solve_job(self, job: Any, **options: Any) -> Result:
        """One job of `solve_many`."""
        try:
            match job:
                case {"script": _, "events": _}:
                    _check_names(job.keys() - {"script", "events"}, self.solve)
                    result = self.solve(**{**options, **job})
                case [script, events]:
                    result = self.solve(script, events, **options)
                case _:
                    raise PlaceoptError('a job needs a "script" and its new "events"')
        except PlaceoptError as error:
            return Result(error=str(error))
        if result.stop_reason == "interrupted":  # It was meant for the whole stream, not for this search.
            raise KeyboardInterrupt
        return result


def solve(
    script: Sequence[str],
    events: Sequence[str],
    *,
    evaluator: StrPath | Evaluator = "order",
    vectors: StrPath | None = None,
    **options: Any,
) -> Result:
    """`Solver(evaluator, vectors).solve(script, events, **options)`. The bundled models load only once."""
    _check_names(options, Solver.solve)
    return Solver(evaluator, vectors).solve(script, events, **options)


def _absolute(value: Any) -> Any:
    return Path(value).expanduser().absolute() if isinstance(value, str | os.PathLike) else value


@lru_cache(maxsize=4)
def _reloaded(evaluator: StrPath, vectors: StrPath | None, _identity: uuid.UUID) -> Solver:
    return Solver(evaluator, vectors)


def _check_names(options: Collection[Any], function: Callable[..., object]) -> None:
    if not options:
        return
    known = sorted(inspect.signature(function).parameters.keys() - {"self", "script", "events"})
    for name in options:
        if name not in known:
            hint = suggestion(str(name), known)
            raise PlaceoptError(f"there is no option {name!r}; choose from {', '.join(known)}.{hint}")
