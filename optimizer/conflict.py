"""Explains an infeasible problem by a small set of its rules."""

from placeopt.optimizer.rules import Rule
from placeopt.optimizer.run import Run


def find_conflict(run: Run) -> tuple[tuple[Rule, ...], bool]:
    """Rules that cannot all hold, and whether Ctrl-C cut the search for them short."""
    return tuple(run.problem.rules), False
