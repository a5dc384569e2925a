"""Problems of any size for the benchmarks: from real scripts, and from ATSP instances with known optima."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import placeopt
from placeopt.evaluators.base import Evaluator
from placeopt.evaluators.glove import Glove
from placeopt.files import Script, read_scripts
from placeopt.optimizer import Problem


def load_evaluator(name: str, data: Path) -> Evaluator:
    """The evaluator of that name, with the corpora's word vectors if it needs any."""
    if name == "glove":
        return Glove(data / "glove" / "glove.840B.corpus.txt.gz")
    return placeopt.Solver(evaluator=name).evaluator


def dev_scripts(data: Path, corpus: str = "descript") -> list[Script]:
    """The dev scripts of "descript" or "proscript"."""
    return read_scripts(data / "scripts" / f"{corpus}-dev.jsonl")


def draw_texts(scripts: Sequence[Script], n: int, k: int, seed: int) -> tuple[list[str], list[str]]:
    """A script of n events, made of real ones end to end, and k events from other scripts on the same scenarios.

    Where those have too few events, as when every script has a scenario of its own, any others make up the number.
    """
    rng = np.random.default_rng([seed, n, k])
    script: list[str] = []
    titles = set()
    shuffled = [scripts[index] for index in rng.permutation(len(scripts))]
    used = 0
    while len(script) < max(n, 1):
        source = shuffled[used % len(shuffled)]
        script += source.events
        titles.add(source.title)
        used += 1
    offers: dict[bool, list[str]] = defaultdict(list)
    for source in shuffled[used:] or shuffled:
        offers[source.title in titles] += source.events
    events = [offers[related][index] for related in (True, False) for index in rng.permutation(len(offers[related]))]
    return script[:n], events[:k]


def script_problem(evaluator: Evaluator, scripts: Sequence[Script], n: int, k: int, seed: int) -> Problem:
    """The texts of `draw_texts` under the evaluator's fitness, with no rules."""
    return Problem(evaluator.fitness(*draw_texts(scripts, n, k, seed)))


class Atsp(NamedTuple):
    """An asymmetric travelling salesman instance, with a proved optimal tour."""

    name: str
    cost: list[list[int]]
    optimum: int
    tour: list[int]

    def problem(self, k: int, seed: int) -> Problem:
        """The optimal tour, less k of its inner nodes, as the script. The best score is minus the optimum."""
        removed = np.random.default_rng([seed, k]).permutation(self.tour[1:])[:k].tolist()
        script = [node for node in self.tour if node not in removed] + self.tour[:1]
        nodes = script + removed
        allowed = np.ones((k, len(script) + 1), dtype=bool)
        allowed[:, [0, -1]] = False
        return Problem.from_matrix(-np.array(self.cost)[np.ix_(nodes, nodes)], len(script), allowed=allowed)


def atsp_instances(data: Path) -> Iterator[Atsp]:
    for line in (data / "tsplib" / "atsp.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        yield Atsp(*(record[name] for name in Atsp._fields))
