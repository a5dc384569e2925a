"""Reproduce ElMougi, Omar and Hodhod: Tables II to IV, the overall accuracy and the swap test."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations
from pathlib import Path
from statistics import fmean

import click
import numpy as np

from placeopt.evaluators.base import Evaluator
from placeopt.evaluators.glove import Glove
from placeopt.evaluators.opposites import Opposites
from placeopt.evaluators.sif import Sif
from placeopt.evaluators.use import MODEL, Use
from placeopt.files import read_scripts, write_text
from placeopt.optimizer import PlaceoptError

HERE = Path(__file__).parent
TIE = 1e-9

Scripts = Mapping[str, Sequence[str]]

# Table I, less the actions that a script already has.
EVERYWHERE = ("sleeps", "sings", "dances")
MUST_ACCEPT = {"lecture": ("teaches",)}
MUST_REJECT = {
    "stadium": (*EVERYWHERE, "listens", "teaches"),
    "lecture": (*EVERYWHERE, "eats"),
    "restaurant": (*EVERYWHERE, "teaches"),
    "cinema": (*EVERYWHERE, "listens", "teaches"),
}

PAPER_CELLS = {"TP": 507, "FN": 60, "FP": 139, "TN": 1392}
PAPER_RANK = {  # Tables III and IV: stadium, lecture, restaurant, cinema, mean
    ("GloVe", 1): (80.99, 88.19, 84.02, 92.86, 86.52),
    ("USE", 1): (85.95, 70.14, 63.31, 82.65, 75.51),
    ("SIF", 1): (71.07, 59.72, 81.07, 77.04, 72.23),
    ("GloVe", 2): (88.76, 93.50, 90.87, 97.04, 92.54),
    ("USE", 2): (91.54, 75.83, 62.44, 86.25, 79.02),
    ("SIF", 2): (69.06, 57.70, 92.51, 79.72, 74.75),
}
PAPER_SWAPS = {"GloVe": 9, "USE": 5, "SIF": 3}
PAPER_OVERALL = {"GloVe": "81.03"}


def load(path: Path) -> dict[str, Sequence[str]]:
    """The paper's four scripts, by name and in the order of its tables."""
    scripts = {script.title: script.events for script in read_scripts(path)}
    return {name: scripts[name] for name in MUST_REJECT}


def removals(size: int, k: int) -> Iterator[tuple[list[int], list[int]]]:
    """Every way to take k events out of a script: the indices kept, and those removed."""
    for removed in combinations(range(size), k):
        yield [i for i in range(size) if i not in removed], list(removed)


def phase_one_cases(name: str, events: Sequence[str]) -> Iterator[tuple[list[str], Sequence[str], str, str]]:
    """A shortened script, events to offer it, and the cells in which one that passes and one that fails are counted."""
    for kept, removed in (*removals(len(events), 1), *removals(len(events), 2)):
        script = [events[i] for i in kept]
        yield script, [*(events[i] for i in removed), *MUST_ACCEPT.get(name, ())], "TP", "FN"
        yield script, MUST_REJECT[name], "FP", "TN"


def phase_one(evaluator: Evaluator, scripts: Scripts) -> Counter[str]:
    """Table II. An event without a ratio is no case."""
    cells: Counter[str] = Counter()
    for name, events in scripts.items():
        for script, offered, passed, failed in phase_one_cases(name, events):
            fits = evaluator.fits(script, offered)
            cells.update(passed if fit >= evaluator.threshold else failed for fit in fits[~np.isnan(fits)])
    return cells


def rates(cells: Mapping[str, int]) -> tuple[float, float, float]:
    """Sensitivity, specificity and accuracy, in percent."""
    tp, fn, fp, tn = (cells[name] for name in PAPER_CELLS)
    return 100 * tp / (tp + fn), 100 * tn / (tn + fp), 100 * (tp + tn) / (tp + fn + fp + tn)


def placements(n: int, k: int) -> Iterator[list[int]]:
    """Every order of n + k events that keeps the first n in theirs."""
    for positions in permutations(range(n + k), k):
        order = list(range(n))
        for position, event in sorted(zip(positions, range(n, n + k), strict=True)):
            order.insert(position, event)
        yield order


