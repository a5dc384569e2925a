"""The model that comes with placeopt."""

import itertools
import subprocess
import sys

import numpy as np
import pytest

import placeopt
from placeopt.evaluators.nnsm.evaluator import Nnsm

SCRIPT = ["get a pot", "fill the pot with water", "boil the water", "drain the pasta", "eat the pasta"]
EVENTS = ["add pasta to the water", "turn on the stove"]


@pytest.fixture(scope="module")
def nnsm():
    return Nnsm()


@pytest.mark.parametrize("strategy", ["auto", "exhaustive", "greedy", "ga", "pso"])
def test_a_strategy_reports_the_fitness_of_its_order(nnsm, strategy):
    result = placeopt.solve(SCRIPT, EVENTS, evaluator="nnsm", strategy=strategy, filtering=False)
    fitness = nnsm.fitness(SCRIPT, EVENTS)
    orders = [order for order in itertools.permutations(range(7)) if [i for i in order if i < 5] == [0, 1, 2, 3, 4]]
    assert result.score == pytest.approx(fitness.score([[(SCRIPT + EVENTS).index(e) for e in result.script]])[0])
    assert strategy == "greedy" or result.score == pytest.approx(fitness.score(orders).max())


@pytest.mark.parametrize(("script", "events"), [([], EVENTS), (SCRIPT, []), (["?!"], ["東京"]), ([], [])])
def test_empty_and_unreadable_input_is_placed(script, events):
    assert sorted(placeopt.solve(script, events, evaluator="nnsm").script) == sorted(script + events)


def test_the_filter_judges_only_the_words_that_it_knows(nnsm):
    events = ["stir the pasta", "stir the qwzx", "qwzx the pasta", "qwzx the zzyq", "park the car in the garage"]
    fits = nnsm.fits(SCRIPT, events)
    assert (fits[:3] > nnsm.threshold).all()
    assert np.isnan(fits[3])
    assert fits[4] < fits[0]
    assert nnsm.fits(SCRIPT, events[1:2]) == fits[1]


def test_unknown_words_do_not_win_a_ranking(nnsm):
    ranked = nnsm.rank(SCRIPT, 3, ["qwzx the zzyq", "park the car", "add the pasta"])
    assert ranked[0][0] == "add the pasta"


def test_guesses_are_distinct_known_and_in_order(nnsm):
    texts, scores = zip(*nnsm.guess(SCRIPT, 3, 30), strict=True)
    assert len(set(texts)) == 30
    assert all(text.islower() for text in texts)
    assert list(scores) == sorted(scores, reverse=True)


def test_a_gap_outside_the_script_is_refused(nnsm):
    with pytest.raises(placeopt.PlaceoptError, match="from 0 to 5"):
        nnsm.guess(SCRIPT, 6)


def test_using_a_model_needs_only_numpy():
    code = (
        "import sys; from placeopt.evaluators.nnsm.evaluator import Nnsm; Nnsm().guess(['eat'], 0);"
        "assert not {'torch', 'gensim', 'scipy', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
