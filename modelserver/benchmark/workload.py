"""Random inputs for the story loop, and one forward and backward pass over them."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from modelserver.network.recurrence import Weights

Loop = Callable[[Tensor, Tensor, Tensor, Weights, Tensor], Tensor]
Results = list[Tensor]  # the final library, then every gradient
Pass = Callable[[], Results]


class Size(NamedTuple):
    stories: int
    words: int
    dimensions: int
    slots: int


def make_pass(loop: Loop, mask: Tensor, dimensions: int, slots: int) -> Pass:
    """The same sizes give the same inputs, whichever the loop."""
    (B, T), D, generator = mask.shape, dimensions, torch.Generator().manual_seed(0)

    def draw(*shape: int, scale: float) -> Tensor:
        uniform = 2 * torch.rand(shape, generator=generator) - 1
        return (scale * uniform).to(mask.device).requires_grad_()

    language, initial = draw(B, T, D, scale=1), draw(slots, D, scale=1)
    insertable = draw(B, T, scale=1).detach().abs().requires_grad_()
    shapes = (D, D), (D, D), (D,), (1, D), (1,)
    weights = Weights(*(draw(*shape, scale=D**-0.5) for shape in shapes))  # as nn.Linear starts
    d_final = draw(B, slots, D, scale=1).detach()

    def run() -> Results:
        final = loop(language, mask, insertable, weights, initial)
        gradients = torch.autograd.grad(final, [language, insertable, initial, *weights], d_final)
        return [final.detach(), *gradients]

    return run


def largest_error(results: Results, expected: Results) -> float:
    """The worst difference, as a share of its tensor's largest value. NaN if there is one."""
    errors = [
        (result - right).abs().max() / right.abs().max().clamp(min=1e-6)
        for result, right in zip(results, expected, strict=True)
    ]
    return torch.stack(errors).max().item()
