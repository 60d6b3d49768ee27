"""Equations 1 to 6, written to be read. The faster paths are tested against this one.

The paper keeps entities in the columns of E. Here they are its S rows: E is (B, S, D).
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear


class Weights(NamedTuple):
    """The layers inside the loop, shaped as nn.Linear keeps them."""

    background: Tensor  # (D, D) from b to the integration layer i
    new: Tensor  # (D, D) from i to the new information n
    new_bias: Tensor  # (D,)
    gate: Tensor  # (1, D) from i to the INSERT gate a
    gate_bias: Tensor  # (1,)


def insert(E: Tensor, n: Tensor, a: Tensor) -> Tensor:
    """Softly push n (B, D) on top, as far as a (B, 1) says. The bottom entity falls off."""
    pushed = torch.cat([n[:, None], E[:, :-1]], dim=1)
    return a[:, None] * pushed + (1 - a[:, None]) * E  # Eq. 1 and 2


def extract(E: Tensor, i: Tensor) -> Tensor:
    """Sum the entities, weighted by their likeness to i (B, D)."""
    q = torch.softmax(E @ i[..., None], dim=1)  # Eq. 5, and 7
    return (q * E).sum(dim=1)  # Eq. 6, and 8


def read_word(
    E: Tensor, b: Tensor, x: Tensor, present: Tensor, insertable: Tensor, weights: Weights
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The next E and b, which stay as they are where no word is present; then a and p."""
    i = torch.tanh(x + linear(b, weights.background))
    n = torch.tanh(linear(i, weights.new, weights.new_bias))
    a = torch.sigmoid(linear(i, weights.gate, weights.gate_bias)) * insertable[:, None]
    E_hat = insert(E, n, a)
    p = torch.softmax(E_hat @ n[..., None], dim=1)  # Eq. 3
    E = torch.where(present[:, None, None], torch.tanh(E_hat + p * n[:, None]), E)  # Eq. 4
    return E, torch.where(present[:, None], extract(E, i), b), a, p


def read_stories(
    language: Tensor,
    mask: Tensor,
    insertable: Tensor,
    weights: Weights,
    initial: Tensor,
    step: Callable[..., tuple[Tensor, ...]] = read_word,
) -> Tensor:
    """The benchmark passes a compiled `step`."""
    B, _, D = language.shape
    E, b = initial.repeat(B, 1, 1), language.new_zeros(B, D)
    for word in zip(language.unbind(1), mask.unbind(1), insertable.unbind(1), strict=True):
        E, b = step(E, b, *word, weights)[:2]
    return E


def read_descriptions(language: Tensor, mask: Tensor, E: Tensor, background: Tensor) -> Tensor:
    i = b = torch.zeros_like(E[:, 0])
    for x, present in zip(language.unbind(1), mask[..., None].unbind(1), strict=True):
        i = torch.where(present, torch.tanh(x + linear(b, background)), i)
        b = torch.where(present, extract(E, i), b)
    return i


@torch.no_grad()
def trace_writes(
    language: Tensor, mask: Tensor, insertable: Tensor, weights: Weights, initial: Tensor
) -> Tensor:
    """How much each word wrote to each final slot, (B, T, S), from 0 to 1.

    This is the weight of the word's n in that slot after all later INSERTs, leaving the tanh of
    Eq. 4 aside. A word that is both inserted and added to one slot counts as 1 at most.
    """
    B, T, D = language.shape
    E, b = initial.repeat(B, 1, 1), language.new_zeros(B, D)
    writes = language.new_zeros(B, len(initial), T)  # a library of one-hot words
    for t in range(T):
        E, b, a, p = read_word(E, b, language[:, t], mask[:, t], insertable[:, t], weights)
        word = language.new_zeros(B, T)
        word[:, t] = 1
        written = insert(writes, word, a) + p * word[:, None]
        writes = torch.where(mask[:, t, None, None], written, writes)
    return writes.mT.clamp(max=1)
