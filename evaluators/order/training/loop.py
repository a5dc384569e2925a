"""Gradient descent."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.data import DataLoader

from placeopt.evaluators.order.tokens import Reader
from placeopt.evaluators.order.training.batches import Draws, Text, Truth
from placeopt.evaluators.order.training.examples import Sampler
from placeopt.evaluators.order.training.losses import answer, distilled, imitation, supervised
from placeopt.evaluators.order.training.network import Dense, Network
from placeopt.optimizer import PlaceoptError

Model = tuple[Network, Reader]
Tensors = TypeVar("Tensors", Text, Truth)

# Not cuDNN's, whose masked attention gives NaN gradients at some lengths.
_ATTENTION = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]
_STEPS_PER_CHECK = 20
_TEACHER_SHARE, _IMITATION_WEIGHT = 0.85, 2


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    head_rate: float
    """For the layers that no pretrained model supplies."""
    seed: int = 0


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch, and give the host its random state back afterwards."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def moved(tensors: Tensors, device: torch.device) -> Tensors:
    return type(tensors)(*(tensor.to(device, non_blocking=True) for tensor in tensors))


def fit(
    model: Model,
    sampler: Sampler,
    schedule: Schedule,
    teacher: Model | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Train `model` in place, on a GPU if there is one."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = model[0].to(device)
    readers = [model[1], teacher[1]] if teacher else [model[1]]
    draws = Draws(sampler, readers, schedule.batch_size, schedule.steps, schedule.seed)
    workers = min(8, os.cpu_count() or 1) if device.type == "cuda" else 0
    with seeded(schedule.seed):
        projection = Dense(network.shape.width, teacher[0].shape.width if teacher else 1).to(device)
    optimizer = _optimizer(network, projection, schedule)
    warm_up = 1 + schedule.steps // 16
    decay = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda s: min((s + 1) / warm_up, 1 - s / schedule.steps))
    if teacher:
        teacher[0].to(device).eval().encoder.to(torch.bfloat16 if device.type == "cuda" else torch.float32)
    with seeded(schedule.seed), sdpa_kernel(_ATTENTION):
        batches = chain.from_iterable(DataLoader(draws, batch_size=None, num_workers=workers, pin_memory=workers > 0))
        for step, (truth, texts) in enumerate(batches, 1):
            truth = moved(truth, device)
            ours = answer(network.train(), moved(texts[0], device), truth)
            loss = supervised(ours, truth)
            if teacher:
                with torch.no_grad():
                    theirs = answer(teacher[0], moved(texts[1], device), truth)
                loss = loss.lerp(distilled(ours, theirs, truth), _TEACHER_SHARE)
                loss = loss + _IMITATION_WEIGHT * imitation(projection(ours.vectors), theirs.vectors, truth)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimizer.step()
            decay.step()
            # Looking at the loss waits for the GPU, so it is not done at every step.
            if (schedule.steps - step) % _STEPS_PER_CHECK == 0 and not loss.isfinite():
                raise PlaceoptError(f"training diverged by step {step}: try a lower learning_rate")
            if progress:
                progress(step, schedule.steps)
    network.eval()


def _optimizer(network: Network, projection: Dense, schedule: Schedule) -> torch.optim.Optimizer:
    fresh = torch.nn.ModuleList([network.head, network.encoder.fit, network.encoder.features, projection])
    known = set(network.parameters()) - set(fresh.parameters())
    groups = [
        {
            "params": [parameter for parameter in network.parameters() if parameter in known],
            "lr": schedule.learning_rate,
        },
        {"params": fresh.parameters(), "lr": schedule.head_rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
