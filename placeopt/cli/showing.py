"""How `solve` and `blend` hand over a result."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from placeopt import Result, Status
from placeopt.cli.terminal import INTERRUPTED, NO_PLACEMENT, progress_bar, remark, say, say_json, to_json, visible
from placeopt.files import Document, plain, write_script, write_text
from placeopt.optimizer import PlaceoptError, Progress
from placeopt.plotting import check_plot_path, plot

_MOST_RULES = 20
_CLOSE = 0.5
"""A runner-up is shown once it is this likely, relative to the chosen gap."""


@dataclass(frozen=True)
class Destination:
    """Where a result goes."""

    as_json: bool
    output: str | None
    plot: str | None
    source: Document | None
    """The file that the script came from."""

    def __post_init__(self) -> None:
        """A mistake here should not come to light only after a long search."""
        if self.plot:
            check_plot_path(self.plot)
        for path in filter(None, (self.output, self.plot)):
            if Path(path).is_dir() or not Path(path).absolute().parent.is_dir():
                raise PlaceoptError(f"cannot write {path}: it is a folder, or its folder does not exist")
        if self._in_place and self.as_json:
            raise PlaceoptError("--json would replace the script's own file with a result: name another --output")

    @property
    def _in_place(self) -> bool:
        files = [Path(self.output or ""), self.source.path if self.source else Path()]
        return all(path.is_file() for path in files) and files[0].samefile(files[1])

    def deliver(self, result: Result, script: Sequence[str], events: Sequence[str]) -> None:
        """Print or write the result, and exit with its status. After Ctrl-C it is printed, and no file is touched."""
        interrupted = result.stop_reason == "interrupted"
        if self.output not in (None, "-") and result.script is not None and not interrupted:
            self._write(Path(str(self.output)), result, result.script)
        elif self.as_json:
            say_json(result.to_dict())
        elif result.script is not None and sys.stdout.isatty():
            say("\n".join(_marked(result, result.script, script)))
        elif result.script:
            say("\n".join(map(plain.one_line, result.script)))
        if not self.as_json or self.output:
            for line in _remarks(result, script):
                remark(line)
        if self.plot and result.script is not None and not interrupted:
            plot(result, script, events, self.plot)
        if interrupted or result.script is None:
            sys.exit(INTERRUPTED if interrupted else NO_PLACEMENT)

    def _write(self, path: Path, result: Result, blended: list[str]) -> None:
        if self.as_json:
            write_text(path, to_json(result.to_dict()) + "\n")
        elif self.source and self._in_place:
            write_text(path, self.source.with_events(blended, [p for p in result.positions or () if p is not None]))
        else:
            write_script(path, blended)


@contextmanager
def searching() -> Iterator[Callable[[Progress], None] | None]:
    """A callback that shows a long search's state on a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    with progress_bar(None, "Solving", " placements") as bar:

        def report(state: Progress) -> None:
            known = {name: value for name in ("score", "bound") if (value := getattr(state, name)) is not None}
            bar.set_postfix(known, refresh=False)
            bar.update(state.evaluations - bar.n)

        yield report


def where(script: Sequence[str], gap: int) -> str:
    """A gap, in words."""
    return f'after "{script[gap - 1]}"' if gap else "at the start"


def _marked(result: Result, blended: list[str], script: Sequence[str]) -> Iterator[str]:
    offered = {position: index for index, position in enumerate(result.positions or ())}
    for position, text in enumerate(blended):
        if position not in offered:
            yield f"  {visible(text)}"
        else:
            note = click.style(visible(_certainty(result, offered[position], script)), dim=True)
            yield f"{click.style(f'+ {visible(text)}', fg='green', bold=True)}  {note}"


def _certainty(result: Result, index: int, script: Sequence[str]) -> str:
    confidence = result.confidence[index] if result.confidence else None
    if confidence is None or result.runner_up is None:
        return ""
    other = result.runner_up[index]
    if other and other.confidence >= _CLOSE * confidence:
        return f"({confidence:.0%} sure; or {where(script, other.gap)}, {other.confidence:.0%})"
    return f"({confidence:.0%} sure)"


def _remarks(result: Result, script: Sequence[str]) -> Iterator[str]:
    if outcomes := getattr(result, "outcomes", None):
        yield from (f'{outcome.verdict.capitalize()} "{outcome.text}": {outcome.reason}.' for outcome in outcomes)
    else:
        yield from (
            f'Rejected "{r.text}": fit {r.fit:.3f} is below the threshold {r.threshold:g}.' for r in result.rejected
        )
    if result.script is None or result.positions is None:
        if result.status == Status.INFEASIBLE:
            yield "No placement exists, since these rules cannot all hold:"
            yield from (f"  {rule}" for rule in result.conflict[:_MOST_RULES])
            if len(result.conflict) > _MOST_RULES:
                yield f"  and {len(result.conflict) - _MOST_RULES:,} more, which --json lists"
        else:
            yield f"{result.strategy} found no placement ({result.stop_reason}); --strategy auto or more time may."
        return
    for index, position in enumerate(result.positions):
        if position is not None and not outcomes and not sys.stdout.isatty():
            text = f'Placed "{result.script[position]}" on line {position + 1} {_certainty(result, index, script)}'
            yield text.rstrip() + "."
    for first, second in result.adjacent_opposites:
        yield f'Opposites side by side: "{result.script[first]}" and "{result.script[second]}".'
    for rank, other in enumerate(result.alternatives[1:], 2):
        placed = sorted(position for position in other.positions if position is not None)
        places = ", ".join(f'"{other.script[position]}" {where(other.script, position)}' for position in placed)
        yield f"Alternative {rank}, score {other.score:.4f}: {places}."
    bound = f", bound {result.bound:.4f}" if result.bound is not None and result.status != Status.OPTIMAL else ""
    stop = {"time_limit": "; time limit reached", "interrupted": "; interrupted"}.get(result.stop_reason, "")
    run = f"{result.strategy}, {result.runtime:.3f} s{stop}"
    yield f"{result.status.capitalize()}: score {result.score:.4f}{bound} ({run})."
