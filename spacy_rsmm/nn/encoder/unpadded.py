"""BERT and RoBERTa for training on a CPU: only attention sees any padding.

The linear layers, which take nearly all the time, get the whole batch as one matrix.
"""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...scores import Ints
from ..padding import Padding, take
from .bert import after_attention, embed_windows, project


def run_unpadded(transformer: Any, embedded: Tensor, lengths: Ints, wanted: Ints) -> Tensor:
    """As `run_padded`, with the weights of a model for which `is_plain_bert` holds."""
    dropout, every_row = transformer.embeddings.dropout, np.arange(len(embedded))
    attend = partial(_attend, heads=transformer.config.num_attention_heads)
    padding = Padding(lengths, embedded.device)
    vectors = dropout(embed_windows(transformer.embeddings, transformer.config, embedded, lengths))
    for layer in transformer.encoder.layer:
        rows = wanted if layer is transformer.encoder.layer[-1] else every_row
        attended = padding.run(attend, torch.cat(project(layer, vectors), 1), rows)
        vectors = vectors if rows is every_row else take(vectors, rows)
        vectors = after_attention(layer, attended, vectors, dropout)
    return vectors


def _attend(projected: Tensor, mask: Tensor, heads: int) -> Tensor:
    """Not the fused kernel, whose backward pass is slow for short windows."""
    query, key, value = (
        it.transpose(1, 2) for it in projected.unflatten(2, (3, heads, -1)).unbind(2)
    )
    scores = query @ key.mT * query.shape[-1] ** -0.5
    attended = scores.masked_fill(~mask[:, None, None], -torch.inf).softmax(-1) @ value
    return attended.transpose(1, 2).flatten(2)
