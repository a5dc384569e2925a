"""What the solver answers."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from placeopt.optimizer import Status
from placeopt.optimizer.arrays import Floats


class _Record:
    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values, ready for `json.dumps`."""
        assert is_dataclass(self)
        return {entry.name: _plain(getattr(self, entry.name)) for entry in fields(self) if entry.repr}


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.to_dict() if isinstance(value, _Record) else value.value if isinstance(value, Status) else value


@dataclass(frozen=True)
class Rejected(_Record):
    """An event whose fit is below the threshold."""

    text: str
    fit: float
    threshold: float
    index: int
    """Among the events offered or, in a `Report`, in the script."""


@dataclass(frozen=True)
class Alternative(_Record):
    """A placement that breaks no rule."""

    script: list[str]
    score: float
    positions: list[int | None]


@dataclass(frozen=True)
class RunnerUp(_Record):
    """The next likeliest gap. Gap g lies just before event g of the script as it was given."""

    gap: int
    confidence: float


@dataclass(frozen=True, kw_only=True)
class Result(_Record):
    """Without a placement, `script`, `positions`, `confidence`, `runner_up` and `score` are None."""

    script: list[str] | None = None
    """The blended script, each event exactly as it was given."""
    positions: list[int | None] | None = None
    """Per offered event: its index in `script`, or None if it was not placed."""
    confidence: list[float | None] | None = None
    """Per offered event: the probability that its gap is the right one, where the evaluator gives one."""
    runner_up: list[RunnerUp | None] | None = None
    fits: list[float | None] = field(default_factory=list)
    """Per offered event: its fit, or None where the filter was off or had no opinion."""
    rejected: list[Rejected] = field(default_factory=list)
    score: float | None = None
    bound: float | None = None
    """No placement scores more. None if unknown."""
    status: Status = Status.UNKNOWN
    alternatives: list[Alternative] = field(default_factory=list)
    """Up to `top` placements, best first, beginning with the result itself."""
    adjacent_opposites: list[tuple[int, int]] = field(default_factory=list)
    """Indices in `script` of neighbours that are opposites."""
    conflict: list[str] = field(default_factory=list)
    """When infeasible: a small set of rules that cannot all hold."""
    strategy: str = ""
    runtime: float = 0.0
    """Seconds, the evaluator's included."""
    evaluations: int = 0
    stop_reason: str = "error"
    """ "proved", "budget", "time_limit", "interrupted" or "error"."""
    error: str | None = None
    """Why `solve_many` could not take this job."""
    gap_scores: Floats | None = field(default=None, repr=False, compare=False)
    """With `explain`: the score with each offered event alone moved to each gap. -inf breaks a rule; NaN: unplaced."""


@dataclass(frozen=True)
class Outcome(_Record):
    """What became of one event of a base script."""

    original: str
    text: str
    """After renaming."""
    verdict: Literal["placed", "shared", "rejected", "dropped", "unplaced"]
    reason: str
    same_as: int | None = None
    """The index in the target of the event that it shares."""
    anchor: bool = False
    """Whether, being shared, it keeps the base's earlier events before it and the later ones after it."""


@dataclass(frozen=True, kw_only=True)
class Blend(Result):
    """A result whose offered events are all those of the base script."""

    outcomes: list[Outcome]


@dataclass(frozen=True)
class Link(_Record):
    """How well one event follows another."""

    first: str
    second: str
    score: float


@dataclass(frozen=True)
class Move(_Record):
    """An event that would sit better just before event `gap`, or at the end if there is no such event."""

    text: str
    index: int
    gap: int
    gain: float


@dataclass(frozen=True)
class Report(_Record):
    """A judgement of a finished script."""

    coherence: float
    links: list[Link]
    """One for each two neighbours; none under a whole-sequence fitness."""
    adjacent_opposites: list[tuple[int, int]]
    misfits: list[Rejected]
    moves: list[Move]
    """Largest gain first. Each is judged with the other events where they are."""
