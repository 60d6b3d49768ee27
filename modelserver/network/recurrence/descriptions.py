"""The description loop, tuned as in `tuned.py`. It only reads the library: Eq. 5 and 6."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from modelserver.network.recurrence.operations import attend, through_extract, through_tanh, to_tanh
from modelserver.network.recurrence.packing import plan_packing


def read_descriptions(language: Tensor, mask: Tensor, E: Tensor, background: Tensor) -> Tensor:
    packing = plan_packing(mask)
    x_all, E = packing.pack(language), E.index_select(0, packing.order)
    return packing.unsort(_Descriptions.apply(packing.sizes, x_all, E, background))


class _Descriptions(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, sizes: list[int], x_all: Tensor, E: Tensor, W_b: Tensor) -> Tensor:
        i_all, b_all, last = 2 * x_all, torch.zeros_like(x_all), torch.zeros_like(E[:, 0])
        i_at, b_at, W_b2 = i_all.split(sizes), b_all.split(sizes), 2 * W_b.T
        ctx.sizes, ctx.q_at = sizes, {}
        for t, k in enumerate(sizes):
            if t:  # the first word meets no background
                q = ctx.q_at[t] = attend(E[:k], last[:k, None])
                torch.bmm(q, E[:k], out=b_at[t][:, None])
                i_at[t].addmm_(b_at[t], W_b2)
            last[:k] = to_tanh(i_at[t].sigmoid_(), out=i_at[t])
        ctx.save_for_backward(i_all, b_all, E, W_b)
        return last

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_last: Tensor) -> tuple[Tensor | None, ...]:
        i_all, b_all, E, W_b = ctx.saved_tensors
        dx_all, dE = torch.empty_like(i_all), torch.zeros_like(E)
        i_at, dx_at = i_all.split(ctx.sizes), dx_all.split(ctx.sizes)
        di = d_last.clone(memory_format=torch.contiguous_format)
        for t, k in reversed(list(enumerate(ctx.sizes))):
            dx = through_tanh(di[:k], i_at[t], out=dx_at[t])
            if t:
                db, i = (dx @ W_b)[:, None], i_at[t - 1][:k, None]
                through_extract(db, E[:k], i, ctx.q_at[t], dE[:k], di[:k, None])
        return None, dx_all, dE, dx_all.T @ b_all
