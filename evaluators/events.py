"""A light reading of an event: who does what to whom. Word lists and a few rules stand in for a parser."""

from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from placeopt.evaluators.morphology import WORD, infinitive, lemma, normalise, singular, table, words

__all__ = ["Event", "content", "lemma", "read_event", "words"]


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _set("a an the my your his her its our their this that these those some any each all own")
PARTICLES = _set("on off in out up down away back over")
PREPOSITIONS = PARTICLES | _set(
    "about above across after against along around at before behind below beside between by during for from near of "
    "past through to toward towards under until upon with without"
)
_SAME_PARTICLE = {"into": "in", "inside": "in", "onto": "on", "outside": "out", "upstairs": "up", "downstairs": "down"}
_SUBJECT_PRONOUNS = _set("i you he she it we they someone somebody everyone everybody")
_OBJECT_PRONOUNS = _set("me him it us them myself yourself himself herself themselves")
_CONJUNCTIONS = _set("and or but so when while if because as once where which who what how")
_SUBORDINATORS = _set("when while if once after before as")
_NEGATIONS = _set("not never no cannot dont doesnt didnt")
_BE = _set("am is are was were be been being isn't aren't wasn't weren't")
_MODALS = _set("will would must should shall could might cannot can't won't don't doesn't didn't hasn't haven't")
_AUXILIARIES = _BE | _MODALS | _set("has have had do does did can may get gets got")
_ADVERBS = _set(
    "then now again also just please later soon still already afterwards very gently finally fully suddenly"
)
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | _CONJUNCTIONS | _NEGATIONS | _SUBJECT_PRONOUNS | _OBJECT_PRONOUNS
_PLURALS = _set("people children men women police staff crew audience crowd family team")
# WordNet's counts come from prose, in which these are nouns or adjectives more often than they are in events.
_MOSTLY_VERBS = _set(
    "end start stop open close lock plug pack place order board exit empty clean dry check set rinse load park land "
    "finish return ring answer dress sign log switch zip warm cool research practice"
)
_NEVER_VERBS = _set("clothes scissors pants")
_PHRASE_ENDS = PREPOSITIONS | _CONJUNCTIONS | DETERMINERS | _BE


class Event(NamedTuple):
    """What an event says. Every word is a lemma, and a part that the event lacks is None."""

    subject: str | None
    """The head of the subject; None for an imperative."""
    verb: str | None
    """The verb, or the adjective of a state ("door open"); None for "light on"."""
    particle: str | None
    """The first of on, off, in, out, up, down, away, back and over to follow the verb."""
    object: str | None
    """The head of the direct object."""
    prepositional_object: str | None
    """The head of the first phrase that a preposition governs."""
    before: tuple[str, ...]
    """The words of the subject, without determiners; those of the agent, for a passive that names one."""
    after: tuple[str, ...]
    """The other words, without the verb, its auxiliaries, determiners and adverbs."""
    negated: bool
    subject_span: tuple[int, int] | None
    """`text[start:end]` is the subject as written, with its determiner."""


@lru_cache(maxsize=1 << 14)
def read_event(text: str) -> Event:
    """Read an imperative, third-person, first-person, passive or stative event. Any text has a reading."""
    found = [(word, match) for match in WORD.finditer(text) if not _is_adverb(word := normalise(match[0]))]
    found = found[_opening(text, [word for word, _ in found], [match.end() for _, match in found]) :]
    tokens = [_SAME_PARTICLE.get(word, word) for word, _ in found]
    start = _find_predicate(tokens)
    main = _skip_auxiliaries(tokens, start)
    has_verb = main < len(tokens) and tokens[main] not in PREPOSITIONS
    subject, rest = tokens[:start], tokens[main + has_verb :]
    before, after = content(subject), content(rest)
    if main > start and tokens[main - 1] in _BE and "by" in after and not tokens[main].endswith("ing"):
        by = after.index("by")
        before, after = after[by + 1 :], before + after[:by]
    particle = next((word for word in after if word in PARTICLES), None)
    direct, governed = _objects(rest)
    return Event(
        subject=_head(subject),
        verb=lemma(tokens[main]) if has_verb else None,
        particle=particle,
        object=direct,
        prepositional_object=governed,
        before=before,
        after=after,
        negated=any(map(_is_negation, tokens[: main + 1])),
        subject_span=(found[0][1].start(), found[start - 1][1].end()) if start else None,
    )


def content(tokens: list[str]) -> tuple[str, ...]:
    """The lemmas of the words around a verb, without determiners or the "back" of "put it back on"."""
    tokens = [_SAME_PARTICLE.get(word, word) for word in tokens]
    return tuple(
        singular(word)
        for word, following in zip(tokens, [*tokens[1:], ""], strict=False)
        if word not in DETERMINERS and not (word == "back" and following in PARTICLES)
    )


