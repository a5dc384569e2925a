"""JSON and JSON Lines, with proScript's published form."""

import json
import re
from graphlib import CycleError, TopologicalSorter
from typing import Any

from placeopt.evaluators.script import Script
from placeopt.limits import checked_events
from placeopt.optimizer import PlaceoptError

_SPACE = re.compile(r"\s*")


def parse(text: str) -> list[Any]:
    """Every JSON value in the text, whether one is spread over many lines or each has its own."""
    decoder, values, position = json.JSONDecoder(strict=False, parse_constant=str), [], 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        found = text[error.pos : error.pos + 20]
        line = f" at line {error.lineno}," if "\n" in text.strip() else ""
        raise PlaceoptError(f"not valid JSON{line} near {found!r}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise PlaceoptError("not valid JSON: a value is nested too deeply or is too long") from None
    return values


def read_scripts(text: str, keys: tuple[str, str] = ("script", "events")) -> list[Script]:
    """Lists of events, or objects that hold such a list under the first of `keys` that they have."""
    values = parse(text)
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    if all(isinstance(value, str) or _is_event(value) for value in values):
        values = [values]
    scripts = []
    for number, value in enumerate(values, 1):
        try:
            scripts.append(_script(value, keys))
        except PlaceoptError as error:
            raise PlaceoptError(f"record {number}: {error}") from None
    return scripts


def _is_event(value: object) -> bool:
    return isinstance(value, dict) and isinstance(_text(value), str) and not {"script", "events"} & value.keys()


def _text(value: object) -> object:
    return value.get("event", value.get("text")) if isinstance(value, dict) else value


def _script(record: Any, keys: tuple[str, str]) -> Script:
    if not isinstance(record, dict):
        record = {keys[0]: record}
    if "gold_edges_for_prediction" in record:
        return _proscript(record)
    key = next((key for key in keys if key in record), None)
    if key is None:
        raise PlaceoptError(f'expected a list of events under "script" or "events", found the keys {list(record)}')
    texts = record[key]
    events = checked_events(map(_text, texts) if isinstance(texts, list) else texts, f'"{key}"')
    paraphrases = checked_events(record.get("paraphrases", ()), '"paraphrases"')
    if len(paraphrases) not in (0, len(events)):
        raise PlaceoptError('"paraphrases" must have one text for each event')
    return Script(
        events,
        str(record.get("id", "")),
        str(record.get("title", "")),
        _edges(record.get("edges"), len(events)),
        checked_events(record.get("misfits", ()), '"misfits"'),
        paraphrases,
        checked_events(record.get("extras", ()), '"extras"'),
    )


def _edges(edges: Any, size: int) -> tuple[tuple[int, int], ...] | None:
    if edges is None:
        return None
    try:
        if all(type(a) is type(b) is int and 0 <= a < b < size for a, b in edges):
            return tuple((a, b) for a, b in edges)
    except (TypeError, ValueError):
        pass
    raise PlaceoptError('"edges" must be pairs of event indices, the earlier event first')


def _proscript(record: dict[str, Any]) -> Script:
    """Its events are listed in no order, with a placeholder for the start and the goal as the last event."""
    try:
        title = record["scenario"]
        edges = [(a, b) for a, b in (edge.split("->") for edge in record["gold_edges_for_prediction"])]
        *steps, _, _ = sorted(record["events"], key=int)
        sorter = TopologicalSorter({step: [a for a, b in edges if b == step and a in steps] for step in steps})
        place = {step: index for index, step in enumerate(sorter.static_order())}
        events = [record["events"][step] for step in place]
    except (AttributeError, CycleError, KeyError, TypeError, ValueError) as error:
        raise PlaceoptError(f"not a valid proScript record ({type(error).__name__}: {error})") from None
    kept = tuple(sorted((place[a], place[b]) for a, b in edges if a in place and b in place))
    return Script(checked_events(events, '"events"'), title=str(title), edges=kept)
