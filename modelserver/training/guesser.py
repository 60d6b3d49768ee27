"""A network with its vocabulary: all that answering takes."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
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
from modelserver.tasks.passages import Passage, questions_of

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
        # A story that stands on several lines is read once, beside others of like length.
        lines = defaultdict(list)
        for at, passage in enumerate(passages):
            if passage.questions:
                lines[_identity(passage)].append(at)

        def joined(same: list[int]) -> Passage:
            return replace(passages[same[0]], questions=questions_of(passages[at] for at in same))

        asked = [(joined(same), same) for same in lines.values()]
        asked.sort(key=lambda one: one[0].length)
        rows: list[list[float]] = []
        for group in group_passages([story for story, _ in asked], SCORING_BATCH_STORIES):
            rows += self.network(self.batch(group)).scores.softmax(dim=1).tolist()
        unread = iter(rows)
        found = {
            at: [next(unread)[: len(story.candidates)] for _ in passages[at].questions]
            for story, same in asked
            for at in same
        }
        return [row for at in sorted(found) for row in found[at]]

    @torch.no_grad()
    def read(self, passage: Passage) -> Reading | None:
        if not passage.candidates:
            return None
        return self.network.eval().read(self.batch([replace(passage, questions=[])]))


def _identity(passage: Passage) -> Hashable:
    return tuple(passage.story.written), tuple(passage.story.owners), len(passage.candidates)
