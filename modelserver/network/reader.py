"""What the library needs from an encoder, and the encoder that starts from nothing."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from modelserver.network.base import IMPOSSIBLE, Recipe, Sizes
from modelserver.network.batch import Batch, Texts
from modelserver.network.encoder import Encoder
from modelserver.network.vocabulary import NAME_ID, UNKNOWN_ID

WORD_DROPOUT = 0.03


class Encoding(NamedTuple):
    """A description is read as K cues, each of which looks for its match in the story."""

    context: Tensor  # (B, T, F) from which a word's gate and routing are chosen
    content: Tensor  # (B, T, D) what a word says
    cues: Tensor  # (Q, K, D)
    has_cue: Tensor  # (Q, K) false for padding
    likeness: Tensor  # (Q, K, T) of each cue to each word of its story, as logits
    side_loss: Tensor | float = 0.0


class Reader(nn.Module):
    recipe = Recipe()
    context_size: int  # F
    content_size: int  # D

    def begin(self) -> None:
        """See `Network.begin`."""

    def finish(self) -> None:
        """See `Network.finish`."""


class LstmReader(Reader):
    def __init__(self, words: int, sizes: Sizes) -> None:
        super().__init__()
        D = sizes.dimensions
        self.context_size, self.content_size = 2 * D, D
        self.lexicon = nn.Embedding(words, D)
        nn.init.normal_(self.lexicon.weight, std=0.3)
        self.dropout = nn.Dropout(sizes.dropout)
        self.encoder = Encoder(D)
        self.phrase = nn.Conv1d(D, D, kernel_size=3, padding=1)
        self.salience = nn.Linear(D, 1)

    def forward(self, batch: Batch) -> Encoding:
        x = self._embed(batch.stories)
        content, own = self._phrases(x), batch.story_of
        cue = self._sum_up(batch.descriptions)  # (Q, D)
        everywhere = torch.einsum("qd,btd->qbt", cue, content)
        return Encoding(
            context=self.dropout(self.encoder(x, batch.stories.mask)),
            content=content,
            cues=cue[:, None],
            has_cue=torch.ones_like(cue[:, :1], dtype=torch.bool),
            likeness=everywhere[torch.arange(len(own), device=own.device), own, None],
            side_loss=_retrieval_loss(everywhere, batch) if self.training and len(own) else 0.0,
        )

    def _sum_up(self, descriptions: Texts) -> Tensor:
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
