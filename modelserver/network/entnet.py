"""The recurrent entity network of Henaff et al. (2017), with its keys tied to the candidates.

It reads a sentence s at a time into one slot h for each key w. With tied keys, the description's
attention over the slots is the answer.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from modelserver.network.base import Network, Output, Reading, Sizes
from modelserver.network.batch import Batch
from modelserver.network.lexicon import Lexicon, among_candidates, draw_placeholders
from modelserver.network.sentences import Sentences, description_sentences, story_sentences

PLACES = 40  # later words of a sentence share the last place's mask
STD = 0.1


class EntNet(Network):
    def __init__(self, words: int, sizes: Sizes) -> None:
        super().__init__()
        D = sizes.dimensions
        self.lexicon = Lexicon(words, D, STD, STD)
        self.story_masks = nn.Parameter(torch.ones(PLACES, D))
        self.description_masks = nn.Parameter(torch.ones(PLACES, D))
        self.U, self.V, self.W = (nn.Linear(D, D, bias=False) for _ in range(3))
        self.phi = nn.PReLU(D, init=1)

    def forward(self, batch: Batch) -> Output:
        placeholders, own = draw_placeholders(batch, self.training), batch.story_of
        h, _ = self._read_stories(batch, placeholders)
        words = self.lexicon(batch.descriptions, placeholders[own])
        q = _encode(words, description_sentences(batch), self.description_masks)  # (Q, 1, D)
        return Output(among_candidates((h[own] * q).sum(dim=-1), batch))

    @torch.no_grad()
    def read(self, batch: Batch) -> Reading:
        h, gates = self._read_stories(batch, draw_placeholders(batch, shuffle=False))
        writes = gates[0, story_sentences(batch).number[0]]  # a word has its sentence's gates
        N = len(batch.passages[0].candidates)
        return Reading(writes[:, :N].cpu().numpy(), h[0, :N].cpu().numpy(), slots_are_names=True)

    def _read_stories(self, batch: Batch, placeholders: Tensor) -> tuple[Tensor, Tensor]:
        """The final slots (B, N, D), and each sentence's gates (B, M, N)."""
        sentences = story_sentences(batch)
        encoded = _encode(self.lexicon(batch.stories, placeholders), sentences, self.story_masks)
        h = w = self.lexicon.names(placeholders)
        from_keys, gates = self.V(w), []
        for s, length in zip(encoded.split(1, dim=1), sentences.lengths.unbind(1), strict=True):
            g = torch.sigmoid((h + w) @ s.mT)
            updated = h + g * self.phi((self.U(h) + from_keys + self.W(s)).mT).mT
            h = torch.where(length[:, None, None] > 0, functional.normalize(updated, dim=-1), h)
            gates.append(g.squeeze(-1))
        return h, torch.stack(gates, dim=1)


def _encode(vectors: Tensor, sentences: Sentences, masks: Tensor) -> Tensor:
    """The sum of each sentence's words, each multiplied by a learned mask for its place."""
    place = sentences.place.clamp(max=PLACES - 1)
    return sentences.add_up(vectors * functional.embedding(place, masks))
