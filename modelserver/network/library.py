"""The entity library with one slot for each candidate name.

Reading writes every word to the slots at once, as far as a gate and a routing allow. A slot keeps
its words apart instead of adding them up, so that a description can match just one of them.
"""

from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from modelserver.network.base import IMPOSSIBLE, Network, Output, Reading
from modelserver.network.batch import Batch
from modelserver.network.overlap import FEATURES, overlap_features
from modelserver.network.reader import Encoding, Reader
from modelserver.network.routing import (
    ROLES,
    Router,
    silent_layer,
    slots_of_last_names,
    slots_of_names,
)
from modelserver.tasks.passages import NOBODY

# Scales up the few weights on hand-made features, so that they learn as fast as the vectors do.
FEATURE_GAIN = 10
TINY = 1e-6


class Library(NamedTuple):
    gate: Tensor  # (B, T) log of how much of each word is written
    routing: Tensor  # (B, T, ROLES, N) the share of that which goes to each slot

    @property
    def writes(self) -> Tensor:
        return self.gate.exp()[..., None, None] * self.routing


class NamedLibrary(Network):
    def __init__(self, reader: Reader, without: Collection[str] = ()) -> None:
        super().__init__()
        self.reader, self.recipe, self.without = reader, reader.recipe, without
        self.gate = silent_layer(reader.context_size, 1)
        self.router = Router(reader.context_size)
        self.importance = silent_layer(reader.content_size, 1)
        self.role = silent_layer(reader.content_size, ROLES)
        self.overlap = nn.Linear(FEATURES, 1, bias=False)
        self.prior = nn.Linear(2, 1, bias=False)
        self.confidence = nn.Parameter(torch.tensor(0.0))
        # Untrained, the network looks for the description's own words in the story.
        with torch.no_grad():
            self.overlap.weight.copy_(torch.tensor([0.0, 0.1, 0.1, 0.5, 0.5]))
            self.prior.weight.zero_()
            self.role.bias[0] = 1

    def forward(self, batch: Batch) -> Output:
        encoding = self.reader(batch)
        library = self.write(encoding, batch)
        scores = self.answer(encoding, library, batch)
        if not self.training:
            return Output(scores)
        return Output(scores, encoding.side_loss + _link_loss(library, batch))

    def write(self, encoding: Encoding, batch: Batch) -> Library:
        gate = functional.logsigmoid(self.gate(encoding.context)).squeeze(-1)
        is_written = batch.stories.mask
        if "slots" in self.without:
            is_written, routing = batch.stories.owners != NOBODY, slots_of_names(batch)[:, :, None]
        elif "routing" in self.without:
            routing = slots_of_last_names(batch)[:, :, None]
        else:
            routing = self.router(encoding.context, batch)
        return Library(gate.masked_fill(~is_written, IMPOSSIBLE), routing.expand(-1, -1, ROLES, -1))

    def answer(self, encoding: Encoding, library: Library, batch: Batch) -> Tensor:
        """Each cue finds its words and so their slots. The answer must suit all the cues."""
        own = batch.story_of
        wording = FEATURE_GAIN * self.overlap(overlap_features(batch)).mT  # (Q, 1, T)
        match = encoding.likeness + wording
        if "separate-words" in self.without:
            writes = functional.normalize(library.writes, p=1, dim=1)[own]
            logits = torch.einsum("qkt,qtrn->qkrn", match, writes)
            found = logits.masked_fill(~batch.candidates[own, None, None], IMPOSSIBLE).softmax(-1)
        else:
            attention = (match + library.gate[own, None]).softmax(dim=-1)
            found = torch.einsum("qkt,qtrn->qkrn", attention, library.routing[own])
        evidence = (self.role(encoding.cues).softmax(dim=-1)[..., None] * found).sum(dim=2)
        importance = self.importance(encoding.cues)
        weights = importance.masked_fill(~encoding.has_cue[..., None], IMPOSSIBLE).softmax(dim=1)
        scores = (weights * (evidence + TINY).log()).sum(dim=1) * (5 * self.confidence).exp()
        prior = FEATURE_GAIN * self.prior(_mention_features(batch)).squeeze(-1)
        return (scores + prior).masked_fill(~batch.candidates[own], IMPOSSIBLE)

    def begin(self) -> None:
        self.reader.begin()

    def finish(self) -> None:
        self.reader.finish()

    def read(self, batch: Batch) -> Reading:
        encoding = self.reader(batch)
        writes = self.write(encoding, batch).writes[0, :, 0]
        entities = functional.normalize(writes, p=1, dim=0).T @ encoding.content[0]
        return Reading(writes.cpu().numpy(), entities.cpu().numpy(), slots_are_names=True)


def _link_loss(library: Library, batch: Batch) -> Tensor:
    """How badly the words whose referent a corpus gives are routed to it."""
    is_linked = batch.links != NOBODY
    shares = library.routing[:, :, 0].gather(2, batch.links.clamp(min=0)[..., None]).squeeze(-1)
    return -((shares + TINY).log() * is_linked).sum() / is_linked.sum().clamp(min=1)


def _mention_features(batch: Batch) -> Tensor:
    """(Q, N, 2): how often the story names each candidate, and whether the description does."""
    in_story = slots_of_names(batch).sum(dim=1)[batch.story_of].log1p() / 10
    numbers = torch.arange(in_story.shape[1], device=in_story.device)
    in_description = (batch.descriptions.owners[..., None] == numbers).any(dim=1)
    return torch.stack([in_story, in_description], dim=-1)
