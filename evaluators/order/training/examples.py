"""Training examples: a script with events taken out, and other events offered beside them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from random import Random

import numpy as np
from scipy import sparse

from placeopt.evaluators.order.training.restyle import join, main_subject, restyled, retold, reworded, split
from placeopt.evaluators.order.windows import lemmas
from placeopt.evaluators.script import Script
from placeopt.optimizer.arrays import Bools

_MOST_EVENTS = 50
_MOST_CHARACTERS = 1400
_RELATIVES = 30
_NEW = -1


@dataclass(frozen=True)
class Offer:
    """An event offered beside those taken out. What is None is unknown, and left to a teacher."""

    text: str
    belongs: bool | None
    restates: int | None = None
    """The event that it tells again, or -1 for none."""


@dataclass(frozen=True)
class Example:
    events: list[str]
    """In a right order."""
    precedes: Bools
    """[i, j]: every right order has i before j."""
    removed: list[int]
    offers: list[Offer] = field(default_factory=list)


class Sampler:
    """Draws examples from scripts, each as often as its weight says. `borrowed` events are for a teacher to judge."""

    def __init__(self, scripts: Sequence[Script], weights: Sequence[float], borrowed: int = 0) -> None:
        self._scripts, self._cumulative, self._borrowed = scripts, np.cumsum(weights).tolist(), borrowed
        self._precedes = [script.precedence() for script in scripts]
        self._bags = [lemmas(" ".join((*script.events, *script.extras))) for script in scripts]
        self._relatives = _relatives(self._bags)
        self._subjects = [main_subject(script.events) for script in scripts]
        self._styles: dict[bool, list[Script]] = defaultdict(list)
        for script, subject in zip(scripts, self._subjects, strict=True):
            self._styles[subject != ""].append(script)

    def draw(self, rng: Random) -> Example:
        index = rng.choices(range(len(self._scripts)), cum_weights=self._cumulative)[0]
        script = self._scripts[index]
        events, others, precedes = self._telling(index, rng)
        while rng.random() < 0.08 + 0.42 * (len(events) > len(script.events)) and len(events) < 40:
            events, others, precedes = self._followed(events, others, precedes, rng)
        kept = _excerpt(events, rng)
        own = [events[i] for i in kept]
        removed = _removal(len(own), rng)
        offers = [
            *self._misfits(index, own, rng),
            *self._borrowings(index, rng),
            *_variations(own, [others[i] for i in kept], removed, rng),
            *(Offer(text, True, _NEW) for text in rng.sample(script.extras, min(3, len(script.extras)))),
        ]
        texts = restyled([*own, *(offer.text for offer in offers)], len(own), rng)
        # Users do not always write a new event as the script is written, so style must not decide what belongs.
        for i in [*removed, *range(len(own), len(texts))]:
            texts[i] = reworded(texts[i], rng) if rng.random() < 0.1 else texts[i]
        offers = [replace(offer, text=text) for offer, text in zip(offers, texts[len(own) :], strict=True)]
        return Example(texts[: len(own)], precedes[np.ix_(kept, kept)], removed, offers)

    def _telling(self, index: int, rng: Random) -> tuple[list[str], list[str], Bools]:
        """A script in one of its right orders and wordings, each event's other wording, and what precedes what."""
        script, precedes = self._scripts[index], self._precedes[index]
        rank = np.array([rng.random() for _ in script.events])
        for j in range(len(rank)):
            rank[j] += rank[precedes[:, j]].max(initial=0)
        order = np.argsort(rank, kind="stable")
        share = rng.choice((0, 0.5, 1)) if script.paraphrases else 0
        wordings = [(script.events[i], (script.paraphrases or script.events)[i]) for i in order]
        wordings = [pair[::-1] if rng.random() < share else pair for pair in wordings]
        return [a for a, _ in wordings], [b for _, b in wordings], precedes[np.ix_(order, order)]

    def _followed(
        self, events: list[str], others: list[str], precedes: Bools, rng: Random
    ) -> tuple[list[str], list[str], Bools]:
        """With a second script after it, since long scripts are scarce and often are several scenes."""
        more, more_others, inner = self._telling(rng.randrange(len(self._scripts)), rng)
        across = np.ones((len(events), len(more)), bool)
        return events + more, others + more_others, np.block([[precedes, across], [~across.T, inner]])

    def _misfits(self, index: int, own: list[str], rng: Random) -> list[Offer]:
        """Other scenarios' events: as they are, done by this script's actors, and done to its things."""
        script = self._scripts[index]
        style = self._styles[self._subjects[index] != ""]
        sources = [rng.choice(self._scripts), *rng.choices(style, k=3)]
        foreign = [rng.choice(other.events) for other in sources if other.scenario != script.scenario]
        texts = foreign[:2]
        for event in foreign[2:]:
            subject, own_predicate = split(rng.choice(own))
            predicate = split(event)[1]
            verb, thing = predicate.partition(" ")[0], own_predicate.rpartition(" ")[2]
            mismatched = f"{predicate.rpartition(' ')[0] or verb} {thing}"
            predicate = rng.choice([predicate, verb, mismatched] if subject else [predicate])
            if not self._happens_nearby(index, predicate):
                texts.append(join(subject, predicate))
        if script.misfits:
            texts.append(rng.choice(script.misfits))
        return [Offer(text, False, _NEW) for text in texts if text not in own]

    def _happens_nearby(self, index: int, predicate: str) -> bool:
        """Whether the script or one like it has all these words, so that the event may well belong."""
        return any(map(lemmas(predicate).issubset, (self._bags[i] for i in (index, *self._relatives[index]))))

    def _borrowings(self, index: int, rng: Random) -> list[Offer]:
        """Events of similar scripts. Nobody has said where they go, so they carry a teacher's knowledge."""
        script, ours, relatives, offers = self._scripts[index], self._subjects[index], self._relatives[index], []
        for _ in range(self._borrowed):
            source = relatives[int(len(relatives) * rng.random() ** 2)]
            other = self._scripts[source]
            subject, predicate = split(event := rng.choice(other.events + other.extras))
            if subject.lower() == self._subjects[source]:
                event = retold(predicate, subject, ours)
            offers.append(Offer(event, True if other.scenario == script.scenario and not subject else None))
        return offers


