"""The registry. Each strategy is a module here, with a `Params` class and `search(run, params)`."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from placeopt.optimizer.errors import PlaceoptError, suggestion
from placeopt.optimizer.fitness import Fitness, WholeSequence


class Traits(NamedTuple):
    """What a strategy promises. The contract tests hold it to each."""

    whole_sequence: bool = False
    """It takes a whole-sequence fitness as well as an additive one."""
    exact: bool = False
    """It proves small problems optimal or infeasible."""
    ranked: bool = False
    """On those, its alternatives are the true best `top`."""


REGISTRY = {
    "auto": Traits(whole_sequence=True, exact=True, ranked=True),
    "exhaustive": Traits(whole_sequence=True, exact=True, ranked=True),
    "greedy": Traits(whole_sequence=True),
    "ga": Traits(whole_sequence=True),
    "pso": Traits(whole_sequence=True),
    "cp": Traits(exact=True),
    "dp": Traits(exact=True, ranked=True),
    "local": Traits(),
    "columns": Traits(exact=True),
}
STRATEGIES = tuple(REGISTRY)


def load(name: str, fitness: Fitness) -> ModuleType:
    """The module of a strategy that can take `fitness`. It is imported only now, and its libraries with it."""
    if name not in STRATEGIES:
        hint = suggestion(str(name).lower(), STRATEGIES)
        raise PlaceoptError(f"there is no strategy {name!r}; choose from {', '.join(STRATEGIES)}.{hint}")
    if isinstance(fitness, WholeSequence) and not REGISTRY[name].whole_sequence:
        able = ", ".join(other for other, traits in REGISTRY.items() if traits.whole_sequence)
        raise PlaceoptError(f"{name} needs an additive fitness, and this one scores whole sequences; use one of {able}")
    return import_module(f"{__name__}.{name}")
