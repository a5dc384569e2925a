"""Optional dependencies."""

import importlib
from types import ModuleType

from placeopt.optimizer import PlaceoptError


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise PlaceoptError(
            f"this needs {module}, which comes with the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the placeopt checkout'
        ) from error
