import random
from dataclasses import replace

import numpy as np
import pytest

from placeopt.evaluators.nnsm.baselines import baselines
from placeopt.evaluators.nnsm.chains import ChainEvent
from placeopt.evaluators.nnsm.metrics import evaluate
from placeopt.evaluators.nnsm.settings import PAPER, Params
from placeopt.evaluators.nnsm.vocabulary import Vocabulary

torch = pytest.importorskip("torch")
training = pytest.importorskip("placeopt.evaluators.nnsm.training")

SMALL = {"dimensions": 24, "hidden": 24, "batch_size": 200, "epochs": 8}


def counting(number, seed):
    """Each verb follows the one before it on a circle of twelve, and takes its own noun."""
    starts = np.random.default_rng(seed).integers(12, size=number)
    return [[ChainEvent(f"v{i % 12}", "subj", f"n{i % 12}") for i in range(start, start + 8)] for start in starts]


@pytest.mark.parametrize("params", [Params(), PAPER, Params(predicate_only=True)], ids=["best", "paper", "predicates"])
def test_the_model_learns_a_rule_and_the_unigram_stays_at_chance(params):
    chains = counting(400, seed=0)
    model, _ = training.train(chains, counting(20, seed=1), replace(params, **SMALL))
    test = model.vocabulary.cases(counting(150, seed=2))
    learned, unigram = evaluate(model, test), evaluate(baselines(model.vocabulary, chains)["Unigram"], test)
    # One replacement in twelve is the event itself, so 96% is the most that any model can expect.
    assert learned.adversarial > 0.92
    assert learned.accuracy > (0.97 if params.ordered else 0.8)
    assert unigram.adversarial == pytest.approx(0.5, abs=0.04)
    assert unigram.perplexity == pytest.approx(12, rel=0.05)


@pytest.mark.parametrize("ordered", [True, False])
def test_numpy_gives_the_trained_models_likelihood(ordered):
    chains = [chain + chain[::-1] for chain in counting(30, seed=0)]
    trainer = training.Trainer(Vocabulary.count(chains), chains, Params(ordered=ordered, dropout=0, **SMALL), seed=0)
    trainer.epoch()
    windows = trainer.cases.sample(20)
    expected = [-trainer.loss(window[None]).item() for window in windows]
    assert trainer.model().log_probabilities(windows) == pytest.approx(expected, abs=5e-3)


def test_the_paper_conditions_each_part_on_the_predictions_before_it():
    chains = counting(30, seed=0)
    vocabulary = Vocabulary.count(chains)
    trainer = training.Trainer(vocabulary, chains, replace(PAPER, dropout=0), seed=0)
    model, true = trainer.model(), trainer.cases.sample(10)
    guesses, expected = model.likeliest(true, 1)[:, 0], 0
    for part in range(4):
        mixed = true.copy()
        mixed[:, 3, :part] = guesses[:, :part]
        expected -= model.part_scores(model.contexts(mixed), mixed)[:, part].sum()
    assert trainer.loss(true).item() == pytest.approx(expected, rel=1e-3)


def test_training_repeats_and_leaves_the_host_alone():
    def host():
        numpy_state = np.random.get_state()  # noqa: NPY002
        states = random.getstate(), numpy_state[1].tolist(), numpy_state[2], torch.get_rng_state().tolist()
        return states, torch.get_num_threads(), torch.is_grad_enabled()

    def weights(seed):
        return training.train(counting(20, seed=0), [], Params(epochs=2), seed)[0].weights["R"].tolist()

    with torch.no_grad():
        before = host()
        assert weights(1) == weights(1) != weights(2)
        assert host() == before
