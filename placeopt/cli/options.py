"""Options that several commands share."""

import re
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import click

from placeopt import EVALUATORS, STRATEGIES, Solver
from placeopt.cli.terminal import reporting
from placeopt.limits import MAX_SCRIPT_EVENTS
from placeopt.rulebook import OPPOSITES_MODES
from placeopt.rules import KINDS, Rule

Command = Callable[..., Any]

PROBLEM_OPTIONS = (
    "filtering",
    "keep_order",
    "opposites",
    "threshold",
    "strategy",
    "params",
    "top",
    "time_limit",
    "seed",
)
"""What a problem file, or a line of a batch, may set for itself."""


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def assignments(_context: click.Context, option: click.Parameter, values: Iterable[str]) -> dict[str, str]:
    """A callback for a repeated NAME=VALUE option."""
    pairs = [value.partition("=") for value in values]
    for name, sign, value in pairs:
        if not (name.strip() and value.strip()):
            raise click.BadParameter(f"write {option.metavar}, not {name + sign + value!r}")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _gaps(text: str) -> list[int]:
    ranges = [re.fullmatch(r"\s*(\d{1,9})(?:-(\d{1,9}))?\s*", part) for part in text.split(",")]
    bounds = [(int(found[1]), int(found[2] or found[1])) for found in ranges if found]
    if len(bounds) < len(ranges) or not all(first <= last <= MAX_SCRIPT_EVENTS for first, last in bounds):
        raise click.BadParameter(f"write gaps as in 0,3-5, not {text!r}")
    return [gap for first, last in bounds for gap in range(first, last + 1)]


def _pair(name: str, metavar: str, text: str, second: Callable[[str], object] = str) -> Callable[[Command], Command]:
    return click.option(name, type=(str, second), multiple=True, metavar=metavar, help=text)


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
seed = click.option("--seed", type=int, metavar="N", help="The seed of every random choice.  [default: 0]")
params = click.option(
    "--param", "params", multiple=True, metavar="NAME=VALUE", callback=assignments, help="One of the method's settings."
)
opposite = _pair("--opposite", "ACTION ACTION", "Two more actions that are opposites.")
evaluator = _together(
    click.option(
        "--evaluator", metavar="NAME", help=f"{', '.join(EVALUATORS)}, or a model's folder.  [default: order]"
    ),
    click.option("--vectors", metavar="PATH", help="The word vectors of glove and sif, or the folder of wordnet."),
    click.option("--threshold", type=float, metavar="X", help="The least fit to keep.  [default: the evaluator's]"),
)
search = _together(
    click.option("--strategy", metavar="NAME", help=f"{', '.join(STRATEGIES)}.  [default: auto]"),
    params,
    click.option("--no-filter", "filtering", flag_value=False, default=None, help="Place every new event."),
    click.option(
        "--opposites",
        type=click.Choice(OPPOSITES_MODES),
        help="Make no new neighbours of opposites, also split those that are, or allow them.  [default: new]",
    ),
    click.option("--top", type=int, metavar="N", help="Give the N best placements."),
    click.option("--time-limit", type=float, metavar="S", help="Take the best placement found in S seconds."),
    seed,
)
keep_order = click.option("--keep-order", flag_value=True, default=None, help="Keep the new events in the order given.")
rules = _together(
    _pair("--before", "EVENT EVENT", "The first comes somewhere before the second."),
    _pair("--apart", "EVENT EVENT", "The two are never neighbours."),
    _pair("--gaps", "EVENT GAPS", "The gaps that a new event may take, as in 0,3-5. Gap g follows g events.", _gaps),
    opposite,
)
output = _together(
    as_json,
    click.option("--output", "-o", metavar="FILE", help="Write the script here. It may be the input file."),
    click.option("--plot", metavar="FILE", help="Draw how well each new event suits each gap: .png, .svg or .pdf."),
)


def take_solver(options: dict[str, Any]) -> Solver:
    """The solver that the `evaluator` options name. They are removed from `options`."""
    vectors = options.pop("vectors")
    with reporting("Indexing vectors", "B") as progress:
        return Solver(options.pop("evaluator") or ("glove" if vectors else "order"), vectors, progress)


def take_rules(options: dict[str, Any]) -> list[Rule]:
    """The rules that the `rules` options state. They are removed from `options`."""
    return [kind(*pair) for name, kind in KINDS.items() for pair in options.pop(name, ())]


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, so that the solver's defaults hold for the others."""
    return {name: value for name, value in options.items() if value is not None and value != {}}
