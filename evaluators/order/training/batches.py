"""Examples as padded tensors."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from placeopt.evaluators.order.tokens import SCRIPT_TOKENS, Reader
from placeopt.evaluators.order.training.examples import Example, Sampler

UNKNOWN = -1
BATCHES_PER_DRAW = 8
"""So many batches are drawn together and sorted by length, which saves most of the padding."""


class Text(NamedTuple):
    """(batch, tokens): what the encoder reads. Padding has node 0 and segment -1."""

    ids: Tensor
    positions: Tensor
    features: Tensor
    nodes: Tensor
    segments: Tensor
    """0 for the script; each new event has its own number."""


class Truth(NamedTuple):
    """(batch, nodes): the start, all events in a right order, the end, then the other offers."""

    in_script: Tensor
    removed: Tensor
    offered: Tensor
    belongs: Tensor
    """1, 0 or UNKNOWN."""
    restates: Tensor
    """The node that an offer tells again; 0 for none, or UNKNOWN."""
    precedes: Tensor
    """(batch, nodes, nodes)"""


def text_of(examples: Sequence[Example], reader: Reader) -> Text:
    rows: list[list[np.ndarray]] = []
    for example in examples:
        size = len(example.events)
        kept = [i for i in range(size) if i not in example.removed]
        script = reader.script([example.events[i] for i in kept])
        new = reader.events([*(example.events[i] for i in example.removed), *(o.text for o in example.offers)])
        script_nodes = np.array([-1, *kept, size]) + 1
        new_nodes = np.array([*example.removed, *range(size + 1, size + 1 + len(example.offers))]) + 1
        ours: tuple[np.ndarray, ...] = (
            script.ids,
            script.positions % SCRIPT_TOKENS,
            script.features,
            script_nodes[script.nodes],
            0 * script.ids,
        )
        theirs: tuple[np.ndarray, ...] = (new.ids, new.positions, new.features, new_nodes[new.nodes], new.nodes + 1)
        rows.append([np.concatenate(pair) for pair in zip(ours, theirs, strict=True)])
    fills = (0, 0, 0, 0, -1)
    return Text(*(_padded(column, fill) for column, fill in zip(zip(*rows, strict=True), fills, strict=True)))


def truth_of(examples: Sequence[Example]) -> Truth:
    shape = len(examples), max(len(example.events) + 2 + len(example.offers) for example in examples)
    in_script, removed, offered = np.zeros((3, *shape), bool)
    belongs, restates = np.full((2, *shape), UNKNOWN)
    precedes = np.zeros((*shape, shape[1]), bool)
    for row, example in enumerate(examples):
        end, gone = len(example.events) + 1, np.array(example.removed) + 1
        in_script[row, : end + 1] = True
        in_script[row, gone] = False
        removed[row, gone] = offered[row, gone] = belongs[row, gone] = True
        restates[row, gone] = 0
        precedes[row, 1:end, 1:end] = example.precedes
        for node, offer in enumerate(example.offers, end + 1):
            offered[row, node] = True
            belongs[row, node] = UNKNOWN if offer.belongs is None else offer.belongs
            restates[row, node] = UNKNOWN if offer.restates is None else offer.restates + 1
    return Truth(*map(torch.from_numpy, (in_script, removed, offered, belongs, restates, precedes)))


def _padded(rows: Sequence[np.ndarray], fill: int) -> Tensor:
    length = -(-max(map(len, rows)) // 8) * 8  # Attention kernels are fastest on multiples of 8.
    padded = np.full((len(rows), length, *rows[0].shape[1:]), fill, rows[0].dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


Batch = tuple[Truth, list[Text]]


class Draws(Dataset[list[Batch]]):
    """Seeded groups of batches, each with its text as every one of `readers` reads it."""

    def __init__(self, sampler: Sampler, readers: Sequence[Reader], size: int, steps: int, seed: int) -> None:
        self._sampler, self._readers, self._size, self._steps, self._seed = sampler, readers, size, steps, seed

    def __len__(self) -> int:
        return -(-self._steps // BATCHES_PER_DRAW)

    def __getitem__(self, index: int) -> list[Batch]:
        rng = Random(f"{self._seed}/{index}")
        count = min(BATCHES_PER_DRAW, self._steps - index * BATCHES_PER_DRAW)
        examples = sorted((self._sampler.draw(rng) for _ in range(self._size * count)), key=self._tokens)
        return [(truth_of(group), [text_of(group, r) for r in self._readers]) for group in self._groups(examples, rng)]

    def _tokens(self, example: Example) -> int:
        return sum(len(self._readers[0].ids(text)) for text in (*example.events, *(o.text for o in example.offers)))

    def _groups(self, examples: list[Example], rng: Random) -> Iterator[list[Example]]:
        starts = range(0, len(examples), self._size)
        return (examples[start : start + self._size] for start in rng.sample(starts, len(starts)))