def phase_two(evaluator: Evaluator, events: Sequence[str], k: int) -> tuple[float, float]:
    """Rank accuracy and exact placement in percent, over every removal of k events, with no opposites adjacent."""
    n = len(events) - k
    orders = np.array(list(placements(n, k)))
    opposite = np.zeros((n + k, n + k), dtype=bool)
    for i, j in Opposites().pairs(events):
        opposite[i, j] = opposite[j, i] = True
    beaten_by = []
    for kept, removed in removals(n + k, k):
        fitness = evaluator.fitness([events[i] for i in kept], [events[i] for i in removed])
        original = np.array(kept + removed)
        blends = original[orders]
        legal = ~opposite[blends[:, :-1], blends[:, 1:]].any(axis=1)
        better = fitness.score(orders) > fitness.score(original.argsort()[None]) + TIE
        beaten_by.append(int((legal & better).sum()))
    return 100 * (1 - fmean(beaten_by) / len(orders)), 100 * beaten_by.count(0) / len(beaten_by)


def swap_test(evaluator: Evaluator, scripts: Scripts) -> tuple[int, int]:
    """How many exchanges of two opposite events lower a script's coherence, and how many exchanges there are."""
    lower = []
    for events in scripts.values():
        fitness = evaluator.fitness([], events)
        for i, j in Opposites().pairs(events):
            orders = np.tile(np.arange(len(events)), (2, 1))
            orders[1, [i, j]] = j, i
            original, swapped = fitness.score(orders)
            lower.append(bool(swapped < original - TIE))
    return sum(lower), len(lower)


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A Markdown table under a heading."""
    lines = (
        "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |\n"
        for row in (header, ["---"] * len(header), *rows)
    )
    return f"## {title}\n\n{''.join(lines)}"


def report(evaluators: Mapping[str, Evaluator], scripts: Scripts) -> str:
    """All the tables. Phase one is GloVe's for every embedding, as in the paper."""
    cells = phase_one(evaluators["GloVe"], scripts)
    sources = {"paper": PAPER_CELLS, "placeopt": cells}
    tables = [
        table(
            "Table II: phase one",
            ["", *PAPER_CELLS, "sensitivity", "specificity", "accuracy"],
            [[source, *(found[name] for name in PAPER_CELLS), *rates(found)] for source, found in sources.items()],
        )
    ]
    means = {}
    for k, title in ((1, "Table III: rank accuracy, one event"), (2, "Table IV: rank accuracy, two events")):
        rows: list[list[object]] = []
        for name, evaluator in evaluators.items():
            ranks, exact = zip(*(phase_two(evaluator, events, k) for events in scripts.values()), strict=True)
            means[name, k] = fmean(ranks)
            rows += [[name, "paper", *PAPER_RANK[name, k], ""], [name, "placeopt", *ranks, fmean(ranks), fmean(exact)]]
        tables.append(table(title, ["", "", *scripts, "mean", "exact placement"], rows))
    rows = []
    for name, evaluator in evaluators.items():
        paper, ours = fmean(PAPER_RANK[name, k][-1] for k in (1, 2)), fmean(means[name, k] for k in (1, 2))
        swaps = "{} of {}".format(*swap_test(evaluator, scripts))
        rows.append([name, "paper", paper, PAPER_OVERALL.get(name, ""), f"{PAPER_SWAPS[name]} of 14"])
        rows.append([name, "placeopt", ours, ours * rates(cells)[2] / 100, swaps])
    tables.append(table("Overall, and the swap test", ["", "", "phase two", "overall", "swaps that score lower"], rows))
    return "\n".join(tables)


@click.command(help=__doc__)
@click.option(
    "--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Default: the committed data."
)
@click.option("--use-model", default=MODEL, show_default=True, help="The sentence encoder, downloaded on first use.")
@click.option("--use/--no-use", default=True, help="Whether to run USE.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default=HERE / "results" / "paper.md")
def main(data: Path | None, use_model: str, use: bool, output: Path) -> None:
    scripts, vectors = (data / "scripts", data / "glove") if data else (HERE / "data", HERE / "data")
    evaluators: dict[str, Evaluator] = {
        name: kind(vectors / "glove.840B.paper.txt") for name, kind in (("GloVe", Glove), ("SIF", Sif))
    }
    skipped = "" if use else "\nUSE was skipped: --no-use\n"
    try:
        evaluators |= {"USE": Use(use_model)} if use else {}
    except PlaceoptError as error:
        skipped = f"\nUSE was skipped: {error}\n"
    text = report(evaluators, load(scripts / "paper.jsonl")) + skipped
    click.echo(text, nl=False)
    output.parent.mkdir(parents=True, exist_ok=True)
    write_text(output, text)


if __name__ == "__main__":
    main()
