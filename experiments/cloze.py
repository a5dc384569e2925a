"""Tables 2 to 5 of Modi (2016), Event Embeddings for Semantic Script Modeling, beside the paper's figures."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np

from experiments.paper import table
from placeopt.cli.terminal import remark, reporting
from placeopt.evaluators.nnsm.baselines import baselines
from placeopt.evaluators.nnsm.chains import Chain, chains_of, split
from placeopt.evaluators.nnsm.metrics import Measures, evaluate
from placeopt.evaluators.nnsm.settings import PAPER, Params
from placeopt.evaluators.nnsm.vocabulary import Vocabulary
from placeopt.files import write_text
from placeopt.files.chains import read_corpus
from placeopt.optimizer import PlaceoptError

RESULTS = Path(__file__).parent / "results"
PAPERS = "NNSM, the paper's settings"
BEST = {False: Params(), True: Params(predicate_only=True, learning_rate=0.07, l2=0.1, dropout=0.3)}
"""By whether events are predicates only. Chosen on the development splits."""
PUBLISHED = {
    False: {
        "Most frequent": ("", "45.04", "", ""),
        "Unigram": ("0.32", "34.26", "298.45", "50.07"),
        "M-Pr": ("0.31", "35.67", "276.54", "53.04"),
        PAPERS: ("0.37", "44.36", "256.41", "55.32"),
    },
    True: {
        "Unigram": ("0.27", "23.79", "264.16", "49.97"),
        "M-Pr": ("0.27", "24.04", "260.34", "55.09"),
        PAPERS: ("0.49", "33.40", "247.64", "57.94"),
    },
}
NOTE = (
    "Mean ± standard deviation over {} seeds. In brackets: the paper's figure on the CMU Movie Summary Corpus. "
    "On any other corpus only the order of the models can be compared with it.\n"
)


@dataclass(frozen=True)
class Study:
    predicate_only: bool
    train: list[Chain]
    dev: list[Chain]
    tests: dict[str, list[Chain]]


def documents(name: str, source: Path, variants: tuple[bool, ...]) -> list[Study]:
    """Chains of five or more events, split 70 : 10 : 20 by document as in the paper."""
    with reporting("Reading", "file") as progress:
        corpus = read_corpus([source], 5, progress)
    if len(corpus) < 3:
        raise PlaceoptError(f"{source} has fewer than three documents with a chain of five events")
    rest, test = split(corpus, 0.2)
    train, dev = map(chains_of, split(rest, 0.125))
    return [Study(variant, train, dev, {name: chains_of(test)}) for variant in variants]


def scripts(folder: Path) -> Study:
    """One model for both corpora. 15% of the training scenarios choose the epoch, and the dev files are the test."""
    train, dev, tests = [], [], {}
    for name in ("DeScript", "proScript"):
        rest, held_out = split(read_corpus([folder / f"{name.lower()}-train.jsonl"]), 0.15)
        train += chains_of(rest)
        dev += chains_of(held_out)
        tests[name] = chains_of(read_corpus([folder / f"{name.lower()}-dev.jsonl"]))
    return Study(False, train, dev, tests)


def tables(study: Study, seeds: int) -> Iterator[str]:
    from placeopt.evaluators.nnsm.training import train

    vocabulary = Vocabulary.count(study.train, predicate_only=study.predicate_only)
    predictors = baselines(vocabulary, study.train)
    settings = {PAPERS: replace(PAPER, predicate_only=study.predicate_only), "NNSM, best": BEST[study.predicate_only]}
    tests = {name: vocabulary.cases(chains) for name, chains in study.tests.items()}
    results: dict[str, dict[str, list[Measures]]] = {name: defaultdict(list) for name in tests}
    for seed in range(seeds):
        for name, params in settings.items():
            with reporting(f"{name}, seed {seed}", "epoch") as progress:
                predictors[name], epochs = train(study.train, study.dev, params, seed, progress)
            remark(f"{' and '.join(tests)}: {name}, seed {seed}: {epochs} epochs")
        for test, cases in tests.items():
            for name, predictor in predictors.items():
                results[test][name].append(evaluate(predictor, cases, seed))
    kind = "predicates only (Tables 3 and 5)" if study.predicate_only else "full events (Tables 2 and 4)"
    words = ", ".join(f"{len(known):,} {kind}" for kind, known in vocabulary.words.items() if kind != "positions")
    for test, rows in results.items():
        cells = [_row(name, runs, PUBLISHED[study.predicate_only].get(name)) for name, runs in rows.items()]
        yield table(f"{test}, {kind}", ["Model", "Recall@50", "Accuracy %", "Event perplexity", "Adversarial %"], cells)
        yield f"{sum(map(len, study.train)):,} training events, {len(tests[test]):,} test events, {words}.\n"


def _row(name: str, runs: list[Measures], published: tuple[str, ...] | None) -> list[str]:
    cells = [name]
    columns = (np.array(runs) * (1, 100, 1, 100)).T
    for values, digits, paper in zip(columns, (3, 2, 1, 2), published or [""] * 4, strict=True):
        cell = f"{values.mean():,.{digits}f}"
        if np.isfinite(values).all() and values.std() > 1e-6:
            cell += f" ± {values.std(ddof=1):,.{digits}f}"
        cells.append(cell + f" ({paper})" * bool(paper))
    return cells


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Has chains/ and scripts/.")
@click.option("--corpus", type=click.Path(exists=True, path_type=Path), help="Run on this corpus instead: CMU's, say.")
@click.option("--seeds", type=click.IntRange(min=1), default=3, show_default=True)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: in experiments/results.")
def main(data: Path | None, corpus: Path | None, seeds: int, output: Path | None) -> None:
    try:
        if corpus and not data:
            studies = documents(corpus.name, corpus, (False, True))
        elif data and not corpus:
            news = documents("News chains", data / "chains" / "nyt-chains.txt.gz", (True,))
            studies = [scripts(data / "scripts"), *news]
        else:
            raise click.UsageError("give either --data or --corpus")
        text = "\n".join([NOTE.format(seeds), *(line for study in studies for line in tables(study, seeds))])
        click.echo(text, nl=False)
        write_text(output or RESULTS / ("cloze.md" if data else "cloze-corpus.md"), text)
    except PlaceoptError as error:
        raise click.UsageError(str(error)) from None


if __name__ == "__main__":
    main()
