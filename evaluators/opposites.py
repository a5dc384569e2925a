"""Opposite events: the same participants, and actions that are antonyms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from placeopt.evaluators.events import PARTICLES, content, read_event
from placeopt.evaluators.morphology import lemma, rows, words
from placeopt.optimizer.errors import PlaceoptError

Lemmas = tuple[str, ...]

_LONGEST_ACTION = 4
# "Arrive at the station" and "leave the station" have the same participants, as have "I sit" and "stand up".
_NOT_PARTICIPANTS = frozenset({"to", "from", "at", "of", "in", "on", "i", "you", "we"})
# After these, "to" names where one goes next: "walk out to the car" is no opposite of "get in the car".
_LEAVING = frozenset({"leave", "exit", "depart", "out", "off", "away"})


@cache
def _shipped() -> dict[str, set[str]]:
    """Each action's antonyms. A line `a, b | c, d` opposes every action on its left to every one on its right."""
    antonyms = defaultdict(set)
    for line in rows("antonyms.txt") + rows("everyday-opposites.txt"):
        left, right = (side.split(", ") for side in line.split(" | "))
        for actions, others in ((left, right), (right, left)):
            for action in actions:
                antonyms[action].update(others)
    return dict(antonyms)


def _action(text: object) -> str:
    """A caller's action in the lexicon's form: "Takes a seat" is "take seat"."""
    tokens = words(text) if isinstance(text, str) else []
    if not tokens:
        raise PlaceoptError(f"An opposite action must be a word or phrase, such as 'sit down', not {text!r}.")
    return " ".join((lemma(tokens[0]), *content(tokens[1:])))


def _splits(verb: Lemmas, before: Lemmas, after: Lemmas, longest: int) -> Iterator[tuple[Lemmas, Lemmas]]:
    """The ways to divide an event into an action and the rest: "take | coat off" is also "take off | coat"."""
    for size in range(min(len(after), longest) + 1):
        rest = after[size:]
        # A dangling "in" or "on" is part of the action: "give in" is not "give".
        if not (rest and rest[-1] in PARTICLES and not size):
            yield verb + after[:size], before + rest
    at = next((i for i, word in enumerate(after) if word in PARTICLES), 0)
    if at:
        yield (*verb, after[at]), before + after[:at] + after[at + 1 :]


class Opposites:
    """Finds opposite events by the shipped lexicon and the caller's `extra` pairs of actions."""

    def __init__(self, extra: Iterable[Sequence[str]] = ()) -> None:
        self._extra: dict[str, set[str]] = {}
        for pair in extra:
            if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
                raise PlaceoptError(f"Opposites come in pairs of actions, such as ('board', 'alight'), not {pair!r}.")
            first, second = map(_action, pair)
            if first == second:
                raise PlaceoptError(f"An action cannot be its own opposite: {pair[0]!r} and {pair[1]!r}.")
            self._extra.setdefault(first, set()).add(second)
            self._extra.setdefault(second, set()).add(first)
        self._extra_verbs = {action.split()[0] for action in self._extra}

    def pairs(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        """The indices i < j of every two opposite events, sorted."""
        seen: dict[tuple[str, Lemmas], list[int]] = defaultdict(list)
        pairs: set[tuple[int, int]] = set()
        for j, text in enumerate(texts):
            for phrase, rest in self._readings(text):
                action = " ".join(phrase)
                if antonyms := [*_shipped().get(action, ()), *self._extra.get(action, ())]:
                    kept = "to" if phrase[-1] in _LEAVING else None
                    participants = tuple(word for word in rest if word == kept or word not in _NOT_PARTICIPANTS)
                    pairs.update((i, j) for other in antonyms for i in seen.get((other, participants), ()) if i < j)
                    seen[action, participants].append(j)
        return sorted(pairs)

    def _readings(self, text: str) -> Iterator[tuple[Lemmas, Lemmas]]:
        event = read_event(text)
        if event.negated:
            return
        yield from _splits((event.verb,) if event.verb else (), event.before, event.after, _LONGEST_ACTION)
        # The caller's actions count wherever they stand, since they need not be verbs that the reading knows.
        tokens = words(text) if self._extra else []
        for i, verb in enumerate(map(lemma, tokens)):
            if verb in self._extra_verbs:
                yield from _splits((verb,), content(tokens[:i]), content(tokens[i + 1 :]), len(tokens))