def _variations(own: list[str], others: list[str], removed: list[int], rng: Random) -> list[Offer]:
    """The script's events again: in other words, in the same words, and cut down to subject and verb."""
    staying = [i for i in range(len(own)) if i not in removed]
    varied = [i for i in staying if others[i] != own[i]]
    again = rng.sample(varied, min(3, len(varied))) + rng.sample(staying, bool(staying) and rng.random() < 0.2)
    offers = [Offer(others[i], True, i) for i in again]
    subject, predicate = split(own[removed[0]])
    if subject and rng.random() < 0.5:  # Or else a bare verb would always be a misfit.
        offers.append(Offer(join(subject, predicate.partition(" ")[0]), True))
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


def _relatives(bags: Sequence[set[str]]) -> list[list[int]]:
    """For each script, those that share most of its rarer words; itself, if none shares any."""
    counts = Counter(chain.from_iterable(bags))
    rare = sorted(word for word, count in counts.items() if count <= max(_RELATIVES, len(bags) // 60))
    column = {word: index for index, word in enumerate(rare)}
    rows, columns = np.array(
        [(i, column[word]) for i, bag in enumerate(bags) for word in sorted(bag) if word in column]
    ).T
    weights = np.log1p(len(bags) / np.bincount(columns))[columns]
    lengths = np.sqrt(np.bincount(rows, weights**2))[rows]
    matrix = sparse.csr_array((weights / lengths, (rows, columns)), shape=(len(bags), len(rare)))
    shared = matrix @ matrix.T
    spans = (slice(*ends) for ends in pairwise(shared.indptr))
    nearest = (shared.indices[span][np.argsort(-shared.data[span])[1 : 1 + _RELATIVES]] for span in spans)
    return [found.tolist() or [index] for index, found in enumerate(nearest)]
