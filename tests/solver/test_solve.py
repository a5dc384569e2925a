import json
import logging
import os
import pickle
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, permutations

import numpy as np
import pytest

import placeopt
from placeopt import Apart, Before, Gaps, LinkEvaluator, Opposite, PlaceoptError, ScriptEvaluator, Solver

TEXTS = ["open door", "close door", "light on", "light off", "cat purrs", "dog barks", "rain falls"]
OPPOSED = [{"open door", "close door"}, {"light on", "light off"}]


def link(a, b):
    return random.Random(f"{a}/{b}").uniform(-1, 1)


class NoRain(LinkEvaluator):
    threshold = 0.5

    def fits(self, script, events):
        return np.array([0.1 if "rain" in event else 0.9 for event in events])


def brute_force(script, events, rules, keep_order, opposites):
    """The best mean link of every distinct blended script that keeps the rules."""
    n, texts = len(script), script + events
    kept = [i for i in range(n, len(texts)) if not script or "rain" not in texts[i]]
    before = {(r.first, r.second) for r in rules if isinstance(r, Before)}
    before |= set(pairwise(range(n, len(texts)))) if keep_order else set()
    for via in range(len(texts)):
        before |= {(a, d) for a, b in before for c, d in before if b == c == via}
    found = {}
    for order in permutations([*range(n), *kept]):
        at = {event: i for i, event in enumerate(order)}
        touching = [{a, b} for a, b in pairwise(order)]
        watched = [p for p in touching if opposites == "strict" or (opposites == "new" and max(p) >= n)]
        if (
            [e for e in order if e < n] == list(range(n))
            and all(at[a] < at[b] for a, b in before if a in at and b in at)
            and not any({texts[e] for e in pair} in OPPOSED for pair in watched)
            and not any({r.first, r.second} in touching for r in rules if isinstance(r, Apart))
            and all(
                sum(e < n for e in order[: at[r.event]]) in r.gaps
                for r in rules
                if isinstance(r, Gaps) and r.event in at
            )
        ):
            blended = tuple(texts[e] for e in order)
            found[blended] = sum(link(*pair) for pair in pairwise(blended)) / max(len(order) - 1, 1)
    return found


@pytest.mark.parametrize("seed", range(150))
def test_the_front_door_agrees_with_brute_force(seed):
    rng = random.Random(seed)
    script, events = rng.choices(TEXTS, k=rng.randint(0, 3)), rng.choices(TEXTS, k=rng.randint(0, 3))
    n, size = len(script), len(script) + len(events)
    rules = [rng.choice((Before, Apart))(*rng.sample(range(size), 2)) for _ in range(rng.randint(0, 2) * (size > 1))]
    rules += [Gaps(rng.randrange(n, size), rng.sample(range(n + 1), 1))] if events and rng.random() < 0.3 else []
    options = {"rules": rules, "keep_order": rng.random() < 0.3, "opposites": rng.choice(("new", "strict", "off"))}
    result = Solver(NoRain(link)).solve(script, events, top=3, **options)
    truth = brute_force(script, events, **options)
    assert [r.text for r in result.rejected] == [e for e in events if script and "rain" in e]
    if not truth:
        assert (result.status, result.script, result.positions, result.score) == ("infeasible", None, None, None)
        assert result.conflict
        return
    assert result.status == "optimal"
    assert result.score == pytest.approx(max(truth.values())) == pytest.approx(truth[tuple(result.script)])
    assert all(result.script[p] == e for p, e in zip(result.positions, events, strict=True) if p is not None)
    assert all(truth[tuple(a.script)] == pytest.approx(a.score) for a in result.alternatives)
    assert len({tuple(a.script) for a in result.alternatives}) == len(result.alternatives)
    if not rules and not set(script) & set(events):
        assert [a.score for a in result.alternatives] == pytest.approx(sorted(truth.values())[::-1][:3])


def test_a_conflict_is_told_in_the_events_own_words():
    result = placeopt.solve(["light on"], ["light off"], evaluator="overlap")
    assert result.conflict == ['"light off" may not be next to "light on" (opposites)']


def test_opposites_already_side_by_side_are_listed_and_split_only_when_strict():
    solver, script = Solver(LinkEvaluator(lambda a, b: b == "open door")), ["open door", "close door"]
    relaxed = solver.solve(script, ["cat purrs"])
    assert (relaxed.script, relaxed.adjacent_opposites) == (["cat purrs", *script], [(1, 2)])
    assert solver.solve(script, ["cat purrs"], opposites="strict").positions == [1]


def test_rules_name_events_by_text_and_take_their_json_form():
    solver = Solver("overlap")
    rules = [{"before": ["C", "a"]}, {"gaps": ["d", [2]]}]
    assert solver.solve(["a", "b"], ["c", "d"], rules=rules).script == ["c", "a", "b", "d"]
    assert solver.solve(["he zigs"], ["he zags"], rules=[Opposite("zig", "zag")]).status == "infeasible"


