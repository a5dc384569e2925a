"""The tables."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean, median, stdev
from typing import Any

from experiments.compare.cases import TARGET_SIZE
from experiments.compare.methods import GREEDY, METHODS, Row
from experiments.paper import table

_TARGETS = {"ga": 90, "pso": 50, "ga, polish": 99, "pso, polish": 99}
_LEGEND = """# Strategies compared

- **ms**: the median runtime, once warm. Each method has {limit:g} s, and a quarter of that on the ATSP instances.
- **evaluations**: the median number of placements scored, whole or partial; for `dp`, states.
- **optimum %**: how often the score is the proved optimum or, in a case that nobody proved, the best known.
- **proved %**: how often the method itself proved that.
- **gap %**: the mean loss of score, where 0 is the optimum and 100 an average random placement, a worse one or none.
- **right %**: exact placement, which is how often the script that the events were taken from is restored.

An empty cell means that the method refuses the problem.
"""


def grouped(rows: Iterable[Row], *fields: str) -> dict[Any, list[Row]]:
    """By one field's value, or by the tuple of several."""
    groups = defaultdict(list)
    for row in rows:
        key = tuple(getattr(row, field) for field in fields)
        groups[key if len(key) > 1 else key[0]].append(row)
    return dict(groups)


def percent(flags: Iterable[bool | None]) -> float:
    known = [flag for flag in flags if flag is not None]
    return 100 * fmean(known) if known else math.nan


def milliseconds(rows: Iterable[Row]) -> float:
    return 1000 * median(row.runtime for row in rows)


def _evaluations(rows: Sequence[Row]) -> float:
    return math.nan if rows[0].evaluations is None else median(row.evaluations or 0 for row in rows)


def _figure(value: float) -> str:
    """About three digits, and no exponent."""
    if math.isnan(value):
        return "-"
    return f"{value:,.{0 if value >= 100 or round(value, 9) % 1 == 0 else 1 if value >= 10 else 2}f}"


_MEASURES: dict[str, Callable[[Sequence[Row]], float]] = {
    "ms": milliseconds,
    "evaluations": _evaluations,
    "optimum %": lambda rows: percent(row.reached for row in rows),
    "proved %": lambda rows: percent(row.status == "optimal" for row in rows),
    "gap %": lambda rows: fmean(row.gap for row in rows),
    "right %": lambda rows: percent(row.right for row in rows),
}


def headlines(rows: Sequence[Row]) -> str:
    """The legend, the targets, the paper's cases and its open questions."""
    suites = defaultdict(list, grouped(rows, "suite"))
    tables = [make(suites[name]) for name, make in (("targets", _targets), ("proofs", _proofs)) if suites[name]]
    tables += _overviews("The paper's cases", suites["paper"])
    legend = _LEGEND.format(limit=max((row.limit for row in suites["scripts"]), default=0))
    return "\n".join([legend, *tables, _sequential([*suites["paper"], *suites["sequential"]])])


def details(rows: Sequence[Row]) -> str:
    """The scripts by k, and the ATSP instances."""
    suites = defaultdict(list, grouped(rows, "suite"))
    return "\n".join([*_by_size(suites["scripts"]), *_overviews("ATSP", suites["atsp"])])


def _cases(rows: Iterable[Row]) -> str:
    """How many there are, and of how many the optimum is proved."""
    proved = {row.case: row.proved for row in rows}
    return f"{len(proved)} ({sum(proved.values())})"


def _targets(rows: Sequence[Row]) -> str:
    lines = []
    for (evaluator, method), runs in grouped(rows, "evaluator", "method").items():
        longest = 1000 * max(row.runtime for row in runs)
        figures = _MEASURES["optimum %"](runs), _TARGETS[method], milliseconds(runs), longest
        lines.append([method, evaluator, _cases(runs), *map(_figure, figures)])
    header = ["method", "evaluator", "cases (proved)", "optimum %", "target %", "ms to reach it", "longest"]
    return table("n = {}, k = {}: the optimum within 1 s".format(*TARGET_SIZE), header, lines)


def _proofs(rows: Sequence[Row]) -> str:
    lines = []
    for evaluator, plain in grouped((row for row in rows if row.method != "cp"), "evaluator").items():
        ours = grouped(rows, "evaluator", "method")[evaluator, "cp"]
        ratios = [theirs.runtime / own.runtime for own, theirs in zip(ours, plain, strict=True)]
        figures = [_MEASURES[measure](runs) for runs in (ours, plain) for measure in ("ms", "proved %")]
        lines.append([evaluator, len(ours), *map(_figure, (*figures, median(ratios), min(ratios))), 5])
    header = ["evaluator", "cases", "cp ms", "proved %", "plain ms", "proved %", "times faster", "at least", "target"]
    return table("n = {}, k = {}: cp against plain CP-SAT, to a proof".format(*TARGET_SIZE), header, lines)


def _overviews(title: str, rows: Sequence[Row]) -> Iterator[str]:
    for evaluator, group in grouped(rows, "evaluator").items():
        lines = [
            [method, _cases(runs), *(_figure(measure(runs)) for measure in _MEASURES.values())]
            for method, runs in grouped(group, "method").items()
        ]
        yield table(f"{title}, {evaluator}", ["method", "cases (proved)", *_MEASURES], lines)


def _by_size(rows: Sequence[Row]) -> Iterator[str]:
    for evaluator, group in grouped(rows, "evaluator").items():
        sizes, cells = grouped(group, "k"), grouped(group, "method", "k")
        for name, measure in _MEASURES.items():
            lines = [["cases (proved)", *map(_cases, sizes.values())]]
            lines += [
                [method, *(_figure(measure(cells[method, k])) if (method, k) in cells else "" for k in sizes)]
                for method in sorted({row.method for row in group}, key=METHODS.index)
            ]
            yield table(f"Scripts, {evaluator}: {name}", ["method", *(f"k = {k}" for k in sizes)], lines)


def _sequential(rows: Sequence[Row]) -> str:
    lines = []
    for (suite, evaluator, k), group in grouped((row for row in rows if row.k > 1), "suite", "evaluator", "k").items():
        best, *greedy = (grouped(group, "method")[method] for method in ("auto", *GREEDY))
        cells = [
            " / ".join(_figure(_MEASURES[name](runs)) for runs in greedy) for name in ("optimum %", "gap %", "right %")
        ]
        gains = [100 * (fit.reached - given.reached) for given, fit in zip(*greedy[:2], strict=True)]
        margin = 1.96 * stdev(gains) / len(gains) ** 0.5 if len(gains) > 1 else math.nan
        cells += [_figure(_MEASURES["right %"](best)), f"{fmean(gains):+.1f} ± {margin:.1f}"]
        lines.append(["paper" if suite == "paper" else "scripts", evaluator, k, len(best), *cells])
    header = ["", "evaluator", "k", "cases", "optimum %", "gap %", "right %", "right % at the optimum"]
    text = table("One event at a time", [*header, "fit's gain in optimum %, with its 95% interval"], lines)
    return f"{text}\nThree figures in a cell are for a random order, the best fit first, and regret.\n"
