"""Word vectors for the networks that tell names apart by placeholders."""

import torch
from torch import Tensor, nn

from modelserver.network.base import IMPOSSIBLE
from modelserver.network.batch import Batch, Texts
from modelserver.records import MAX_NAMES
from modelserver.tasks.passages import NOBODY


def draw_placeholders(batch: Batch, shuffle: bool) -> Tensor:
    """(B, N). Shuffled in training, so that no placeholder stands for a place in the story."""
    candidates = batch.candidates
    B, N = candidates.shape
    if shuffle:
        return torch.rand(B, N, device=candidates.device).argsort(dim=1)
    return torch.arange(N, device=candidates.device).expand(B, N)


class Lexicon(nn.Module):
    def __init__(self, words: int, dimensions: int, word_std: float, name_std: float) -> None:
        super().__init__()
        self.words = nn.Embedding(words, dimensions)
        self.names = nn.Embedding(MAX_NAMES, dimensions)
        nn.init.normal_(self.words.weight, std=word_std)
        nn.init.normal_(self.names.weight, std=name_std)

    def forward(self, texts: Texts, placeholders: Tensor) -> Tensor:
        """A vector for each word, and zeros for padding. Each text has a row of placeholders."""
        names = self.names(placeholders.gather(1, texts.owners.clamp(min=0)))
        vectors = torch.where((texts.owners != NOBODY)[..., None], names, self.words(texts.words))
        return vectors * texts.mask[..., None]

    def score(self, answers: Tensor, placeholders: Tensor, batch: Batch) -> Tensor:
        """(Q, N): the likeness of each description's answer (Q, D) to each of its candidates."""
        likeness = self.names(placeholders[batch.story_of]) @ answers[..., None]
        return among_candidates(likeness.squeeze(-1), batch)


def among_candidates(scores: Tensor, batch: Batch) -> Tensor:
    return scores.masked_fill(~batch.candidates[batch.story_of], IMPOSSIBLE)


def at_last_word(states: Tensor, mask: Tensor) -> Tensor:
    """From (B, T, D) to (B, D)."""
    return states[torch.arange(len(mask), device=mask.device), mask.sum(dim=1) - 1]
