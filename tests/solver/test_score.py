import pytest

from placeopt import LinkEvaluator, ScriptEvaluator, Solver

TEA = [
    "fill the kettle",
    "boil the water",
    "pour the water into the cup",
    "let the tea steep",
    "drink the tea",
    "wash the cup",
]


def test_the_papers_coherence_is_equation_one_whichever_events_were_new():
    solver = Solver("overlap")
    report = solver.score(["a b", "b c", "c d e"])
    assert [link.score for link in report.links] == pytest.approx([2 / 4, 2 / 5])
    assert report.coherence == pytest.approx(0.45) == solver.solve(["a b", "c d e"], ["b c"]).score


@pytest.mark.parametrize("evaluator", ["order", "overlap", "nnsm"])
def test_a_single_event_has_coherence_zero(evaluator):
    assert Solver(evaluator).score(["wake up"]).coherence == Solver(evaluator).score([]).coherence == 0


def test_a_misfit_and_a_misplaced_event_are_named_and_cost_coherence(solver):
    good, intruded, moved = map(solver.score, (TEA, [*TEA[:3], "land the plane", *TEA[3:]], [TEA[4], *TEA[:4], TEA[5]]))
    assert good.misfits == good.moves == []
    assert [(misfit.text, misfit.index) for misfit in intruded.misfits] == [("land the plane", 3)]
    assert (moved.moves[0].text, moved.moves[0].gap) == ("drink the tea", 5)
    assert good.coherence > max(intruded.coherence, moved.coherence) > solver.score(TEA[::-1]).coherence


@pytest.mark.parametrize("size", [8, 30, 200])
def test_the_one_stray_event_is_found_in_a_script_of_any_length(size):
    script = [str(number) for number in range(size)]
    script.insert(size - 5, script.pop(size - 2))
    report = Solver(LinkEvaluator(lambda a, b: int(b) - int(a) == 1)).score(script)
    assert (report.moves[0].text, script[report.moves[0].gap]) == (str(size - 2), str(size - 1))
    assert report.coherence == pytest.approx((size - 4) / (size - 1))


def test_adjacent_opposites_are_listed_and_no_move_makes_more():
    report = Solver("overlap").score(["light on", "light off", "man opens door", "cat purrs", "man closes door"])
    assert report.adjacent_opposites == [(0, 1)]
    assert report.moves == []


def test_a_whole_sequence_fitness_is_scored_per_event():
    assert Solver(ScriptEvaluator(lambda script: 2.0 * len(script))).score(["a", "b", "c"]).coherence == 2
