"""Numbers only: a problem goes in, a solution comes out."""

from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.fitness import Additive, Fitness, WholeSequence, check_size
from placeopt.optimizer.moves import relocation_scores
from placeopt.optimizer.problem import Problem
from placeopt.optimizer.rules import Rule
from placeopt.optimizer.solution import Alternative, Progress, Solution, Status
from placeopt.optimizer.solve import optimize
from placeopt.optimizer.strategies import STRATEGIES

__all__ = [
    "STRATEGIES",
    "Additive",
    "Alternative",
    "Fitness",
    "PlaceoptError",
    "Problem",
    "Progress",
    "Rule",
    "Solution",
    "Status",
    "WholeSequence",
    "check_size",
    "optimize",
    "relocation_scores",
]
