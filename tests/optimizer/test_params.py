from dataclasses import astuple, dataclass
from typing import Literal

import pytest

from placeopt.optimizer import PlaceoptError
from placeopt.optimizer.params import Settings, setting


@dataclass(frozen=True)
class Params(Settings):
    size: int | None = setting(None, least=2)
    rate: float = setting(0.5, least=0, most=1)
    polish: bool = False
    order: Literal["given", "fit"] = "given"
    weights: tuple[float, ...] | None = None


def test_text_from_a_command_line_is_converted():
    values = {"size": "1e3", "rate": "0.25", "polish": "Yes", "order": "fit", "weights": "1, 2.5"}
    assert astuple(Params.parse("test", values)) == (1000, 0.25, True, "fit", (1.0, 2.5))


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("size", "1", "a whole number, at least 2"),
        ("size", 2.5, "a whole number"),
        ("rate", "nan", "a number, at least 0, at most 1"),
        ("rate", None, "a number"),
        ("polish", "perhaps", "true or false"),
        ("order", "best", "one of given, fit"),
        ("weights", 3, "a list of numbers"),
    ],
)
def test_a_bad_value_is_told_what_was_wanted(name, value, wanted):
    with pytest.raises(PlaceoptError, match=f"{name} must be {wanted}"):
        Params.parse("test", {name: value})
