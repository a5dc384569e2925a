"""The bounds of `columns`, against `dp`. Set PLACEOPT_TRIALS for a longer run."""

import os

import numpy as np
import pytest

from placeopt.optimizer import optimize
from placeopt.optimizer.annealing import Annealer
from tests.optimizer.cases import random_case

TRIALS = int(os.environ.get("PLACEOPT_TRIALS", "150"))


@pytest.mark.parametrize("annealing", [True, False])
def test_no_bound_is_below_the_optimum_and_all_are_closed(annealing, monkeypatch):
    """Annealing would often find the optimum first and so hide a wrong bound: half of the trials do without it."""
    if not annealing:
        monkeypatch.setattr(Annealer, "anneal", lambda self, start, rounds, heat: iter([start]))
    for seed in range(annealing, 2 * TRIALS, 2):
        rng, seen = np.random.default_rng(seed), []
        problem = random_case(seed, int(rng.choice([0, 1, 2, 3, 6, 12])), int(rng.integers(2, 11))).problem()
        truth = optimize(problem, "dp")
        solution = optimize(problem, "columns", params={"memory": rng.choice([3, 16, 16])}, progress=seen.append)
        assert (solution.status, solution.score) == (truth.status, pytest.approx(truth.score)), seed
        if truth.order:
            assert all(step.bound is None or step.bound >= truth.score - 1e-9 for step in seen), seed


def test_a_search_cut_short_keeps_a_true_bound():
    unfinished = 0
    for seed in range(8):
        problem = random_case(seed, seed % 3, 13, rules=False).problem()
        best = optimize(problem, "dp").score
        for work in (0, 0.002, 0.01):
            solution = optimize(problem, "columns", params={"work": work})
            assert solution.score - 1e-9 <= best <= solution.bound + 1e-9
            unfinished += solution.stop_reason == "budget"
    assert unfinished > 8


def test_links_that_are_all_but_forbidden_do_not_blur_the_rest():
    for seed in range(10):
        case = random_case(seed, 5, 9, rules=False)
        case.adjacent[5:][np.random.default_rng(seed).random((9, 14)) < 0.5] = -1e12
        solution = optimize(case.problem(), "columns")
        assert (solution.status, solution.score) == ("optimal", pytest.approx(optimize(case.problem(), "dp").score))
