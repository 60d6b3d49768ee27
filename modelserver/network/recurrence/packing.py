"""Lays out the words of padded texts step by step, so that a loop never computes on padding."""

from typing import NamedTuple

from torch import Tensor


class Packing(NamedTuple):
    """With the longest texts first, those that have a word at step t are the first `sizes[t]`."""

    order: Tensor  # (B,) the texts, longest first
    lengths: Tensor  # (B,) in that order
    sizes: list[int]
    words: Tensor  # (N,) each word's place in the flattened mask: all first words, then all second

    def pack(self, padded: Tensor) -> Tensor:
        """(B, T, ...) to (N, ...)."""
        return padded.flatten(0, 1).index_select(0, self.words)

    def unsort(self, rows: Tensor) -> Tensor:
        return rows.index_select(0, self.order.argsort())


def plan_packing(mask: Tensor) -> Packing:
    T = mask.shape[1]
    lengths, order = mask.sum(dim=1).sort(descending=True, stable=True)
    present, columns = mask[order].sort(dim=1, descending=True, stable=True)
    words = (order[:, None] * T + columns).T[present.T]
    return Packing(order, lengths, [size for size in present.sum(dim=0).tolist() if size], words)
