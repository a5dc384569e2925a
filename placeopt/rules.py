"""The rules that a caller can add.

An event is named by its text or, where texts repeat, by its index: 0..n-1 in the script, then n.. in the new events.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from placeopt.optimizer import PlaceoptError

EventName = str | int


@dataclass(frozen=True)
class Before:
    """`first` comes somewhere before `second`."""

    first: EventName
    second: EventName


@dataclass(frozen=True)
class Apart:
    """The two events are never neighbours."""

    first: EventName
    second: EventName


@dataclass(frozen=True)
class Gaps:
    """A new event takes one of these gaps. Gap g lies just before script event g, and gap n is the end."""

    event: EventName
    gaps: Sequence[int]


@dataclass(frozen=True)
class Opposite:
    """Two more actions that are antonyms, such as "board" and "alight"."""

    first: str
    second: str


Rule = Before | Apart | Gaps | Opposite
Rules = Iterable[Rule | Mapping[str, Sequence[object]]]

KINDS: dict[str, type[Rule]] = {"before": Before, "apart": Apart, "gaps": Gaps, "opposite": Opposite}


def checked_rules(rules: object) -> list[Rule]:
    """Rules as objects, from objects or from their JSON form, such as `{"before": ["a", "b"]}`."""
    if isinstance(rules, str | Mapping) or not isinstance(rules, Iterable):
        raise PlaceoptError(f"rules must be a list, not {rules!r}")
    return [_rule(rule) for rule in rules]


def _rule(rule: object) -> Rule:
    if isinstance(rule, Rule):
        return rule
    match list(rule.items()) if isinstance(rule, Mapping) else None:
        case [(kind, [first, second])] if kind in KINDS:
            return KINDS[kind](first, second)
    raise PlaceoptError(
        f'{rule!r} is not a rule: write {{"before": [A, B]}}, {{"apart": [A, B]}}, {{"gaps": [A, [0, 1]]}} or '
        '{"opposite": [ACTION, ACTION]}, or use Before, Apart, Gaps or Opposite'
    )
