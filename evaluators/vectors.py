"""Word vectors, from the user's file or from the download of `placeopt fetch glove`."""

import os
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from placeopt.evaluators.morphology import words
from placeopt.evaluators.vectors_cache import CachedVectors, DamagedCache, cache_folder, open_cache
from placeopt.evaluators.vectors_read import SMALL, Matrix, Progress, Source, read_chunks
from placeopt.optimizer.errors import PlaceoptError

VectorsPath = str | os.PathLike[str]


def fetched_glove() -> Path:
    """Where `placeopt fetch glove` keeps its download."""
    return cache_folder() / "glove.840B.300d.zip"


def _locate(path: VectorsPath | None) -> Source:
    if path is None:
        if not fetched_glove().is_file():
            raise PlaceoptError(
                "This evaluator needs word vectors. Run `placeopt fetch glove` (2 GB) once, or name a GloVe, word2vec "
                "or fastText file with --vectors PATH (vectors=PATH in Python)."
            )
        return Source(fetched_glove())
    if not isinstance(path, str | os.PathLike):
        raise PlaceoptError(f"vectors must be the path of a file, not a {type(path).__name__}.")
    full = Path(path).expanduser().absolute()
    if full.is_file():
        return Source(full)
    for archive in full.parents:
        if archive.is_file():
            return Source(archive, full.relative_to(archive).as_posix())
    raise PlaceoptError(f"There is no file of word vectors at {path}. It must be a file on this machine.")


class WordVectors:
    """Looks words up in a file of vectors. Of a word that the file repeats, the first vector counts."""

    def __init__(self, path: VectorsPath | None = None, progress: Progress | None = None) -> None:
        self._source, self._progress = _locate(path), progress
        self._table: dict[bytes, Matrix] | CachedVectors
        if self._source.file.stat().st_size <= SMALL:
            self._table = dict(
                reversed([row for chunk in read_chunks(self._source) for row in zip(*chunk, strict=True)])
            )
        else:
            self._table = open_cache(self._source, progress)
        self._repair = threading.Lock()
        self.get = lru_cache(maxsize=1 << 14)(self._get)

    def _get(self, word: str) -> Matrix | None:
        """The vector of a lower-case word. A cased file may know a name only as "Paris" or "DVD"."""
        spellings = (form.encode(errors="replace") for form in (word, word.capitalize(), word.upper()))
        return next((vector for vector in map(self._read, spellings) if vector is not None and vector.any()), None)

    def _read(self, word: bytes) -> Matrix | None:
        table = self._table
        try:
            return table.get(word)
        except DamagedCache:
            with self._repair:
                if self._table is table:
                    self._table = open_cache(self._source, self._progress, rebuild=True)
            return self._table.get(word)

    def known_words(self, texts: Sequence[str]) -> list[list[str]]:
        """The words of each event that have a vector; an event without any is an error."""
        known = [[word for word in words(text) if self.get(word) is not None] for text in texts]
        if not all(known):
            raise PlaceoptError(
                f"No word of the event {texts[known.index([])]!r} is in {self._source.file.name}. "
                "Reword it, or use other vectors or another evaluator."
            )
        return known
