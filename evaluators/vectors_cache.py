"""A memory-mapped copy of a file of word vectors, so that only the first use has to read it all.

One file holds the vectors, then an index (the words' sorted hashes, and for each its row and that row's checksum),
then a footer. It is written under another name and renamed, so that a reader sees all of it or none.
"""

import hashlib
import mmap
import os
import struct
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from placeopt.evaluators.vectors_read import Chunk, Matrix, Progress, Source, read_chunks
from placeopt.optimizer.errors import PlaceoptError

VERSION = 1

_FOOTER = struct.Struct("<8sQQI")  # the stamp, the number of words, their width, the index's checksum


class DamagedCache(PlaceoptError):
    """The cache is missing, out of date or corrupt."""


def cache_folder() -> Path:
    """Where downloads and converted vectors are kept."""
    import platformdirs

    return Path(os.environ.get("PLACEOPT_CACHE") or platformdirs.user_cache_dir("placeopt")).expanduser()


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=8).digest()


def _stamp(source: Source) -> bytes:
    """Changes with the cache's format and with the source, even if that keeps its size and modification time."""
    stat = source.file.stat()
    return _hash(repr((VERSION, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)).encode())


class CachedVectors:
    """An open cache file. Its index is checked at once, and each vector when it is read."""

    def __init__(self, path: Path, stamp: bytes) -> None:
        self._damage = f"The cache {path} is damaged. Delete it and try again."
        try:
            with path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            data = memoryview(self._map)
            found, count, width, checksum = _FOOTER.unpack(data[-_FOOTER.size :])
        except (OSError, ValueError, struct.error) as error:
            raise DamagedCache(self._damage) from error
        index = data[4 * count * width : -_FOOTER.size]
        if (found, len(index), zlib.crc32(index)) != (stamp, 16 * count, checksum):
            raise DamagedCache(self._damage)
        self._matrix = np.frombuffer(data, "<f4", count * width).reshape(count, width)
        # Copied, since the index may lie unaligned, and numpy would then copy it for every search.
        self._hashes = np.frombuffer(index, "<u8", count).copy()
        self._entries = np.frombuffer(index[8 * count :], "<u4").reshape(count, 2)

    def get(self, word: bytes) -> Matrix | None:
        """The word's first vector in the source, if it has one."""
        key = np.frombuffer(_hash(word), "<u8")[0]
        at = int(self._hashes.searchsorted(key))
        if at == len(self._hashes) or self._hashes[at] != key:
            return None
        row, checksum = self._entries[at]
        vector: Matrix = self._matrix[row].copy()
        if sys.platform != "win32":
            # Reading one row maps up to 2 MB around it, which would otherwise stay in this process's memory.
            self._map.madvise(mmap.MADV_DONTNEED)
        if zlib.crc32(vector.data) != checksum:
            raise DamagedCache(self._damage)
        return vector


def _write(file: IO[bytes], chunks: Iterable[Chunk], stamp: bytes) -> None:
    hashes, checksums, width = bytearray(), [], 0
    for names, matrix in chunks:
        rows = np.ascontiguousarray(matrix, "<f4")
        file.write(rows.data)
        hashes += b"".join(map(_hash, names))
        checksums.append(np.array([zlib.crc32(row) for row in rows], "<u4"))
        width = rows.shape[1]
    keys = np.frombuffer(hashes, "<u8")
    order = keys.argsort(kind="stable").astype("<u4")
    index = keys[order].tobytes() + np.column_stack([order, np.concatenate(checksums)[order]]).tobytes()
    file.write(index)
    file.write(_FOOTER.pack(stamp, len(keys), width, zlib.crc32(index)))


def open_cache(source: Source, progress: Progress | None = None, rebuild: bool = False) -> CachedVectors:
    """The source's cache, filled first if need be."""
    name = _hash(os.fsencode(source.file.resolve() / source.member)).hex()
    path, stamp = cache_folder() / f"vectors-{name}.bin", _stamp(source)
    if not rebuild and (cached := _try_open(path, stamp)):
        return cached
    with filling(path) as staging:
        # Another process may have filled it while this one waited.
        if not rebuild and (cached := _try_open(path, stamp)):
            return cached
        with staging.open("wb") as file:
            _write(file, read_chunks(source, progress), stamp)
        staging.replace(path)
        return CachedVectors(path, stamp)


def _try_open(path: Path, stamp: bytes) -> CachedVectors | None:
    try:
        return CachedVectors(path, stamp)
    except DamagedCache:
        return None


@contextmanager
def filling(path: Path) -> Iterator[Path]:
    """The sole right to write `path` in the cache folder. Yields a file beside it, which is gone afterwards."""
    from filelock import FileLock

    staging = path.with_suffix(".part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            try:
                yield staging
            finally:
                staging.unlink(missing_ok=True)
    except OSError as error:
        raise PlaceoptError(f"Cannot write {path}: {error}. Set PLACEOPT_CACHE to use another folder.") from error
