"""A network with its vocabulary: all that answering takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from pydantic import BaseModel

from modelserver.network.base import Network, Reading, Sizes
from modelserver.network.batch import Batch, group_passages, make_batch
from modelserver.network.library import NamedLibrary
from modelserver.network.models import NETWORKS
from modelserver.network.reader import LstmReader, Reader
from modelserver.network.vocabulary import Vocabulary
from modelserver.settings import DEFAULT_MODEL
from modelserver.tasks.passages import Passage

SCORING_BATCH_STORIES = 16


class Design(BaseModel):
    """What it takes to build a network, but for a pretrained encoder."""

    model: str
    sizes: Sizes = Sizes()
    without: list[str] = []
    vocabulary: list[str]


@dataclass(frozen=True)
class Guesser:
    design: Design
    vocabulary: Vocabulary
    network: Network
    device: torch.device

    @classmethod
    def untrained(cls, design: Design, device: torch.device, reader: Reader | None = None) -> Self:
        words = len(design.vocabulary)
        if design.model == DEFAULT_MODEL:
            network: Network = NamedLibrary(
                reader or LstmReader(words, design.sizes), design.without
            )
        else:
            network = NETWORKS[design.model](words, design.sizes)
        return cls(design, Vocabulary(design.vocabulary), network.to(device), device)

    def batch(self, passages: Sequence[Passage]) -> Batch:
        return make_batch(passages, self.vocabulary, self.device)

    def answer(self, passages: Sequence[Passage]) -> list[int]:
        """For each question in order, the number of a candidate; ties go to the lowest."""
        return [row.index(max(row)) if row else 0 for row in self.probabilities(passages)]

    @torch.no_grad()
    def probabilities(self, passages: Sequence[Passage]) -> list[list[float]]:
        """For each question in order, over its passage's candidates."""
        self.network.eval()
        asked = [passage for passage in passages if passage.questions]
        # Stories of like length go together, to spare padding.
        order = sorted(range(len(asked)), key=lambda at: asked[at].length)
        rows: list[list[float]] = []
        for group in group_passages([asked[at] for at in order], SCORING_BATCH_STORIES):
            rows += self.network(self.batch(group)).scores.softmax(dim=1).tolist()
        unread = iter(rows)
        found = {
            at: [next(unread)[: len(asked[at].candidates)] for _ in asked[at].questions]
            for at in order
        }
        return [row for at in sorted(found) for row in found[at]]

    @torch.no_grad()
    def read(self, passage: Passage) -> Reading | None:
        if not passage.candidates:
            return None
        return self.network.eval().read(self.batch([replace(passage, questions=[])]))
