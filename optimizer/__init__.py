"""Numbers only: a problem goes in, a solution comes out."""

from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.fitness import Additive, Fitness, WholeSequence

__all__ = ["Additive", "Fitness", "PlaceoptError", "WholeSequence"]
