"""Scripts in any format: which reader or writer a file takes, and which of its scripts is meant."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from placeopt.evaluators.script import Script
from placeopt.files import descript, plain, records, table
from placeopt.files.disk import StrPath, read_text, write_text
from placeopt.limits import checked_events
from placeopt.optimizer import PlaceoptError

_FORMATS = {
    **dict.fromkeys((".txt", ".md", ".markdown"), "plain"),
    **dict.fromkeys((".csv", ".tsv"), "table"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".xml": "xml",
}


@dataclass(frozen=True)
class Document:
    """A file's text, read once, since standard input cannot be read again."""

    path: Path
    text: str
    choice: str | None = None
    """What follows `#` in `scripts.jsonl#cinema`: a script's id, title or number."""

    @classmethod
    def read(cls, source: StrPath) -> "Document":
        path, mark, choice = str(source).rpartition("#")
        if mark and not Path(source).exists() and (path == "-" or Path(path).is_file()):
            return cls(Path(path), read_text(path), choice)
        return cls(Path(source), read_text(source))

    @property
    def format(self) -> str:
        """By the file's ending, or else by how the text begins."""
        if known := _FORMATS.get(self.path.suffix.lower()):
            return known
        if re.match(r'\s*(\{\s*"|\[\s*["{\[])', self.text):
            return "json"
        return "xml" if re.match(r"\s*<(\?xml|scripts)", self.text) else "plain"

    def scripts(self, keys: tuple[str, str] = ("script", "events")) -> list[Script]:
        """Every script in the file, or the chosen one."""
        readers = {"plain": plain.read_scripts, "table": table.read_scripts, "xml": descript.read_scripts}
        with self._blamed():
            found = records.read_scripts(self.text, keys) if self.format == "json" else readers[self.format](self.text)
            for script in found:
                checked_events(script.events, "a script")
            return found if self.choice is None else [found[self._chosen(found)]]

    def events(self, keys: tuple[str, str] = ("script", "events")) -> tuple[str, ...]:
        """The one list of events that the file holds or `#` chooses."""
        if self.format == "plain" and self.choice is None:
            return checked_events(plain.read_events(self.text), str(self.path))
        found = self.scripts(keys)
        if len(found) > 1:
            raise PlaceoptError(
                f"{self.path} holds {len(found)} scripts: choose one by its id, title or number, "
                f"as in {self.path}#{found[0].id or 1}"
            )
        return found[0].events if found else ()

    def script(self) -> tuple[str, ...]:
        """`events`, where there must be some."""
        if events := self.events():
            return events
        raise PlaceoptError(f"{self.path} holds no events")

    def problem(self) -> dict[str, Any]:
        """The JSON object that has the script under "script", with whatever else it states; empty for other files."""
        if self.format != "json":
            return {}
        values = records.parse(self.text)
        values = values[0] if len(values) == 1 and isinstance(values[0], list) else values
        index = 0 if self.choice is None else self._chosen(replace(self, choice=None).scripts())
        return values[index] if values and isinstance(values[index], dict) and "script" in values[index] else {}

    def with_events(self, script: Sequence[str], positions: Sequence[int]) -> str:
        """The text with the new events of `script`, which are at `positions`, added and everything else kept."""
        new = [(position - rank, script[position]) for rank, position in enumerate(sorted(positions))]
        if self.choice is None and self.format in ("plain", "table"):
            return (plain.insert if self.format == "plain" else table.insert)(self.text, new)
        values = records.parse(self.text) if self.format == "json" and self.choice is None else []
        if len(values) == 1 and values[0] == list(self.events()):
            return _json(list(script))
        if len(values) == 1 and isinstance(record := values[0], dict) and not record.keys() & {"edges", "paraphrases"}:
            key = "script" if "script" in record else "events"
            if record[key] == list(self.events()):
                return _json({**record, key: list(script)})
        raise PlaceoptError(f"{self.path} holds more than this script, which writing would lose: name another output")

    def _chosen(self, scripts: Sequence[Script]) -> int:
        for names in ([s.id for s in scripts], [s.title for s in scripts], [str(i + 1) for i in range(len(scripts))]):
            if self.choice in names:
                return names.index(self.choice)
        raise PlaceoptError(f"none of its {len(scripts)} scripts has the id, title or number {self.choice!r}")

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except PlaceoptError as error:
            raise PlaceoptError(f"{self.path}: {error}") from None


def read_script(source: StrPath) -> list[str]:
    """The events of a file that holds one script, or of `file#name`."""
    return list(Document.read(source).events())


def read_scripts(source: StrPath) -> list[Script]:
    """Every script of a file, or of the script files in a folder. A script without an id gets its file and number."""
    if Path(source).is_dir():
        files = sorted(path for path in Path(source).rglob("[!.]*") if path.suffix.lower() in _FORMATS)
        return [script for path in files if path.stem.upper() != "README" for script in read_scripts(path)]
    document = Document.read(source)
    return [
        replace(script, id=script.id or f"{document.path.stem}-{number}")
        for number, script in enumerate(document.scripts(), 1)
        if script.events
    ]


def write_script(path: StrPath, events: Sequence[str]) -> None:
    """Write a script in the format that the file's ending names."""
    suffix = Path(path).suffix.lower()
    match _FORMATS.get(suffix, "plain"):
        case "table":
            write_text(path, table.render(events, "," if suffix == ".csv" else "\t"))
        case "json":
            write_text(path, _json({"script": list(events)}, indent=2 if suffix == ".json" else None))
        case "plain":
            write_text(path, plain.render(events))
        case _:
            raise PlaceoptError(f"cannot write {path}: scripts are written as text, CSV, TSV or JSON")


def _json(value: object, indent: int | None = 2) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent) + "\n"