def _opening(text: str, tokens: list[str], ends: list[int]) -> int:
    """How many words come before the main clause: "first", "and", "when the timer rings,"."""
    if len(tokens) < 2:
        return 0
    if tokens[0] in _SUBORDINATORS:
        return next((i + 1 for i, end in enumerate(ends[:-1]) if text.startswith(",", end)), 1)
    return int(
        tokens[0] in ("and", "but", "so") or (tokens[0] in ("first", "next") and _verb_score(tokens[1:], 0) > 0.9)
    )


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word[:-2] in table("adjectives.txt"))


def _is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith("n't")


def _find_predicate(tokens: list[str]) -> int:
    """Where the subject ends: at the word that looks most like the start of a predicate, else at the end."""
    best, best_score = len(tokens), 0.0
    # "Make sure the door is shut" is an imperative, but "show starts" is not.
    reach = 2 if tokens and int(table("verbs.txt").get(tokens[0], 0)) >= 9 else 8
    for i in range(min(len(tokens), reach)):
        score = _verb_score(tokens, i) - 0.03 * i
        if score > best_score:
            best, best_score = i, score
        # A later verb belongs to another clause, once this one has a plausible verb.
        if best_score > 0.3 and tokens[i] in FUNCTION_WORDS:
            break
    return best


def _verb_score(tokens: list[str], i: int) -> float:
    """Evidence that the predicate starts at word i: about 1 for a word that is always a verb."""
    word, previous, following = tokens[i], tokens[i - 1] if i else "", "".join(tokens[i + 1 : i + 2])
    if word in _BE or _skip_auxiliaries(tokens, i) > i:
        return 1.8
    if previous in DETERMINERS or previous in PREPOSITIONS or word in _NEVER_VERBS:
        return 0.0
    if word in FUNCTION_WORDS and (i or word != "back"):
        return 0.45 if i and word in PARTICLES and not following else 0.0
    if previous in _SUBJECT_PRONOUNS and i == 1:
        return 2.0
    takes_object = 0.6 * (following in DETERMINERS or following in _OBJECT_PRONOUNS)
    state = 0.5 * (i > 0 and not following and word in table("adjectives.txt"))
    verb = infinitive(word)
    if verb is None:
        return max(takes_object, state)
    share = 1.0 if verb in _MOSTLY_VERBS else int(table("verbs.txt").get(verb, 5)) / 10
    if i and word != verb and word.endswith("ing"):
        return 0.55 * share
    # A plural seldom modifies a noun, so "cook chops onions" is about a cook.
    if i and word != verb and word.endswith("s") and following and following not in FUNCTION_WORDS:
        share += 0.35
    return max(share + takes_object + 0.1 * (following in PREPOSITIONS) + _agreement(word, verb, previous), state)


def _agreement(word: str, verb: str, previous: str) -> float:
    """How well a verb's form suits the word before it, which is empty at the start of an event."""
    if not previous:
        return 0.15 if word == verb else -0.3
    plural = previous in _PLURALS or singular(previous) != previous
    return 0.1 if plural or word != verb else -0.5


def _skip_auxiliaries(tokens: list[str], i: int) -> int:
    """The main word of the predicate that starts at i: "opened" in "has not been opened", "on" in "is on"."""
    while i + 1 < len(tokens):
        word, following = tokens[i], tokens[i + 1]
        if word in _BE:
            helps = following not in DETERMINERS
        elif word in _MODALS or _is_negation(word) or (word in _AUXILIARIES and _is_negation(following)):
            helps = True
        elif word in ("can", "may"):
            helps = infinitive(following) == following
        else:
            participle = infinitive(following) not in (None, following) and not following.endswith(("s", "ing"))
            helps = word in _AUXILIARIES and participle
        if not helps:
            break
        i += 1
    return i


def _head(phrase: list[str]) -> str | None:
    """The last word of the noun phrase with which `phrase` starts."""
    phrase = list(dropwhile(DETERMINERS.__contains__, phrase))
    nouns = list(takewhile(lambda word: word not in _PHRASE_ENDS, phrase))
    return singular(nouns[-1]) if nouns else None


def _objects(rest: list[str]) -> tuple[str | None, str | None]:
    """The heads of the direct and the prepositional object among the words after a verb."""
    rest = list(takewhile(lambda word: word not in _CONJUNCTIONS, rest))
    if len(rest) > 1 and rest[0] in PARTICLES and rest[0] != "in":
        rest = rest[1:]
    governed = (_head(rest[i + 1 :]) for i, word in enumerate(rest) if word in PREPOSITIONS)
    return _head(rest), next(filter(None, governed), None)
