"""Model folders, as training reads and writes them."""

import os
from dataclasses import asdict
from pathlib import Path

from placeopt.evaluators.order.model import KIND, VERSION
from placeopt.evaluators.order.model import Model as StoredModel
from placeopt.evaluators.order.training.export import export, restore
from placeopt.evaluators.order.training.loop import Model, seeded
from placeopt.evaluators.order.training.network import Shape
from placeopt.evaluators.store import read_manifest, save_folder


def save(model: Model, folder: str | os.PathLike[str], threshold: float, temperature: float) -> None:
    network, reader = model
    meta = {"shape": asdict(network.shape), "threshold": threshold, "temperature": temperature}
    with save_folder(folder, KIND, VERSION, meta) as staging:
        export(network, staging)
        reader.tokenizer.save(str(staging / "tokenizer.json"), pretty=False)


def load(folder: str | os.PathLike[str]) -> tuple[Model, float, float]:
    """What `save` was given, but for the rounding of the weights."""
    stored = StoredModel(folder)
    with seeded(0):
        network = restore(Path(folder), Shape(**read_manifest(folder)["shape"]))
    return (network, stored.reader), stored.threshold, stored.temperature
