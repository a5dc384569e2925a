"""How much input is taken, and the check that every list of events passes on its way in."""

from collections.abc import Iterable, Mapping, Set

from placeopt.optimizer import PlaceoptError

MAX_SCRIPT_EVENTS = 10_000
MAX_NEW_EVENTS = 1_000
MAX_EVENT_CHARACTERS = 2_000
MAX_FILE_BYTES = 100 * 2**20
MAX_LINE_BYTES = 8 * 2**20


def checked_events(events: object, name: str, limit: int = MAX_SCRIPT_EVENTS) -> tuple[str, ...]:
    """`events` as a tuple of texts. `name` is what an error calls them."""
    if isinstance(events, str | bytes | Mapping | Set) or not isinstance(events, Iterable):
        given = "one string" if isinstance(events, str) else type(events).__name__
        raise PlaceoptError(f"{name} must be a list of strings, one for each event, not {given}")
    texts: list[str] = []
    for number, text in enumerate(events, 1):
        if number > limit:
            raise PlaceoptError(f"{name}: more than {limit:,} events, which is the limit")
        if not isinstance(text, str):
            raise PlaceoptError(f"{name}: event {number} must be a string, not {type(text).__name__}")
        if not text.strip():
            raise PlaceoptError(f"{name}: event {number} is blank")
        if len(text) > MAX_EVENT_CHARACTERS:
            raise PlaceoptError(
                f"{name}: event {number} has {len(text):,} characters; the limit is {MAX_EVENT_CHARACTERS:,}"
            )
        texts.append(text)
    return tuple(texts)


def check_flag(name: str, value: object) -> None:
    """The text "false" would otherwise count as true."""
    if value not in (True, False):
        raise PlaceoptError(f"{name} must be True or False, not {value!r}")
