"""The network: a BERT-style encoder over a script and its new events, and a head that scores pairs of events.

The script's tokens attend to the script alone, and a new event's to the script and to itself. So the script is read
once however many events are offered, and no new event can sway another's fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from placeopt.evaluators.order.tokens import EVENT_TOKENS, FEATURES, SCRIPT_TOKENS

_DROPOUT = 0.1
_BLOCKS = 4
"""A word vector has this many scales."""


@dataclass(frozen=True)
class Shape:
    """The sizes of a network."""

    vocabulary: int
    width: int
    layers: int
    heads: int


class Dense(nn.Module):
    """A linear layer whose matrix is stored as it is multiplied, so that it keeps its name in ONNX."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.matrix = nn.Parameter(torch.randn(inputs, outputs) * 0.6 * inputs**-0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return x @ self.matrix + self.bias if torch.jit.is_tracing() else functional.linear(x, self.matrix.T, self.bias)


class Words(nn.Module):
    """Word vectors at four bits a number. They are frozen, so words that training never saw keep their meaning."""

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.register_buffer("packed", torch.zeros(vocabulary, _BLOCKS, width // _BLOCKS // 2, dtype=torch.uint8))
        self.register_buffer("scales", torch.zeros(vocabulary, _BLOCKS, 1, dtype=torch.float16))

    def fill(self, vectors: Tensor) -> None:
        blocks = vectors.float().unflatten(1, (_BLOCKS, -1))
        self.scales = (blocks.abs().amax(2, keepdim=True) / 8).clamp_min(1e-6).half()
        high, low = (blocks / self.scales + 7.5).round().clamp(0, 15).chunk(2, dim=2)
        self.packed = (16 * high + low).to(torch.uint8)

    def forward(self, ids: Tensor) -> Tensor:
        packed = self.packed[ids].float()
        high = torch.floor(packed / 16)
        return ((torch.cat([high, packed - 16 * high], -1) - 7.5) * self.scales[ids].float()).flatten(2)


class Layer(nn.Module):
    """One transformer layer."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.size = heads, width // heads
        self.attend, self.mix, self.first_norm = Dense(width, 3 * width), Dense(width, width), nn.LayerNorm(width)
        self.widen, self.narrow, self.second_norm = (
            Dense(width, 4 * width),
            Dense(4 * width, width),
            nn.LayerNorm(width),
        )
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, x: Tensor, context: Tensor | Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """`context` is a mask over x in training; in solving, it is the keys and values of the script already read."""
        heads = self.attend(x).view(x.shape[0], -1, 3 * self.heads, self.size).transpose(1, 2)
        queries, keys, values = heads.split(self.heads, dim=1)
        if isinstance(context, Tensor):
            read = functional.scaled_dot_product_attention(queries, keys, values, context, _DROPOUT * self.training)
        else:
            scores = torch.cat([queries @ context[0].transpose(2, 3), queries @ keys.transpose(2, 3)], 3)
            weights, known = (scores * self.size**-0.5).softmax(3), context[0].shape[2]
            read = weights[..., :known] @ context[1] + weights[..., known:] @ values
        x = self.first_norm(x + self.dropout(self.mix(read.transpose(1, 2).reshape(x.shape))))
        return self.second_norm(x + self.dropout(self.narrow(functional.gelu(self.widen(x))))), keys, values


class Encoder(nn.Module):
    """Tokens to one vector and one fit per event."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.words = Words(shape.vocabulary, shape.width)
        self.positions = nn.Embedding(SCRIPT_TOKENS + EVENT_TOKENS, shape.width)
        self.features, self.norm = Dense(FEATURES, shape.width), nn.LayerNorm(shape.width)
        self.layers = nn.ModuleList(Layer(shape.width, shape.heads) for _ in range(shape.layers))
        self.fit = nn.Sequential(Dense(shape.width, 128), nn.GELU(), Dense(128, 1))
        nn.init.zeros_(self.features.matrix)

    def forward(self, ids: Tensor, positions: Tensor, features: Tensor, pool: Tensor, *context: Tensor) -> list[Tensor]:
        """Vectors, fits, then each layer's keys and values. `context` is one mask, or such keys and values."""
        x = self.norm(self.words(ids).type_as(features) + self.positions(positions) + self.features(features))
        x = functional.dropout(x, _DROPOUT, self.training)
        memory = []
        for index, layer in enumerate(self.layers):
            x, *kept = layer(x, context[0] if len(context) == 1 else context[2 * index : 2 * index + 2])
            memory += kept
        vectors = pool @ x
        return [vectors, self.fit(vectors)[..., 0], *memory]


class Head(nn.Module):
    """Scores every (left, right) pair of events: right straight after left, left before right, and the same event."""

    PRODUCTS, RANK, HIDDEN = 24, 16, 96

    def __init__(self, width: int) -> None:
        super().__init__()
        self.left, self.right = (Dense(width, self.PRODUCTS * self.RANK + self.HIDDEN) for _ in range(2))
        self.products, self.scores = Dense(self.PRODUCTS, self.HIDDEN), Dense(self.HIDDEN, 3)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        (left, a), (right, b) = self._parts(self.left(left)), self._parts(self.right(right))
        products = (a @ b.transpose(2, 3)).permute(0, 2, 3, 1)
        return self.scores(functional.gelu(self.products(products) + left[:, :, None] + right[:, None]))

    def _parts(self, x: Tensor) -> tuple[Tensor, Tensor]:
        own, factors = x.split([self.HIDDEN, self.PRODUCTS * self.RANK], dim=2)
        return own, factors.reshape(x.shape[0], -1, self.PRODUCTS, self.RANK).transpose(1, 2)


class Network(nn.Module):
    """The encoder and the head."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, self.encoder, self.head = shape, Encoder(shape), Head(shape.width)
