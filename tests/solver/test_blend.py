from itertools import combinations

import numpy as np
import pytest

from placeopt import Gaps, PlaceoptError
from placeopt.blending import best_matching, rename


def verdicts(blend):
    return {outcome.text: outcome.verdict for outcome in blend.outcomes}


def test_renaming_takes_whole_words_all_at_once():
    events = ["Lecture starts", "audience asks lecturer", "cat bites dog", "open the  lecture hall", "a\\1 b"]
    mapping = {"lecture": "movie", "cat": "dog", "dog": "cat", "lecture hall": "cinema", "b": "\\1"}
    assert rename(events, mapping) == [
        "Movie starts",
        "audience asks lecturer",
        "dog bites cat",
        "open the  cinema",
        "a\\1 \\1",
    ]
    with pytest.raises(PlaceoptError, match="words to words"):
        rename(events, {"": "x"})


@pytest.mark.parametrize("seed", range(30))
def test_the_matching_is_the_heaviest_that_keeps_both_orders(seed):
    rng = np.random.default_rng(seed)
    weights = rng.random((4, 5)) * (rng.random((4, 5)) < 0.4)
    best = max(
        weights[r, c].sum() for m in range(1, 5) for r in combinations(range(4), m) for c in combinations(range(5), m)
    )
    pairs = sorted(best_matching(weights).items())
    assert sum(weights[pair] for pair in pairs) == pytest.approx(best)
    assert [column for _, column in pairs] == sorted({column for _, column in pairs})


def test_the_lecture_blends_into_the_cinema_without_the_papers_bad_transfer(solver, paper):
    blend = solver.blend(paper["cinema"], paper["lecture"], {"lecture": "movie"})
    assert "audience listens to movie" not in blend.script
    assert [event for event in blend.script if event in paper["cinema"]] == paper["cinema"]
    assert [outcome.original for outcome in blend.outcomes] == paper["lecture"]
    lights = [outcome for outcome in blend.outcomes if outcome.text.startswith("light")]
    assert [(outcome.verdict, outcome.anchor) for outcome in lights] == [("shared", False)] * 2


def test_paraphrases_are_passed_over_but_opposites_never(solver):
    target = ["guest enters hotel", "guest pays bill", "clerk opens safe", "guest goes to room"]
    blend = solver.blend(target, ["guest walks into hotel", "The guest paid the bill.", "clerk closes safe"])
    assert [outcome.same_as for outcome in blend.outcomes] == [0, 1, None]


def test_shared_events_anchor_the_others_and_the_bases_order_holds(solver):
    target = ["man wakes up", "man eats breakfast", "man drives to work"]
    base = ["man eats breakfast", "man goes to bed", "alarm rings", "man drives to work"]
    assert solver.blend(target, base, filtering=False).script == [*target[:2], *base[1:]]


def test_an_event_without_a_place_is_dropped_and_the_rest_are_kept(solver):
    target = ["man opens gate", "car drives through", "man waves"]
    base = ["man opens gate", "man closes gate", "car drives through", "dog barks"]
    blend = solver.blend(target, base, filtering=False, rules=[Gaps("dog barks", [3])])
    assert list(verdicts(blend).values()) == ["shared", "dropped", "shared", "placed"]
    assert "opposites" in blend.outcomes[1].reason
    assert blend.script == [*target, "dog barks"]


def test_an_empty_side_gives_the_other(solver):
    script = ["man wakes up", "man eats breakfast"]
    assert solver.blend([], script).script == solver.blend(script, []).script == script
