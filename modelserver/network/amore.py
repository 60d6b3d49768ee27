"""The network of the AMORE proposal, with its symbols and equation numbers.

The paper keeps entities in the columns of E. Here they are its S rows: E is (B, S, D).
"""

import torch
from torch import Tensor, nn

from modelserver.network.base import IMPOSSIBLE, Network, Output, Sizes
from modelserver.network.batch import Batch, Texts
from modelserver.records import MAX_NAMES
from modelserver.tasks.passages import NOBODY


def insert(E: Tensor, n: Tensor, a: Tensor) -> Tensor:
    """Softly push n (B, D) on top, as far as a (B, 1) says. The bottom entity falls off."""
    pushed = torch.cat([n[:, None], E[:, :-1]], dim=1)
    return a[:, None] * pushed + (1 - a[:, None]) * E  # Eq. 1 and 2


def update(E_hat: Tensor, n: Tensor) -> Tensor:
    """Add n to the entities that are like it."""
    p = torch.softmax(E_hat @ n[..., None], dim=1)  # Eq. 3
    return torch.tanh(E_hat + p * n[:, None])  # Eq. 4


def extract(E: Tensor, i: Tensor) -> Tensor:
    """Sum the entities, weighted by their likeness to i (B, D)."""
    q = torch.softmax(E @ i[..., None], dim=1)  # Eq. 5, and 7
    return (q * E).sum(dim=1)  # Eq. 6, and 8


class Amore(Network):
    def __init__(self, words: int, sizes: Sizes) -> None:
        super().__init__()
        D = sizes.dimensions
        self.slots = sizes.slots
        self.lexicon = nn.Embedding(words, D)
        self.names = nn.Embedding(MAX_NAMES, D)  # the lexicon's rows for the placeholders
        self.composition = nn.LSTM(D, D, batch_first=True)
        self.from_language = nn.Linear(D, D)
        self.from_background = nn.Linear(D, D, bias=False)
        self.new_information = nn.Linear(D, D)
        self.controller = nn.Linear(D, 1)
        self.R = nn.Linear(D, D, bias=False)

    def forward(self, batch: Batch) -> Output:
        W_names = self.names(self._placeholders(batch.candidates))  # (B, N, D)
        E = self.read_story(self._compose(batch.stories, W_names), batch.stories.mask)
        E, W_names = E[batch.story_of], W_names[batch.story_of]
        descriptions = batch.descriptions
        i_d = self.read_description(self._compose(descriptions, W_names), descriptions.mask, E)
        r = extract(E, i_d)  # Eq. 7 and 8
        g = (W_names @ self.R(r)[..., None]).squeeze(-1)  # Eq. 9, before its softmax
        return Output(g.masked_fill(~batch.candidates[batch.story_of], IMPOSSIBLE))

    def read_story(self, language: Tensor, mask: Tensor) -> Tensor:
        """The library after the last word of each story. `language` is (B, T, D)."""
        B, _, D = language.shape
        E, b = language.new_zeros(B, self.slots, D), language.new_zeros(B, D)
        for x, present in zip(language.unbind(1), mask.unbind(1), strict=True):
            i = torch.tanh(x + self.from_background(b))
            n = torch.tanh(self.new_information(i))
            a = torch.sigmoid(self.controller(i))
            E = torch.where(present[:, None, None], update(insert(E, n, a), n), E)
            b = extract(E, i)
        return E

    def read_description(self, language: Tensor, mask: Tensor, E: Tensor) -> Tensor:
        """The integration layer after the last word. A description leaves the library as it is."""
        i = b = torch.zeros_like(language[:, 0])
        for x, present in zip(language.unbind(1), mask.unbind(1), strict=True):
            i = torch.where(present[:, None], torch.tanh(x + self.from_background(b)), i)
            b = extract(E, i)
        return i

    def _placeholders(self, candidates: Tensor) -> Tensor:
        """Shuffled in training, so that no placeholder stands for a place in the story."""
        B, N = candidates.shape
        if self.training:
            return torch.rand(B, N, device=candidates.device).argsort(dim=1)
        return torch.arange(N, device=candidates.device).expand(B, N)

    def _compose(self, texts: Texts, W_names: Tensor) -> Tensor:
        """What the words contribute to the integration layer, which the library cannot change."""
        names = W_names.take_along_dim(texts.owners.clamp(min=0)[..., None], dim=1)
        vectors = torch.where((texts.owners != NOBODY)[..., None], names, self.lexicon(texts.words))
        return self.from_language(self.composition(vectors)[0])
