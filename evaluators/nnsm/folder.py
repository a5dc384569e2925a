"""A model's folder: the vocabulary in the manifest, and half-precision weights beside it."""

import os
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from placeopt.evaluators.nnsm.model import Model
from placeopt.evaluators.nnsm.network import shapes
from placeopt.evaluators.nnsm.settings import Params
from placeopt.evaluators.nnsm.vocabulary import Vocabulary
from placeopt.evaluators.store import open_folder, save_folder
from placeopt.optimizer.errors import PlaceoptError

KIND, VERSION = "nnsm", 1
SHIPPED = Path(__file__).with_name("data")
_WEIGHTS = "weights.npz"


def save(folder: str | os.PathLike[str], model: Model, threshold: float, seed: int) -> None:
    meta = {"params": asdict(model.params), "seed": seed, "threshold": threshold, "rare": model.vocabulary.rare}
    with save_folder(folder, KIND, VERSION, meta | {"words": model.vocabulary.words}) as staging:
        weights = {name: weight.astype(np.float16) for name, weight in model.weights.items()}
        np.savez_compressed(staging / _WEIGHTS, **weights)


def load(folder: str | os.PathLike[str]) -> tuple[Model, float]:
    """The model and its filter's threshold."""
    manifest = open_folder(folder, KIND, VERSION)
    try:
        with Path(folder, _WEIGHTS).open("rb") as file:
            weights = dict(np.load(file, allow_pickle=False))
        words = {kind: list(map(str, words)) for kind, words in dict(manifest["words"]).items()}
        vocabulary = Vocabulary(words, {kind: int(manifest["rare"][kind]) for kind in words})
        params = Params(**manifest["params"])
        wanted = shapes(vocabulary, params) | {"typical": (params.hidden,)}
        if {name: weight.shape for name, weight in weights.items() if np.isfinite(weight).all()} != wanted:
            raise ValueError("the weights are not finite numbers that suit the vocabulary")
        return Model(vocabulary, params, weights), float(manifest["threshold"])
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise PlaceoptError(f"the model in {folder} is corrupt: {type(error).__name__}: {error}") from None
