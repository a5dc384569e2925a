"""Coherence by the nearness of words in WordNet's is-a hierarchies (equation 3)."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from placeopt.evaluators.coherence import Unfiltered, coherence
from placeopt.evaluators.events import FUNCTION_WORDS
from placeopt.evaluators.morphology import infinitive, singular, words
from placeopt.optimizer.arrays import Floats
from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.fitness import Additive

Concept = tuple[str, bytes]
"""A part of speech and an offset in its data file; or "word" and a word, which makes each word similar to itself."""

_BLOCK = 32


class WordNet(Unfiltered):
    """Two words are as similar as their nearest noun or verb senses: 1 / (1 + the is-a links between them).

    `folder` holds WordNet's index.* and data.* files. It defaults to $WNSEARCHDIR, then to Debian's folder.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self._folder = Path(folder or os.environ.get("WNSEARCHDIR") or "/usr/share/wordnet").expanduser()
        self._index = {part: self._read(f"index.{part}") for part in ("noun", "verb", "adj", "adv")}
        self._data = {part: self._read(f"data.{part}") for part in ("noun", "verb")}
        self._ancestors = lru_cache(maxsize=1 << 14)(self._find_ancestors)

    def _read(self, name: str) -> dict[bytes, bytes]:
        """A file's lines, by their first field."""
        try:
            lines = (self._folder / name).read_bytes().splitlines()
        except OSError as error:
            raise PlaceoptError(
                f"Cannot read WordNet's {name} in {self._folder}: {error.strerror}. Install WordNet (Debian's "
                "wordnet-base), or set WNSEARCHDIR to its dict folder."
            ) from error
        return {line.partition(b" ")[0]: line for line in lines}

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> Additive:
        """Equation 1 over the mean similarity of every word of one event to every word of the other."""
        n = len(script)
        bags = [self._words(text) for text in (*script, *events)]
        blocks = (bags[start : min(start + _BLOCK + 1, n)] for start in range(0, n - 1, _BLOCK))
        links = [link for block in blocks for link in self._similarity(block, block).diagonal(1)]
        return coherence(np.array(links), self._similarity(bags[n:], bags))

    def _words(self, text: str) -> list[str]:
        bag = sorted(set(words(text)))
        if not any(self._entries(word, part) for word in bag for part in self._index):
            raise PlaceoptError(f"No word of the event {text!r} is in WordNet. Reword it, or use another evaluator.")
        return bag

    def _entries(self, word: str, part: str) -> list[bytes]:
        forms = {word, (infinitive(word) or word) if part == "verb" else singular(word)}
        return [line for form in forms if (line := self._index[part].get(form.encode(errors="replace")))]

    def _find_ancestors(self, word: str) -> dict[Concept, int]:
        """The fewest is-a links from any sense of the word to each concept at or above one."""
        depths = {("word", word.encode(errors="replace")): 0}
        # WordNet would read "a" as a vitamin and "in" as an inch.
        for part in () if word in FUNCTION_WORDS else self._data:
            try:
                entries = map(bytes.split, self._entries(word, part))
                level, depth = {offset for fields in entries for offset in fields[-int(fields[2]) :]}, 0
                while level:
                    depths |= {(part, offset): depth for offset in level}
                    level = {up for at in level for up in self._hypernyms(part, at) if (part, up) not in depths}
                    depth += 1
            except (LookupError, ValueError) as error:
                raise PlaceoptError(f"WordNet's {part} files in {self._folder} are damaged at {word!r}.") from error
        return depths

    def _hypernyms(self, part: str, offset: bytes) -> list[bytes]:
        fields = self._data[part][offset].partition(b"|")[0].split()
        return [fields[i + 1] for i, field in enumerate(fields) if field in (b"@", b"@i")]

    def _similarity(self, rows: list[list[str]], columns: list[list[str]]) -> Floats:
        """Equation 3 for every event of `rows` with every event of `columns`, which include them."""
        result = np.zeros((len(rows), len(columns)))
        vocabulary: dict[str, int] = {}
        flat = np.array([vocabulary.setdefault(word, len(vocabulary)) for bag in columns for word in bag])
        sizes = np.array([len(bag) for bag in columns])
        pairs = defaultdict(list)
        for word, i in vocabulary.items():
            for concept, depth in self._ancestors(word).items():
                pairs[concept].append((i, depth))
        wanted = {concept for bag in rows for word in bag for concept in self._ancestors(word)}
        below = {concept: np.array(pairs[concept]).T for concept in wanted}
        for row, bag in zip(result, rows, strict=True):
            distances = np.full((len(bag), len(vocabulary)), np.inf)
            for distance, word in zip(distances, bag, strict=True):
                for concept, depth in self._ancestors(word).items():
                    others, depths = below[concept]
                    distance[others] = np.minimum(distance[others], depth + depths)
            row[:] = np.add.reduceat((1 / (1 + distances)).mean(axis=0)[flat], sizes.cumsum() - sizes) / sizes
        return result
