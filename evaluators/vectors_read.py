"""Reading GloVe, word2vec and fastText files, and every workaround that gensim's readers need."""

import codecs
import gzip
import io
import re
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from placeopt.optimizer.errors import PlaceoptError

Progress = Callable[[int, int], None]
Matrix = NDArray[np.float32]
Chunk = tuple[list[bytes], Matrix]
"""Words in UTF-8, and their vectors."""

SMALL = 1 << 20
"""A file of at most this many bytes is read afresh each time, and leaves no cache."""

_CHUNK_ROWS = 1024
_LONGEST_LINE = 1 << 20
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(\d+) (\d+) *\r?\n")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_UNREADABLE = (
    ValueError,
    EOFError,
    MemoryError,
    AssertionError,
    NotImplementedError,
    RuntimeError,
    struct.error,
    zlib.error,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
)


class Source(NamedTuple):
    """The absolute path of a file of vectors (gensim would fetch a URL), and the member meant if it is a zip."""

    file: Path
    member: str = ""


def read_chunks(source: Source, progress: Progress | None = None) -> Iterator[Chunk]:
    """The words and finite vectors of a file, in its order. `progress` counts the file's bytes."""
    size = source.file.stat().st_size
    try:
        with source.file.open("rb") as raw, _unpacked(raw, source) as stream:
            for names, matrix in _chunks(stream, small=size <= SMALL):
                finite = np.isfinite(matrix).all(axis=1)
                if not finite.all():
                    raise ValueError(f"the vector of {_quote(names[finite.argmin()])} holds NaN or infinity")
                yield names, matrix
                if progress:
                    progress(min(raw.tell(), size), size)
    except _UNREADABLE as error:
        reason = str(error) or "it is damaged or too large for memory"
        raise PlaceoptError(f"Cannot read word vectors from {source.file}: {reason.rstrip('.')}.") from error
    if progress:
        progress(size, size)


@contextmanager
def _unpacked(raw: io.BufferedReader, source: Source) -> Iterator[IO[bytes]]:
    """The content of a plain, gzip or zip file, told apart by their first bytes."""
    if raw.peek(2).startswith(b"\x1f\x8b"):
        with gzip.GzipFile(fileobj=raw) as unzipped:
            yield io.BufferedReader(cast(Any, unzipped), _LONGEST_LINE)
    elif source.member or raw.peek(4).startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(raw) as archive, archive.open(_member(archive, source)) as member:
            yield io.BufferedReader(cast(Any, member), _LONGEST_LINE)
    else:
        yield raw


def _member(archive: zipfile.ZipFile, source: Source) -> str:
    names = [name for name in archive.namelist() if not re.search(r"(?i)/$|(^|/)(\.|readme|licen[sc]e)", name)]
    if source.member in names or (len(names) == 1 and not source.member):
        return source.member or names[0]
    if not names:
        raise ValueError("the zip holds no file of vectors")
    raise ValueError(f"the zip holds {', '.join(names[:10])}; name one, as in {source.file / names[0]}")


def _chunks(stream: IO[bytes], small: bool) -> Iterator[Chunk]:
    head = stream.read(1 << 16)
    stream.seek(0)
    header = _HEADER.match(head)
    count, width = map(int, header.groups()) if header else (None, None)
    if head.startswith(b"\x80"):
        raise ValueError("it is a pickle, which is unsafe to open; save the vectors with gensim's save_word2vec_format")
    if head.startswith(_FASTTEXT_MAGIC):
        yield from _binary_chunks(stream, fasttext=True)
    elif header and _is_binary(head[header.end() :].partition(b" ")[2][: 4 * int(header[2])]):
        yield from _binary_chunks(stream, fasttext=False)
    elif not header and b"\0" in head[:64]:
        raise ValueError("it is neither UTF-8 text nor word2vec's or fastText's binary format")
    elif b"\r" in head.partition(b"\n")[0].rstrip():
        raise ValueError("its lines end in a bare carriage return; save it with Unix or Windows line endings")
    else:
        stream.read(header.end() if header else len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8))
        yield from _text_chunks(stream, count, width, small)


