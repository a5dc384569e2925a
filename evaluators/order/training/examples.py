"""Training examples: a script with events taken out, and other events offered beside them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np
from scipy import sparse

from placeopt.evaluators.events import lemma, words
from placeopt.evaluators.order.training.restyle import join, main_subject, restyled, split
from placeopt.evaluators.script import Script
from placeopt.optimizer.arrays import Bools

_MOST_EVENTS = 50
_MOST_CHARACTERS = 1400
_RELATIVES = 12


@dataclass(frozen=True)
class Offer:
    """An event offered beside those taken out. What is None is unknown, and left to a teacher."""

    text: str
    belongs: bool | None
    restates: int | None = None
    """The event that it tells again in other words."""


@dataclass(frozen=True)
class Example:
    events: list[str]
    """In a right order."""
    precedes: Bools
    """[i, j]: every right order has i before j."""
    removed: list[int]
    offers: list[Offer] = field(default_factory=list)


def precedence(script: Script) -> Bools:
    """All that follows from a script's constraints."""
    precedes = np.zeros((len(script.events),) * 2, bool)
    for first, second in sorted(script.constraints, reverse=True):
        precedes[first] |= precedes[second]
        precedes[first, second] = True
    return precedes


class Sampler:
    """Draws examples from scripts, each as often as its weight says. `borrowed` events are for a teacher to judge."""

    def __init__(self, scripts: Sequence[Script], weights: Sequence[float], borrowed: int = 0) -> None:
        self._scripts, self._cumulative, self._borrowed = scripts, np.cumsum(weights).tolist(), borrowed
        self._precedes = [precedence(script) for script in scripts]
        self._relatives = _relatives(scripts) if borrowed else []
        self._styles: dict[bool, list[Script]] = defaultdict(list)
        for script in scripts:
            self._styles[bool(main_subject(script.events))].append(script)

    def draw(self, rng: Random) -> Example:
        index = rng.choices(range(len(self._scripts)), cum_weights=self._cumulative)[0]
        events, others, precedes = self._telling(index, rng)
        while rng.random() < 0.04 + 0.3 * (len(events) > len(self._scripts[index].events)) and len(events) < 40:
            events, others, precedes = self._followed(events, others, precedes, rng)
        kept = _excerpt(events, rng)
        own = [events[i] for i in kept]
        removed = _removal(len(own), rng)
        offers = self._misfits(self._scripts[index], own, rng) + self._borrowings(index, rng)
        for i in rng.sample(range(len(own)), min(2, len(own))):
            if i not in removed and (others[kept[i]] or rng.random() < 0.1):
                offers.append(Offer(others[kept[i]] or own[i], True, restates=i))
        subject, predicate = split(own[i])
        if i in removed or rng.random() < 0.3:  # Or else a bare verb would always be a misfit.
            offers.append(Offer(join(subject, predicate.partition(" ")[0]), True if subject else None))
        texts = restyled([*own, *(offer.text for offer in offers)], rng)
        offers = [Offer(text, o.belongs, o.restates) for text, o in zip(texts[len(own) :], offers, strict=True)]
        return Example(texts[: len(own)], precedes[np.ix_(kept, kept)], removed, offers)

    def _telling(self, index: int, rng: Random) -> tuple[list[str], list[str], Bools]:
        """A script in one of its right orders and wordings, each event's other wording, and what precedes what."""
        script, precedes = self._scripts[index], self._precedes[index]
        rank = np.array([rng.random() for _ in script.events])
        for j in range(len(rank)):
            rank[j] += rank[precedes[:, j]].max(initial=0)
        order = np.argsort(rank, kind="stable")
        share = rng.choice((0, 0.5, 1)) if script.paraphrases else 0
        wordings = [(script.events[i], script.paraphrases[i] if script.paraphrases else "") for i in order]
        wordings = [pair[::-1] if rng.random() < share else pair for pair in wordings]
        return [a for a, _ in wordings], [b for _, b in wordings], precedes[np.ix_(order, order)]

    def _followed(
        self, events: list[str], others: list[str], precedes: Bools, rng: Random
    ) -> tuple[list[str], list[str], Bools]:
        """With a second script after it, since long scripts are scarce and often are several scenes."""
        more, more_others, inner = self._telling(rng.randrange(len(self._scripts)), rng)
        across = np.ones((len(events), len(more)), bool)
        return events + more, others + more_others, np.block([[precedes, across], [~across.T, inner]])

    def _misfits(self, script: Script, own: list[str], rng: Random) -> list[Offer]:
        """Other scenarios' events: as they are, done by this script's actors, and done to its things."""
        style = self._styles[bool(main_subject(script.events))]
        sources = [rng.choice(self._scripts), *rng.choices(style, k=3)]
        foreign = [rng.choice(other.events) for other in sources if other.scenario != script.scenario]
        texts = foreign[:2]
        for event in foreign[2:]:
            subject, own_predicate = split(rng.choice(own))
            predicate = split(event)[1]
            verb, thing = predicate.partition(" ")[0], own_predicate.rpartition(" ")[2]
            rebuilt = [predicate, predicate, verb, f"{predicate.rpartition(' ')[0] or verb} {thing}"]
            if subject and lemma(verb.lower()) not in {lemma(word) for text in own for word in words(text)}:
                texts.append(join(subject, rng.choice(rebuilt)))
            elif not subject:
                texts.append(event)
        if script.misfits:
            texts.append(rng.choice(script.misfits))
            if (subject := split(texts[-1]))[0] and rng.random() < 0.2:
                texts[-1] = join(subject[0], subject[1].partition(" ")[0])
        return [Offer(text, False) for text in texts if text not in own]

    def _borrowings(self, index: int, rng: Random) -> list[Offer]:
        """Events of similar scripts. Nobody has said where they go, so they carry a teacher's knowledge."""
        script, offers = self._scripts[index], []
        for _ in range(self._borrowed):
            other = self._scripts[rng.choice(self._relatives[index])]
            event, ours = rng.choice(other.events), main_subject(script.events)
            subject, predicate = split(event)
            if ours and subject and subject.lower() == main_subject(other.events):
                event = join(ours, predicate)
            offers.append(Offer(event, True if other.scenario == script.scenario and not ours else None))
        return offers


