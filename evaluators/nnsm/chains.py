"""Event chains: what one protagonist does and undergoes, in order."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from placeopt.evaluators.events import read_event

# Words are lower case, so these three cannot be mistaken for one.
NULL, UNK, NUMB = "NULL", "UNK", "NUMB"
POSITIONS = SUBJECT, OBJECT, PREPOSITION = "subj", "obj", "prep"
_NARRATORS = (None, "i", "you", "we")
_NUMBER = re.compile(r"\d+([.,]\d+)*")
_SEPARATOR = re.compile(r"[\s(),>]")
# The subject of a passive undergoes the action, and its agent does it.
_RELATIONS = {
    OBJECT: re.compile(r"nsubj:?pass|d?obj"),
    SUBJECT: re.compile(r"[nx]?subj|(nmod:|obl:)?agent"),
    PREPOSITION: re.compile(r"prep(_|$)|[ip]obj|(nmod|obl)(?!:(poss|tmod|npmod|unmarked))"),
}


class ChainEvent(NamedTuple):
    """Modi's tuple: a verb, the protagonist's position (NULL if it takes no part) and two other arguments."""

    verb: str
    position: str
    first: str = NULL
    second: str = NULL

    def __str__(self) -> str:
        arguments = "" if self.first == self.second == NULL else f"({self.first},{self.second})"
        return f"{self.verb}->{self.position}{arguments}"


Chain = Sequence[ChainEvent]
Corpus = dict[str, list[Chain]]
"""Chains by document or scenario, which is the unit that a split keeps whole."""


def chain_event(verb: str, position: str, arguments: Iterable[str]) -> ChainEvent:
    """An event with the first two of its arguments, numbers as NUMB."""
    kept = [NUMB if _NUMBER.fullmatch(word) else _SEPARATOR.sub("_", word) for word in arguments]
    return ChainEvent(_SEPARATOR.sub("_", verb), position, *kept[:2])


def position_of(relation: str) -> str | None:
    """The position that a Stanford or Universal dependency of a verb stands for; None if it is no argument."""
    return next((position for position, pattern in _RELATIONS.items() if pattern.match(relation)), None)


def script_chain(script: Sequence[str], others: Sequence[str] = ()) -> list[ChainEvent]:
    """The script's events, then the others, as seen by the script's commonest subject."""
    subjects = Counter(read_event(text).subject for text in script or others)
    protagonist = max(subjects, key=subjects.__getitem__, default=None)
    return [_seen_by(protagonist, text) for text in (*script, *others)]


def _seen_by(protagonist: str | None, text: str) -> ChainEvent:
    event = read_event(text)
    subject = None if event.subject in _NARRATORS else event.subject
    roles = {SUBJECT: subject, OBJECT: event.object, PREPOSITION: event.prepositional_object}
    taken = (role for role, word in roles.items() if word and word == protagonist)
    position = next(taken, NULL) if subject else SUBJECT
    verb = "_".join(filter(None, (event.verb, event.particle))) or UNK
    return chain_event(verb, position, (word for role, word in roles.items() if word and role != position))


def chains_of(corpus: Corpus) -> list[Chain]:
    return [chain for chains in corpus.values() for chain in chains]


def events_of(chains: Iterable[Chain]) -> Iterator[ChainEvent]:
    return (event for chain in chains for event in chain)


def split(corpus: Corpus, share: float) -> tuple[Corpus, Corpus]:
    """The rest of the documents, and a share of them: the same on every call, and at least one out of two or more."""
    names = sorted(corpus)
    random.Random(0).shuffle(names)
    size = min(max(1, round(share * len(names))), len(names) - 1)
    return {name: corpus[name] for name in names[size:]}, {name: corpus[name] for name in names[:size]}
