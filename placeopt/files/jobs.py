"""A stream of problems, one line of JSON each."""

import sys
from collections.abc import Iterator
from itertools import count
from typing import Any

from placeopt.files import records
from placeopt.files.disk import decode
from placeopt.limits import MAX_LINE_BYTES
from placeopt.optimizer import PlaceoptError


def read_lines(path: str) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers, as they arrive. Of an overlong one, only the beginning."""
    try:
        # Not sys.stdin itself: Python cannot exit while a thread waits on that.
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            for number in count(1):
                line = rest = file.readline(MAX_LINE_BYTES + 1)
                if not line:
                    return
                while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
                    rest = file.readline(MAX_LINE_BYTES + 1)
                if line.removeprefix(b"\xef\xbb\xbf").strip():
                    yield number, line
    except OSError as error:
        raise PlaceoptError(f"cannot read {path}: {error.strerror}") from None


def read_job(line: bytes) -> dict[str, Any]:
    """The object on a line."""
    if len(line) > MAX_LINE_BYTES:
        raise PlaceoptError(f"the line is longer than {MAX_LINE_BYTES >> 20} MiB, which is the limit")
    match records.parse(decode(line, "the line")):
        case [dict() as job]:
            return job
    raise PlaceoptError('each line must be one JSON object, with "script" and "events", ended by a line feed')
