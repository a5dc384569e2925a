"""Compare the strategies and two general solvers. A run that was stopped goes on when it is started again."""

import csv
import gc
import hashlib
import io
import json
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import click

from experiments.compare import cases, plots, summary
from experiments.compare.methods import Row, measure, warm_up
from experiments.instances import dev_scripts, load_evaluator
from experiments.paper import HERE
from placeopt import PlaceoptError, Solver
from placeopt.cli.terminal import progress_bar, remark, say
from placeopt.files import read_scripts, write_text

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def chosen_cases(plan: cases.Plan, data: Path | None, own: Path | None, vectors: Path | None) -> list[cases.Case]:
    """The user's own scripts stand in for every other source. Without any data, the paper's scripts do."""
    paper = read_scripts(HERE / "data" / "paper.jsonl")
    scripts = [
        script for script in (read_scripts(own) if own else dev_scripts(data) if data else paper) if script.events
    ]
    if not scripts:
        raise PlaceoptError(f"{own} holds no events")
    additive = {}
    if data and not vectors:
        additive["glove"] = load_evaluator("glove", data)
    elif vectors or not own:
        additive["glove"] = Solver("glove", vectors or HERE / "data" / "glove.840B.paper.txt").evaluator
    else:
        remark("glove is left out: it needs --vectors or --data.")
    additive["order"] = Solver("order").evaluator
    return [
        *(() if own else cases.paper_cases(plan, additive, paper)),
        *cases.script_cases("sequential", plan.sequential, plan.limit, additive, scripts),
        *cases.script_cases("scripts", plan.scripts, plan.limit, additive, scripts),
        *cases.script_cases("scripts", plan.whole_sequence, plan.limit, {"nnsm": Solver("nnsm").evaluator}, scripts),
        *(() if own else cases.target_cases(plan, additive, scripts)),
        *(cases.atsp_cases(plan, data) if data and not own else ()),
    ]


def run(todo: Sequence[cases.Case], journal: Path) -> list[Row]:
    """Measures the cases that the journal lacks, and adds a line to it for each."""
    done: dict[int, list[Row]] = {}
    for line in journal.read_text(encoding="utf-8").splitlines() if journal.exists() else ():
        with suppress(ValueError):  # a line that was cut short
            number, rows = json.loads(line)
            done[number] = [Row(*row) for row in rows]
    if done:
        remark(f"Going on after {len(done)} of {len(todo)} cases; delete {journal} to start afresh.")
    with progress_bar(len(todo), "comparing", " cases") as bar, journal.open("a", encoding="utf-8") as file:
        warm_up()
        for number, case in enumerate(todo):
            bar.set_description(f"{case.suite}, {case.evaluator}", refresh=False)
            if number not in done:
                gc.collect()
                gc.freeze()  # or some method would pay for a sweep over all earlier results
                done[number] = measure(number, case)
                print("\n" + json.dumps([number, done[number]]), end="", file=file, flush=True)
            bar.update()
    gc.unfreeze()
    return [row for number in range(len(todo)) for row in done[number]]


def as_csv(rows: Sequence[Row]) -> str:
    """All but the traces."""
    text = io.StringIO()
    cells = ([f"{cell:.9g}" if isinstance(cell, float) else cell for cell in row[:-1]] for row in (Row._fields, *rows))
    csv.writer(text, lineterminator="\n").writerows(cells)
    return text.getvalue()


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Default: the paper's.")
@click.option("--scripts", "own", type=_FILE, help="Run on these scripts alone.")
@click.option("--vectors", type=_FILE, help="Word vectors for glove. Default: those in the data.")
@click.option("--quick", is_flag=True, help="Fewer cases and shorter limits: under a minute, not ten.")
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), help="Default: in experiments/results.")
def main(data: Path | None, own: Path | None, vectors: Path | None, quick: bool, output: Path | None) -> None:
    plan = cases.QUICK if quick else cases.FULL
    # Only the whole experiment replaces the published results.
    folder = output or HERE / "results" / ("compare" if data and not (own or vectors or quick) else "compare-trial")
    inputs = [(path.resolve(), path.stat().st_mtime_ns) if path else None for path in (data, own, vectors)]
    journal = folder / f"unfinished-{hashlib.sha256(repr((plan, inputs)).encode()).hexdigest()[:12]}.jsonl"
    if not find_spec("pyvrp"):
        remark("PyVRP is left out: pip install -e '.[experiments]' adds it.")
    try:
        todo = chosen_cases(plan, data, own, vectors)
        folder.mkdir(parents=True, exist_ok=True)
        rows = run(todo, journal)
        write_text(folder / "runs.csv", as_csv(rows))
        write_text(folder / "README.md", f"{summary.headlines(rows)}\n{summary.details(rows)}")
        plots.draw(rows, folder)
        journal.unlink()
    except (PlaceoptError, OSError) as error:
        raise click.UsageError(str(error)) from None
    say(summary.headlines(rows))
    remark(f"All tables, the plots and the CSV are in {folder}.")


if __name__ == "__main__":
    main()
