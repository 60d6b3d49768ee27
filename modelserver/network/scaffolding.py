"""Side losses that teach the literal network what to write, before it can read anything back.

They use no labels but the answers, and play no part in answering. They suggest one layout for n:
its first quarter says whom a word is about, and the rest says what about them.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from modelserver.network.base import IMPOSSIBLE
from modelserver.network.batch import Batch, Texts
from modelserver.network.routing import REACH, mentions_around
from modelserver.network.vocabulary import SPECIAL_WORDS

RECALLED_MENTIONS = 3
COMMON_WORDS = 32  # the vocabulary's first, which are mostly function words
RECENT_WORDS = 14
COMMON_WEIGHT = 3
MATCH_SHARPNESS = 0.5
GATE_WEIGHT = 0.3
INSERT_PRICE = 0.05  # a word is worth a slot if it gives this share of its story's answers


class Words(NamedTuple):
    states: Tensor  # (B, T, D) of the LSTM
    news: Tensor  # (B, T, D) n, before its gain and tanh
    gates: Tensor  # (B, T) a, before its sigmoid
    insertable: Tensor  # (B, T)


class Scaffolding(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.who_size = dimensions // 4
        self.recent_names = nn.Linear(dimensions, RECALLED_MENTIONS * dimensions)
        self.recent_words = nn.Linear(dimensions, COMMON_WORDS)

    def forward(self, words: Words, queries: Tensor, W_names: Tensor, batch: Batch) -> Tensor:
        """The sum of five losses, from each description's i (Q, D) and the names (B, N, D)."""
        K, own = self.who_size, batch.story_of
        questions = torch.arange(len(own), device=own.device)
        matches = MATCH_SHARPNESS * torch.einsum("qd,btd->qbt", queries[:, K:], words.news[..., K:])
        matches = matches.masked_fill(~words.insertable, IMPOSSIBLE)
        # A description finds its own story in the batch: this teaches which words mean the same.
        retrieval = functional.cross_entropy(matches.logsumexp(dim=-1), own)

        # The answer, from an ideal library in which every word keeps a slot of its own.
        who = _name_odds(words.news[..., :K].tanh(), W_names[..., :K], batch)
        evidence = matches[questions, own].log_softmax(dim=1) + who[own, :, batch.targets]
        answer = -evidence.logsumexp(dim=1).mean()

        # INSERT opens at the words that gave those answers, and pays for opening anywhere.
        used = evidence.softmax(dim=1).detach()
        missed = -(used * functional.logsigmoid(words.gates)[own]).sum(dim=1).mean()
        inserts = (words.gates.sigmoid() * words.insertable).sum(dim=1).mean()
        gate = GATE_WEIGHT * (missed + INSERT_PRICE * inserts)

        names = self._recall_names(words.states, W_names, batch)
        return retrieval + answer + gate + names + self._recall_words(words.states, batch.stories)

    def _recall_names(self, states: Tensor, W_names: Tensor, batch: Batch) -> Tensor:
        """At each word the LSTM recalls the last few names, in order, so it has them to write."""
        B, _, D = states.shape
        owners = batch.stories.owners
        place, exists = mentions_around(owners)
        latest_first = [REACH - 1 - back for back in range(RECALLED_MENTIONS)]
        asked = (exists[..., latest_first] & batch.stories.mask[..., None]).flatten(1)
        right = owners.gather(1, place[..., latest_first].flatten(1)).clamp(min=0)
        odds = _name_odds(self.recent_names(states).view(B, -1, D), W_names, batch)
        losses = -odds.gather(2, right[..., None]).squeeze(-1)
        return (losses * asked).sum() / asked.sum().clamp(min=1)

    def _recall_words(self, states: Tensor, stories: Texts) -> Tensor:
        """It also recalls which common words came lately.

        Whether "she" is Ann hangs on an earlier "her" or "his". Neither word helps by itself, so
        the answers alone give no reason to remember them.
        """
        common = len(SPECIAL_WORDS) + torch.arange(COMMON_WORDS, device=states.device)
        here = functional.pad(stories.words[:, None] == common[:, None], (RECENT_WORDS - 1, 0))
        lately = functional.max_pool1d(here.float(), RECENT_WORDS, stride=1).mT
        guesses, mask = self.recent_words(states), stories.mask
        loss = functional.binary_cross_entropy_with_logits(guesses[mask], lately[mask])
        return COMMON_WEIGHT * loss


def _name_odds(vectors: Tensor, W_names: Tensor, batch: Batch) -> Tensor:
    """From (B, T, D) to log-probabilities (B, T, N) of the candidates."""
    likeness = (vectors @ W_names.mT).masked_fill(~batch.candidates[:, None], IMPOSSIBLE)
    return likeness.log_softmax(dim=-1)
