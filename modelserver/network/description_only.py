"""Guesses without reading the story. What it gets above chance, the descriptions give away."""

from torch import nn

from modelserver.network.base import Network, Output, Sizes
from modelserver.network.batch import Batch
from modelserver.network.lexicon import Lexicon, draw_placeholders


class DescriptionOnly(Network):
    def __init__(self, words: int, sizes: Sizes) -> None:
        super().__init__()
        D = sizes.dimensions
        self.lexicon = Lexicon(words, D, word_std=0.3, name_std=0.3)
        self.answer = nn.Sequential(nn.Linear(D, D), nn.Tanh(), nn.Linear(D, D))

    def forward(self, batch: Batch) -> Output:
        # Not shuffled, so it can learn that "the hero" tends to be whoever is named first.
        placeholders = draw_placeholders(batch, shuffle=False)
        words = self.lexicon(batch.descriptions, placeholders[batch.story_of])
        mean = words.sum(dim=1) / batch.descriptions.mask.sum(dim=1, keepdim=True)
        return Output(self.lexicon.score(self.answer(mean), placeholders, batch))
