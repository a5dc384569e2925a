"""A network that starts from a published BERT or RoBERTa encoder."""

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from placeopt.evaluators.order.tokens import Reader
from placeopt.evaluators.order.training.network import Network, Shape

_PARTS = {
    "attend": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
_NORMS = {"first_norm": "attention.output.LayerNorm", "second_norm": "output.LayerNorm"}


@torch.no_grad()
def from_pretrained(name: str) -> tuple[Network, Reader]:
    """`name` is a model on huggingface.co, or a folder that holds one."""
    source = AutoModel.from_pretrained(name, use_safetensors=True, dtype=torch.float32)
    config, embeddings = source.config, source.embeddings
    network = Network(
        Shape(config.vocab_size, config.hidden_size, config.num_hidden_layers, config.num_attention_heads)
    )
    encoder = network.encoder
    encoder.words.fill(embeddings.word_embeddings.weight)
    first = config.max_position_embeddings - 512  # RoBERTa's positions start at 2.
    positions = embeddings.position_embeddings.weight[first : first + encoder.positions.num_embeddings]
    encoder.positions.weight.copy_(positions + embeddings.token_type_embeddings.weight[0])
    encoder.norm.load_state_dict(embeddings.LayerNorm.state_dict())
    for ours, theirs in zip(encoder.layers, source.encoder.layer, strict=True):
        for part, names in _PARTS.items():
            linears = [theirs.get_submodule(name) for name in names]
            ours.get_submodule(part).matrix.copy_(torch.cat([linear.weight for linear in linears]).T)
            ours.get_submodule(part).bias.copy_(torch.cat([linear.bias for linear in linears]))
        for part, norm in _NORMS.items():
            ours.get_submodule(part).load_state_dict(theirs.get_submodule(norm).state_dict())
    return network, Reader(Tokenizer.from_str(AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()))
