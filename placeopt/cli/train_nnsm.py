"""`placeopt train --model nnsm`."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from placeopt.cli.cloze import report
from placeopt.cli.terminal import remark, reporting
from placeopt.evaluators.nnsm import folder
from placeopt.evaluators.nnsm.chains import Chain, Corpus, chains_of, split
from placeopt.evaluators.nnsm.settings import PAPER, Params
from placeopt.evaluators.store import check_target
from placeopt.files.chains import read_corpus
from placeopt.optimizer import PlaceoptError

_PRESETS = {"best": Params(), "paper": PAPER}


def run(source: Path, output: Path, params: Mapping[str, str], seed: int) -> None:
    """Find the number of epochs on a held-out tenth of the corpus, then train on all of it and save the model."""
    settings = _settings(dict(params))
    check_target(output)
    with reporting("Reading", "file") as progress:
        corpus = read_corpus([source], progress=progress)
    rest, held_out = _hold_out(corpus)
    # PyTorch takes seconds to load, so bad input is refused first.
    from placeopt.evaluators.nnsm.training import filter_threshold, train

    with reporting("Training", "epoch") as progress:
        trial, epochs = train(rest, held_out, settings, seed, progress)
    remark(f"After {epochs} epochs on {len(rest):,} chains, on {len(held_out):,} held-out chains:")
    report(trial, seed, False, held_out, rest)
    with reporting("Training on every chain", "epoch") as progress:
        model, _ = train(chains_of(corpus), [], replace(settings, epochs=epochs), seed, progress)
    folder.save(output, model, filter_threshold(trial, held_out), seed)
    remark(f"Trained again on every chain and saved in {output}")


def _settings(params: dict[str, str]) -> Params:
    preset = params.pop("preset", "best")
    if preset not in _PRESETS:
        raise PlaceoptError(f"the parameter preset must be one of {', '.join(_PRESETS)}, not {preset!r}")
    return Params.parse("nnsm", asdict(_PRESETS[preset]) | params)


def _hold_out(corpus: Corpus) -> tuple[list[Chain], list[Chain]]:
    """Whole documents, unless there are so few that one would decide the figures."""
    if len(corpus) < 20:
        corpus = {str(number): [chain] for number, chain in enumerate(chains_of(corpus))}
    if len(corpus) < 2:
        raise PlaceoptError("training needs at least two scripts or chains, so that one can be held out")
    rest, held_out = split(corpus, 0.1)
    return chains_of(rest), chains_of(held_out)
