"""What is particular to exhaustive, greedy, dp, local and auto."""

from itertools import pairwise

import numpy as np
import pytest

from placeopt.optimizer import PlaceoptError, Problem, optimize
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run
from placeopt.optimizer.strategies import local
from tests.optimizer.cases import random_case


def rivals():
    """Both new events like the only middle gap and hate each other. Event 2 likes it more, event 3 needs it more."""
    adjacent = np.zeros((4, 4))
    adjacent[2, 3] = adjacent[3, 2] = -100
    return Problem.from_matrix(adjacent, 2, gap=[[8, 9, 0], [0, 5, 1]])


@pytest.mark.parametrize(
    ("params", "order"),
    [
        ({"order": "given"}, (0, 2, 1, 3)),
        ({"order": "fit"}, (0, 2, 1, 3)),
        ({"order": "fit", "priority": [0.1, 0.9]}, (2, 0, 3, 1)),
        ({"order": "regret"}, (2, 0, 3, 1)),
    ],
)
def test_greedy_takes_events_in_the_order_asked_for(params, order):
    assert optimize(rivals(), "greedy", params=params).order == order


def test_greedy_needs_a_priority_for_each_event():
    with pytest.raises(PlaceoptError, match="each of 2 events"):
        optimize(rivals(), "greedy", params={"order": "fit", "priority": [1]})


def test_a_dead_end_of_greedy_is_not_called_infeasible():
    problem = Problem.from_matrix(np.zeros((3, 3)), 1, allowed=[[1, 1], [1, 0]], forbidden=[(1, 2), (2, 1)])
    assert optimize(problem, "greedy").status == "unknown"
    assert optimize(problem).order == (2, 0, 1)


@pytest.mark.parametrize("strategy", ["exhaustive", "dp"])
def test_a_hopeless_size_is_refused_with_a_better_choice(strategy):
    with pytest.raises(PlaceoptError, match=r"use auto.*columns"):
        optimize(random_case(0, 50, 200, rules=False).problem(), strategy)


def test_dp_lists_every_placement_in_order():
    for seed in range(8):
        case = random_case(seed, 2, 4)
        found = optimize(case.problem(), "dp", top=1000).alternatives
        assert [alternative.score for alternative in found] == pytest.approx(case.ranking)


def test_a_given_order_is_solved_exactly_at_any_size():
    n, k = 120, 70
    case = random_case(4, n, k, rules=False)
    case.precedes = list(pairwise(range(n, n + k)))
    # The plain way to merge two sequences: the best score so far, by how many of each are placed and which was last.
    best = {(1, 0, 0): case.first[0], (0, 1, n): case.first[n] + case.gap[0, 0]}
    for _ in range(n + k - 1):
        best, earlier = {}, best
        for (i, j, last), score in earlier.items():
            steps = [((i + 1, j, i), 0)] * (i < n) + ([((i, j + 1, n + j), case.gap[j, i])] if j < k else [])
            for state, bonus in steps:
                best[state] = max(best.get(state, -np.inf), score + case.adjacent[last, state[2]] + bonus)
    solution = optimize(case.problem())
    assert (solution.strategy, solution.status) == ("dp", "optimal")
    assert solution.score == pytest.approx(max(score + case.last[state[2]] for state, score in best.items()))


def test_local_nearly_always_reaches_the_optimum_under_rules():
    problems = [random_case(seed, seed % 12, 10).problem() for seed in range(40)]
    pairs = [(optimize(problem, "local").score, optimize(problem, "dp").score) for problem in problems]
    assert sum(found == pytest.approx(best) for found, best in pairs) >= 38


@pytest.mark.parametrize("whole", [False, True])
def test_polish_mends_an_order_and_harms_nothing(whole):
    case = random_case(5, 6, 5, rules=False)
    case.precedes = [(7, 6), (9, 7)]
    run = Run(case.problem(whole), "test")
    rng = np.random.default_rng(0)
    start = Placements(rng.random((20, 5)).argsort(axis=1), np.sort(rng.integers(7, size=(20, 5))))
    (before, broken), (after, still_broken) = run.evaluate(start), run.evaluate(local.polish(run, start))
    assert broken.any()
    assert not still_broken.any()
    assert (after >= before - 1e-9)[broken == 0].all()
    assert after.mean() > before.mean()


def test_auto_gives_alternatives_to_a_large_problem():
    case = random_case(2, 40, 25, rules=False)
    solution = optimize(case.problem(), top=5)
    assert (solution.strategy, solution.status) == ("columns", "optimal")
    assert len({alternative.order for alternative in solution.alternatives}) == 5
    assert all(case.valid(alternative.order) for alternative in solution.alternatives)


def test_auto_gives_an_answer_and_a_bound_with_no_time_at_all():
    problem = random_case(2, 40, 25, rules=False).problem()
    hurried = optimize(problem, time_limit=0)
    assert (hurried.status, hurried.stop_reason) == ("feasible", "time_limit")
    assert hurried.score <= optimize(problem).score <= hurried.bound


def test_auto_proves_one_long_chain():
    cost = np.random.default_rng(0).uniform(1, 2, (40, 40))
    path = np.random.default_rng(1).permutation(40)
    cost[path[:-1], path[1:]] = 0.99
    solution = optimize(Problem.from_matrix(-cost, 0))
    assert (solution.order, solution.status) == (tuple(path), "optimal")


def test_auto_searches_a_whole_sequence_fitness_too_large_to_enumerate():
    target = np.array([0, 8, 1, 2, 11, 9, 3, 4, 13, 5, 6, 10, 7, 12])
    solution = optimize(Problem.from_function(lambda o: -abs(o.argsort() - target.argsort()).sum(axis=1), 8, 6))
    assert (solution.order, solution.status, solution.bound) == (tuple(target), "feasible", None)
