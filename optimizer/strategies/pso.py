"""A discrete particle swarm on pyswarms' backend, with neighbourhoods in a ring.

A gap that lies between two good gaps is no better than any other. So after each step a key settles on the nearer of
the two that drew it: the particle's own best and its neighbourhood's. A particle that would land on either of those
as a whole is thrown off it by a mutation.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np

from placeopt.optimizer import isolated
from placeopt.optimizer.arrays import Floats
from placeopt.optimizer.params import setting
from placeopt.optimizer.population import Judge, PopulationParams, evolve
from placeopt.optimizer.run import Run


@dataclass(frozen=True)
class Params(PopulationParams):
    inertia: float = setting(0.3, least=0, most=1)
    """The share of its velocity that a particle keeps."""
    cognitive: float = setting(1.0, least=0, most=4)
    """The pull of its own best position."""
    social: float = setting(2.0, least=0, most=4)
    """The pull of the best position among its neighbours."""
    neighbours: int = setting(2, least=1, most=100)
    """On each side."""


def search(run: Run, params: Params) -> None:
    evolve(run, params, partial(_flight, isolated.pyswarms(run.rng), params))


def _flight(backend: SimpleNamespace, params: Params, judge: Judge, keys: Floats) -> Iterator[None]:
    """pyswarms' own loop can be neither stopped nor resumed, and keeps every position that it has seen."""
    keys, bests = judge(keys)
    options = {"w": params.inertia, "c1": params.cognitive, "c2": params.social}
    swarm = backend.Swarm(position=keys, velocity=np.zeros_like(keys), options=options, pbest_cost=_ranks(bests))
    unclamped, particles = backend.VelocityHandler("unmodified"), np.arange(len(keys))
    ring = (particles[:, None] + np.arange(-params.neighbours, params.neighbours + 1)) % len(keys)
    while True:
        yield
        own = swarm.pbest_pos
        swarm.best_pos = leader = own[ring[particles, swarm.pbest_cost[ring].argmin(axis=1)]]
        swarm.velocity = backend.compute_velocity(swarm, None, unclamped)
        flown = backend.compute_position(swarm, None, None)
        keys = np.where(abs(flown - own) < abs(flown - leader), own, leader)
        thrown = (keys == own).all(axis=1) | (keys == leader).all(axis=1)
        keys[thrown] = judge.keys.mutate(keys[thrown])
        swarm.position, faults = judge(keys)
        swarm.current_cost, swarm.pbest_cost = _ranks(np.concatenate((faults, bests))).reshape(2, -1)
        bests = np.where((swarm.current_cost < swarm.pbest_cost)[:, None], faults, bests)
        swarm.pbest_pos, swarm.pbest_cost = backend.compute_pbest(swarm)


def _ranks(faults: Floats) -> Floats:
    """pyswarms wants one finite cost. A rank puts rules before scores, with no penalty to scale."""
    return np.lexsort(faults.T[::-1]).argsort().astype(np.float64)
