"""What `cp` proves, against `dp` and brute force."""

import numpy as np
import pytest

from placeopt.optimizer import optimize
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.pruning import pruned
from placeopt.optimizer.run import Run
from tests.optimizer.cases import random_case, small_cases


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_dp_under_every_kind_of_rule(seed):
    problem = random_case(seed, seed % 9, 7).problem()
    truth, found = optimize(problem, "dp"), optimize(problem, "cp", seed=seed)
    assert (found.status, found.score) == (truth.status, pytest.approx(truth.score))


def test_cp_sat_improves_on_its_hint():
    problems = [random_case(seed, 10, 9, rules=False).problem() for seed in range(4)]
    hinted = [optimize(problem, "cp", params={"work": 0}) for problem in problems]
    best = [optimize(problem, "cp") for problem in problems]
    assert all(
        quick.status == "feasible" and quick.bound >= full.score for quick, full in zip(hinted, best, strict=True)
    )
    assert any(quick.score < full.score for quick, full in zip(hinted, best, strict=True))


@pytest.mark.parametrize("seed", range(10))
def test_near_ties_survive_rounding(seed):
    case, rng = random_case(seed, 3, 4, rules=False), np.random.default_rng(seed)
    case.adjacent = case.adjacent.round() + 1e-8 * rng.random(case.adjacent.shape)
    case.first, case.last, case.gap = case.first.round(), case.last.round(), case.gap.round()
    assert optimize(case.problem(), "cp").score == pytest.approx(case.ranking[0], rel=0, abs=1e-10)


@pytest.mark.parametrize(
    "seed", [0, 1, 2, 3, 4, 52]
)  # in the last two, the hint pays a penalty that the optimum avoids
def test_huge_penalties_do_not_drown_the_other_scores(seed):
    case, rng = random_case(seed, 3, 4, rules=False), np.random.default_rng(seed)
    case.adjacent = np.where(rng.random(case.adjacent.shape) < 0.5, -1e13, case.adjacent)
    solution = optimize(case.problem(), "cp")
    assert (solution.status, solution.score) == ("optimal", pytest.approx(case.ranking[0]))


def test_a_model_that_was_cut_down_proves_nothing():
    problem = random_case(0, 10, 9, rules=False).problem()
    solution = optimize(problem, "cp", params={"limit": 50})
    assert solution.status == "feasible"
    assert solution.bound >= optimize(problem, "dp").score


def test_without_a_solution_nothing_is_read_or_proved():
    case = random_case(0, 0, 3, rules=False)
    case.forbidden = [(1, 2), (2, 1), (1, 0), (2, 0)]
    assert optimize(case.problem(), "cp").status == "infeasible"
    assert optimize(case.problem(), "cp", params={"work": 0}).order is None


def test_pruning_keeps_every_optimal_placement_and_drops_many_gaps():
    dropped = []
    for case in (case for case in small_cases() if case.k and case.ranking):
        run = Run(case.problem(), "cp")
        kept, complete = pruned(run, run.costs.most() + 1, None, 10_000)
        best = [order for order in case.orders if case.valid(order) and case.score(order) > case.ranking[0] - 1e-12]
        assert complete
        assert np.isfinite(kept.exact_totals(Placements.from_orders(best, case.n, case.k))).all()
        dropped += np.isinf(kept.gap[np.isfinite(run.costs.gap)]).tolist()
    assert np.mean(dropped) > 0.2
