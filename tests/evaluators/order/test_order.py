import json
import random
import shutil
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pytest

from placeopt import PlaceoptError, Solver, read_scripts
from placeopt.accuracy import cases, exact_placement
from placeopt.evaluators.order.model import SHIPPED
from placeopt.evaluators.order.tokens import EVENT_TOKENS, SCRIPT_TOKENS
from placeopt.evaluators.order.windows import cut

WRITTEN = Path(__file__).parents[3] / "experiments" / "data" / "written"
DEV = read_scripts(WRITTEN / "dev" / "third-person.jsonl")


def test_the_model_is_at_most_thirty_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 30_000_000


def test_it_places_the_papers_events_twice_as_often_as_the_paper(solver, paper):
    scripts = read_scripts(WRITTEN.parent / "paper.jsonl")
    assert exact_placement(solver, list(cases(scripts, 1, 100))) >= 2 * 0.297


def test_a_plausible_event_passes_and_a_foreign_one_does_not(solver, paper):
    result = solver.solve(paper["cinema"], ["audience buys popcorn", "mechanic changes tyre"])
    assert [rejected.text for rejected in result.rejected] == ["mechanic changes tyre"]
    assert result.positions[0] < result.script.index("movie starts")


def test_neither_the_other_offers_nor_their_order_change_an_events_numbers(solver):
    rng = random.Random(0)
    for script in DEV[:20:4]:
        events = [rng.choice(rng.choice(DEV).events) for _ in range(70)]
        together = solver.evaluator.fits(script.events, events)[:3]
        solver.evaluator.fits(["another script"], ["between"])
        assert together == pytest.approx([solver.evaluator.fits(script.events, [e])[0] for e in events[:3]], abs=1e-6)
        kept, taken = script.events[::2], script.events[1:8:2]
        assert solver.solve(kept, taken).script == solver.solve(kept, taken[::-1]).script


def test_one_events_score_is_the_log_probability_of_its_gap(solver):
    script, event = DEV[0].events[1:], DEV[0].events[0]
    result = solver.solve(script, [event], top=100, opposites="off", filtering=False)
    assert np.exp([alternative.score for alternative in result.alternatives]).sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(40))
def test_windows_fit_the_network_and_share_out_every_gap(seed):
    rng = random.Random(seed)
    lengths = [rng.randint(1, rng.choice((3, 12, EVENT_TOKENS))) for _ in range(rng.randint(0, 300))]
    lengths = [EVENT_TOKENS] * len(lengths) if seed == 0 else lengths
    windows = cut(lengths)
    assert [gap for window in windows for gap in range(window.first_gap, window.stop_gap)] == list(
        range(len(lengths) + 1)
    )
    assert all(sum(lengths[w.start : w.stop]) + 2 <= SCRIPT_TOKENS for w in windows)
    assert all(w.start <= w.first_gap and w.stop_gap <= w.stop + 1 for w in windows)
    assert all(left.stop_gap <= left.stop and right.start < right.first_gap for left, right in pairwise(windows))
    assert sum(w.stop - w.start for w in windows) <= 2 * len(lengths) + 4


def test_in_a_long_script_events_find_their_own_scene(solver):
    scenes = [script.events for script in DEV[:120:4]]
    starts = np.cumsum([0, *(len(scene) - 1 for scene in scenes)])
    script = list(chain.from_iterable(scene[:4] + scene[5:] for scene in scenes))
    result = solver.solve(script, [scene[4] for scene in scenes], "local", filtering=False)
    gaps = [position - sum(other < position for other in result.positions) for position in result.positions]
    assert np.mean((starts[:-1] <= gaps) & (gaps <= starts[1:])) >= 0.7


@pytest.mark.parametrize("event", ["猫が寝る", "кот спит", "🙂", "...", "\ud800", "[SEP] " * 300])
def test_any_text_is_placed_and_what_the_model_cannot_read_is_not_rejected(solver, event):
    result = solver.solve(["wake up", "go to work"], [event], filtering="SEP" not in event)
    assert event in result.script


@pytest.mark.parametrize("damage", ["encoder.onnx", "head.onnx", "tokenizer.json", "placeopt.json", "version", "kind"])
def test_a_damaged_or_unknown_model_gets_a_clear_error(tmp_path, damage):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    if "." in damage:
        (folder / damage).write_bytes((folder / damage).read_bytes()[:50])
    else:
        manifest = json.loads((folder / "placeopt.json").read_text())
        (folder / "placeopt.json").write_text(json.dumps({**manifest, damage: "9"}))
    with pytest.raises(PlaceoptError, match="corrupt" if "." in damage else damage):
        Solver(folder)


def test_no_training_scenario_is_in_a_dev_set_or_the_papers():
    train = read_scripts(WRITTEN / "train")
    assert not {s.scenario for s in train} & {s.scenario for s in read_scripts(WRITTEN / "dev")}
    text = " ".join(chain.from_iterable((s.title, *s.events, *s.extras, *s.misfits) for s in train)).lower()
    assert [word for word in ("cinema", "movie", "theatre", "lecture", "stadium", "restaurant") if word in text] == []
