"""Put new events into a script: drop those that do not belong, and place the rest where they fit best."""

from pathlib import Path as _Path

# Python started in the checkout finds this folder before any installed copy, and there the subpackages lie beside it.
if not (_Path(__file__).parent / "optimizer").is_dir():
    __path__.append(str(_Path(__file__).parent.parent))

from placeopt.evaluators.base import Evaluator
from placeopt.evaluators.custom import LinkEvaluator, ScriptEvaluator
from placeopt.evaluators.registry import EVALUATORS
from placeopt.files import read_script, read_scripts, write_script
from placeopt.optimizer import STRATEGIES, PlaceoptError, Status
from placeopt.plotting import plot
from placeopt.results import Blend, Report, Result
from placeopt.rules import Apart, Before, Gaps, Opposite
from placeopt.solver import Solver, solve
from placeopt.training import train

__version__ = "0.1.0"

__all__ = [
    "EVALUATORS",
    "STRATEGIES",
    "Apart",
    "Before",
    "Blend",
    "Evaluator",
    "Gaps",
    "LinkEvaluator",
    "Opposite",
    "PlaceoptError",
    "Report",
    "Result",
    "ScriptEvaluator",
    "Solver",
    "Status",
    "plot",
    "read_script",
    "read_scripts",
    "solve",
    "train",
    "write_script",
]
