"""A network with its vocabulary: all that answering takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch

from modelserver.network.base import Network, Sizes
from modelserver.network.batch import Batch, group_passages, make_batch
from modelserver.network.models import NETWORKS
from modelserver.network.vocabulary import Vocabulary
from modelserver.tasks.passages import Passage

SCORING_BATCH_STORIES = 16


@dataclass(frozen=True)
class Guesser:
    model: str
    sizes: Sizes
    vocabulary: Vocabulary
    network: Network
    device: torch.device

    @classmethod
    def untrained(
        cls, model: str, sizes: Sizes, vocabulary: Vocabulary, device: torch.device
    ) -> Self:
        network = NETWORKS[model](len(vocabulary.words), sizes).to(device)
        return cls(model, sizes, vocabulary, network, device)

    def batch(self, passages: Sequence[Passage]) -> Batch:
        return make_batch(passages, self.vocabulary, self.device)

    @torch.no_grad()
    def answer(self, passages: Sequence[Passage]) -> list[int]:
        """For each question in order, the number of a candidate; ties go to the lowest."""
        self.network.eval()
        answers: list[int] = []
        for group in group_passages(passages, SCORING_BATCH_STORIES):
            answers += self.network(self.batch(group)).scores.argmax(dim=1).tolist()
        return answers
