"""`placeopt solve`."""

from typing import Any

import click

from placeopt import PlaceoptError
from placeopt.cli import options as shared
from placeopt.cli.showing import Destination, searching
from placeopt.cli.terminal import remark
from placeopt.files import Document
from placeopt.limits import MAX_NEW_EVENTS, checked_events
from placeopt.rules import checked_rules

_EXAMPLE_SCRIPT: tuple[str, ...] = (
    "patient enters clinic",
    "patient gives name",
    "patient sits down",
    "nurse calls patient",
    "doctor examines patient",
    "doctor writes prescription",
    "patient pays bill",
    "patient leaves clinic",
)
_EXAMPLE_EVENTS: tuple[str, ...] = (
    "patient stands up",
    "pilot lands plane",
    "patient thanks doctor",
    "patient buys medicine",
)


@click.command()
@click.argument("script_file", metavar="[SCRIPT]", required=False)
@click.option("--insert", "-i", multiple=True, metavar="TEXT", help="A new event. May be repeated.")
@click.option("--events", "events_file", metavar="FILE", help="A file of new events.")
@shared.evaluator
@shared.search
@shared.keep_order
@shared.rules
@shared.output
def solve(script_file: str | None, insert: tuple[str, ...], events_file: str | None, **options: Any) -> None:
    """Put new events into a script.

    SCRIPT has one event a line, or is a CSV, TSV, JSON or DeScript file; - is standard input. A JSON object with
    "script", "events" and "rules" states a whole problem. Without SCRIPT, the new events are put in order; without
    either, an example runs.

    \b
    Examples:
      placeopt solve --strategy ga
      placeopt solve cinema.txt --insert "audience buys popcorn" --plot gaps.png
      placeopt solve steps.md --events more.txt --keep-order --output steps.md
      placeopt solve cinema.txt -i "light on" --before "movie ends" "light on" --json
    """
    if script_file == events_file == "-":
        raise PlaceoptError("standard input can hold the script or the new events, but not both")
    source = None if script_file is None else Document.read(script_file)
    destination = Destination(options.pop("as_json"), options.pop("output"), options.pop("plot"), source)
    problem = source.problem() if source else {}
    if source is None and not insert and events_file is None:
        remark("No script and no events were given, so this is the bundled example.")
        script, events = _EXAMPLE_SCRIPT, _EXAMPLE_EVENTS
    else:
        script = () if source is None else source.events() if problem else source.script()
        from_file = Document.read(events_file).events(("events", "script")) if events_file else ()
        events = (*checked_events(problem.get("events", ()), '"events"', MAX_NEW_EVENTS), *from_file, *insert)
    if not script and not events:
        raise PlaceoptError(f"{script_file or events_file} holds no events")
    if not events:
        remark("There is no new event to place: give one with --insert or --events.")
    rules = [*checked_rules(problem.get("rules", ())), *shared.take_rules(options)]
    solver = shared.take_solver(options)
    settings = {name: problem[name] for name in shared.PROBLEM_OPTIONS if name in problem} | shared.given(options)
    with searching() as progress:
        result = solver.solve(
            script, events, rules=rules, progress=progress, explain=bool(destination.plot), **settings
        )
    destination.deliver(result, script, events)