def _excerpt(events: list[str], rng: Random) -> list[int]:
    """The whole script, a stretch of it, or a thinned one; always few enough events for one pass."""
    kept = list(range(len(events)))
    if len(kept) > 4 and (chance := rng.random()) < 0.3:
        size = rng.randint(max(3, len(kept) // 2), len(kept) - 1)
        start = rng.randint(0, len(kept) - size)
        kept = kept[start : start + size] if chance < 0.15 else sorted(rng.sample(kept, size))
    start = rng.randint(0, max(0, len(kept) - _MOST_EVENTS))
    kept = kept[start : start + _MOST_EVENTS]
    while len(kept) > 2 and sum(len(events[i]) for i in kept) > _MOST_CHARACTERS:
        kept.pop(rng.choice((0, -1)))
    return kept


def _removal(size: int, rng: Random) -> list[int]:
    """Which events to take out: mostly a few, sometimes nearly all."""
    count = rng.choices((1, 2, 3, rng.randint(1, 1 + size // 2), rng.randint(1, size)), (25, 33, 17, 15, 10))[0]
    return rng.sample(range(size), min(count, size))


def _relatives(scripts: Sequence[Script]) -> list[list[int]]:
    """For each script, the others that share most of its rarer words."""
    vocabulary: dict[str, int] = {}
    bags = [{vocabulary.setdefault(lemma(w), len(vocabulary)) for e in s.events for w in words(e)} for s in scripts]
    starts = np.cumsum([0, *map(len, bags)])
    columns = np.array([word for bag in bags for word in bag])
    matrix = sparse.csr_array((np.log(len(bags) / np.bincount(columns))[columns], columns, starts))
    matrix = sparse.csr_array(matrix / np.sqrt((matrix**2).sum(1) + 1e-9)[:, None])
    blocks = ((matrix[start : start + 512] @ matrix.T).toarray() for start in range(0, len(bags), 512))
    return [row.tolist() for block in blocks for row in np.argsort(-block)[:, 1 : 1 + _RELATIVES]]
