"""Tells each kind of encoder where a row's tokens stand and which others each may see.

Each function takes tokens (R, P), their positions (R, P) and `sees` (R, P, P), and gives the states
(R, P, D) that enter the first layer and leave each one.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position


def _deberta(model: Any, tokens: Tensor, positions: Tensor, sees: Tensor) -> Sequence[Tensor]:
    """Transformers' own attention takes one layout for all rows, and scores unused distances."""
    encoder, span = model.encoder, model.config.position_buckets
    distance = positions[:, :, None] - positions[:, None]
    bucket = make_log_bucket_position(distance, span, encoder.max_relative_positions)
    bucket = (bucket.long() + span).clamp(0, 2 * span - 1)
    first, last = map(int, bucket.aminmax())
    distances = encoder.get_rel_embedding()[None, first : last + 1]
    bucket, hidden = (bucket - first)[:, None], _as_bias(sees, model.dtype)
    states = [model.embeddings(tokens, position_ids=positions)]
    for layer in encoder.layer:
        attended = _attend(layer.attention.self, states[-1], distances, bucket, hidden)
        x = layer.attention.output(attended, states[-1])
        states.append(layer.output(layer.intermediate(x), x))
    return states


def _attend(layer: Any, x: Tensor, distances: Tensor, bucket: Tensor, hidden: Tensor) -> Tensor:
    """DeBERTa's three scores: word to word, word to distance, and distance to word."""
    H, scale = layer.num_attention_heads, (3 * layer.attention_head_size) ** -0.5

    def heads(vectors: Tensor) -> Tensor:
        return vectors.unflatten(-1, (H, -1)).transpose(1, 2)

    q, k, v = (heads(part(x)) for part in (layer.query_proj, layer.key_proj, layer.value_proj))
    bucket = bucket.expand(-1, H, -1, -1)
    to_distance = (q @ heads(scale * layer.key_proj(distances)).mT).gather(3, bucket)
    from_distance = (heads(scale * layer.query_proj(distances)) @ k.mT).gather(2, bucket)
    scores = (scale * q) @ k.mT + to_distance + from_distance + hidden
    return (scores.softmax(dim=-1) @ v).transpose(1, 2).flatten(2)


def _as_bias(sees: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.zeros_like(sees, dtype=dtype).masked_fill(~sees, -torch.inf)[:, None]


def _bert(model: Any, tokens: Tensor, positions: Tensor, sees: Tensor) -> Sequence[Tensor]:
    config = model.config
    first = 0 if config.model_type == "bert" else config.pad_token_id + 1
    return model(
        tokens,
        attention_mask=_as_bias(sees, model.dtype),
        position_ids=(first + positions).clamp(max=config.max_position_embeddings - 1),
        token_type_ids=torch.zeros_like(tokens),
        output_hidden_states=True,
    ).hidden_states


FAMILIES: dict[str, Callable[[Any, Tensor, Tensor, Tensor], Sequence[Tensor]]] = {
    "deberta-v2": _deberta,
    "bert": _bert,
    "roberta": _bert,
    "xlm-roberta": _bert,
}


def is_supported(config: Any) -> bool:
    if config.model_type == "deberta-v2":  # which v3 shares with forms that attend differently
        is_v3 = getattr(config, "share_att_key", False) and len(config.pos_att_type or ()) == 2
        return is_v3 and not getattr(config, "conv_kernel_size", 0)
    return config.model_type in FAMILIES
