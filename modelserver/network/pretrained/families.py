"""Tells each kind of encoder where a row's tokens stand and which others each may see.

Each is called with tokens (R, P), their positions (R, P) and `sees` (R, P, P), and gives the states
(R, P, D) that enter the first layer and leave each one. It may remember what it computes from the
weights alone, so changed weights need a new one.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

Layers = Callable[[Tensor, Tensor, Tensor], Sequence[Tensor]]


class _Deberta:
    """Transformers' own attention takes one layout for all rows, and scores unused distances."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.known_distances: dict[Any, tuple[Tensor, Tensor]] = {}

    def __call__(self, tokens: Tensor, positions: Tensor, sees: Tensor) -> Sequence[Tensor]:
        model, span = self.model, self.model.config.position_buckets
        distance = positions[:, :, None] - positions[:, None]
        bucket = make_log_bucket_position(distance, span, model.encoder.max_relative_positions)
        bucket = (bucket.long() + span).clamp(0, 2 * span - 1)
        first, last = map(int, bucket.aminmax())
        bucket, hidden = (bucket - first)[:, None], _as_bias(sees, model.dtype)
        states = [model.embeddings(tokens, position_ids=positions)]
        for layer in model.encoder.layer:
            distances = self._distances(layer.attention.self, slice(first, last + 1))
            attended = _attend(layer.attention.self, states[-1], distances, bucket, hidden)
            x = layer.attention.output(attended, states[-1])
            states.append(layer.output(layer.intermediate(x), x))
        return states

    def _distances(self, layer: Any, used: slice) -> tuple[Tensor, Tensor]:
        """Their queries and keys, which for one short story are much of the work."""

        def project(rows: slice) -> tuple[Tensor, Tensor]:
            vectors = self.model.encoder.get_rel_embedding()[None, rows]
            return layer.query_proj(vectors), layer.key_proj(vectors)

        if torch.is_grad_enabled():
            return project(used)
        if layer not in self.known_distances:
            self.known_distances[layer] = project(slice(None))
        queries, keys = self.known_distances[layer]
        return queries[:, used], keys[:, used]


def _attend(
    layer: Any, x: Tensor, distances: tuple[Tensor, Tensor], bucket: Tensor, hidden: Tensor
) -> Tensor:
    """DeBERTa's three scores: word to word, word to distance, and distance to word."""
    H, scale = layer.num_attention_heads, (3 * layer.attention_head_size) ** -0.5

    def heads(vectors: Tensor) -> Tensor:
        return vectors.unflatten(-1, (H, -1)).transpose(1, 2)

    q, k, v = (heads(part(x)) for part in (layer.query_proj, layer.key_proj, layer.value_proj))
    distance_q, distance_k = (heads(scale * one) for one in distances)
    bucket = bucket.expand(-1, H, -1, -1)
    to_distance = (q @ distance_k.mT).gather(3, bucket)
    from_distance = (distance_q @ k.mT).gather(2, bucket)
    scores = ((scale * q) @ k.mT).add_(to_distance).add_(from_distance).add_(hidden)
    return (scores.softmax(dim=-1) @ v).transpose(1, 2).flatten(2)


def _as_bias(sees: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.zeros_like(sees, dtype=dtype).masked_fill(~sees, -torch.inf)[:, None]


class _Bert:
    def __init__(self, model: Any) -> None:
        self.model = model

    def __call__(self, tokens: Tensor, positions: Tensor, sees: Tensor) -> Sequence[Tensor]:
        config = self.model.config
        first = 0 if config.model_type == "bert" else config.pad_token_id + 1
        return self.model(
            tokens,
            attention_mask=_as_bias(sees, self.model.dtype),
            position_ids=(first + positions).clamp(max=config.max_position_embeddings - 1),
            token_type_ids=torch.zeros_like(tokens),
            output_hidden_states=True,
        ).hidden_states


FAMILIES: dict[str, Callable[[Any], Layers]] = {
    "deberta-v2": _Deberta,
    "bert": _Bert,
    "roberta": _Bert,
    "xlm-roberta": _Bert,
}


def is_supported(config: Any) -> bool:
    if config.model_type == "deberta-v2":  # which v3 shares with forms that attend differently
        is_v3 = getattr(config, "share_att_key", False) and len(config.pos_att_type or ()) == 2
        return is_v3 and not getattr(config, "conv_kernel_size", 0)
    return config.model_type in FAMILIES
