"""The end-to-end memory network of Sukhbaatar et al. (2015), with a memory for each sentence.

It has their position encoding, temporal encoding and adjacent weight tying: each hop's output
embedding C is the next hop's input embedding A, the first also reads the description, and the last
also gives the answer.
"""

from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn

from modelserver.network.base import IMPOSSIBLE, Network, Output, Sizes
from modelserver.network.batch import Batch
from modelserver.network.lexicon import Lexicon, draw_placeholders
from modelserver.network.sentences import Sentences, description_sentences, story_sentences

HOPS = 3
AGES = 50  # sentences that are older than this share one temporal vector
STD = 0.1


class MemoryNetwork(Network):
    def __init__(self, words: int, sizes: Sizes) -> None:
        super().__init__()
        D = sizes.dimensions
        self.lexicons = nn.ModuleList(Lexicon(words, D, STD, STD) for _ in range(HOPS + 1))
        self.temporal = nn.Parameter(STD * torch.randn(HOPS + 1, AGES, D))

    def forward(self, batch: Batch) -> Output:
        placeholders, own = draw_placeholders(batch, self.training), batch.story_of
        sentences = story_sentences(batch)
        present = sentences.lengths > 0
        age = (present.sum(dim=1, keepdim=True) - present.cumsum(dim=1)).clamp(max=AGES - 1)
        memories = [
            (_encode(lexicon(batch.stories, placeholders), sentences) + temporal[age])[own]
            for lexicon, temporal in zip(self.lexicons, self.temporal, strict=True)
        ]
        first, *_, last = self.lexicons
        u = _encode(first(batch.descriptions, placeholders[own]), description_sentences(batch))
        for m, c in pairwise(memories):
            p = (u @ m.mT).masked_fill(~present[own, None], IMPOSSIBLE).softmax(dim=-1)
            u = u + p @ c
        return Output(cast(Lexicon, last).score(u[:, 0], placeholders, batch))


def _encode(vectors: Tensor, sentences: Sentences) -> Tensor:
    """Position encoding: dimension k of word j of J weighs (1 - j/J) - (k/D)(1 - 2j/J)."""
    D = vectors.shape[-1]
    j = ((sentences.place + 1) / sentences.lengths.gather(1, sentences.number))[..., None]
    k = torch.arange(1, D + 1, device=vectors.device) / D
    return sentences.add_up(vectors * ((1 - j) - k * (1 - 2 * j)))
