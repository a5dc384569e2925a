"""What a search reports."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from placeopt.optimizer.rules import Rule

StopReason = Literal["proved", "budget", "time_limit", "interrupted"]


class Status(StrEnum):
    """`optimal` and `infeasible` are proved. `unknown` means that no placement was found."""

    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Alternative:
    """A placement that breaks no rule."""

    order: tuple[int, ...]
    score: float


@dataclass(frozen=True)
class Progress:
    """The state of a search that is still running."""

    score: float | None
    bound: float | None
    evaluations: int
    elapsed: float


@dataclass(frozen=True)
class Solution:
    """The best placement found. Without one, `order` and `score` are None."""

    order: tuple[int, ...] | None
    score: float | None
    bound: float | None
    """No placement scores more. None if unknown."""
    status: Status
    alternatives: tuple[Alternative, ...]
    """Up to `top` placements, best first, beginning with the solution itself."""
    strategy: str
    """The strategy that ran: for `auto`, the one that it ended with."""
    runtime: float
    evaluations: int
    """Placements scored, whole or partial."""
    stop_reason: StopReason
    conflict: tuple[Rule, ...] = ()
    """When infeasible: a small set of rules that cannot all hold."""
