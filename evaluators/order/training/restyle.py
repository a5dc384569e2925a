"""The same script in other words, so that the model learns the events and not the style."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random

from placeopt.evaluators.events import lemma, read_event

_ACTORS = ("man", "woman", "person", "he", "she", "the man", "visitor", "guest", "player", "user", "john", "mary")
_ARTICLE = re.compile(r"\b(?:the|an?|your|my|his|her|their) (?=\w)", re.IGNORECASE)
_UNINFLECTED = ("i", "you", "we", "they")
_IRREGULAR = {"be": "is", "have": "has"}


def split(event: str) -> tuple[str, str]:
    """An event's subject, which may be empty, and the rest."""
    span = read_event(event).subject_span
    return (event[: span[1]], event[span[1] :].strip()) if span else ("", event)


def join(subject: str, predicate: str) -> str:
    return f"{subject} {predicate}".strip() or "it"


def main_subject(events: Sequence[str]) -> str:
    """The commonest subject; empty for instructions."""
    return Counter(split(event)[0].lower() for event in events).most_common(1)[0][0]


def restyled(texts: Sequence[str], own: int, rng: Random) -> list[str]:
    """`texts`, of which the first `own` are a script: now and then without articles, or told of another actor."""
    texts, subject = list(texts), main_subject(texts[:own])
    if rng.random() < 0.2 and not subject.endswith("s") and subject not in _UNINFLECTED:
        actor = rng.choice(_ACTORS)
        if not subject:
            texts = [text if split(text)[0] else _ARTICLE.sub("", retold(text, "", actor)) for text in texts]
        elif actor.split()[-1] not in " ".join(texts).lower().split():
            texts = [re.sub(rf"(?i)\b{re.escape(subject)}\b", actor, text) for text in texts]
    return [_ARTICLE.sub("", text) for text in texts] if rng.random() < 0.1 else texts


def reworded(event: str, rng: Random) -> str:
    """An event as an instruction, told of somebody, or with articles."""
    subject, predicate = split(event)
    if not subject:
        return retold(event, "", rng.choice(("you", "I", "he", "she", "the person")))
    if rng.random() < 0.3:
        return retold(predicate, subject, "")
    reading, bare = read_event(event), _ARTICLE.sub("", event)
    for noun in {reading.subject, reading.object, reading.prepositional_object} - {
        None,
        "he",
        "she",
        "it",
        *_UNINFLECTED,
    }:
        bare = re.sub(rf"(?i)\b(?={re.escape(str(noun))}s?\b)", "the ", bare, count=1)
    return bare


def retold(predicate: str, old: str, new: str) -> str:
    """A predicate with a new subject. Either subject may be empty: "wash pan" becomes "man washes pan", and back."""
    verb, _, rest = predicate.lower().partition(" ")
    if not old and read_event(predicate).verb != verb:
        return predicate
    if not new or new.lower() in _UNINFLECTED:
        verb = lemma(verb)
    elif not old:
        verb = _IRREGULAR.get(verb) or re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|sh|ch|x|z|o)$", r"\1e", verb)) + "s"
    return join(new, join(verb, rest))
