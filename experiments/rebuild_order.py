"""Rebuild the bundled order model: train a large teacher, then distil it into the small network."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
import torch
from tqdm import tqdm

from placeopt.evaluators.order.training import folder
from placeopt.evaluators.order.training.examples import Sampler
from placeopt.evaluators.order.training.loop import Model, Schedule, fit, seeded
from placeopt.evaluators.order.training.pretrained import from_pretrained
from placeopt.evaluators.script import Script
from placeopt.evaluators.store import check_target
from placeopt.files import read_scripts

WRITTEN = Path(__file__).parent / "data" / "written"

TEACHER_BATCH, STUDENT_BATCH = 96, 160
THRESHOLD, TEMPERATURE = 0.38, 1.25
"""Chosen on the dev sets; `python -m experiments.placement` shows their effect."""


def training_scripts(data: Path) -> tuple[list[Script], list[float]]:
    """With their weights: a scenario told a hundred times is worth more than one told once, but not a hundred times."""
    public = [s for name in ("descript", "proscript") for s in read_scripts(data / "scripts" / f"{name}-train.jsonl")]
    scripts = public + read_scripts(WRITTEN / "train")
    tellings = Counter(script.scenario for script in scripts)
    # People's scripts are the fewer and the less tidy, and paraphrases and long scripts are scarce.
    scarce = [i < len(public) or bool(s.paraphrases) or len(s.events) > 20 for i, s in enumerate(scripts)]
    return scripts, [
        min(1, 6 * tellings[s.scenario] ** -0.5) * (1 + rare) for s, rare in zip(scripts, scarce, strict=True)
    ]


def trained(name: str, sampler: Sampler, schedule: Schedule, teacher: Model | None = None) -> Model:
    with seeded(schedule.seed):
        model: Model = from_pretrained(name)
    with tqdm(total=schedule.steps, desc=name, mininterval=1 if sys.stderr.isatty() else 30) as bar:
        fit(model, sampler, schedule, teacher, lambda done, total: bar.update())
    return model


def teacher_for(name: str, scripts: Sequence[Script], weights: Sequence[float], steps: int, seed: int) -> Model:
    return trained(name, Sampler(scripts, weights), Schedule(steps, TEACHER_BATCH, 3e-5, 3e-4, seed=seed))


def student_for(name: str, sampler: Sampler, teacher: Model | None, steps: int) -> Model:
    return trained(name, sampler, Schedule(steps, STUDENT_BATCH, 2.5e-4, 5e-4), teacher)


@click.command(help=__doc__)
@click.option(
    "--data", required=True, type=click.Path(exists=True, path_type=Path), help="Holds scripts/*-train.jsonl."
)
@click.option("--output", required=True, type=click.Path(path_type=Path))
@click.option("--student", default="sentence-transformers/all-MiniLM-L12-v2", show_default=True)
@click.option("--teacher", default="FacebookAI/roberta-large", show_default=True)
@click.option("--teacher-steps", default=1500, show_default=True, help="0 trains the student without a teacher.")
@click.option("--steps", default=8300, show_default=True)
def main(data: Path, output: Path, student: str, teacher: str, teacher_steps: int, steps: int) -> None:
    check_target(output)
    torch.set_float32_matmul_precision("high")
    scripts, weights = training_scripts(data)
    guide = teacher_for(teacher, scripts, weights, teacher_steps, 1) if teacher_steps else None
    model = student_for(student, Sampler(scripts, weights, borrowed=6 if guide else 0), guide, steps)
    folder.save(model, output, THRESHOLD, TEMPERATURE)


if __name__ == "__main__":
    main()
