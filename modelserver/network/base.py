"""What the training loop expects of a network."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from torch import Tensor, nn

from modelserver.network.batch import Batch
from modelserver.network.vocabulary import Vocabulary

# Stands for log(0). Finite, so that a row with nothing left in it gives no NaN.
IMPOSSIBLE = -1e4


class Sizes(BaseModel):
    dimensions: int = Field(default=64, ge=4, le=4096, multiple_of=2)
    slots: int = Field(default=16, ge=1, le=4096)  # library has one for each name instead
    dropout: float = Field(default=0.2, ge=0, lt=1)


@dataclass(frozen=True)
class Recipe:
    """How a network is best trained."""

    learning_rate: float = 6e-3
    weight_decay: float = 0.05
    batch_stories: int = 16
    max_epochs: int = 30
    max_words: int = 12_000_000  # read in one stage of training, unless one epoch is longer
    # Such a network is slow, gains from the primer, and is best once its learning rate has run out.
    is_pretrained: bool = False


class Output(NamedTuple):
    scores: Tensor  # (Q, N) logits, IMPOSSIBLE for padding
    side_loss: Tensor | float = 0.0  # added to the loss in training


class Reading(NamedTuple):
    """What one story left in a network's S slots."""

    writes: np.ndarray  # (T, S) how much each word wrote to each slot, from 0 to 1
    entities: np.ndarray  # (S, D)
    slots_are_names: bool  # whether slot i belongs to candidate i


class Network(nn.Module):
    recipe = Recipe()

    def forward(self, batch: Batch) -> Output:
        raise NotImplementedError

    def read(self, batch: Batch) -> Reading | None:
        """For a batch of one story, which may have no descriptions. None without slots."""
        return None

    def prime(self, vocabulary: Vocabulary, encoder: str) -> None:
        """Called once on a new network, to take what it needs from a pretrained encoder."""

    def begin(self) -> None:
        """Called once before training, to take the form in which it learns."""

    def finish(self) -> None:
        """Called once after training, to take the form in which it is stored."""
