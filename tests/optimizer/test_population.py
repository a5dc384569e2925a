"""`ga` and `pso`, and the keys that they share."""

from itertools import pairwise

import numpy as np
import pytest

from placeopt.optimizer import PlaceoptError, Problem, optimize
from placeopt.optimizer.keys import Keys, encode
from placeopt.optimizer.placements import Placements
from placeopt.optimizer.run import Run
from tests.optimizer.cases import random_case, small_cases


@pytest.fixture(params=["ga", "pso"])
def strategy(request):
    return request.param


def tightly_ruled(seed, n, k):
    """Rules of every kind, drawn around one order that keeps them."""
    rng, case = np.random.default_rng(seed), random_case(seed, n, k, rules=False)
    events, gaps = rng.permutation(k), np.sort(rng.integers(n + 1, size=k))
    order = Placements(events[None], gaps[None]).orders(n)[0].tolist()
    case.allowed = rng.random((k, n + 1)) < 0.2
    case.allowed[events, gaps] = True
    case.precedes = [*pairwise((events[::2] + n).tolist()), *pairwise((events[::3] + n).tolist())]
    case.forbidden = sorted(
        set(map(tuple, np.argwhere(rng.random((n + k, n + k)) < 0.1).tolist())) - {*pairwise(order)}
    )
    return case


def test_keys_stand_for_the_placement_that_they_encode():
    case = random_case(0, 3, 4, rules=False)
    decoded = Keys(Run(case.problem(), "ga")).decode(encode(Placements.from_orders(case.orders, 3, 4)))
    assert list(map(tuple, decoded.orders(3).tolist())) == case.orders


@pytest.mark.parametrize("whole", [False, True])
def test_mutation_reaches_every_placement(whole):
    case = random_case(0, 2, 3, rules=False)
    keys, seen = Keys(Run(case.problem(whole), "ga")), set()
    rows = np.full((200, 3), 0.5)
    for _ in range(30):
        placements = keys.decode(keys.mutate(encode(keys.decode(rows))))
        rows = encode(placements)
        seen.update(map(tuple, placements.orders(2).tolist()))
    assert seen == set(case.orders)


@pytest.mark.parametrize("seed", range(6))
def test_decoding_keeps_every_rule_on_gaps_and_order(seed):
    case = tightly_ruled(seed, 3 * seed, 12)
    case.forbidden = []
    keys = Keys(Run(case.problem(), "ga", seed=seed))
    rows = keys.random(20)
    for _ in range(10):
        placements = keys.decode(rows)
        assert all(map(case.valid, placements.orders(case.n).tolist()))
        assert np.array_equal(keys.decode(encode(placements)), placements)
        rows = keys.mutate(encode(placements))


def test_small_problems_get_their_optimum(strategy):
    cases = [case for case in small_cases() if case.ranking]
    scores = [optimize(case.problem(), strategy).score for case in cases]
    assert scores == pytest.approx([case.ranking[0] for case in cases])


@pytest.mark.parametrize("polish", [False, True])
def test_ten_events_nearly_always_get_their_optimum(strategy, polish):
    problems = [random_case(seed, 20, 10, rules=False).problem() for seed in range(5)]
    scores = [optimize(problem, strategy, params={"polish": polish}).score for problem in problems]
    assert np.isclose(scores, [optimize(problem, "dp").score for problem in problems]).sum() >= 4


def test_tight_rules_are_met(strategy):
    case = tightly_ruled(0, 60, 40)
    assert case.valid(optimize(case.problem(), strategy, params={"generations": 100}).order)


def test_no_order_is_scored_twice(strategy):
    case, seen = random_case(0, 6, 4, rules=False), []

    def fitness(orders):
        seen.extend(map(tuple, orders.tolist()))
        return list(map(case.score, orders.tolist()))

    solution = optimize(Problem.from_function(fitness, 6, 4), strategy)
    assert solution.evaluations == len(seen) == len(set(seen))
    assert solution.score == pytest.approx(case.ranking[0])


def test_population_and_generations_set_the_work(strategy):
    problem = random_case(0, 30, 10, rules=False).problem()
    assert optimize(problem, strategy, params={"population": "7", "generations": "9"}).evaluations == 63


@pytest.mark.parametrize("whole", [False, True])
def test_polish_improves_a_generation(strategy, whole):
    problem = random_case(0, 12, 8, rules=False).problem(whole)
    plain, polished = (optimize(problem, strategy, params={"generations": 1, "polish": on}) for on in (False, True))
    assert polished.score > plain.score


def test_a_warm_start_is_improved_on(strategy):
    problem = random_case(0, 40, 30, rules=False).problem()
    start = optimize(problem, "greedy")
    assert optimize(problem, strategy, params={"generations": 10}).score < start.score
    assert optimize(problem, strategy, params={"generations": 10}, warm_start=start.order).score > start.score


@pytest.mark.parametrize(("n", "k"), [(0, 1), (3, 1), (0, 2)])
def test_one_gene_or_one_gap_is_enough_for_the_smallest_population(strategy, n, k):
    case = random_case(0, n, k, rules=False)
    solution = optimize(case.problem(), strategy, params={"population": 2, "stall": 50})
    assert solution.score == pytest.approx(case.ranking[0])


def test_a_dead_end_is_unknown(strategy):
    case = random_case(0, 0, 3, rules=False)
    case.forbidden = [(1, 2), (2, 1), (1, 0), (2, 0)]
    assert not case.ranking
    assert optimize(case.problem(), strategy).status == "unknown"


def test_a_population_of_one_is_refused(strategy):
    with pytest.raises(PlaceoptError, match="population must be a whole number, at least 2"):
        optimize(random_case(0, 2, 2).problem(), strategy, params={"population": 1})
