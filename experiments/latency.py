"""Time every command and API call on the usual size and on ten times it. Needs a Unix system."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

import click

from experiments.paper import HERE, table
from placeopt import Solver, read_scripts, write_script

Job = tuple[list[str], list[str]]
SIZES = ((12, 2), (50, 10), (120, 20), (500, 100))


def jobs(n: int, k: int, count: int) -> Iterator[Job]:
    """Stretches of model-written dev scripts, with k events taken out of each."""
    rng = Random(n)
    scripts = [script.events for script in read_scripts(HERE / "data" / "written" / "dev" / "third-person.jsonl")]
    for _ in range(count):
        events = list(chain.from_iterable(rng.choices(scripts, k=1 + (n + k) // 6)))[: n + k]
        taken = rng.sample(range(n + k), k)
        yield [event for i, event in enumerate(events) if i not in taken], [events[i] for i in taken]


def call_ms(call: Callable[..., object], arguments: Sequence[Job]) -> str:
    """The median of the calls after the first. Each has a script of its own."""
    times = []
    for script, events in arguments:
        started = perf_counter()
        call(script, events)
        times.append(perf_counter() - started)
    return f"{1000 * median(times[1:]):.0f}"


def process(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of the largest process of one command."""
    started, command = perf_counter(), [sys.executable, "-m", "placeopt", *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise click.ClickException(f"{command} failed")
    return perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def command_cell(*arguments: object) -> str:
    seconds, megabytes = sorted(process(*arguments) for _ in range(3))[1]
    return f"{seconds:.2f} s, {megabytes:.0f} MB"


def commands(folder: Path) -> str:
    script, events, rows = folder / "script.txt", folder / "events.txt", []
    solve = ("solve", script, "--events", events)
    for n, k in SIZES:
        for path, texts in zip((script, events), next(jobs(n, k, 1)), strict=True):
            write_script(path, texts)
        runs = (
            solve,
            (*solve, "--strategy", "ga"),
            (*solve, "--plot", folder / "a.png"),
            ("blend", script, events),
            ("score", script),
        )
        rows.append([f"{n}, {k}", *(command_cell(*run) for run in runs)])
    return table("Whole process", ["n, k", "`solve`", "`--strategy ga`", "`--plot`", "`blend`", "`score`"], rows)


def calls() -> str:
    solver = Solver()
    kinds: list[Callable[..., object]] = [solver.solve, solver.blend, lambda script, _: solver.score(script)]
    rows = [[f"{n}, {k}", *map(partial(call_ms, arguments=list(jobs(n, k, 2 + 600 // n))), kinds)] for n, k in SIZES]
    return table("Warm call, in milliseconds", ["n, k", "`solve`", "`blend`", "`score`"], rows)


def batches(folder: Path, lines: int) -> str:
    path, rows = folder / "jobs.jsonl", []
    for n, k, count in ((12, 2, lines // 10), (12, 2, lines), (25, 5, lines // 10)):
        with path.open("w") as file:
            file.writelines(
                json.dumps({"script": script, "events": events}) + "\n" for script, events in jobs(n, k, count)
            )
        seconds, megabytes = process("batch", path)
        rows.append([f"{n}, {k}", f"{count:,}", f"{count / seconds:.0f}", f"{megabytes:.0f}"])
    return table("`batch` on all cores", ["n, k", "lines", "problems a second", "MB in the largest process"], rows)


@click.command(help=__doc__)
@click.option("--lines", default=100_000, show_default=True, type=click.IntRange(10), help="The longest batch.")
def main(lines: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory counts this process's too, so the model is loaded here last.
        click.echo(commands(Path(folder)))
        click.echo(batches(Path(folder), lines))
    click.echo(calls())


if __name__ == "__main__":
    main()
