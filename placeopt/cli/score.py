"""`placeopt score`."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from placeopt import Report
from placeopt.cli import options as shared
from placeopt.cli.showing import where
from placeopt.cli.terminal import reporting, say, say_json, visible
from placeopt.files import Document


@click.command()
@click.argument("script_file", metavar="SCRIPT")
@shared.evaluator
@shared.opposite
@shared.as_json
def score(script_file: str, as_json: bool, **options: Any) -> None:
    """Judge a finished script.

    Prints its coherence, the link from each event to the next, adjacent opposites, events that do not belong and
    events that would sit better elsewhere.

    \b
    Examples:
      placeopt score cinema.txt
      placeopt blend cinema.txt lecture.txt --map lecture=movie | placeopt score - --json
    """
    script, rules = Document.read(script_file).script(), shared.take_rules(options)
    solver = shared.take_solver(options)
    with reporting("Scoring", " rounds") as progress:
        report = solver.score(script, options["threshold"], rules, progress)
    if as_json:
        say_json(report.to_dict())
    else:
        say("\n".join(map(visible, _lines(report, script))))


def _lines(report: Report, script: Sequence[str]) -> Iterator[str]:
    yield f"Coherence {report.coherence:.4f}"
    yield from (f"{link.score:7.2f}  {link.first} -> {link.second}" for link in report.links)
    for first, second in report.adjacent_opposites:
        yield f'Opposites side by side: "{script[first]}" and "{script[second]}".'
    for misfit in report.misfits:
        yield f'"{misfit.text}" does not belong: fit {misfit.fit:.3f} is below the threshold {misfit.threshold:g}.'
    yield from (f'"{move.text}" would sit better {where(script, move.gap)}.' for move in report.moves)
