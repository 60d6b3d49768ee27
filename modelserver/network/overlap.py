"""Marks where a story repeats a description's own words, known to the vocabulary or not."""

import torch
from torch import Tensor

from modelserver.network.batch import Batch

FEATURES = 5


def overlap_features(batch: Batch) -> Tensor:
    """(Q, T, FEATURES) for each description and each word of its story."""
    story = batch.stories.spellings[batch.story_of]
    description = batch.descriptions.spellings
    word = _occurs(story, description)
    base = batch.stories.spellings.numel() + description.numel() + 1  # above every id
    pair = _occurs(_pairs(story, base), _pairs(description, base))
    rarity = word / _counts(batch.stories.spellings)[batch.story_of]

    # How much of the description stands in a stretch of its own length, from and up to each word.
    length = batch.descriptions.mask.sum(dim=1, keepdim=True)
    totals = torch.nn.functional.pad(((word + pair) / (2 * length - 1)).cumsum(dim=1), (1, 0))
    T = story.shape[1]
    places = torch.arange(T, device=story.device)
    ahead = totals.gather(1, (places + length).clamp(max=T)) - totals[:, :-1]
    behind = totals[:, 1:] - totals.gather(1, (places + 1 - length).clamp(min=0))
    return torch.stack([word, pair, rarity, word * ahead**2, word * behind**2], dim=-1)


def _occurs(items: Tensor, among: Tensor) -> Tensor:
    """Row by row, 1.0 where an item other than padding is among the others."""
    ordered = among.sort(dim=1).values
    nearest = torch.searchsorted(ordered, items).clamp(max=among.shape[1] - 1)
    return ((ordered.gather(1, nearest) == items) & (items > 0)).float()


def _pairs(spellings: Tensor, base: int) -> Tensor:
    """One id for each word together with the next, and 0 where there is no next."""
    following = torch.nn.functional.pad(spellings[:, 1:], (0, 1))
    return (spellings * base + following) * (following > 0)


def _counts(spellings: Tensor) -> Tensor:
    ordered = spellings.sort(dim=1).values
    after = torch.searchsorted(ordered, spellings, right=True)
    return after - torch.searchsorted(ordered, spellings)
