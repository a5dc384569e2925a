"""Measure the order model: exact placement beside the paper's method, the filter, confidence, blends and scores."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean

import click
import numpy as np
from scipy.stats import mannwhitneyu

from experiments import paper
from experiments.instances import dev_scripts, load_evaluator
from experiments.paper import HERE, table
from placeopt import Solver, read_scripts
from placeopt.accuracy import Case, cases, exact_placement
from placeopt.evaluators.order.training.restyle import main_subject
from placeopt.evaluators.script import Script

WRITTEN_SETS = {"third-person": "third person", "stories": "stories", "long": "30 to 50 events"}


@dataclass(frozen=True)
class Corpus:
    name: str
    scripts: Sequence[Script]
    per_script: int

    def cases(self, k: int) -> list[Case]:
        return list(
            cases(self.scripts, k, self.per_script if k <= 2 else min(self.per_script, 1 + 400 // len(self.scripts)))
        )

    def foreign(self, script: Script, rng: Random) -> str:
        """An event of another scenario."""
        while (other := rng.choice(self.scripts)).scenario == script.scenario:
            pass
        return rng.choice(other.events)


def written(name: str) -> list[Script]:
    return read_scripts(HERE / "data" / "written" / "dev" / f"{name}.jsonl")


def corpora(data: Path) -> list[Corpus]:
    return [
        Corpus("DeScript dev", dev_scripts(data), 3),
        Corpus("proScript dev", dev_scripts(data, "proscript"), 3),
        Corpus("the paper's scripts", read_scripts(HERE / "data" / "paper.jsonl"), 100),
        *(
            Corpus(f"model-written dev, {label}", written(name), 6 if name != "long" else 15)
            for name, label in WRITTEN_SETS.items()
        ),
    ]


def percent(flags: Sequence[object]) -> str:
    return f"{100 * fmean(map(bool, flags)):.1f}" if flags else ""


def placement(solver: Solver, sets: Sequence[Corpus], data: Path) -> str:
    rivals = {"the paper's method": Solver(load_evaluator("glove", data)), "`nnsm`": Solver("nnsm")}
    rows = []
    for corpus in sets:
        # The GloVe file has only the words of the public corpora.
        known = [rival for rival in rivals.values() if "written" not in corpus.name or rival is rivals["`nnsm`"]]
        others = [_one_and_two(rival, corpus) if rival in known else "" for rival in rivals.values()]
        rows.append([corpus.name, *others, _one_and_two(solver, corpus), *(_many(solver, corpus, k) for k in (5, 10))])
    header = ["", *rivals, "`order`", "`order`, 5 events", "`order`, 10 events"]
    title = "Exact placement of one / two events, in percent; for more, the whole order (events in the right gap)"
    return table(title, header, rows)


def _one_and_two(solver: Solver, corpus: Corpus) -> str:
    return " / ".join(f"{100 * exact_placement(solver, corpus.cases(k)):.1f}" for k in (1, 2))


def _many(solver: Solver, corpus: Corpus, k: int) -> str:
    chosen = corpus.cases(k)
    if len(chosen) < 30:
        return ""
    results = list(solver.solve_many((case.job for case in chosen), filtering=False))
    pairs = list(zip(chosen, results, strict=True))
    gaps = [hit for case, result in pairs for hit in case.right_gaps(result)]
    return f"{percent([case.is_right(result) for case, result in pairs])} ({percent(gaps)})"


def filtering(solver: Solver, sets: Sequence[Corpus], _data: Path) -> str:
    rows = []
    for corpus in sets:
        rng, chosen = Random(0), corpus.cases(1)
        jobs = [(case.job[0], [*case.job[1], corpus.foreign(case.source, rng)]) for case in chosen]
        results = list(solver.solve_many(jobs))
        kept = [[position is not None for position in result.positions or (0, 0)] for result in results]
        right = [case.is_right(result) for case, result in zip(chosen, results, strict=True)]
        rows.append(
            [corpus.name, percent([own for own, _ in kept]), percent([not other for _, other in kept]), percent(right)]
        )
    header = ["", "own event kept", "foreign event rejected", "both, and the order is right"]
    return table("The default pipeline on one own and one foreign event, in percent", header, rows)


def judgements(solver: Solver, _sets: Sequence[Corpus], data: Path) -> str:
    extras = written("extras")
    kept = [not r.rejected for r in solver.solve_many((s.events, [event]) for s in extras for event in s.extras)]
    dropped = [bool(r.rejected) for r in solver.solve_many((s.events, [event]) for s in extras for event in s.misfits)]
    cells = _papers_cases(solver, data)
    rows = [
        ["model-written plausible extras kept", percent(kept)],
        ["model-written misfits, in the script's own words, rejected", percent(dropped)],
        [f"the paper's {cells.total():,} cases right ({dict(sorted(cells.items()))})", f"{paper.rates(cells)[2]:.1f}"],
        *_paraphrases(solver),
        *_rankings(solver, written("third-person")[::2]),
    ]
    return table("The filter, `blend` and `score`, in percent", ["", "`order`"], rows)


def _papers_cases(solver: Solver, data: Path) -> Counter[str]:
    """The cases of Table II, which are those with a GloVe ratio, each action given the script's main subject."""
    glove, cells = load_evaluator("glove", data), Counter[str]()
    for name, events in paper.load(HERE / "data" / "paper.jsonl").items():
        for script, offered, passed, failed in paper.phase_one_cases(name, events):
            defined = [
                text for text, fit in zip(offered, glove.fits(script, offered), strict=True) if not np.isnan(fit)
            ]
            texts = [text if " " in text else f"{main_subject(events)} {text}" for text in defined]
            cells.update(
                passed if fit >= solver.evaluator.threshold else failed for fit in solver.evaluator.fits(script, texts)
            )
    return cells


