"""The network of the AMORE proposal, with its symbols and equation numbers.

The paper keeps entities in the columns of E. Here they are its S rows: E is (B, S, D).
"""

import torch
from torch import Tensor, nn

from modelserver.network.base import IMPOSSIBLE, Network, Output, Sizes
from modelserver.network.batch import Batch, Texts
from modelserver.network.recurrence import Weights, extract, read_descriptions, read_stories
from modelserver.records import MAX_NAMES
from modelserver.tasks.passages import NOBODY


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
        language = self._compose(descriptions, W_names)
        i_d = read_descriptions(language, descriptions.mask, E, self.from_background.weight)
        r = extract(E, i_d)  # Eq. 7 and 8
        g = (W_names @ self.R(r)[..., None]).squeeze(-1)  # Eq. 9, before its softmax
        return Output(g.masked_fill(~batch.candidates[batch.story_of], IMPOSSIBLE))

    def read_story(self, language: Tensor, mask: Tensor) -> Tensor:
        """The library after the last word of each story. `language` is (B, T, D)."""
        initial = language.new_zeros(self.slots, language.shape[-1])
        return read_stories(language, mask, torch.ones_like(mask), self._weights(), initial)

    def _weights(self) -> Weights:
        return Weights(
            background=self.from_background.weight,
            new=self.new_information.weight,
            new_bias=self.new_information.bias,
            gate=self.controller.weight,
            gate_bias=self.controller.bias,
        )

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
