"""The three plots."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.compare.methods import METHODS, Row
from experiments.compare.summary import grouped, milliseconds, percent

_COLOURS = {
    "auto": "black",
    "exhaustive": "tab:brown",
    "dp": "tab:cyan",
    "columns": "tab:blue",
    "cp": "tab:purple",
    "local": "tab:green",
    "greedy": "tab:olive",
    "ga": "tab:red",
    "pso": "tab:orange",
    "random": "darkgrey",
    "plain CP-SAT": "tab:pink",
    "PyVRP": "teal",
}
_MARKERS = "*hDdsPv^<o>oXx+sp"
_NO_GAP = 0.01


def draw(rows: Sequence[Row], folder: Path) -> None:
    """Writes accuracy.png, runtime.png and gap.png."""
    scripts = grouped((row for row in rows if row.suite == "scripts"), "evaluator")
    ranges = {
        f"{name}, k from {within[0].k} to {within[-1].k}": _unrefused(within)
        for small in (True, False)
        for name, group in scripts.items()
        if (within := [row for row in group if (row.k < 10) == small])
    }
    largest = {}
    for name, group in scripts.items():
        k = max(row.k for row in group if row.k <= 50)
        largest[f"{name}, k = {k}"] = grouped(group, "k")[k]
    columns = len(scripts)
    _figure(ranges, columns, _accuracy, "runtime, ms", "optimum or best known reached, %", folder / "accuracy.png")
    _figure(scripts, columns, _runtime, "new events, k", "median runtime, ms", folder / "runtime.png")
    _figure(largest, columns, _gap, "ms", f"mean gap, % ({_NO_GAP} or less is drawn as that)", folder / "gap.png")


def _unrefused(rows: list[Row]) -> list[Row]:
    """The rows of the methods that took every case."""
    cases = len(grouped(rows, "case"))
    return [row for runs in grouped(rows, "method").values() if len(runs) == cases for row in runs]


def _figure(
    panels: Mapping[str, list[Row]],
    columns: int,
    plot: Callable[[Axes, list[Row], dict[str, Any]], None],
    across: str,
    up: str,
    path: Path,
) -> None:
    height = -(-len(panels) // columns)
    figure = Figure(figsize=(4 * columns + 1.8, 3.4 * height + 1), layout="constrained")
    handles = {}
    for index, (title, rows) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(height, columns, index, title=title, xlabel=across, xscale="log")
        axes.grid(alpha=0.25)
        axes.tick_params(which="minor", labelbottom=False, labelleft=False)
        axes.xaxis.set_major_formatter("{x:,g}")
        for method, runs in grouped(rows, "method").items():
            plot(axes, runs, _style(method))
            handles[method] = axes.lines[-1]
    figure.supylabel(up, fontsize="medium")
    names = sorted(handles, key=METHODS.index)
    figure.legend([handles[name] for name in names], names, loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def _style(method: str) -> dict[str, Any]:
    family, _, variant = method.partition(", ")
    dashes = {"polish": "--", "fit": "--", "as pso": "--", "regret": ":"}.get(variant, "-")
    marker = _MARKERS[METHODS.index(method) % len(_MARKERS)]
    return {"color": _COLOURS[family], "marker": marker, "linestyle": dashes, "linewidth": 1.2, "fillstyle": "none"}


def _accuracy(axes: Axes, runs: list[Row], style: dict[str, Any]) -> None:
    """Each k counts equally."""
    sizes = grouped(runs, "k").values()
    runtime = np.mean([milliseconds(size) for size in sizes])
    reached = np.mean([percent(row.reached for row in size) for size in sizes])
    style.update(linestyle="", markersize=9, markeredgewidth=1.5)
    axes.plot(runtime, reached, **style)
    axes.set_ylim(-5, 105)


def _runtime(axes: Axes, runs: list[Row], style: dict[str, Any]) -> None:
    sizes = grouped(runs, "k")
    axes.plot(list(sizes), list(map(milliseconds, sizes.values())), **style)
    axes.set_yscale("log")


def _gap(axes: Axes, runs: list[Row], style: dict[str, Any]) -> None:
    """From when every run has an answer until the last has ended."""
    times = np.geomspace(max(row.trace[0][0] for row in runs), max(row.runtime for row in runs), 60)
    gaps = [[min(gap for seconds, gap in row.trace if seconds <= time * 1.001) for time in times] for row in runs]
    axes.plot(1000 * times, np.mean(gaps, axis=0).clip(_NO_GAP), **style, markevery=[-1])
    axes.set_yscale("log")
