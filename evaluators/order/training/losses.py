"""What training asks of the network: the right answers where they are known, and a teacher's everywhere."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from placeopt.evaluators.order.training.batches import UNKNOWN, Text, Truth
from placeopt.evaluators.order.training.network import Network

_NEVER = -1e4


class Answers(NamedTuple):
    """Row e is about node e. Places are log-probabilities of coming straight after each node."""

    among_all: Tensor
    """Its place with the other removed events back in theirs."""
    alone: Tensor
    """Its place in the script as offered."""
    after: Tensor
    """The logit of coming after each node."""
    restates: Tensor
    """Log-probabilities of the script event that it tells again; column 0 is none."""
    fits: Tensor
    vectors: Tensor


def answer(network: Network, text: Text, truth: Truth) -> Answers:
    pool = (text.nodes[:, None] == _indices(truth)[:, None]) & (text.segments >= 0)[:, None]
    mask = (text.segments[:, None] == 0) | (text.segments[:, None] == text.segments[:, :, None])
    precision = network.encoder.norm.weight.dtype
    features, weights = text.features.to(precision), (pool / pool.sum(2, keepdim=True).clamp_min(1)).to(precision)
    with torch.autocast(text.ids.device.type, torch.bfloat16, text.ids.is_cuda and precision == torch.float32):
        vectors, fits, *_ = network.encoder(text.ids, text.positions, features, weights, mask[:, None])
    link, before, same = network.head(vectors.float(), vectors.float()).unbind(3)
    inner = _inner(truth)[:, None]
    after = before.mT * inner
    restates = functional.pad(same.mT.masked_fill(~inner, _NEVER)[..., 1:], (1, 0)).log_softmax(2)
    among_all, alone = (_places(link, after, frame) for frame in (truth.in_script | truth.removed, truth.in_script))
    return Answers(among_all, alone, after, restates, fits.float(), vectors.float())


def _indices(truth: Truth) -> Tensor:
    return torch.arange(truth.in_script.shape[1], device=truth.in_script.device)


def _inner(truth: Truth) -> Tensor:
    """The script's events, without its start and end."""
    rank = truth.in_script.cumsum(1)
    return truth.in_script & (rank > 1) & (rank < rank[:, -1:])


def _places(link: Tensor, after: Tensor, frame: Tensor) -> Tensor:
    """The additive fitness of putting each node after each node of `frame`, as a distribution."""
    size = link.shape[1]
    index = torch.arange(size, device=link.device)
    present = frame[:, None] & (index[:, None] != index)
    nearest = torch.where(present, index, size).flip(2).cummin(2).values.flip(2)
    following = functional.pad(nearest[..., 1:], (0, 1), value=size)
    right = following.clamp_max(size - 1)
    gain = link.mT + link.gather(2, right) - link.gather(2, right.mT).mT + after.cumsum(2)
    return gain.masked_fill(~present | (following == size), _NEVER).log_softmax(2)


def right_places(truth: Truth, frame: Tensor) -> Tensor:
    """[e, a]: with e straight after a, no node of `frame` is on the wrong side of it."""
    earlier, later = truth.precedes.mT & frame[:, None], truth.precedes & frame[:, None]
    return (earlier.cumsum(2) == earlier.sum(2, keepdim=True)) & (later.cumsum(2) == 0)


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp_min(1)


def _total(among_all: Tensor, alone: Tensor, after: Tensor, restates: Tensor, fits: Tensor) -> Tensor:
    return 0.6 * among_all + 0.4 * alone + 0.5 * after + 0.5 * restates + fits


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets.float(), reduction="none")


def _shares(truth: Truth) -> Tensor:
    """Each removed event's weight: an example with many of them counts for more, but not in proportion."""
    return truth.removed * truth.removed.sum(1, keepdim=True) ** -0.5


def supervised(ours: Answers, truth: Truth) -> Tensor:
    """The loss against the corpus."""
    among_all, alone = (
        _mean(-places.masked_fill(~right_places(truth, frame), _NEVER).logsumexp(2), _shares(truth))
        for places, frame in ((ours.among_all, truth.in_script | truth.removed), (ours.alone, truth.in_script))
    )
    ordered = (truth.precedes | truth.precedes.mT) & truth.removed[..., None] & truth.in_script[:, None]
    after = _mean(_binary(ours.after, truth.precedes.mT), ordered)
    restates = _mean(
        -ours.restates.gather(2, truth.restates.clamp_min(0)[..., None])[..., 0], truth.restates != UNKNOWN
    )
    # With little of the script left, nothing can tell what belongs in it.
    judged = (truth.belongs != UNKNOWN) & (truth.in_script.sum(1, keepdim=True) > 2)
    return _total(among_all, alone, after, restates, _mean(_binary(ours.fits, truth.belongs), judged))


def distilled(ours: Answers, theirs: Answers, truth: Truth) -> Tensor:
    """The loss against a teacher, whose places count as far as it thinks that the event belongs."""
    weights = torch.where(truth.removed, _shares(truth), truth.offered * theirs.fits.sigmoid() * 0.7)
    return _total(
        _mean(-(theirs.among_all.exp() * ours.among_all).sum(2), _shares(truth)),
        2 * _mean(-(theirs.alone.exp() * ours.alone).sum(2), weights),
        _mean(_binary(ours.after, theirs.after.sigmoid()), weights[..., None] * _inner(truth)[:, None]),
        _mean(-(theirs.restates.exp() * ours.restates).sum(2), truth.offered),
        _mean(_binary(ours.fits, theirs.fits.sigmoid()), truth.offered),
    )


def imitation(ours: Tensor, theirs: Tensor, truth: Truth) -> Tensor:
    """How far our vectors, projected to the teacher's width, are from its own, which say more than its answers do."""
    present = (truth.in_script | truth.offered)[..., None]
    count = present.sum()
    centred = (theirs - (theirs * present).sum((0, 1)) / count) * present
    standard = centred / (centred.square().sum((0, 1)) / count + 1e-6).sqrt()
    return _mean((ours - standard).square().mean(2), present[..., 0])
