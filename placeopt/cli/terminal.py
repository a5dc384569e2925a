"""What the commands print."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tqdm import tqdm

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """`text` with its control characters spelled out, so that an event cannot steer the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str) -> None:
    """Print a line on standard output, as UTF-8 whatever the locale."""
    click.echo(text.encode("utf-8", "backslashreplace"))


def say_json(value: object) -> None:
    """Print a value on one line."""
    say(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False)))


def remark(text: str) -> None:
    """Print a line on standard error."""
    click.echo(visible(text), err=True)


def progress_bar(total: float | None, label: str, unit: str) -> "tqdm[Any]":
    """A bar on standard error that appears on a terminal once the work has taken a second."""
    from tqdm import tqdm

    return tqdm(total=total, desc=label, unit=unit, unit_scale=unit == "B", delay=1, leave=False, disable=None)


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
