from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from placeopt.optimizer import Additive, Problem, Rule, optimize
from tests.optimizer.cases import random_case


def with_only(case, rules):
    allowed = np.ones((case.k, case.n + 1), dtype=bool)
    for rule in rules:
        if rule.kind == "allowed":
            allowed[rule.first - case.n] = case.allowed[rule.first - case.n]
    pairs = {kind: [rule[1:] for rule in rules if rule.kind == kind] for kind in ("forbidden", "precedes")}
    return replace(case, allowed=allowed, **pairs)


def test_a_conflict_cannot_hold_and_needs_each_of_its_rules():
    infeasible = [case for seed in range(400) if not (case := random_case(seed, seed % 4, 1 + seed % 3)).ranking]
    assert len(infeasible) > 40
    for case in infeasible:
        conflict = optimize(case.problem()).conflict
        assert not with_only(case, conflict).ranking
        assert all(with_only(case, fewer).ranking for fewer in combinations(conflict, len(conflict) - 1))


def test_a_cycle_is_found_among_thousands_of_rules():
    n, k = 500, 100
    noise = np.random.default_rng(0).integers(n + k, size=(5000, 2))
    cycle = [(510, 40), (30, 520), (520, 510), (45, 520)]
    solution = optimize(Problem(Additive.zero(n, k), forbidden=noise, precedes=cycle))
    assert set(solution.conflict) == {Rule("precedes", *pair) for pair in [(510, 40), (520, 510), (45, 520)]}


@pytest.mark.parametrize("whole", [False, True])
def test_a_conflict_that_takes_a_search_is_found_in_a_large_problem(whole):
    """Two events that may not be neighbours are confined to a gap that nothing else may enter."""
    n, k = 30, 20
    allowed = np.ones((k, n + 1), dtype=bool)
    allowed[:, 7] = False
    allowed[:2] = ~allowed[:2]
    rules = {"allowed": allowed, "forbidden": [(n, n + 1), (n + 1, n), (3, n + 5), (n + 6, n + 7)]}
    problem = (
        Problem.from_function(lambda o: o[:, 0], n, k, **rules) if whole else Problem(Additive.zero(n, k), **rules)
    )
    solution = optimize(problem)
    assert solution.status == "infeasible"
    assert {rule[1:] for rule in solution.conflict if rule.kind == "forbidden"} == {(n, n + 1), (n + 1, n)}