def test_a_whole_script_function_is_an_evaluator():
    inversions = ScriptEvaluator(lambda script: -sum(a > b for a, b in pairwise(script)))
    assert placeopt.solve(["b", "d"], ["e", "a", "c"], evaluator=inversions).script == list("abcde")


def test_greedy_takes_the_best_fitting_event_first_when_asked():
    class Fitting(LinkEvaluator):
        def fits(self, script, events):
            return np.array([{"x": 1.0, "y": 2.0}[event] for event in events])

    solver = Solver(Fitting(lambda a, b: {"ax": 3, "ay": 2, "xb": 3, "yb": 2, "xa": 1, "by": 1}.get(a + b, -9)))
    assert solver.solve(["a", "b"], ["x", "y"], "greedy").script == ["a", "x", "b", "y"]
    assert solver.solve(["a", "b"], ["x", "y"], "greedy", params={"order": "fit"}).script == ["x", "a", "y", "b"]


@pytest.mark.parametrize(
    ("script", "events", "options", "message"),
    [
        ("wake up", ["a"], {}, "not one string"),
        (["a"], "b", {}, "not one string"),
        (None, [], {}, "not NoneType"),
        (["a", 3], [], {}, "event 2 must be a string"),
        (["a", " "], [], {}, "blank"),
        (["a" * 2001], [], {}, "limit is 2,000"),
        (["a"] * 10_001, [], {}, "more than 10,000"),
        (["a"], ["b"] * 1001, {}, "more than 1,000"),
        (["a"], ["b"], {"strategy": "gready"}, "Did you mean 'greedy'"),
        (["a"], ["b"], {"evaluator": "glov"}, "Did you mean 'glove'"),
        (["a"], ["b"], {"evaluator": 3}, "an evaluator is"),
        (["a"], ["b"], {"vectors": "v.txt"}, "glove and sif"),
        (["a"], ["b"], {"keep_ordre": True}, "Did you mean 'keep_order'"),
        (["a"], ["b"], {"filtering": "false"}, "True or False"),
        (["a"], ["b"], {"opposites": "on"}, "opposites must be"),
        (["a"], ["b"], {"threshold": float("nan")}, "finite"),
        (["a"], ["b"], {"top": 0}, "top"),
        (["a"], ["b"], {"time_limit": "soon"}, "time_limit"),
        (["a"], ["b"], {"rules": ["a before b"]}, "is not a rule"),
        (["apple"], ["b"], {"rules": [Before("aple", "b")]}, "Did you mean 'apple'"),
        (["a", "a"], ["b"], {"rules": [Before("a", "b")]}, r"one of \[0, 1\]"),
        (["a"], ["b"], {"rules": [Gaps("b", [2])]}, "from 0 to 1"),
        (["a"], ["b"], {"rules": [Gaps("a", [0])]}, "only a new event"),
        (["a"], ["b"], {"evaluator": LinkEvaluator(lambda a, b: float("nan"))}, "finite"),
    ],
)
def test_bad_input_gets_a_clear_error(script, events, options, message):
    with pytest.raises(PlaceoptError, match=message):
        placeopt.solve(script, events, **options)


def test_a_result_is_plain_json_and_can_be_pickled(solver):
    result = solver.solve(["wake up", "go to work"], ["get dressed", "pilot lands plane"], top=2, explain=True)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["script"] == result.script
    assert pickle.loads(pickle.dumps(result)) == result


def test_eight_threads_answer_as_one_does_and_leave_the_host_alone(solver, paper, tmp_path, monkeypatch):
    def host():
        randoms = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
        return (
            randoms,
            list(logging.root.handlers),
            signal.getsignal(signal.SIGINT),
            dict(os.environ),
            [*tmp_path.iterdir()],
        )

    def solve(job):
        events, strategy = job
        result = solver.solve(events[::3] + events[-1:], events[1:9:3], strategy, filtering=False)
        return result.script, result.score, result.confidence

    monkeypatch.chdir(tmp_path)
    jobs, found = [(events, strategy) for events in paper.values() for strategy in placeopt.STRATEGIES], host()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(solve, jobs)) == list(map(solve, jobs))
    assert host() == found


def test_importing_loads_no_heavy_library_and_a_small_solve_only_the_model(tmp_path):
    program = """
import os, sys, placeopt
heavy = {"deap", "pyswarms", "ortools", "gensim", "numba", "onnxruntime", "tokenizers", "torch", "scipy", "matplotlib"}
assert not heavy & set(sys.modules)
class Spy:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.meta_path.insert(0, Spy())
placeopt.solve(list("abcdefghijkl"), list("mnopqr"), filtering=False)
print(sorted(heavy & set(sys.modules)), os.environ.get("ORT_DISABLE_TELEMETRY"))
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True, env=environment)
    assert printed == "1\n['onnxruntime', 'tokenizers'] None\n"
