"""Rules in words become rules in indices, and a conflict among them goes back into words."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise, product
from numbers import Integral
from typing import Any

import numpy as np

from placeopt import optimizer
from placeopt.evaluators.opposites import Opposites
from placeopt.optimizer import Fitness, PlaceoptError, Problem
from placeopt.optimizer.errors import suggestion
from placeopt.rules import Apart, Before, Gaps, Opposite, Rules, checked_rules

OPPOSITES_MODES = ("new", "strict", "off")

Pair = tuple[int, int]


class Rulebook:
    """The rules of one call. Events are numbered as the caller gave them: the script, then those offered."""

    def __init__(self, script: Sequence[str], events: Sequence[str], rules: Rules = (), opposites: str = "new") -> None:
        if opposites not in OPPOSITES_MODES:
            raise PlaceoptError(f"opposites must be one of {', '.join(OPPOSITES_MODES)}, not {opposites!r}")
        self.n, self.texts, self._mode = len(script), [*script, *events], opposites
        self._before: dict[Pair, str] = {}
        self._apart: dict[Pair, str] = {}
        self._gaps: dict[int, set[int]] = {}
        self._extra: list[tuple[str, str]] = []
        for rule in checked_rules(rules):
            match rule:
                case Before(first, second):
                    self._before[self._pair(first, second)] = ""
                case Apart(first, second):
                    pair = self._pair(first, second)
                    self._apart[pair] = self._apart[pair[::-1]] = ""
                case Gaps(event, gaps):
                    self.confine(self._index(event), gaps)
                case Opposite(first, second):
                    self._extra.append((first, second))
        self._opposite: dict[str, set[str]] = defaultdict(set)
        distinct = list(dict.fromkeys(self.texts))
        for i, j in Opposites(self._extra).pairs(distinct):
            self._opposite[distinct[i]].add(distinct[j])
            self._opposite[distinct[j]].add(distinct[i])

    def opposed(self, first: str, second: str) -> bool:
        return second in self._opposite.get(first, ())

    def adjacent_opposites(self, script: Sequence[str]) -> list[Pair]:
        return [(i, i + 1) for i, pair in enumerate(pairwise(script)) if self.opposed(*pair)]

    def keep_order(self, events: Iterable[int]) -> None:
        for pair in pairwise(events):
            self._before.setdefault(pair, " (the order given)")

    def order_twins(self, events: Iterable[int]) -> None:
        """Fix the order of identical events that no rule tells apart, so that alternatives differ in their text."""
        named = {*self._gaps, *(event for pair in (*self._before, *self._apart) for event in pair)}
        twins = defaultdict(list)
        for event in events:
            if event not in named:
                twins[self.texts[event]].append(event)
        for group in twins.values():
            self.keep_order(group)

    def confine(self, event: int, gaps: object) -> None:
        """Narrow the gaps that a new event may take."""
        if event < self.n:
            raise PlaceoptError(f"only a new event can be given gaps, and {self.texts[event]!r} is in the script")
        listed: list[Any] = list(gaps) if isinstance(gaps, Iterable) else [gaps]
        if wrong := [gap for gap in listed if not _is_index(gap, self.n + 1)]:
            raise PlaceoptError(f"gaps are whole numbers from 0 to {self.n}, not {wrong[0]!r}")
        self._gaps[event] = set(listed) & self._gaps.get(event, set(listed))

    def problem(self, fitness: Fitness, kept: Sequence[int]) -> Problem:
        """The problem of placing the `kept` events, in that order. Rules about the others lapse."""
        number = {event: i for i, event in enumerate([*range(self.n), *kept])}
        allowed = np.ones((len(kept), self.n + 1), bool)
        for row, event in zip(allowed, kept, strict=True):
            if event in self._gaps:
                row[:] = False
                row[list(self._gaps[event])] = True
        apart = [pair for pair in self._apart if number.keys() >= set(pair)] + self._opposite_pairs(kept)
        forbidden, precedes = ([(number[a], number[b]) for a, b in pairs] for pairs in (apart, self._chain(number)))
        return Problem(fitness, None if allowed.all() else allowed, sorted(forbidden), sorted(precedes))

    def describe(self, conflict: Iterable[optimizer.Rule], kept: Sequence[int]) -> list[str]:
        """The rules of a `problem`, in the events' own words."""
        events, lines = [*range(self.n), *kept], {}
        for kind, *numbers in conflict:
            first, second = events[numbers[0] or 0], events[numbers[1] or 0]
            a, b = (f'"{self.texts[event]}"' for event in (first, second))
            if kind == "allowed":
                line = f"{a} must take one of the gaps {sorted(self._gaps[first])}"
            elif kind == "precedes":
                line = f"{a} must come before {b}{self._before.get((first, second), ' (through a rejected event)')}"
            else:
                line = f"{a} may not be next to {b}{self._apart.get((first, second), ' (opposites)')}"
            lines[kind, frozenset(numbers) if kind == "forbidden" else tuple(numbers)] = line
        return list(dict.fromkeys(lines.values()))

    def _opposite_pairs(self, kept: Sequence[int]) -> list[Pair]:
        if self._mode == "off":
            return []
        pairs = self.adjacent_opposites(self.texts[: self.n]) if self._mode == "strict" else []
        holders = defaultdict(list)
        for event in (*range(self.n), *kept):
            holders[self.texts[event]].append(event)
        for event in kept:
            for text in self._opposite.get(self.texts[event], ()):
                pairs += [pair for other in holders[text] for pair in ((event, other), (other, event))]
        return pairs

    def _chain(self, present: dict[int, int]) -> set[Pair]:
        """The order among the events `present`: A before B before C still holds for A and C when B is not."""
        pairs = set(self._before)
        for event in sorted({event for pair in pairs for event in pair} - present.keys()):
            earlier = [a for a, b in pairs if b == event != a]
            later = [b for a, b in pairs if a == event != b]
            pairs = {pair for pair in pairs if event not in pair} | set(product(earlier, later))
        return pairs

    def _pair(self, first: object, second: object) -> Pair:
        pair = self._index(first), self._index(second)
        if pair[0] == pair[1]:
            raise PlaceoptError(f"a rule needs two different events, not {self.texts[pair[0]]!r} twice")
        return pair

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        indices = defaultdict(list)
        for index, text in enumerate(self.texts):
            indices[_key(text)].append(index)
        return dict(indices)

    def _index(self, name: object) -> int:
        if isinstance(name, str):
            found = self._by_text.get(_key(name), [])
            found = [index for index in found if self.texts[index] == name] or found
            if len(found) == 1:
                return found[0]
            if found:
                raise PlaceoptError(f"a rule names {name!r}, which occurs more than once: give one of {found} instead")
            if not name.isdecimal():
                hint = suggestion(name, self.texts)
                raise PlaceoptError(f"a rule names {name!r}, which is neither in the script nor a new event.{hint}")
            name = int(name)
        if not isinstance(name, Integral) or not _is_index(name, len(self.texts)):
            raise PlaceoptError(f"a rule names an event by its text or an index below {len(self.texts)}, not {name!r}")
        return int(name)


def _key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _is_index(value: object, size: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 0 <= int(value) < size
