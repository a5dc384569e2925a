"""Evaluators by name. Each is imported only when it is asked for."""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import cast

from placeopt.evaluators.base import Evaluator
from placeopt.evaluators.store import read_manifest
from placeopt.optimizer import PlaceoptError
from placeopt.optimizer.errors import suggestion

_MODULES = {
    "order": "order.evaluator",
    "glove": "glove",
    "sif": "sif",
    "use": "use",
    "overlap": "overlap",
    "wordnet": "wordnet",
    "nnsm": "nnsm.evaluator",
}
EVALUATORS = tuple(_MODULES)
TRAINED = ("order", "nnsm")


def load(
    evaluator: str | os.PathLike[str] | Evaluator,
    vectors: str | os.PathLike[str] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluator:
    """The evaluator with this name, the trained model in this folder, or a caller's own object as it is."""
    if evaluator in ("glove", "sif"):
        return _class(str(evaluator))(vectors, progress)
    if vectors is not None:
        if evaluator == "wordnet":
            return _class("wordnet")(vectors)
        raise PlaceoptError("vectors are for the evaluators glove and sif (or, as its folder, wordnet): name one")
    if evaluator in EVALUATORS:
        return _shared(evaluator)
    if isinstance(evaluator, str | os.PathLike):
        return _trained(Path(evaluator))
    if not isinstance(evaluator, Evaluator):
        raise PlaceoptError("an evaluator is a name, a model's folder, or an object with threshold, fits and fitness")
    return evaluator


def _class(name: str) -> Callable[..., Evaluator]:
    module = import_module(f"placeopt.evaluators.{_MODULES[name]}")
    return cast(Callable[..., Evaluator], getattr(module, "WordNet" if name == "wordnet" else name.capitalize()))


@cache
def _shared(name: str) -> Evaluator:
    return _class(name)()


def _trained(folder: Path) -> Evaluator:
    if not os.path.exists(folder):  # noqa: PTH110 (Path.exists raises on an impossible name)
        hint = suggestion(str(folder).lower(), EVALUATORS)
        raise PlaceoptError(
            f"there is no evaluator or model folder {str(folder)!r}; choose from {', '.join(EVALUATORS)}.{hint}"
        )
    kind = read_manifest(folder)["kind"]
    if kind not in TRAINED:
        raise PlaceoptError(f"{folder} holds a model of the unknown kind {kind!r}")
    return _class(kind)(folder)
