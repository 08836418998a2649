"""BERT in plain torch. Importing transformers' own takes as long as all the rest of a start."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from ...scores import Ints
from ..dropout import Dropout
from ..padding import take
from .lora import linear

_FAMILY = {"bert", "roberta", "xlm-roberta", "camembert"}


def is_plain_bert(settings: dict[str, Any]) -> bool:
    """Whether a model with this config has the layers of the original BERT."""
    return (
        settings.get("model_type") in _FAMILY
        and settings.get("hidden_act") == "gelu"
        and settings.get("position_embedding_type", "absolute") == "absolute"
        and not settings.get("is_decoder")
    )


def embed_windows(embeddings: Any, config: Any, embedded: Tensor, lengths: Ints) -> Tensor:
    """What the first layer of such a model reads, for windows that lie end to end."""
    first = 0 if config.model_type == "bert" else config.pad_token_id + 1
    positions = np.arange(len(embedded)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    vectors = embedded + embeddings.token_type_embeddings.weight[0]
    vectors += take(embeddings.position_embeddings.weight, first + positions)
    return embeddings.LayerNorm(vectors)


def project(layer: Any, vectors: Tensor) -> list[Tensor]:
    """The queries, keys and values of one of its layers."""
    inputs = layer.attention.self
    return [linear(it, vectors) for it in (inputs.query, inputs.key, inputs.value)]


def after_attention(layer: Any, attended: Tensor, vectors: Tensor, dropout: nn.Module) -> Tensor:
    """The rest of that layer, which works on each position alone."""

    def add(output: Any, new: Tensor, old: Tensor) -> Tensor:
        return output.LayerNorm(dropout(linear(output.dense, new)) + old)

    vectors = add(layer.attention.output, attended, vectors)
    return add(layer.output, functional.gelu(linear(layer.intermediate.dense, vectors)), vectors)


class _Config(SimpleNamespace):
    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def _group(**members: nn.Module) -> Any:
    return nn.ModuleDict(members)


class Bert(nn.Module):
    """Its settings and the names of its weights are those of transformers' `BertModel`."""

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        config = self.config = _Config(**settings)
        width = config.hidden_size
        self.embeddings = _group(
            word_embeddings=nn.Embedding(config.vocab_size, width, config.pad_token_id),
            position_embeddings=nn.Embedding(config.max_position_embeddings, width),
            token_type_embeddings=nn.Embedding(config.type_vocab_size, width),
            LayerNorm=nn.LayerNorm(width, config.layer_norm_eps),
            dropout=Dropout(0.0),
        )
        layers = nn.ModuleList(_layer(config) for _ in range(config.num_hidden_layers))
        self.encoder = _group(layer=layers)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings.word_embeddings

    def forward(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """`embedded` is (window, position, width), and `mask` is true at real positions."""
        vectors = embedded + self.embeddings.token_type_embeddings.weight[0]
        vectors = vectors + self.embeddings.position_embeddings.weight[: mask.shape[1]]
        dropout, keys_mask = self.embeddings.dropout, mask[:, None, None]
        vectors = dropout(self.embeddings.LayerNorm(vectors))
        for layer in self.encoder.layer:
            query, key, value = (
                it.unflatten(-1, (self.config.num_attention_heads, -1)).transpose(1, 2)
                for it in project(layer, vectors)
            )
            attended = functional.scaled_dot_product_attention(query, key, value, keys_mask)
            vectors = after_attention(layer, attended.transpose(1, 2).flatten(2), vectors, dropout)
        return vectors


def _layer(config: _Config) -> nn.Module:
    width, inner = config.hidden_size, config.intermediate_size

    def output(inputs: int) -> nn.Module:
        norm = nn.LayerNorm(width, config.layer_norm_eps)
        return _group(dense=nn.Linear(inputs, width), LayerNorm=norm)

    projections = {name: nn.Linear(width, width) for name in ("query", "key", "value")}
    return _group(
        attention=_group(self=_group(**projections), output=output(width)),
        intermediate=_group(dense=nn.Linear(width, inner)),
        output=output(inner),
    )
