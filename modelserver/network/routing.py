"""Learns whom each word is about, by pointing from it at a name nearby."""

import torch
from torch import Tensor, nn

from modelserver.network.base import IMPOSSIBLE
from modelserver.tasks.passages import NOBODY

REACH = 5  # mentions on each side of a word, so that cost is linear in the story's length
KEY_SIZE = 16


class Router(nn.Module):
    """Has no weights of its own for any slot, so it serves any number of names."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.query = nn.Linear(features, KEY_SIZE)
        self.key = nn.Linear(features, KEY_SIZE)
        self.by_order = nn.Linear(features, 2 * REACH)
        self.by_distance = nn.Linear(features, 2 * REACH)

    def forward(self, h: Tensor, owners: Tensor, N: int) -> Tensor:
        """From states (B, T, F) to each word's shares (B, T, N) for the slots."""
        B, T = owners.shape
        is_name = owners != NOBODY
        # Each word chooses among the K = 2·REACH mentions around it.
        offsets = torch.arange(-REACH, REACH, device=h.device)
        mention = is_name.cumsum(dim=1)[..., None] + offsets  # (B, T, K)
        exists = (mention >= 0) & (mention < is_name.sum(dim=1)[:, None, None])
        names_first = (~is_name).long().argsort(dim=1, stable=True)
        place = names_first.gather(1, mention.clamp(0, T - 1).flatten(1))  # (B, T·K)

        keys = self.key(h).gather(1, place[..., None].expand(-1, -1, KEY_SIZE))
        likeness = (keys.view(B, T, -1, KEY_SIZE) * self.query(h)[:, :, None]).sum(dim=-1)
        distance = (place.view_as(mention) - torch.arange(T, device=h.device)[:, None]).abs()
        # Before any training, a nearer name is likelier.
        remoteness = (1 + self.by_distance(h)) * distance.log1p()
        logits = likeness / KEY_SIZE**0.5 + self.by_order(h) - remoteness
        pointer = logits.masked_fill(~exists, IMPOSSIBLE).softmax(dim=-1) * exists

        slot = owners.gather(1, place).view_as(mention).clamp(min=0)
        return h.new_zeros(B, T, N).scatter_add(2, slot, pointer)
