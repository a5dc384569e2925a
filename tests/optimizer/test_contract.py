"""What every strategy in the registry promises, against brute force."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from placeopt.optimizer import STRATEGIES, PlaceoptError, optimize
from placeopt.optimizer.strategies import REGISTRY
from tests.optimizer.cases import random_case, small_cases


@pytest.fixture(params=[name for name in STRATEGIES if find_spec(f"placeopt.optimizer.strategies.{name}")])
def strategy(request):
    return request.param


def assert_honest(case, solution, strategy, top=1):
    traits, truth = REGISTRY[strategy], case.ranking
    found = solution.alternatives
    assert len({alternative.order for alternative in found}) == len(found) <= top
    assert all(case.valid(alternative.order) for alternative in found)
    scores = [alternative.score for alternative in found]
    assert scores == pytest.approx([case.score(alternative.order) for alternative in found])
    assert scores == sorted(scores, reverse=True)
    assert (solution.order, solution.score) == ((found[0].order, scores[0]) if found else (None, None))
    assert solution.status in (("optimal", "feasible") if found else ("infeasible", "unknown"))
    assert bool(solution.conflict) == (solution.status == "infeasible")
    if traits.exact:
        assert solution.status == ("optimal" if truth else "infeasible")
    if traits.ranked:
        assert scores == pytest.approx(truth[:top])
    if solution.status == "optimal":
        assert solution.bound == solution.score == pytest.approx(truth[0])
    if solution.status == "infeasible":
        assert not truth
    if solution.bound is not None and truth:
        assert solution.bound >= truth[0] - 1e-9


def test_small_problems_match_brute_force(strategy):
    for number, case in enumerate(small_cases()):
        top = 1 + number % 2 * 4
        solution = optimize(case.problem(), strategy, top=top, seed=number)
        assert_honest(case, solution, strategy, top)
        assert solution.order is not None or case.problem().rules


def test_a_whole_sequence_fitness_is_solved_or_refused(strategy):
    if not REGISTRY[strategy].whole_sequence:
        with pytest.raises(PlaceoptError, match="additive"):
            optimize(random_case(0, 3, 2).problem(whole=True), strategy)
        return
    for case in small_cases()[::5]:
        assert_honest(case, optimize(case.problem(whole=True), strategy, top=3), strategy, 3)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9), (1, -1e9), (0, 0)])
def test_scale_and_offset_do_not_matter(strategy, scale, offset):
    for seed in range(3):
        case = random_case(seed, 3, 3, rules=False)
        moved = replace(
            case,
            adjacent=case.adjacent * scale + offset,
            first=case.first * scale,
            last=case.last * scale,
            gap=case.gap * scale - offset,
        )
        solution = optimize(moved.problem(), strategy)
        assert case.valid(solution.order)
        if scale and (REGISTRY[strategy].exact or solution.status == "optimal"):
            assert case.score(solution.order) == pytest.approx(case.ranking[0], abs=1e-4)


def test_the_same_seed_gives_the_same_answer(strategy):
    problem = random_case(3, 5, 5, rules=False).problem()
    first, second = (replace(optimize(problem, strategy, seed=7, top=3), runtime=0) for _ in range(2))
    assert first == second


def test_a_warm_start_is_never_lost(strategy):
    case = random_case(1, 4, 4, rules=False)
    best = max(case.orders, key=case.score)
    for time_limit in (None, 0):
        assert optimize(case.problem(), strategy, time_limit, warm_start=best).score == pytest.approx(case.score(best))


def test_a_warm_start_that_breaks_a_rule_is_not_returned(strategy):
    case = random_case(1, 3, 3, rules=False)
    best = max(case.orders, key=case.score)
    new = [event for event in best if event >= case.n]
    case.precedes = [(new[2], new[0])]
    assert_honest(case, optimize(case.problem(), strategy, warm_start=best), strategy)


def test_progress_never_gets_worse(strategy):
    seen = []
    solution = optimize(random_case(2, 5, 4, rules=False).problem(), strategy, progress=seen.append)
    scores = [progress.score for progress in seen if progress.score is not None]
    assert scores == sorted(scores)
    assert scores[-1] == pytest.approx(solution.score)
    assert solution.evaluations >= seen[-1].evaluations > 0


def test_ctrl_c_returns_the_best_so_far(strategy):
    def interrupt(progress):
        if progress.score is not None:
            raise KeyboardInterrupt

    case = random_case(2, 5, 4, rules=False)
    solution = optimize(case.problem(), strategy, progress=interrupt)
    assert solution.stop_reason == "interrupted"
    assert case.valid(solution.order)


def test_the_global_random_state_is_left_alone(strategy):
    before = np.random.get_state()[1].tolist(), np.random.get_state()[2]  # noqa: NPY002
    optimize(random_case(2, 5, 4, rules=False).problem(), strategy)
    assert (np.random.get_state()[1].tolist(), np.random.get_state()[2]) == before  # noqa: NPY002


def test_an_unknown_parameter_is_refused(strategy):
    with pytest.raises(PlaceoptError, match="no parameter 'colour'"):
        optimize(random_case(0, 2, 2).problem(), strategy, params={"colour": "red"})
