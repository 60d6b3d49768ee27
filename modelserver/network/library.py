"""The entity library with one slot for each candidate name.

Reading writes every word to the slots at once, as far as a gate and a routing allow. A slot keeps
its words apart instead of adding them up, so that a description can match just one of them.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from modelserver.network.base import IMPOSSIBLE, Network, Output, Sizes
from modelserver.network.batch import Batch, Texts
from modelserver.network.encoder import Encoder
from modelserver.network.overlap import FEATURES, overlap_features
from modelserver.network.routing import Router
from modelserver.network.vocabulary import NAME_ID, UNKNOWN_ID

WORD_DROPOUT = 0.03
# Scales up the few weights on hand-made features, so that they learn as fast as the vectors do.
FEATURE_GAIN = 10
TINY = 1e-9


class Library(NamedTuple):
    content: Tensor  # (B, T, D) what each word says
    gate: Tensor  # (B, T) log of how much of it is written
    routing: Tensor  # (B, T, N) the share of that which goes to each slot


class NamedLibrary(Network):
    def __init__(self, words: int, sizes: Sizes) -> None:
        super().__init__()
        D = sizes.dimensions
        self.lexicon = nn.Embedding(words, D)
        nn.init.normal_(self.lexicon.weight, std=0.3)
        self.dropout = nn.Dropout(sizes.dropout)
        self.encoder = Encoder(D)
        self.gate = nn.Linear(2 * D, 1)
        self.router = Router(2 * D)
        self.phrase = nn.Conv1d(D, D, kernel_size=3, padding=1)
        self.salience = nn.Linear(D, 1)
        self.overlap = nn.Linear(FEATURES, 1, bias=False)
        self.prior = nn.Linear(2, 1, bias=False)
        # Untrained, the network looks for the description's own words in the story.
        with torch.no_grad():
            self.overlap.weight.copy_(torch.tensor([0.0, 0.1, 0.1, 0.5, 0.5]))
            self.prior.weight.zero_()

    def forward(self, batch: Batch) -> Output:
        library = self.read_story(batch.stories, N=batch.candidates.shape[1])
        query = self.read_description(batch.descriptions)  # (Q, D)
        own = batch.story_of
        everywhere = torch.einsum("qd,btd->qbt", query, library.content)
        meaning = everywhere[torch.arange(len(own), device=own.device), own]
        wording = FEATURE_GAIN * self.overlap(overlap_features(batch)).squeeze(-1)
        attention = (meaning + wording + library.gate[own]).softmax(dim=1)  # (Q, T)
        evidence = (attention[:, None] @ library.routing[own]).squeeze(1)  # (Q, N)
        prior = FEATURE_GAIN * self.prior(_mention_features(batch)).squeeze(-1)
        scores = ((evidence + TINY).log() + prior).masked_fill(~batch.candidates[own], IMPOSSIBLE)
        if not self.training:
            return Output(scores)
        return Output(scores, _retrieval_loss(everywhere, batch))

    def read_story(self, stories: Texts, N: int) -> Library:
        x = self._embed(stories)
        h = self.dropout(self.encoder(x, stories.mask))
        gate = functional.logsigmoid(self.gate(h)).squeeze(-1)
        return Library(
            content=self._phrases(x),
            gate=gate.masked_fill(~stories.mask, IMPOSSIBLE),
            routing=self.router(h, stories.owners, N),
        )

    def read_description(self, descriptions: Texts) -> Tensor:
        phrases = self._phrases(self._embed(descriptions))
        weights = self.salience(phrases).masked_fill(~descriptions.mask[..., None], IMPOSSIBLE)
        return (weights.softmax(dim=1) * phrases).sum(dim=1)

    def _embed(self, texts: Texts) -> Tensor:
        words = texts.words
        if self.training:
            dropped = torch.rand(words.shape, device=words.device) < WORD_DROPOUT
            words = words.masked_fill(dropped & (words > NAME_ID), UNKNOWN_ID)
        return self.dropout(self.lexicon(words)) * texts.mask[..., None]

    def _phrases(self, x: Tensor) -> Tensor:
        return x + torch.tanh(self.phrase(x.mT).mT)


def _retrieval_loss(matches: Tensor, batch: Batch) -> Tensor:
    """How badly each description picks its own story out of the batch, from matches (Q, B, T).

    This teaches which words mean the same while the routing is too poor for the answers to do so.
    """
    mask = batch.stories.mask
    stories = matches.masked_fill(~mask, IMPOSSIBLE).logsumexp(dim=-1) - mask.sum(dim=1).log()
    return functional.cross_entropy(stories, batch.story_of)


def _mention_features(batch: Batch) -> Tensor:
    """(Q, N, 2): how often the story names each candidate, and whether the description does."""
    N = batch.candidates.shape[1]

    def count(texts: Texts) -> Tensor:
        return functional.one_hot(texts.owners + 1, N + 1)[..., 1:].sum(dim=1).float()

    in_story = count(batch.stories)[batch.story_of].log1p() / 10
    return torch.stack([in_story, count(batch.descriptions).clamp(max=1)], dim=-1)
