import random

import numpy as np
import pytest
from tokenizers import Tokenizer

from placeopt import PlaceoptError, Solver, train
from placeopt.evaluators.order.model import SHIPPED
from placeopt.evaluators.order.tokens import Reader
from placeopt.evaluators.order.training.examples import Example, Sampler
from placeopt.evaluators.script import Script
from placeopt.evaluators.store import save_folder

RITE = ("zib hums", "quon glows", "vex rolls", "mur drips", "tal spins", "ock snaps")


def test_examples_keep_a_partial_order_and_use_its_freedom():
    diamond = Script(("0", "1", "2", "3"), edges=((0, 1), (0, 2), (1, 3), (2, 3)))
    sampler, rng = Sampler([diamond], [1]), random.Random(0)
    orders = {"".join(filter(str.isdigit, "".join(sampler.draw(rng).events))) for _ in range(100)}
    assert {order for order in orders if sorted(order) == list("0123")} == {"0123", "0213"}


def test_a_model_never_replaces_other_files_and_a_failed_save_keeps_the_old_one(tmp_path):
    with save_folder(tmp_path / "m", "order", 1, {}) as staging:
        (staging / "weights").write_text("old")
    with pytest.raises(KeyboardInterrupt), save_folder(tmp_path / "m", "order", 1, {}):
        raise KeyboardInterrupt
    assert (tmp_path / "m" / "weights").read_text() == "old"
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    (tmp_path / "m" / "notes.txt").touch()
    with pytest.raises(PlaceoptError, match=r"notes\.txt"):
        train([RITE], tmp_path / "m")


@pytest.fixture
def tiny(tmp_path):
    """A small untrained model, and the folder that holds it."""
    torch = pytest.importorskip("torch")
    from placeopt.evaluators.order.training import folder, loop, network

    with loop.seeded(0):
        small = network.Network(network.Shape(30522, 128, 1, 4)).eval()
        small.encoder.words.fill(torch.randn(30522, 128))
    model = small, Reader(Tokenizer.from_file(str(SHIPPED / "tokenizer.json")))
    folder.save(model, tmp_path / "base", 0.1, 1.0)
    return model, tmp_path / "base"


def test_the_stored_model_answers_as_the_network_does(tiny):
    from placeopt.evaluators.order.training import batches, folder, losses

    (trained, reader), path = tiny
    example = [Example(list(RITE), Script(RITE).precedence(), [2])]
    result = Solver(path).solve(RITE[:2] + RITE[3:], RITE[2:3], threshold=0, explain=True)
    for network in (trained, folder.load(path)[0][0]):
        answers = losses.answer(network, batches.text_of(example, reader), batches.truth_of(example))
        expected = answers.alone[0, 3, [0, 1, 2, 4, 5, 6]].detach().numpy()
        assert np.ptp(expected) > 0.1
        assert result.gap_scores[0] == pytest.approx(expected, abs=0.03)
        assert result.fits[0] == pytest.approx(answers.fits[0, 3].sigmoid().item(), abs=0.01)


def test_training_learns_a_users_order_and_leaves_the_hosts_random_state(tiny, tmp_path):
    import torch

    rng, state = random.Random(0), torch.get_rng_state()
    scripts = [[event for event in RITE if rng.random() < 0.8] for _ in range(60)]
    done = train(scripts, tmp_path / "new", tiny[1], {"steps": 150, "learning_rate": 0.002, "held_out": 0.3})
    assert done.before < 0.6 < 0.9 < done.after
    assert Solver(tmp_path / "new").solve(RITE[::2], RITE[1::2], filtering=False).script == list(RITE)
    assert torch.equal(state, torch.get_rng_state())