def _paraphrases(solver: Solver) -> Iterator[list[str]]:
    """Each script is blended with its own paraphrase, every other event having been taken out of the target."""
    found, spared = [], []
    for script in written("paraphrased"):
        for half in (0, 1):
            for index, outcome in enumerate(solver.blend(script.events[half::2], script.paraphrases).outcomes):
                if index % 2 == half:
                    found.append(outcome.same_as == index // 2)
                else:
                    spared.append(outcome.verdict != "shared")
    yield ["`blend`: paraphrases matched to their event", percent(found)]
    yield ["`blend`: new events not taken for paraphrases", percent(spared)]


def _rankings(solver: Solver, scripts: Sequence[Script]) -> Iterator[list[str]]:
    rng, swapped, intruded = Random(0), [], []
    for script in scripts:
        events, coherence = list(script.events), solver.score(script.events).coherence
        i, j = rng.sample(range(len(events)), 2)
        intruded.append(
            solver.score([*events[:i], rng.choice(script.misfits or ["it"]), *events[i:]]).coherence < coherence
        )
        events[i], events[j] = events[j], events[i]
        swapped.append(solver.score(events).coherence < coherence)
    yield ["`score`: a script ranks above itself with two events swapped", percent(swapped)]
    yield ["`score`: a script ranks above itself with a misfit added", percent(intruded)]


def calibration_error(confidence: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """The expected calibration error, over bins of equal width."""
    binned = np.minimum((np.array(confidence) * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(binned, np.subtract(confidence, right))).sum() / len(right))


def auroc(confidence: Sequence[float], right: Sequence[bool]) -> float:
    """The chance that a right placement has more confidence than a wrong one."""
    values, flags = np.array(confidence), np.array(right)
    return float(mannwhitneyu(values[flags], values[~flags]).statistic / flags.sum() / (~flags).sum())


def confidence(solver: Solver, sets: Sequence[Corpus], _data: Path) -> str:
    rows = []
    for corpus in sets:
        row = [corpus.name]
        for k in (1, 2, 5):
            chosen = corpus.cases(k)
            results = list(solver.solve_many((case.job for case in chosen), filtering=False))
            values = [value or 0.0 for result in results for value in result.confidence or ()]
            right = [hit for case, result in zip(chosen, results, strict=True) for hit in case.right_gaps(result)]
            row.append(f"{calibration_error(values, right):.3f} / {auroc(values, right):.2f}")
        rows.append(row)
    return table("Confidence: expected calibration error / AUROC", ["", "1 event", "2 events", "5 events"], rows)


PARTS: dict[str, Callable[[Solver, Sequence[Corpus], Path], str]] = {
    part.__name__: part for part in (placement, filtering, judgements, confidence)
}


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--evaluator", default="order", help="The folder of another order model.")
@click.option("--only", type=click.Choice(list(PARTS)), multiple=True, help="Print only these tables.")
def main(data: Path, evaluator: str, only: tuple[str, ...]) -> None:
    solver, sets = Solver(evaluator), corpora(data)
    for name in only or PARTS:
        click.echo(PARTS[name](solver, sets, data))


if __name__ == "__main__":
    main()
