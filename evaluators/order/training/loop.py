"""Gradient descent."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import torch
from torch.utils.data import DataLoader

from placeopt.evaluators.order.tokens import Reader
from placeopt.evaluators.order.training.batches import Draws, Text, Truth
from placeopt.evaluators.order.training.examples import Sampler
from placeopt.evaluators.order.training.losses import answer, distilled, supervised
from placeopt.evaluators.order.training.network import Network

Model = tuple[Network, Reader]
Tensors = TypeVar("Tensors", Text, Truth)


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    head_rate: float
    """For the layers that no pretrained model supplies."""
    teacher_share: float = 0.75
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
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Train `model` in place, on a GPU if there is one."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = model[0].to(device)
    readers = [model[1], teacher[1]] if teacher else [model[1]]
    draws = Draws(sampler, readers, schedule.batch_size, schedule.steps, schedule.seed)
    workers = min(4, os.cpu_count() or 1) if device.type == "cuda" else 0
    optimizer = _optimizer(network, schedule)
    warm_up = 1 + schedule.steps // 16
    decay = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda s: min((s + 1) / warm_up, 1 - s / schedule.steps))
    if teacher:
        teacher[0].to(device).eval()
    with seeded(schedule.seed):
        batches = chain.from_iterable(DataLoader(draws, batch_size=None, num_workers=workers, pin_memory=workers > 0))
        for step, (truth, texts) in enumerate(batches, 1):
            truth = moved(truth, device)
            ours = answer(network.train(), moved(texts[0], device), truth)
            loss = supervised(ours, truth)
            if teacher:
                with torch.no_grad():
                    theirs = answer(teacher[0], moved(texts[1], device), truth)
                loss = loss.lerp(distilled(ours, theirs, truth), schedule.teacher_share)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimizer.step()
            decay.step()
            if progress:
                progress(step, schedule.steps)
    network.eval()


def _optimizer(network: Network, schedule: Schedule) -> torch.optim.Optimizer:
    fresh = [*network.head.parameters(), *network.encoder.fit.parameters(), *network.encoder.features.parameters()]
    known = set(network.parameters()) - set(fresh)
    pretrained = [parameter for parameter in network.parameters() if parameter in known]
    groups = [{"params": pretrained, "lr": schedule.learning_rate}, {"params": fresh, "lr": schedule.head_rate}]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
