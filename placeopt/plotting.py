"""A picture of how well each new event suits each gap."""

import io
import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from placeopt.files import write_bytes
from placeopt.optimizer import PlaceoptError
from placeopt.results import Result

_FORMATS = (".png", ".svg", ".pdf")
_MOST_LABELS, _LABEL_LENGTH = 60, 36


def check_plot_path(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in _FORMATS:
        raise PlaceoptError(f"a plot's file name must end in {', '.join(_FORMATS)}, which {path} does not")


def plot(result: Result, script: Sequence[str], events: Sequence[str], path: str | os.PathLike[str]) -> None:
    """Draw a result that was solved with `explain=True`. `script` and `events` are those that it was given."""
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    check_plot_path(path)
    if result.gap_scores is None or result.positions is None or result.score is None:
        raise PlaceoptError("only a result that has a placement, and was solved with explain=True, can be drawn")
    placed = sorted((position, index) for index, position in enumerate(result.positions) if position is not None)
    rows = [index for _, index in placed]
    likely = any(confidence is not None for confidence in result.confidence or ())
    values = np.ma.masked_invalid(result.gap_scores[rows]) - result.score
    width, height = min(len(script) + 1, _MOST_LABELS), min(len(rows), _MOST_LABELS)
    figure = Figure(figsize=(5.5 + 0.3 * width, 3.2 + 0.3 * height), layout="constrained")
    axes = figure.add_subplot()
    colours = colormaps["Blues"].with_extremes(bad="0.75")
    if rows:
        shown = np.ma.exp(values) if likely else values
        image = axes.imshow(shown, colours, aspect="auto", interpolation="nearest", vmin=0 if likely else None)
        figure.colorbar(image, label="odds against the chosen gap" if likely else "change in score")
    chosen = [position - rank for rank, (position, _) in enumerate(placed)]
    axes.scatter(chosen, range(len(rows)), c="orange", edgecolors="black", s=70 if width < _MOST_LABELS else 20)
    # The script's events stand between the gaps, so their labels go on the cells' edges.
    axes.set_xticks(*_ticks(script, 0.5), rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
    axes.set_yticks(*_ticks([events[row] for row in rows], 0), parse_math=False)
    axes.grid(axis="x", color="0.6", linewidth=0.5, visible=width < _MOST_LABELS)
    axes.set(xlim=(-0.5, len(script) + 0.5), title="Gaps for each new event (dot: chosen; grey: breaks a rule)")
    picture = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # A font may lack an event's characters.
        figure.savefig(picture, format=Path(path).suffix[1:].lower(), dpi=120)
    write_bytes(path, picture.getvalue())


def _ticks(texts: Sequence[str], offset: float) -> tuple[list[float], list[str]]:
    indices = range(0, len(texts), 1 + len(texts) // (_MOST_LABELS + 1))
    labels = ["".join(c if c.isprintable() else " " for c in texts[index]) for index in indices]
    short = [label if len(label) <= _LABEL_LENGTH else label[: _LABEL_LENGTH - 1] + "…" for label in labels]
    return [index + offset for index in indices], short