def _is_binary(first_vector: bytes) -> bool:
    return bool(_NOT_TEXT.search(codecs.getincrementaldecoder("utf-8")("replace").decode(first_vector)))


def _load_with_gensim(stream: IO[bytes], binary: bool, fasttext: bool = False) -> Any:
    """gensim's `KeyedVectors`. gensim wants a path, and unpacks by its suffix, so most content is copied to a file."""
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    with tempfile.TemporaryDirectory() as folder:
        raw = getattr(stream, "raw", None)
        if isinstance(raw, io.FileIO) and Path(raw.name).suffix == ".bin":
            path = Path(raw.name)
        else:
            path = Path(folder, "vectors")
            with path.open("wb") as file:
                shutil.copyfileobj(stream, file)
        if fasttext:
            return load_facebook_vectors(str(path))
        return KeyedVectors.load_word2vec_format(str(path), binary=binary, unicode_errors="replace")


def _binary_chunks(stream: IO[bytes], fasttext: bool) -> Iterator[Chunk]:
    loaded = _load_with_gensim(stream, binary=True, fasttext=fasttext)
    # `index_to_key` ends in one None for each word that was repeated.
    names = [word.encode() for word in loaded.index_to_key if word is not None]
    if not names or not loaded.vector_size:
        raise ValueError("it holds no vectors")
    for start in range(0, len(names), _CHUNK_ROWS):
        chunk = names[start : start + _CHUNK_ROWS]
        yield chunk, loaded.vectors[start : start + len(chunk)]


def _text_chunks(stream: IO[bytes], count: int | None, width: int | None, small: bool) -> Iterator[Chunk]:
    lines = filter(None, map(bytes.rstrip, iter(lambda: stream.readline(_LONGEST_LINE), b"")))
    total = 0
    while batch := list(islice(lines, _CHUNK_ROWS)):
        width = width or _count_numbers(batch[0])
        total += len(batch)
        yield _parse(batch, width, small)
    if not total:
        raise ValueError("it holds no vectors")
    if count not in (None, total):
        raise ValueError(f"its first line promises {count} words but it holds {total}")


def _parse(lines: list[bytes], width: int, small: bool) -> Chunk:
    """Lines are split at the space character alone: GloVe has words with other white space inside."""
    names, _, numbers = zip(*(line.partition(b" ") for line in lines), strict=True)
    if all(numbers) and not small:
        # gensim would take minutes over GloVe 840B, so it gets only those chunks that numpy's parser refuses.
        with suppress(ValueError):
            return list(names), np.loadtxt(numbers, np.float32, comments=None, delimiter=" ").reshape(len(lines), width)
    rows = [_split(line, width) for line in lines]
    # Numbering the rows keeps gensim from dropping repeated words or tripping over odd ones.
    text = b"%d %d\n" % (len(rows), width) + b"".join(b"%d %s\n" % (i, row[1]) for i, row in enumerate(rows))
    with np.errstate(over="ignore"):
        return [name for name, _ in rows], _load_with_gensim(io.BytesIO(text), binary=False).vectors


def _split(line: bytes, width: int) -> tuple[bytes, bytes]:
    """A line's word, which may have spaces inside, and its numbers."""
    found = _count_numbers(line)
    if found != width or not width:
        wanted = f"{width} numbers" if width else "numbers"
        raise ValueError(f"the line {_quote(line)} should be a word and {wanted}, with single spaces between them")
    name = line.rsplit(b" ", width)[0]
    return name, line[len(name) + 1 :]


def _count_numbers(line: bytes) -> int:
    """How many numbers end a line, after at least one other field."""
    count = 0
    for field in line.split(b" ")[:0:-1]:
        try:
            float(field)
        except ValueError:
            break
        count += 1
    return count


def _quote(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace") + "..." * (len(text) > 40))
