"""The story loop in PyTorch operations, with its backward pass written out.

It skips padding, works in place, keeps one library for each word and nothing else of that size,
and leaves the weights' gradients to one product after the loop. `x_all` holds x for every word,
in packed order, and `x_at[t]` is step t's part of it.
"""

from itertools import accumulate
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from modelserver.network.recurrence.operations import (
    attend,
    through_extract,
    through_softmax,
    through_tanh,
    to_tanh,
)
from modelserver.network.recurrence.packing import Packing, plan_packing
from modelserver.network.recurrence.reference import Weights

ALIGNMENT = 64  # PyTorch's own. Rounding in BLAS depends on it, and a seed must repeat a run.


def read_stories(
    language: Tensor, mask: Tensor, insertable: Tensor, weights: Weights, initial: Tensor
) -> Tensor:
    packing = plan_packing(mask)
    # n and the gate come from one layer, z, of D + 1 outputs.
    W = torch.cat([weights.new, weights.gate])
    bias = torch.cat([weights.new_bias, weights.gate_bias])
    inputs = packing.pack(language), packing.pack(insertable), weights.background, W, bias, initial
    learning = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in inputs)
    return packing.unsort(_Stories.apply(packing, learning, *inputs))


class _Stories(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, packing: Packing, learning: bool, *inputs: Tensor) -> Tensor:
        x_all, insertable, W_b, W, bias, initial = inputs
        sizes, B, N, (S, D) = packing.sizes, len(packing.order), len(x_all), initial.shape
        # Step t reads libraries from row starts[t] on, and writes them from starts[t + 1] on.
        starts = list(accumulate([0, B, *sizes]))[:-1] if learning else [0] * (len(sizes) + 1)
        stacks = _allocate(x_all, B + N if learning else B, S + 1, D)
        news, libraries, pushed = _views(stacks)
        libraries[:B] = initial
        doubled = x_all.new_tensor([2] * D + [1])  # for to_tanh; the gate is a plain sigmoid
        W_b2, W2 = 2 * W_b.T, W.T * doubled
        i_all, z_all = 2 * x_all, (bias * doubled).repeat(N, 1)
        a_all, b_all = insertable[:, None, None].clone(), torch.empty_like(x_all)
        i_at, z_at, a_at = i_all.split(sizes), z_all.split(sizes), a_all.split(sizes)
        z_n_at, gate_at = z_all[:, None, :D].split(sizes), z_all[:, None, D:].split(sizes)
        b_at, b = b_all.split(sizes), x_all.new_zeros(B, 1, D)
        scratch, routes = x_all.new_empty(B, S, D), []
        for t, k in enumerate(sizes):
            old, new = slice(starts[t], starts[t] + k), slice(starts[t + 1], starts[t + 1] + k)
            b_at[t].copy_(b[:k, 0])
            i = to_tanh(i_at[t].addmm_(b_at[t], W_b2).sigmoid_(), out=i_at[t])
            z_at[t].addmm_(i, W2).sigmoid_()
            n, a = to_tanh(z_n_at[t], out=news[old]), a_at[t].mul_(gate_at[t])
            E_hat = torch.lerp(libraries[old], pushed[old], a, out=scratch[:k])  # Eq. 1 and 2
            p = attend(E_hat, n)  # Eq. 3
            E_hat.baddbmm_(p.mT, n, beta=2, alpha=2)
            E = to_tanh(E_hat.sigmoid_(), out=libraries[new])  # Eq. 4
            q = attend(E, i[:, None])  # Eq. 5
            b = q.bmm(E)  # Eq. 6
            routes.append((p, q))
        ctx.sizes, ctx.starts, ctx.routes = sizes, starts, routes
        ctx.save_for_backward(stacks, i_all, z_all[:, D], a_all, b_all, W_b, W)
        last = packing.lengths.new_tensor(starts)[packing.lengths]
        return libraries[last + torch.arange(B, device=last.device)]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_final: Tensor) -> tuple[Tensor | None, ...]:
        stacks, i_all, gates, a_all, b_all, W_b, W = ctx.saved_tensors
        sizes, starts, (B, S, D), N = ctx.sizes, ctx.starts, d_final.shape, len(i_all)
        news, libraries, pushed = _views(stacks)
        dx_all, dz_all = torch.empty_like(i_all), i_all.new_empty(N, D + 1)
        da_all, slopes = torch.empty_like(a_all), a_all * (1 - gates[:, None, None])
        i_at, a_at, slope_at = i_all[:, None].split(sizes), a_all.split(sizes), slopes.split(sizes)
        dx_at, dz_at, da_at = dx_all.split(sizes), dz_all.split(sizes), da_all.split(sizes)
        dn_at, d_gate_at = dz_all[:, None, :D].split(sizes), dz_all[:, None, D:].split(sizes)
        # A story's rows of these wait, untouched, until the loop reaches its last word.
        d_libraries = d_final.clone(memory_format=torch.contiguous_format)
        d_backgrounds, scratch = i_all.new_zeros(B, D), i_all.new_empty(B, S, D)
        d_stacks = i_all.new_zeros(B, S + 1, D)  # zeros below dE_hat make INSERT one lerp again
        k = 0
        for t in reversed(range(len(sizes))):
            if k != sizes[t]:
                k = sizes[t]
                dE, db, work = d_libraries[:k], d_backgrounds[:k], scratch[:k]
                dE_hat, dE_below, dE_top = d_stacks[:k, :S], d_stacks[:k, 1:], d_stacks[:k, :1]
                db_row, dE_flat, work_flat = db[:, None], dE_hat.view(k, 1, -1), work.view(k, 1, -1)
            old, new = slice(starts[t], starts[t] + k), slice(starts[t + 1], starts[t + 1] + k)
            n, E_old, E_pushed, E = news[old], libraries[old], pushed[old], libraries[new]
            i, a, (p, q), di = i_at[t], a_at[t], ctx.routes[t], dx_at[t][:, None]
            through_extract(db_row, E, i, q, dE, di)
            through_tanh(dE, E, out=dE_hat)  # Eq. 4
            dp = through_softmax(n.bmm(dE_hat.mT), p)  # Eq. 3
            dn = p.bmm(dE_hat).baddbmm_(dp, torch.lerp(E_old, E_pushed, a, out=work))
            dE_hat.addcmul_(dp.mT, n)
            torch.sub(E_pushed, E_old, out=work)  # Eq. 2 and 1
            torch.mul(torch.bmm(dE_flat, work_flat.mT, out=da_at[t]), slope_at[t], out=d_gate_at[t])
            through_tanh(dn.addcmul_(a, dE_top), n, out=dn_at[t])
            torch.lerp(dE_hat, dE_below, a, out=dE)
            dx_at[t].addmm_(dz_at[t], W)
            through_tanh(di, i, out=di)
            torch.mm(dx_at[t], W_b, out=db)
        d_weights = dx_all.T @ b_all, dz_all.T @ i_all, dz_all.sum(dim=0)
        return None, None, dx_all, da_all.flatten() * gates, *d_weights, d_libraries.sum(dim=0)


def _views(stacks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """n, E, and E with n pushed onto it. Storing n on top of E makes INSERT a single lerp."""
    return stacks[:, :1], stacks[:, 1:], stacks[:, :-1]


def _allocate(like: Tensor, *shape: int) -> Tensor:
    """NumPy asks Linux for huge pages, which are several times as quick to touch first."""
    if not like.is_cpu:
        return like.new_empty(shape)
    size = prod(shape) * like.element_size()
    memory = torch.from_numpy(np.empty(size + ALIGNMENT, np.uint8))
    return memory[-memory.data_ptr() % ALIGNMENT :][:size].view(like.dtype).view(shape)
