"""Learns whom each word is about, by pointing from it at a name nearby."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from modelserver.network.base import IMPOSSIBLE
from modelserver.network.batch import Batch
from modelserver.tasks.passages import NOBODY

REACH = 5  # mentions on each side of a word, so that cost is linear in the story's length
KEY_SIZE = 32
# In "Ann lied to Bob", "lied" tells of both. The first role is whom a word is chiefly about.
ROLES = 2


def silent_layer(inputs: int, outputs: int) -> nn.Linear:
    """Gives zeros until it is trained, and so leaves a good first guess as it is."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Router(nn.Module):
    """Has no weights of its own for any slot, so it serves any number of names."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.query = nn.Linear(features, ROLES * KEY_SIZE)
        self.key = nn.Linear(features, ROLES * KEY_SIZE)
        self.by_order = silent_layer(features, ROLES * 2 * REACH)
        self.by_distance = silent_layer(features, ROLES * 2 * REACH)
        self.to_unnamed = silent_layer(features, ROLES)
        # Before any training, a word is chiefly about the last name, or else an earlier one.
        with torch.no_grad():
            self.by_order.bias[:REACH] = 0.5
            self.by_order.bias[REACH - 1] = 2.5
            self.to_unnamed.bias.fill_(-2)

    def forward(self, h: Tensor, batch: Batch) -> Tensor:
        """From states (B, T, F) to each word's shares (B, T, ROLES, N) for the slots."""
        B, T, _ = h.shape
        place, exists = mentions_around(batch.stories.owners)  # (B, T, M)
        rows, shape = torch.arange(B, device=h.device)[:, None, None], (B, T, ROLES, -1)
        keys = self.key(h).view(shape)[rows, place]
        likeness = torch.einsum("btrk,btmrk->btrm", self.query(h).view(shape), keys)
        distance = (place - torch.arange(T, device=h.device)[:, None]).abs()[:, :, None]
        remoteness = (1 + 0.3 * self.by_distance(h).view(shape)) * distance.log1p()
        logits = likeness / KEY_SIZE**0.5 + self.by_order(h).view(shape) - remoteness

        # One more choice is the candidate whom the story never names, such as its narrator.
        names = slots_of_names(batch)
        unnamed = (batch.candidates & ~names.any(dim=1))[:, None, None].expand(B, T, 1, -1)
        slots = torch.cat([names[rows, place] * exists[..., None], unnamed], dim=2)
        logits = torch.cat([logits, self.to_unnamed(h)[..., None]], dim=-1)
        is_choice = slots.any(dim=-1)[:, :, None]
        return logits.masked_fill(~is_choice, IMPOSSIBLE).softmax(dim=-1) @ slots


def slots_of_names(batch: Batch) -> Tensor:
    """(B, T, N): 1.0 where a word is a candidate's name."""
    return _one_hot(batch.stories.owners, batch)


def slots_of_last_names(batch: Batch) -> Tensor:
    """(B, T, N): 1.0 for the last name up to each word, or the first name before there is one."""
    owners = batch.stories.owners
    place, exists = mentions_around(owners)
    last = torch.where(exists[..., REACH - 1], place[..., REACH - 1], place[..., REACH])
    return _one_hot(owners.gather(1, last), batch)


def _one_hot(owners: Tensor, batch: Batch) -> Tensor:
    return functional.one_hot(owners - NOBODY, batch.candidates.shape[1] + 1)[..., 1:].float()


def mentions_around(owners: Tensor) -> tuple[Tensor, Tensor]:
    """The places of the M = 2·REACH mentions around each word, and which of them exist."""
    is_name = owners != NOBODY
    mention = is_name.cumsum(dim=1)[..., None] + torch.arange(-REACH, REACH, device=owners.device)
    exists = (mention >= 0) & (mention < is_name.sum(dim=1)[:, None, None])
    names_first = (~is_name).long().argsort(dim=1, stable=True)
    place = names_first.gather(1, mention.clamp(0, owners.shape[1] - 1).flatten(1))
    return place.view_as(mention), exists
