"""Adapting the order model, with its accuracy before and after."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from placeopt.accuracy import cases, exact_placement
from placeopt.evaluators.extras import require
from placeopt.evaluators.script import Script
from placeopt.evaluators.store import check_target
from placeopt.files import read_scripts
from placeopt.limits import checked_events
from placeopt.optimizer import PlaceoptError
from placeopt.optimizer.arrays import as_count
from placeopt.solver import Solver

_MOST_CASES = 600


@dataclass(frozen=True)
class Training:
    """Exact placement of one event in the held-out scripts; None if there were none."""

    trained_on: int
    held_out: int
    cases: int
    before: float | None
    after: float | None


def train(
    scripts: Sequence[Script | Sequence[str]],
    output: str | os.PathLike[str],
    base: str | os.PathLike[str] | None = None,
    params: Mapping[str, object] | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Training:
    """Adapt the bundled model, or the one in `base`, to `scripts`. `Solver(output)` then loads it."""
    given = [s if isinstance(s, Script) else Script(checked_events(s, "each script")) for s in scripts]
    if not (usable := [script for script in given if len(script.events) >= 3]):
        raise PlaceoptError("there is nothing to train on: no script has three or more events")
    check_target(output)
    for module in ("torch", "onnx"):
        require(module, "train")
    from placeopt.evaluators.order.model import SHIPPED
    from placeopt.evaluators.order.training import adapt

    settings = adapt.Params.parse("the order model", params)
    learn, held = adapt.split(usable, settings.held_out, as_count("seed", seed))
    tests = list(cases(held, 1, 12))
    tests = Random(seed).sample(tests, min(len(tests), _MOST_CASES))
    before = exact_placement(Solver(base or "order"), tests) if tests else None
    general = read_scripts(SHIPPED.parent / "training" / "data" / "general.jsonl")
    adapt.adapt(base or SHIPPED, learn, general, output, settings, seed, progress)
    after = exact_placement(Solver(Path(output)), tests) if tests else None
    return Training(len(learn), len(held), len(tests), before, after)
