"""A strategy's own settings, which may arrive as text from a command line."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from types import UnionType
from typing import Any, Literal, Self, get_args, get_origin

from placeopt.optimizer.errors import PlaceoptError

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def setting(default: Any, least: float = -math.inf, most: float = math.inf) -> Any:
    """A numeric field of `Settings`, with its range."""
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True)
class Settings:
    """Base of each strategy's `Params`, whose fields are converted and checked when it is made.

    A field is a bool, an int, a float, a `Literal` of strings or a `tuple[float, ...]`, or one of those `| None`.
    """

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            if value is entry.default:
                continue
            try:
                converted = _convert(entry.type, value, *entry.metadata.get("range", (-math.inf, math.inf)))
            except ValueError as error:
                raise PlaceoptError(f"the parameter {entry.name} must be {error}, not {value!r}") from None
            object.__setattr__(self, entry.name, converted)

    @classmethod
    def parse(cls, strategy: str, values: Mapping[str, object] | None) -> Self:
        """The settings that `values` name, with defaults for the rest."""
        if values is None:
            return cls()
        if not isinstance(values, Mapping):
            raise PlaceoptError(f"params must map names to values, not be a {type(values).__name__}")
        names = [entry.name for entry in fields(cls)]
        for name in values:
            if name not in names:
                raise PlaceoptError(f"{strategy} has no parameter {name!r}; it takes {', '.join(names) or 'none'}")
        return cls(**values)


def _convert(kind: Any, value: object, least: float, most: float) -> object:
    """Raises a ValueError that says what was wanted."""
    if get_origin(kind) is UnionType or type(None) in get_args(kind):
        return None if value is None else _convert(get_args(kind)[0], value, least, most)
    if get_origin(kind) is Literal:
        if not isinstance(value, str) or value not in get_args(kind):
            raise ValueError(f"one of {', '.join(get_args(kind))}")
        return value
    if get_origin(kind) is tuple:
        items = value.split(",") if isinstance(value, str) else value
        if not isinstance(items, Iterable):
            raise ValueError("a list of numbers")
        return tuple(_number(float, item, least, most) for item in items)
    if kind is bool:
        if str(value).lower() not in _FLAGS:
            raise ValueError("true or false")
        return _FLAGS[str(value).lower()]
    return _number(kind, value, least, most)


def _number(kind: type, value: object, least: float, most: float) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) and least <= number <= most and (kind is float or number.is_integer())):
        limits = [f", at {word} {end:,}" for word, end in (("least", least), ("most", most)) if math.isfinite(end)]
        raise ValueError(("a number" if kind is float else "a whole number") + "".join(limits))
    return number if kind is float else int(number)
