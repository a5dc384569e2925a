"""DEAP's and pyswarms' operators, in copies that leave the host program alone.

Both libraries draw from global random generators, so threads would spoil each other's runs and the host's. Importing
pyswarms also writes `report.log` and replaces the host's logging handlers. So the few files that are needed are run as
private modules, without their packages, and each solve gives them a generator of its own. That is quicker too:
milliseconds, where the packages take up to half a second.
"""

import builtins
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from random import Random
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from placeopt.optimizer.errors import PlaceoptError


def deap(generator: Random) -> SimpleNamespace:
    """The functions of `deap.algorithms`, and of `deap.tools` those that select."""
    return _merged(_load("deap.algorithms", random=generator), _load("deap.tools.selection", random=generator))


def pyswarms(generator: np.random.Generator) -> SimpleNamespace:
    """The operators, the handlers and `Swarm` of `pyswarms.backend`."""
    numpy = SimpleNamespace(**vars(np) | {"random": generator})
    return _merged(_load("pyswarms.backend.operators", np=numpy), *_pyswarms_classes())


@cache
def _pyswarms_classes() -> tuple[ModuleType, ModuleType]:
    return _load("pyswarms.backend.handlers"), _load("pyswarms.backend.swarms")


def _merged(*modules: ModuleType) -> SimpleNamespace:
    return SimpleNamespace(**{name: value for module in modules for name, value in vars(module).items()})


def _load(name: str, **replacements: object) -> ModuleType:
    module = ModuleType(name)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    exec(_code(name), vars(module))
    vars(module).update(replacements)
    return module


@cache
def _code(name: str) -> CodeType:
    package, *inside = name.split(".")
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise PlaceoptError(f"this strategy needs {package}: pip install {package}")
    code = SourceFileLoader(name, f"{Path(spec.origin).parent.joinpath(*inside)}.py").get_code(name)
    assert code is not None
    return code


def _import(name: str, scope: Any = None, local: Any = None, names: tuple[str, ...] = (), level: int = 0) -> object:
    """What a file takes from its own package (pyswarms' `Reporter`, for one) becomes a function that does nothing."""
    if level:
        return SimpleNamespace(**dict.fromkeys(names, lambda **_: None))
    return __import__(name, scope, local, names)
