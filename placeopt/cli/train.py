"""`placeopt train`."""

from pathlib import Path

import click

from placeopt import PlaceoptError, read_scripts, training
from placeopt.cli import options as shared
from placeopt.cli.terminal import reporting, say
from placeopt.evaluators.registry import TRAINED


@click.command()
@click.argument("scripts", type=click.Path(path_type=Path))
@click.option("--model", type=click.Choice(TRAINED), default="order", show_default=True, help="Which model to train.")
@click.option("--output", "-o", required=True, metavar="DIR", type=click.Path(path_type=Path), help="The new folder.")
@click.option("--base", metavar="DIR", help="An order model to go on from, instead of the bundled one.")
@shared.params
@shared.seed
def train(scripts: Path, model: str, output: Path, base: str | None, params: dict[str, str], seed: int | None) -> None:
    """Train a model on your own scripts.

    SCRIPTS is a file of scripts in any format, or a folder of such files; in plain text, a blank line or a heading
    starts the next script. Needs the train extra.

    \b
    Examples:
      placeopt train quests.txt --output quest-model
      placeopt solve quest.txt --insert "hero finds key" --evaluator quest-model
      placeopt train chains.jsonl --model nnsm --output news-model
    """
    if model == "nnsm":
        if base:
            raise PlaceoptError("--base is for the order model; nnsm starts afresh")
        from placeopt.cli import train_nnsm

        train_nnsm.run(scripts, output, params, seed or 0)
        return
    with reporting("Training", " steps") as progress:
        done = training.train(read_scripts(scripts), output, base, params, seed or 0, progress)
    say(f"Trained on {done.trained_on:,} scripts, and saved the model in {output}.")
    if done.before is not None and done.after is not None:
        say(f"Held-out accuracy ({done.cases:,} events of {done.held_out:,} scripts, each put back alone):")
        say(f"  before {done.before:.1%}\n  after  {done.after:.1%}")
