"""The same script in other words, so that the model learns the events and not the style."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random

from placeopt.evaluators.events import read_event

_ACTORS = ("man", "woman", "person", "he", "she", "the man", "visitor", "guest", "player", "user", "john", "mary")
_ARTICLE = re.compile(r"\b(?:the|an?|your|my|his|her|their) (?=\w)", re.IGNORECASE)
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


def restyled(texts: Sequence[str], rng: Random) -> list[str]:
    """`texts`, now and then without articles, or told of another actor."""
    texts = list(texts)
    subject = main_subject(texts)
    if rng.random() < 0.15 and not subject.endswith("s") and subject not in ("i", "we", "they"):
        actor = rng.choice(_ACTORS)
        pattern = re.compile(rf"\b{re.escape(subject)}\b", re.IGNORECASE)
        if not subject:
            texts = [_ARTICLE.sub("", _narrated(text, actor)) for text in texts]
        elif not any(re.search(rf"\b{actor.split()[-1]}\b", text.lower()) for text in texts):
            texts = [pattern.sub(actor, text) for text in texts]
    return [_ARTICLE.sub("", text) for text in texts] if rng.random() < 0.1 else texts


def _narrated(instruction: str, actor: str) -> str:
    """ "Wash the pan" becomes "man washes the pan"."""
    verb, _, rest = instruction.lower().partition(" ")
    if read_event(instruction).verb != verb:
        return instruction
    inflected = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|sh|ch|x|z|o)$", r"\1e", verb)) + "s"
    return join(f"{actor} {_IRREGULAR.get(verb, inflected)}", rest)
