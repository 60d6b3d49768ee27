"""Runs the Triton kernels under autograd."""

from typing import Any

import torch
import triton
from torch import Tensor
from torch.autograd.function import once_differentiable

from modelserver.errors import BadInput
from modelserver.network.recurrence import kernels
from modelserver.network.recurrence.reference import Weights

# A larger library does not fit in a program's registers.
MAX_DIMENSIONS = 512
MAX_CELLS = 8192


def launch_options(S: int, D: int) -> dict[str, int]:
    slots, width = triton.next_power_of_2(S), triton.next_power_of_2(D)
    if width > MAX_DIMENSIONS or slots * width > MAX_CELLS:
        raise BadInput(
            f"The Triton kernels take up to {MAX_DIMENSIONS} dimensions and {MAX_CELLS} slots × "
            f"dimensions, each rounded up to a power of two; this library is {S} × {D}."
        )
    # 16 cells a thread. With 8 warps of 128 registers, two stories share a multiprocessor.
    warps = max(4, slots * width // 512)
    compiler = {"num_warps": warps, "maxnreg": 128, "enable_fp_fusion": True}
    return {"S": S, "D": D, "SLOTS": slots, "WIDTH": width, **compiler}


def read_stories(
    language: Tensor, mask: Tensor, insertable: Tensor, weights: Weights, initial: Tensor
) -> Tensor:
    if language.dtype != torch.float32:
        raise BadInput(f"The Triton kernels take float32, not {language.dtype}.")
    launch_options(*initial.shape)  # refuses a library that is too large
    _require_gpu(language)
    inputs = [tensor.contiguous() for tensor in (language, mask, insertable, initial, *weights)]
    learning = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in inputs)
    return _Stories.apply(learning, *inputs)


def _require_gpu(tensor: Tensor) -> None:
    if not (tensor.is_cuda or triton.knobs.runtime.interpret):
        raise BadInput("The Triton kernels need a CUDA GPU, or TRITON_INTERPRET=1.")


class _Stories(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, learning: bool, *inputs: Tensor) -> Tensor:
        x, mask, insertable, initial, W_b, W_n, new_bias, W_a, gate_bias = inputs
        (B, T, D), S = x.shape, len(initial)
        # What later enters a sum over all words must be zero at the padding.
        final, b_all, i_all = x.new_empty(B, S, D), torch.zeros_like(x), torch.zeros_like(x)
        words = (B, T) if learning else (1, 1)
        E_all, n_all, gates = x.new_empty(*words, S, D), x.new_empty(*words, D), x.new_zeros(words)
        history = E_all, n_all, gates, x.new_empty(*words, S), x.new_empty(*words, S)
        layers = W_b.T.contiguous(), W_n.T.contiguous(), new_bias, W_a, gate_bias
        with torch.cuda.device_of(x):
            kernels.forward[(B,)](
                *(x, mask, insertable, initial, *layers, final, b_all, i_all, *history, T),
                LEARNING=learning,
                **launch_options(S, D),
            )
        ctx.save_for_backward(b_all, mask, insertable, W_b, W_n, W_a, final, i_all, *history)
        return final

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_final: Tensor) -> tuple[Tensor | None, ...]:
        b_all, *saved = ctx.saved_tensors
        _, insertable, _, _, _, final, i_all, _, _, gates, _, _ = saved
        (B, S, D), T = final.shape, i_all.shape[1]
        gradients = dx, dn, da, d_initial = [
            torch.zeros_like(like) for like in (i_all, i_all, gates, final)
        ]
        kernels.backward[(B,)](d_final.contiguous(), *saved, *gradients, T, **launch_options(S, D))
        d_insertable = da * gates
        d_gate = (d_insertable * insertable * (1 - gates)).view(-1, 1)
        b, i, dn = b_all.view(-1, D), i_all.view(-1, D), dn.view(-1, D)
        d_weights = dx.view(-1, D).T @ b, dn.T @ i, dn.sum(dim=0), d_gate.T @ i, d_gate.sum(dim=0)
        return None, dx, None, d_insertable, d_initial.sum(dim=0), *d_weights
