"""Adapting a trained model to a user's own scripts."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from placeopt.evaluators.order.training import folder
from placeopt.evaluators.order.training.examples import Sampler
from placeopt.evaluators.order.training.loop import Schedule, fit
from placeopt.evaluators.script import Script
from placeopt.optimizer.params import Settings, setting

_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 8, 100, 1000


@dataclass(frozen=True)
class Params(Settings):
    steps: int | None = setting(None, 1)
    """By default, eight passes over the scripts, within 100 to 1,000 steps."""
    batch_size: int = setting(8, 1, 1024)
    learning_rate: float = setting(2e-4, 0, 0.01)
    replay: float = setting(0.25, 0, 0.9)
    """The share of examples drawn from general scripts, so that the model does not forget those."""
    held_out: float = setting(0.15, 0, 0.9)
    """The share of the scripts that is kept back to measure accuracy."""


def adapt(
    base: str | os.PathLike[str],
    scripts: Sequence[Script],
    general: Sequence[Script],
    output: str | os.PathLike[str],
    params: Params,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Train the model in `base` on `scripts`, and save it in `output`. `general` scripts supply replay and misfits."""
    model, threshold, temperature = folder.load(base)
    # Scripts without titles may all tell of one activity, so none of them can supply another's misfits.
    own = [replace(script, title=script.title or "untitled") for script in scripts]
    weights = [(1 - params.replay) / len(own)] * len(own) + [params.replay / len(general)] * len(general)
    steps = params.steps or min(max(_EPOCHS * len(own) // params.batch_size, _FEWEST_STEPS), _MOST_STEPS)
    schedule = Schedule(steps, params.batch_size, params.learning_rate, params.learning_rate, seed=seed)
    fit(model, Sampler([*own, *general], weights), schedule, progress=progress)
    folder.save(model, output, threshold, temperature)


def split(scripts: Sequence[Script], share: float, seed: int) -> tuple[list[Script], list[Script]]:
    """Scripts to train on, and scripts to hold out. Copies of a script stay on one side."""
    distinct = list(dict.fromkeys(script.events for script in scripts))
    count = min(max(round(share * len(distinct)), share > 0), len(distinct) - 1)
    held = set(Random(seed).sample(distinct, count))
    return [s for s in scripts if s.events not in held], [s for s in scripts if s.events in held]
