"""Coherence by a Universal Sentence Encoder."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from placeopt.evaluators.coherence import Unfiltered, cosine_coherence
from placeopt.evaluators.extras import require
from placeopt.optimizer.errors import PlaceoptError
from placeopt.optimizer.fitness import Additive

MODEL = "sentence-transformers/distiluse-base-multilingual-cased-v1"
"""Distilled from the multilingual USE. The paper's USE-lite would need TensorFlow."""


def _load(name: str) -> Any:
    encoder = require("sentence_transformers", "use").SentenceTransformer
    bars = require("transformers", "use").utils.logging
    shown = bars.is_progress_bar_enabled()
    bars.disable_progress_bar()
    try:
        # Building the layers draws from PyTorch's global generator, which is the host's.
        with require("torch", "use").random.fork_rng(devices=[]):
            try:
                # The hub's client goes to the network even for a model that it has, unless told not to.
                return encoder(name, device="cpu", local_files_only=True)
            except OSError:
                return encoder(name, device="cpu")
    except (OSError, ValueError) as error:
        raise PlaceoptError(f"Cannot load the sentence encoder {name}: {error}") from error
    finally:
        if shown:
            bars.enable_progress_bar()


class Use(Unfiltered):
    """Cosines of sentence embeddings. `model` is a sentence-transformers folder, or a name to download once."""

    def __init__(self, model: str = MODEL) -> None:
        self._model = _load(model)
        # The model's tokenizer may not be called from two threads at once.
        self._lock = threading.Lock()

    def fitness(self, script: Sequence[str], events: Sequence[str]) -> Additive:
        """Equation 1 over the cosines of the events' embeddings."""
        texts = [*script, *events]
        with self._lock:
            vectors = self._model.encode(texts, show_progress_bar=False) if texts else np.zeros((0, 1))
        return cosine_coherence(np.asarray(vectors, dtype=np.float64), len(script))
