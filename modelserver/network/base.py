"""What the training loop expects of a network."""

from typing import NamedTuple

from pydantic import BaseModel, Field
from torch import Tensor, nn

from modelserver.network.batch import Batch

# Stands for log(0). Finite, so that a row with nothing left in it gives no NaN.
IMPOSSIBLE = -1e4


class Sizes(BaseModel):
    dimensions: int = Field(default=64, ge=4, le=4096, multiple_of=2)
    slots: int = Field(default=16, ge=1, le=4096)  # amore only; library has one for each name
    dropout: float = Field(default=0.2, ge=0, lt=1)


class Output(NamedTuple):
    scores: Tensor  # (Q, N) logits, IMPOSSIBLE for padding
    side_loss: Tensor | float = 0.0  # added to the loss in training


class Network(nn.Module):
    def forward(self, batch: Batch) -> Output:
        raise NotImplementedError
