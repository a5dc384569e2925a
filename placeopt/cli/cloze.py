"""`placeopt cloze`."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from placeopt.cli.terminal import reporting, say, say_json, visible
from placeopt.files import read_script

if TYPE_CHECKING:
    from placeopt.evaluators.nnsm.chains import Chain
    from placeopt.evaluators.nnsm.model import Model

_EXAMPLES = """\b
Examples:
  printf 'boil water\\n?\\ndrain pasta\\n' | placeopt cloze -
  placeopt cloze script.txt --candidate "add pasta" --candidate "park the car"
  placeopt cloze --test test.chains --train train.chains --model my-model
"""
_PATH = click.Path(path_type=Path)


@click.command(epilog=_EXAMPLES)
@click.argument("script", required=False)
@click.option("--candidate", "candidates", multiple=True, metavar="TEXT", help="An event to rank. Repeatable.")
@click.option("--top", type=click.IntRange(1, 100), help="How many to show.  [default: every candidate, or 10 guesses]")
@click.option("--model", type=_PATH, help="A folder from `placeopt train --model nnsm`.  [default: the bundled model]")
@click.option("--test", type=_PATH, help="Measure the model on this corpus instead.")
@click.option("--train", type=_PATH, help="With --test: measure the baselines too, counted on this corpus.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="With --test: draws the adversarial replacements.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def cloze(
    script: str | None,
    candidates: tuple[str, ...],
    top: int | None,
    model: Path | None,
    test: Path | None,
    train: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """Fill a gap in a script, or measure a script model.

    In SCRIPT, the event ? marks the gap. The candidates, or else the model's own guesses, are printed best first
    with their log-probabilities.
    """
    from placeopt.evaluators.nnsm.chains import chains_of
    from placeopt.evaluators.nnsm.evaluator import Nnsm
    from placeopt.files.chains import read_corpus
    from placeopt.limits import MAX_NEW_EVENTS, checked_events

    if test and not (script or candidates or top):
        evaluator = Nnsm(model)
        corpora = (chains_of(read_corpus([source])) for source in (test, train) if source)
        report(evaluator.model, seed, as_json, *corpora)
        return
    if not script or test or train:
        raise click.UsageError("give either a SCRIPT, with --candidate and --top, or --test, with --train")
    events = read_script(script)
    gaps = [index for index, event in enumerate(events) if set(event) == {"?"}]
    if len(gaps) != 1:
        raise click.UsageError(f"exactly one event of the script must be ?, to mark the gap; it has {len(gaps)}")
    del events[gaps[0]]
    if candidates:
        ranked = Nnsm(model).rank(events, gaps[0], checked_events(candidates, "--candidate", MAX_NEW_EVENTS))[:top]
    else:
        ranked = Nnsm(model).guess(events, gaps[0], top or 10)
    if as_json:
        say_json({"gap": gaps[0], "candidates": [{"text": text, "log_probability": score} for text, score in ranked]})
    else:
        say("\n".join(f"{score:7.2f}  {visible(text)}" for text, score in ranked))


def report(model: "Model", seed: int, as_json: bool, test: Sequence["Chain"], train: Sequence["Chain"] = ()) -> None:
    """Print the cloze measures of the model and, given chains to count, of the baselines."""
    from placeopt.evaluators.nnsm.metrics import Predictor, evaluate

    predictors: Mapping[str, Predictor] = {"NNSM": model}
    if train:
        from placeopt.evaluators.nnsm.baselines import baselines

        predictors = {**baselines(model.vocabulary, train), **predictors}
    cases, results = model.vocabulary.cases(test), {}
    for name, predictor in predictors.items():
        with reporting(name, "event") as progress:
            results[name] = evaluate(predictor, cases, seed, progress)
    if as_json:
        finite = {name: {k: v if v < math.inf else None for k, v in r._asdict().items()} for name, r in results.items()}
        say_json(finite)
        return
    say(f"{'Model':14} Recall@50  Accuracy    Perplexity  Adversarial")
    for name, result in results.items():
        say("{:14} {:9.3f} {:9.2%} {:13,.1f} {:12.2%}".format(name, *result))
