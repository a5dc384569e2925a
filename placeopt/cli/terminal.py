"""What the commands print."""

import json
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tqdm import tqdm

NO_PLACEMENT, INTERRUPTED = 1, 130

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """`text` with its control characters spelled out, so that an event cannot steer the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str) -> None:
    """Print a line on standard output, as UTF-8 whatever the locale."""
    click.echo(text.encode("utf-8", "backslashreplace"))


def to_json(value: object) -> str:
    """A value as one line of JSON, without control characters."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def say_json(value: object) -> None:
    """Print a value as one line of JSON."""
    say(to_json(value))


def remark(text: str) -> None:
    """Print a line on standard error."""
    click.echo(visible(text), err=True)


@contextmanager
def progress_bar(total: float | None, label: str, unit: str) -> Iterator["tqdm[Any]"]:
    """A bar on standard error that appears on a terminal once the work has taken a second."""
    from tqdm import tqdm

    finished = threading.Event()

    def tick() -> None:
        """tqdm draws only when it is updated, and some work has nothing to report for a while."""
        while not finished.wait(0.5):
            bar.update(0)

    scaled = unit in ("B", " placements")
    with tqdm(
        total=total, desc=label, unit=unit, unit_scale=scaled, delay=1, miniters=0, leave=False, disable=None
    ) as bar:
        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield bar
        finally:
            finished.set()
            ticker.join()


@contextmanager
def reporting(label: str, unit: str) -> Iterator[Callable[[int, int], None] | None]:
    """A `(done, total)` callback that draws a bar, or None where there is no terminal to draw on."""
    if not sys.stderr.isatty():
        yield None
        return
    with progress_bar(None, label, unit) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report
