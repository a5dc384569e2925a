"""Corpora of event chains: from CoreNLP's XML, from chain files and from scripts."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from placeopt.evaluators.nnsm.chains import (
    NULL,
    NUMB,
    PREPOSITION,
    UNK,
    Chain,
    ChainEvent,
    Corpus,
    chain_event,
    position_of,
    script_chain,
)
from placeopt.files import corenlp
from placeopt.files.disk import StrPath, decode
from placeopt.files.scripts import Document
from placeopt.limits import MAX_FILE_BYTES
from placeopt.optimizer import PlaceoptError

_HEADER = "<CHAINS>1"
_ENDINGS = re.compile(r"(?!readme\.).*\.(xml|txt|md|chains|[ct]sv|jsonl?|ndjson)(\.gz)?", re.IGNORECASE)
_CHAIN_FILE = re.compile(r"<(CHAINS|DOCNAME)>|\w ?-> ?(n?subj(pass)?|d?obj|prep(_\w+)?)\b", re.IGNORECASE)
_EVENT = re.compile(r"(.+)->([^(]+)(?:\(([^(),]+),([^(),]+)\))?")


def read_corpus(
    sources: Sequence[StrPath], min_length: int = 2, progress: Callable[[int, int], object] | None = None
) -> Corpus:
    """The chains of at least `min_length` events in these files and folders. `progress` counts files."""
    paths = [path for source in sources for path in _files(Path(source))]
    corpus: Corpus = defaultdict(list)
    for done, path in enumerate(paths, 1):
        for name, chain in _read(_unpacked(path) if path.suffix.lower() == ".gz" else Document.read(path)):
            if len(chain) >= min_length:
                corpus[name].append(chain)
        if progress:
            progress(done, len(paths))
    if not corpus:
        raise PlaceoptError(
            f"no chain of {min_length} or more events in {', '.join(map(str, sources))}: a corpus is scripts, "
            "lines of verb->dependency events, or CoreNLP's XML with coreference"
        )
    return dict(corpus)


def render(corpus: Corpus) -> str:
    """A chain file, which `read_corpus` reads back."""
    lines = [_HEADER]
    for name, chains in corpus.items():
        lines += [f"<DOCNAME>{' '.join(name.split())}", *(" ".join(map(str, chain)) for chain in chains)]
    return "\n".join(lines) + "\n"


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    return sorted(path for path in source.rglob("[!.]*") if _ENDINGS.fullmatch(path.name) and path.is_file())


def _unpacked(path: Path) -> Document:
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PlaceoptError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > MAX_FILE_BYTES:
        raise PlaceoptError(f"{path} unpacks to more than {MAX_FILE_BYTES >> 20} MiB, which is the limit: split it")
    return Document(path.with_suffix(""), decode(data, str(path)))


def _read(document: Document) -> list[tuple[str, Chain]]:
    """Each chain, with the name of its document or scenario."""
    name, text = document.path.stem, document.text
    try:
        if _CHAIN_FILE.search(text, endpos=1000):
            return list(_chain_lines(name, text))
        if document.format == "xml" and "<root" in text:
            return [(name, chain) for chain in corenlp.read_chains(text)]
    except PlaceoptError as error:
        raise PlaceoptError(f"{document.path}: {error}") from None
    scripts = enumerate(document.scripts(), 1)
    return [(script.scenario or f"{name}-{number}", script_chain(script.events)) for number, script in scripts]


def _chain_lines(file_name: str, text: str) -> Iterator[tuple[str, Chain]]:
    name = ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith("<DOCNAME>"):
            name = line.removeprefix("<DOCNAME>").strip()
        elif line.startswith("<CHAINS>") and line != _HEADER:
            raise PlaceoptError(f"this placeopt reads the format {_HEADER}, not {line}: upgrade placeopt")
        elif not line.startswith(("<CHAINS>", "<UUID>")):
            try:
                yield name or f"{file_name}-{number}", [_event(token) for token in line.split()]
            except ValueError as error:
                raise PlaceoptError(f"line {number}: {error} is not of the form verb->dependency") from None


@lru_cache(maxsize=1 << 16)
def _event(token: str) -> ChainEvent:
    if not (found := _EVENT.fullmatch(token)):
        raise ValueError(repr(token[:60]))
    verb, relation, *arguments = (word if word in (NULL, UNK, NUMB) else word.lower() for word in found.groups(NULL))
    position = NULL if relation == NULL else position_of(relation) or PREPOSITION
    return chain_event(UNK if verb == NULL else verb, position, arguments)
