"""The problem types: what they score, what they check and what they refuse."""

import numpy as np
import pytest

from placeopt.optimizer import Additive, PlaceoptError, Problem, Rule, optimize, relocation_scores
from placeopt.optimizer.costs import Costs
from placeopt.optimizer.placements import Placements
from tests.optimizer.cases import random_case, small_cases

SQUARE = np.zeros((4, 4))


def test_every_way_to_score_and_check_agrees_with_brute_force():
    for case in small_cases():
        problem, orders = case.problem(), np.array(case.orders, dtype=int)
        placements = Placements.from_orders(orders, case.n, case.k)
        scores, valid = np.array([*map(case.score, case.orders)]), np.array([*map(case.valid, case.orders)])
        assert (placements.orders(case.n) == orders).all()
        assert np.allclose(problem.fitness.score(orders), scores)
        assert np.allclose(problem.fitness.totals(placements), scores)
        assert ((problem.tables.broken(placements) == 0) == valid).all()
        assert [not problem.broken_rules(order) for order in case.orders] == valid.tolist()
        if case.k and valid.any():
            costs = Costs(problem)
            assert min(block.min() for block in costs.arrays) >= 0
            assert np.allclose(costs.ceiling - costs.exact_totals(placements.take(valid)), scores[valid])
            assert costs.exact_totals(placements.take(valid)).max() <= costs.most() + 1e-9


@pytest.mark.parametrize("whole", [False, True])
def test_relocation_scores_match_brute_force(whole):
    for number, case in enumerate(small_cases()):
        valid = [order for order in case.orders if case.valid(order)]
        order = (valid if valid and number % 3 else case.orders)[-1]
        expected = np.full((case.k, case.n + 1), -np.inf)
        for event in range(case.k):
            rest = [other for other in order if other != case.n + event]
            for moved in ((*rest[:at], case.n + event, *rest[at:]) for at in range(len(order))):
                cell = event, dict(case.gaps(moved))[event]
                expected[cell] = max(expected[cell], case.score(moved) if case.valid(moved) else -np.inf)
        assert np.allclose(relocation_scores(case.problem(whole), order), expected)


def test_a_huge_link_that_is_not_used_costs_no_precision():
    adjacent = np.full((3, 3), 0.1)
    adjacent[0, 1] = -1e30
    assert optimize(Problem.from_matrix(adjacent, 2)).score == 0.2


def test_later_changes_to_the_input_do_not_reach_the_problem():
    adjacent = np.ones((3, 3))
    problem = Problem.from_matrix(adjacent, 1)
    adjacent[:] = np.nan
    assert optimize(problem).score == 2


def test_an_infinite_diagonal_is_ignored():
    assert optimize(Problem.from_matrix(np.where(np.eye(3), -np.inf, 1), 1)).score == 2


def test_rules_may_come_in_any_collection():
    problem = Problem.from_matrix(SQUARE, 2, forbidden={(0, 1)}, precedes=zip([3], [2], strict=True))
    assert problem.rules == [Rule("forbidden", 0, 1), Rule("precedes", 3, 2)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"adjacent": np.zeros((4, 3))}, r"adjacent must have shape \(4, 4\)"),
        ({"adjacent": [[0, 1], [2]]}, "rows are of one length"),
        ({"adjacent": [["a"]]}, "real numbers"),
        ({"adjacent": SQUARE * 1j}, "real numbers"),
        ({"adjacent": np.where(np.eye(4, k=1), np.nan, 0)}, r"holds nan at \[0, 1\]"),
        ({"adjacent": np.where(np.eye(4, k=1), -np.inf, 0)}, "use a rule"),
        ({"adjacent": SQUARE + 1e308}, "at most 1e"),
        ({"n": 5}, "only 4 rows"),
        ({"n": -1}, "at least 0"),
        ({"n": 1.5}, "whole number"),
        ({"first": [0, 0]}, "first must have shape"),
        ({"gap": np.zeros((3, 2))}, r"gap must have shape \(2, 3\)"),
        ({"allowed": np.ones((2, 2))}, "allowed must have shape"),
        ({"allowed": [[0, 1, 2]] * 2}, "True or False"),
        ({"forbidden": [(0, 4)]}, "names event 4"),
        ({"forbidden": [(-1, 2)]}, "names event -1"),
        ({"forbidden": (0, 1)}, "forbidden must have shape"),
        ({"precedes": [(0.5, 1)]}, "names event 0.5"),
        ({"precedes": None}, "precedes must"),
    ],
)
def test_bad_numbers_are_refused(arguments, message):
    with pytest.raises(PlaceoptError, match=message):
        Problem.from_matrix(**{"adjacent": SQUARE, "n": 2} | arguments)


@pytest.mark.parametrize(("n", "k"), [(100_001, 1), (5, 1001), (50_000, 500)])
def test_sizes_past_the_limits_are_refused(n, k):
    with pytest.raises(PlaceoptError, match="too many"):
        Problem.from_function(len, n, k)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda orders: 1.0, "must have shape"),
        (lambda orders: np.zeros((len(orders), 1)), "must have shape"),
        (lambda orders: None, "real numbers"),
        (lambda orders: np.full(len(orders), np.nan), "holds nan"),
    ],
)
def test_a_bad_answer_from_a_fitness_function_is_refused(function, message):
    with pytest.raises(PlaceoptError, match=f"fitness function.*{message}"):
        optimize(Problem.from_function(function, 2, 2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"strategy": "colums"}, "Did you mean 'columns'"),
        ({"time_limit": -1}, "time_limit"),
        ({"time_limit": float("nan")}, "time_limit"),
        ({"seed": "one"}, "seed"),
        ({"top": 0}, "top"),
        ({"top": 10**6}, "at most"),
        ({"params": ["limit"]}, "map names"),
        ({"progress": True}, "progress"),
        ({"warm_start": [0, 1, 2]}, "warm_start must have shape"),
        ({"warm_start": [1, 0, 2, 3]}, "in order"),
        ({"warm_start": [0, 1, 2, 2]}, "once"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    with pytest.raises(PlaceoptError, match=message):
        optimize(random_case(0, 2, 2).problem(), **arguments)


def test_blocks_must_fit_together():
    with pytest.raises(PlaceoptError, match=r"leave must have shape \(1, 2\)"):
        Additive([0, 0], [[0, 0]], [[0]], [[0]], [[0, 0]])
