"""Array types, and the checks that turn a caller's values into arrays."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placeopt.optimizer.errors import PlaceoptError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Numbers = NDArray[Any]

MAX_SCORE = 1e100
"""Far enough below the largest float that no sum or penalty overflows."""


def as_count(name: str, value: object, least: int = 0) -> int:
    """`value` as a whole number of at least `least`."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise PlaceoptError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return int(value)


def as_array(name: str, values: object, shape: tuple[int | None, ...]) -> Numbers:
    """`values` as an array of real numbers. In `shape`, None stands for any length."""
    try:
        array = np.asarray(values)
    except (ValueError, TypeError):
        raise PlaceoptError(f"{name} must be an array of numbers whose rows are of one length") from None
    if array.dtype.kind not in "biuf":
        raise PlaceoptError(f"{name} must hold real numbers only")
    if array.shape == (0,) and not shape[0]:  # an empty list cannot say how long its rows are
        return np.zeros((0, *(length or 0 for length in shape[1:])))
    if array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
        raise PlaceoptError(f"{name} must have shape {str(shape).replace('None', 'any')}, not {array.shape}")
    return array


def as_scores(name: str, values: object, shape: tuple[int | None, ...]) -> Floats:
    """A copy of `values` as finite floats."""
    scores = as_array(name, values, shape).astype(np.float64, order="C")
    usable = np.abs(scores) <= MAX_SCORE
    if not usable.all():
        at = np.argwhere(~usable)[0].tolist()
        raise PlaceoptError(
            f"{name} holds {scores[*at]} at {at}: scores must be finite and at most {MAX_SCORE:g} in size; "
            "use a rule to forbid something"
        )
    return scores


def as_indices(name: str, values: object, shape: tuple[int | None, ...], size: int) -> Ints:
    """A copy of `values` as indices of events, each below `size`."""
    array = as_array(name, values, shape)
    usable = (array >= 0) & (array < size) & (np.floor(array) == array)
    if not usable.all():
        raise PlaceoptError(f"{name} names event {array[~usable][0]}, but the events are numbered 0 to {size - 1}")
    return array.astype(np.int64)
