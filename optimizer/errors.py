"""The base error."""

from collections.abc import Sequence
from difflib import get_close_matches


class PlaceoptError(Exception):
    """Bad input, with a message written for the person who gave it."""


def suggestion(name: str, known: Sequence[str]) -> str:
    """A sentence to add to an error about a mistyped name, or nothing if no known name is close."""
    return "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, known, 1))
