"""Judging a finished script: each event is taken out, and offered back to the rest."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from placeopt.evaluators.base import Evaluator, checked_fitness, checked_fits, temperature
from placeopt.optimizer import Additive, Problem, relocation_scores
from placeopt.optimizer.arrays import Floats
from placeopt.results import Link, Move, Rejected, Report
from placeopt.rulebook import Rulebook

_ONE_BY_ONE = 20
"""In a longer script, every `_STRIDE`th event is taken out at once."""
_STRIDE = 6
_SECTION, _MARGIN = 40, 8
"""A long script is judged by sections, each with a margin on both sides, so that the cost is linear."""
_CLEAR_ODDS = 3
"""Where fitness is a log-probability, a move is worth naming once its gap is this much likelier."""


def judge(
    evaluator: Evaluator, book: Rulebook, threshold: float, progress: Callable[[int, int], None] | None = None
) -> Report:
    script, heat = book.texts, temperature(evaluator)
    fits, support, moves = np.full(book.n, np.nan), np.ones(book.n), []
    rounds = list(_rounds(book.n))
    for done, (section, taken) in enumerate(rounds, 1):
        rest = [i for i in section if i not in taken]
        fits[taken], table = _offer_back(evaluator, script, rest, taken)
        gaps = [*rest, section.stop]
        for event, scores in zip(taken, table, strict=True):
            gains = scores - scores[np.searchsorted(rest, event)]
            support[event] = math.exp(-gains.max() / (heat or 1))
            clear = np.flatnonzero(gains > (heat * math.log(_CLEAR_ODDS) if heat else 1e-9))
            better = [Move(script[event], event, gaps[gap], gains[gap].item()) for gap in clear]
            moves += sorted((m for m in better if _keeps_opposites_apart(book, m)), key=lambda m: -m.gain)[:1]
        if progress:
            progress(done, len(rounds))
    if heat:
        # An event is supported as far as it belongs and no other place is likelier; a link, as far as its ends are.
        support *= np.nan_to_num(fits, nan=1).clip(0, 1)
        links = np.sqrt(support[:-1] * support[1:])
        coherence = links.mean().item() if len(links) else 0.0
    else:
        coherence, links = _fitness_as_it_stands(evaluator, script)
    misfits = np.flatnonzero(fits < threshold).tolist()
    return Report(
        coherence,
        [Link(*pair, score) for pair, score in zip(pairwise(script), links.tolist(), strict=False)],
        book.adjacent_opposites(script),
        [Rejected(script[event], fits[event].item(), threshold, event) for event in misfits],
        sorted((move for move in moves if not fits[move.index] < threshold), key=lambda move: -move.gain),
    )


def _rounds(n: int) -> Iterator[tuple[range, list[int]]]:
    """Stretches of the script, each with the events to take out of it together."""
    count = 1 if n <= _SECTION + 2 * _MARGIN else math.ceil(n / _SECTION)
    stride = n if n <= _ONE_BY_ONE else _STRIDE
    for start, stop in pairwise(n * i // count for i in range(count + 1)):
        section = range(max(0, start - _MARGIN), min(n, stop + _MARGIN))
        yield from ((section, list(range(start + offset, stop, stride))) for offset in range(stride if n > 1 else 0))


def _offer_back(
    evaluator: Evaluator, script: Sequence[str], rest: list[int], taken: list[int]
) -> tuple[Floats, Floats]:
    """The fits of the `taken` events, and the score with each in each gap of the `rest`."""
    old, new = [script[i] for i in rest], [script[i] for i in taken]
    fits = checked_fits(evaluator, old, new)
    return fits, relocation_scores(Problem(checked_fitness(evaluator, old, new)), np.argsort([*rest, *taken]))


def _keeps_opposites_apart(book: Rulebook, move: Move) -> bool:
    neighbours = book.texts[max(0, move.gap - 1) : move.gap + 1]
    left_together = 0 < move.index < book.n - 1 and book.opposed(*book.texts[move.index - 1 : move.index + 2 : 2])
    return not left_together and not any(book.opposed(move.text, neighbour) for neighbour in neighbours)


def _fitness_as_it_stands(evaluator: Evaluator, script: Sequence[str]) -> tuple[float, Floats]:
    """Equation 1 and its terms or, for a whole-sequence fitness, the score per event."""
    if len(script) < 2:
        return 0.0, np.zeros(0)
    fitness = checked_fitness(evaluator, script, ())
    score = fitness.score([np.arange(len(script))])[0].item()
    if isinstance(fitness, Additive):
        return score, fitness.empty[1:-1] * (len(script) - 1)
    return score / len(script), np.zeros(0)
