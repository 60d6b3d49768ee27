"""A bidirectional LSTM that padding cannot reach."""

import torch
from torch import Tensor, nn


class Encoder(nn.Module):
    """Two plain LSTMs, because on a CPU packed sequences miss the fast kernel."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(dimensions, dimensions, batch_first=True)
        self.backward = nn.LSTM(dimensions, dimensions, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """From (B, T, D) to (B, T, 2D)."""
        B, T = mask.shape
        places = torch.arange(T, device=x.device)
        mirror = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
        rows = torch.arange(B, device=x.device)[:, None]
        backward = self.backward(x[rows, mirror])[0][rows, mirror]
        return torch.cat([self.onward(x)[0], backward], dim=-1)
