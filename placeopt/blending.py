"""Carrying the events of a base script over into a target script."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from time import perf_counter

import numpy as np

from placeopt.evaluators import registry
from placeopt.evaluators.base import Evaluator
from placeopt.evaluators.events import read_event
from placeopt.optimizer import PlaceoptError, Status, check_size
from placeopt.optimizer.arrays import Floats
from placeopt.placing import Options, place
from placeopt.results import Blend, Outcome, Result
from placeopt.rulebook import Rulebook
from placeopt.rules import Rules

_SAME = 0.5
"""The least probability at which a base event counts as one that the target has."""


def blend(
    evaluator: Evaluator,
    target: Sequence[str],
    base: Sequence[str],
    mapping: Mapping[str, str] | None,
    rules: Rules,
    opposites: str,
    options: Options,
) -> Blend:
    started, n = perf_counter(), len(target)
    check_size(n, len(base))
    events = rename(base, {} if mapping is None else mapping)
    book = Rulebook(target, events, rules, opposites)
    sameness = _sameness(evaluator, book)
    anchors = best_matching(sameness)
    candidates = [n + j for j in range(len(events)) if not sameness[j].any()]
    book.keep_order(candidates)
    for event in candidates:
        first = max((i + 1 for j, i in anchors.items() if j < event - n), default=0)
        last = min((i for j, i in anchors.items() if j > event - n), default=n)
        book.confine(event, range(first, last + 1))
    # One event without a place is no reason to give up the others.
    dropped = {}
    result, blamed = place(evaluator, book, candidates, options)
    while result.status == Status.INFEASIBLE and blamed:
        worst = min(sorted(blamed, reverse=True), key=lambda event: result.fits[event - n] or np.inf)
        dropped[worst - n] = "; ".join(result.conflict)
        candidates.remove(worst)
        result, blamed = place(evaluator, book, candidates, options)
    outcomes = []
    for j, (original, text) in enumerate(zip(base, events, strict=True)):
        if sameness[j].any():
            outcomes.append(_shared(original, text, target, anchors.get(j, int(sameness[j].argmax())), j in anchors))
        elif j in dropped:
            outcomes.append(Outcome(original, text, "dropped", f"no place keeps the rules: {dropped[j]}"))
        else:
            outcomes.append(_offered(original, text, j, result))
    result = replace(result, runtime=perf_counter() - started)
    return Blend(outcomes=outcomes, **{entry.name: getattr(result, entry.name) for entry in fields(result)})


def rename(events: Sequence[str], mapping: Mapping[str, str]) -> list[str]:
    """Replace whole words, all at once, whatever their case. A capital that only starts the event is kept."""
    if not isinstance(mapping, Mapping) or not all(
        isinstance(name, str) and name.strip() for pair in mapping.items() for name in pair
    ):
        raise PlaceoptError(f"mapping must take words to words, as in {{'lecture': 'movie'}}, not {mapping!r}")
    if not mapping:
        return list(events)
    olds = sorted(mapping, key=len, reverse=True)
    choices = "|".join("(" + r"\s+".join(map(re.escape, old.split())) + ")" for old in olds)
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)

    def replacement(found: re.Match[str]) -> str:
        old = olds[(found.lastindex or 1) - 1]
        new = mapping[old].strip()
        capital = found[0][0].isupper() and (found.start() == 0 or old.strip()[0].islower())
        return new[0].upper() + new[1:] if capital else new

    return [pattern.sub(replacement, event) for event in events]


def best_matching(weights: Floats) -> dict[int, int]:
    """The heaviest matching of rows to columns that keeps the order of both."""
    best = np.zeros((weights.shape[0] + 1, weights.shape[1] + 1))
    for j, row in enumerate(weights):
        best[j + 1, 1:] = np.maximum.accumulate(np.maximum(best[j, 1:], best[j, :-1] + row))
    matching, (j, i) = {}, weights.shape
    while j and i:
        if best[j, i] == best[j, i - 1]:
            i -= 1
        elif best[j, i] == best[j - 1, i]:
            j -= 1
        else:
            j, i = j - 1, i - 1
            matching[j] = i
    return matching


def _sameness(evaluator: Evaluator, book: Rulebook) -> Floats:
    """(k, n): how surely base event j is target event i; 0 for the events that the target lacks."""
    target, events = book.texts[: book.n], book.texts[book.n :]
    if not target or not events:
        return np.zeros((len(events), len(target)))
    judge = evaluator if hasattr(evaluator, "restatements") else registry.load("order")
    likely = np.array(judge.restatements(target, events))  # type: ignore[attr-defined]
    for j, i in np.argwhere(likely > 0.01):
        if book.opposed(events[j], target[i]) or read_event(events[j]).negated != read_event(target[i]).negated:
            likely[j, i] = 0
    # An event that the target has twice splits its probability between the two.
    rivals = likely * (likely >= likely.max(axis=1, keepdims=True) / 3)
    paraphrases = rivals * (rivals.sum(axis=1, keepdims=True) >= _SAME)
    readings: dict[object, int] = {}
    kinds = np.array([readings.setdefault(_reading(text), len(readings)) for text in book.texts])
    same = kinds[book.n :, None] == kinds[: book.n]
    return np.asarray(np.where(same.any(axis=1, keepdims=True), same, paraphrases))


def _reading(text: str) -> object:
    """What two events share if they differ only in case, articles, punctuation and inflection."""
    event = read_event(text)
    return (event.before, event.verb, event.after, event.negated) if event.before or event.verb else text


def _shared(original: str, text: str, target: Sequence[str], same_as: int, anchor: bool) -> Outcome:
    reason = "the target has it" if text == target[same_as] else f'the target has it as "{target[same_as]}"'
    return Outcome(original, text, "shared", reason if anchor else f"{reason}, at another point", same_as, anchor)


def _offered(original: str, text: str, index: int, result: Result) -> Outcome:
    for rejected in result.rejected:
        if rejected.index == index:
            reason = f"it does not belong: fit {rejected.fit:.2f} is below {rejected.threshold:.2f}"
            return Outcome(original, text, "rejected", reason)
    if result.script is None or result.positions is None:
        return Outcome(original, text, "unplaced", f"the search ended {result.status}")
    position = result.positions[index]
    return Outcome(original, text, "placed", f'after "{result.script[position - 1]}"' if position else "at the start")
