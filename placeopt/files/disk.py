"""Text to and from the disk."""

import os
import secrets
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

from placeopt.limits import MAX_FILE_BYTES
from placeopt.optimizer import PlaceoptError

StrPath = str | os.PathLike[str]


def decode(data: bytes, name: str) -> str:
    """UTF-8 text, with or without a BOM."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PlaceoptError(
            f"{name} is not UTF-8 text (line {line}): it is binary, or must be saved again as UTF-8"
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise PlaceoptError(f"{name} is binary or UTF-16, not UTF-8 text: line {line} has a NUL character")
    return text


def read_text(path: StrPath) -> str:
    """The text of a file, or of standard input for `-`, with its line ends as they are."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise PlaceoptError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise PlaceoptError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB, which is the limit")
    return decode(data, str(path))


def write_bytes(path: StrPath, data: bytes) -> None:
    """Replace a file whole or not at all. Links are followed and permissions kept."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # A pipe or a device must not be replaced.
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:
        raise PlaceoptError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: StrPath, text: str) -> None:
    """`write_bytes` for text."""
    write_bytes(path, text.encode("utf-8", "backslashreplace"))


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".placeopt-{secrets.token_hex(6)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
