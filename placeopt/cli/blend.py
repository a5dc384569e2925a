"""`placeopt blend`."""

from typing import Any

import click

from placeopt import PlaceoptError
from placeopt.cli import options as shared
from placeopt.cli.showing import Destination, searching
from placeopt.files import Document


@click.command()
@click.argument("target_file", metavar="TARGET")
@click.argument("base_file", metavar="BASE")
@click.option(
    "--map", "mapping", multiple=True, metavar="OLD=NEW", callback=shared.assignments, help="Rename a word of BASE."
)
@shared.evaluator
@shared.search
@shared.rules
@shared.output
def blend(target_file: str, base_file: str, mapping: dict[str, str], **options: Any) -> None:
    """Carry the events of one script over into another.

    Events of BASE that TARGET already has, in any words, are passed over and anchor the others. The rest are
    filtered, and placed in BASE's order.

    \b
    Examples:
      placeopt blend cinema.txt lecture.txt --map lecture=movie
      placeopt blend scripts.jsonl#train scripts.jsonl#flight --map plane=train --json
    """
    if target_file == base_file == "-":
        raise PlaceoptError("standard input can hold the target or the base, but not both")
    source = Document.read(target_file)
    target, base = source.script(), Document.read(base_file).script()
    destination = Destination(options.pop("as_json"), options.pop("output"), options.pop("plot"), source)
    rules, solver = shared.take_rules(options), shared.take_solver(options)
    with searching() as progress:
        result = solver.blend(
            target,
            base,
            mapping,
            rules=rules,
            progress=progress,
            explain=bool(destination.plot),
            **shared.given(options),
        )
    destination.deliver(result, target, [outcome.text for outcome in result.outcomes])
