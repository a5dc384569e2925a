import itertools
import json

import numpy as np
import pytest

from placeopt import PlaceoptError
from placeopt.evaluators.nnsm import fitness, folder
from placeopt.evaluators.nnsm.fitness import OrderScores


def every_event(model, window):
    events = np.array(list(itertools.product(*map(range, model.vocabulary.sizes))))
    windows = window[None].repeat(len(events), axis=0)
    windows[:, 3] = events
    return events, model.log_probabilities(windows)


def by_the_equations(model, window):
    """The paper's formulas, one vector at a time."""
    w, kinds = model.weights, model.vocabulary.kinds
    neighbours, event = np.delete(window, 3, axis=0), window[3]
    context = w["b"].astype(float)
    for place, words in enumerate(neighbours):
        layer = sum(w[kind][word] @ w["R" if kind == "verbs" else "T"] for kind, word in zip(kinds, words, strict=True))
        context += np.tanh(layer) @ (w["A"][5 * place : 5 * place + 5] if model.params.ordered else w["A"])
    total = 0
    for part, (kind, given) in enumerate(zip(kinds, [(), (0,), (0, 1), (0, 2)], strict=False)):
        layer = context @ w[f"context{part}"] + sum(w[kinds[i]][event[i]] @ w[f"in{i}_{part}"] for i in given)
        logits = w[kind] @ (np.tanh(layer) @ w[f"out{part}"]) + w[f"bias{part}"]
        alike = [word for words in neighbours for other, word in zip(kinds, words, strict=True) if other == kind]
        for bonus, word in zip(w.get(f"repeat{part}", ()), alike, strict=False):
            logits[word] -= bonus * w[f"bias{part}"][word] * (word > 1)
        total += np.log(np.exp(logits[event[part]]) / np.exp(logits).sum())
    return total


def test_the_forward_pass_follows_the_equations(model, windows):
    assert model.log_probabilities(windows) == pytest.approx([by_the_equations(model, w) for w in windows], abs=1e-4)


def test_probabilities_sum_to_one(model, windows):
    assert [np.exp(every_event(model, w)[1]).sum() for w in windows] == pytest.approx([1] * 6, abs=1e-5)


def test_a_wide_beam_ranks_as_brute_force_does(model, windows):
    for window, found in zip(windows, model.likeliest(windows, 100), strict=True):
        events, scores = every_event(model, window)
        assert found[:5].tolist() == events[np.argsort(-scores)[:5]].tolist()


def test_a_beam_of_one_starts_from_the_likeliest_verb(model, windows):
    for window, found in zip(windows, model.likeliest(windows, 1), strict=True):
        events, scores = every_event(model, window)
        assert found[0, 0] == np.bincount(events[:, 0], np.exp(scores)).argmax()


@pytest.mark.parametrize("slot_bits", [2, 20])
@pytest.mark.parametrize("size", [0, 1, 2, 9, 600])
def test_an_order_scores_the_sum_over_its_events_however_full_the_table(model, monkeypatch, slot_bits, size):
    monkeypatch.setattr(fitness, "_SLOT_BITS", slot_bits)
    rng = np.random.default_rng(size)
    events = rng.integers(model.vocabulary.sizes, size=(size, len(model.vocabulary.sizes)))
    orders = np.array([rng.permutation(size) for _ in range(4)])[[0, 1, 0, 2, 3]]
    padded = np.pad(events[orders], ((0, 0), (3, 3), (0, 0)))
    expected = [model.log_probabilities(p[np.arange(size)[:, None] + np.arange(7)]).sum() for p in padded]
    score = OrderScores(model, events)
    assert score(orders[:3]) == pytest.approx(expected[:3], rel=1e-5)
    assert score(orders) == pytest.approx(expected, rel=1e-5)


def test_only_an_ordered_model_tells_an_order_from_its_reverse(model, windows):
    forward, backward = OrderScores(model, windows[0])(np.array([range(7), range(6, -1, -1)]))
    assert (abs(forward - backward) > 1e-3) == model.params.ordered


def test_a_saved_model_comes_back_the_same(model, windows, tmp_path):
    folder.save(tmp_path / "m", model, -0.5, seed=0)
    loaded, threshold = folder.load(tmp_path / "m")
    assert (threshold, loaded.vocabulary, loaded.params) == (-0.5, model.vocabulary, model.params)
    assert loaded.log_probabilities(windows).tolist() == model.log_probabilities(windows).tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "order"}, "kind 'order'"),
        ({"version": 2}, "version 2"),
        ({"words": {"verbs": ["NULL"]}}, "corrupt"),
        ({"params": {"hidden": 6}}, "corrupt"),
        ({"threshold": None}, "corrupt"),
    ],
)
def test_a_wrong_manifest_is_refused(model, tmp_path, change, message):
    folder.save(tmp_path / "m", model, 0, seed=0)
    manifest = tmp_path / "m" / "placeopt.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(PlaceoptError, match=message):
        folder.load(tmp_path / "m")


@pytest.mark.parametrize("fault", ["empty", "cut", "pickle", "nan"])
def test_broken_weights_are_refused(model, tmp_path, fault):
    folder.save(tmp_path / "m", model, 0, seed=0)
    path = tmp_path / "m" / "weights.npz"
    if fault in ("empty", "cut"):
        path.write_bytes(path.read_bytes()[: 500 * (fault == "cut")])
    else:
        np.savez(path, **model.weights | {"b": np.full(5, np.nan, object if fault == "pickle" else float)})
    with pytest.raises(PlaceoptError, match="corrupt"):
        folder.load(tmp_path / "m")
