"""Fitting the model, with PyTorch. All randomness comes from private generators."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from placeopt.evaluators.extras import require
from placeopt.evaluators.nnsm.chains import NULL, Chain
from placeopt.evaluators.nnsm.metrics import MAX_CASES, perplexity
from placeopt.evaluators.nnsm.model import Model
from placeopt.evaluators.nnsm.network import Array, Network, shapes
from placeopt.evaluators.nnsm.settings import Params
from placeopt.evaluators.nnsm.vocabulary import CONTEXT, KINDS, SIDE, Cases, Vocabulary
from placeopt.optimizer.arrays import Ints

torch = require("torch", "train")


class Trainer(Network):
    """The network on tensors, with dropout, AdaGrad and L2."""

    def __init__(self, vocabulary: Vocabulary, chains: Sequence[Chain], params: Params, seed: int) -> None:
        self.vocabulary, self.params, self.cases = vocabulary, params, vocabulary.cases(chains)
        self._rng = np.random.default_rng(seed)
        weights = _initial_weights(vocabulary, self.cases, params, self._rng)
        _copy_word2vec(weights, vocabulary, self.cases, self._rng)
        super().__init__({name: torch.from_numpy(w).float().requires_grad_() for name, w in weights.items()})
        groups = [
            {"params": [weight], "weight_decay": params.l2 * (weight.ndim == 2), "lr": _rate(name, weight, params)}
            for name, weight in self.weights.items()
        ]
        self._optimizer = torch.optim.Adagrad(groups, initial_accumulator_value=1.0)

    def take(self, name: str, words: Array) -> Array:
        # Unlike indexing, this sums its gradients in the same order on every run.
        weight = self.weights[name]
        return weight.index_select(0, words.flatten()).view(*words.shape, *weight.shape[1:])

    def activate(self, layer: Array) -> Array:
        kept = self._rng.random(layer.shape, np.float32) >= self.params.dropout
        return torch.tanh(layer) * torch.from_numpy(kept / np.float32(1 - self.params.dropout))

    def add_at(self, rows: Array, columns: Array, values: Array) -> None:
        rows.scatter_add_(1, columns, values)

    def loss(self, windows: Ints) -> Array:
        """The negative log-likelihood of the middle events, summed."""
        neighbours = torch.from_numpy(windows[:, CONTEXT])
        context = self.context(self.compose(neighbours))
        total = 0
        before: list[Array] = []
        for words in torch.from_numpy(windows[:, SIDE]).T:
            logits = self.logits(context, neighbours, before)
            total += torch.nn.functional.cross_entropy(logits, words, reduction="sum")
            guess = self.params.feed_predictions
            before.append(torch.from_numpy(logits.detach().numpy().argmax(axis=1)) if guess else words)
        return total

    def epoch(self) -> None:
        size = self.params.batch_size
        with torch.enable_grad():
            for centres in np.split(self._rng.permutation(self.cases.centres), range(size, len(self.cases), size)):
                self._optimizer.zero_grad()
                self.loss(self.cases.windows(centres)).backward()
                self._optimizer.step()

    def model(self) -> Model:
        """The weights as they stand, rounded as they will be stored."""
        weights = {name: weight.detach().numpy().astype(np.float16) for name, weight in self.weights.items()}
        typical = Model(self.vocabulary, self.params, weights).contexts(self.cases.sample(2000)).mean(axis=0)
        return Model(self.vocabulary, self.params, weights | {"typical": typical.astype(np.float16)})


def train(
    chains: Sequence[Chain],
    held_out: Sequence[Chain],
    params: Params,
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
) -> tuple[Model, int]:
    """The model after the epoch with the least perplexity on `held_out`, or else the last, and that epoch's number."""
    vocabulary = Vocabulary.count(chains, params.min_count, params.predicate_only)
    trainer, cases = Trainer(vocabulary, chains, params, seed), vocabulary.cases(held_out)
    best, least = (trainer.model(), 0), math.inf
    for epoch in range(1, params.epochs + 1):
        trainer.epoch()
        if progress:
            progress(epoch, params.epochs)
        model = trainer.model()
        score = perplexity(model.log_probabilities(cases.sample(MAX_CASES))) if held_out else -epoch
        if score < least:
            best, least = (model, epoch), score
        elif epoch - best[1] >= params.patience:
            break
    return best


def filter_threshold(model: Model, held_out: Sequence[Chain]) -> float:
    """The fit that 97% of held-out events reach in their own chains, but no more than 0, which is no evidence."""
    rng, fits = np.random.default_rng(0), [0.0]
    for index in rng.integers(len(held_out), size=1000):
        events = model.vocabulary.encode(held_out[index])
        removed = rng.integers(len(events), size=1)
        fits.extend(model.fits(np.delete(events, removed, axis=0), events[removed]))
    return min(0.0, round(float(np.nanquantile(fits, 0.03)), 2))


def _rate(name: str, weight: Array, params: Params) -> float:
    """AdaGrad's first steps move every entry alike. At the words' rate, that saturates the layers between them."""
    return params.learning_rate if name in KINDS or weight.ndim == 1 else params.learning_rate / math.sqrt(len(weight))


def _initial_weights(
    vocabulary: Vocabulary, cases: Cases, params: Params, rng: np.random.Generator
) -> dict[str, Array]:
    """Glorot's random matrices, and biases that start the model off as a unigram."""
    weights = {
        name: rng.normal(0, math.sqrt(2 / sum(shape)), shape) if len(shape) == 2 else np.zeros(shape)
        for name, shape in shapes(vocabulary, params).items()
    }
    for part, counts in enumerate(cases.part_counts(vocabulary.sizes)):
        weights[f"bias{part}"] = np.log((counts + 0.1) / len(cases))
        if params.repeats:
            weights[f"repeat{part}"] += 0.3
    return weights


def _copy_word2vec(weights: dict[str, Array], vocabulary: Vocabulary, cases: Cases, rng: np.random.Generator) -> None:
    """Start the lookup tables from word2vec, trained with each chain's words as a sentence."""
    from gensim.models import Word2Vec

    chains = np.split(cases.centres, np.flatnonzero(np.diff(cases.centres) > 1) + 1)
    sentences = [
        [word for event in vocabulary.decode(cases.events[rows]) for word in (event[0], *event[2:]) if word != NULL]
        for rows in chains
    ]
    seed = int(rng.integers(2**31))
    vectors = Word2Vec(sentences, vector_size=weights["R"].shape[0], sg=1, min_count=1, workers=1, seed=seed).wv
    vectors.vectors -= vectors.vectors.mean(axis=0)
    for kind, words in vocabulary.words.items():
        for row, word in enumerate(words):
            if word in vectors:
                weights[kind][row] = vectors[word]
