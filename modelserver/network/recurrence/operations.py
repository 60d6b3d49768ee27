"""What the tuned loops share. Vectors are rows, (k, 1, D), for the k texts still being read."""

import torch
from torch import Tensor

_MINUS_ONE = torch.tensor(-1.0)


def to_tanh(sigmoid: Tensor, out: Tensor) -> Tensor:
    """tanh(u) from sigmoid(2u), which PyTorch computes ten times as fast on some processors."""
    return torch.add(_MINUS_ONE, sigmoid, alpha=2, out=out)


def through_tanh(gradient: Tensor, tanh: Tensor, out: Tensor) -> Tensor:
    return torch.ops.aten.tanh_backward.grad_input(gradient, tanh, grad_input=out)


def attend(E: Tensor, v: Tensor) -> Tensor:
    return v.bmm(E.mT).softmax(2)


def through_softmax(gradient: Tensor, shares: Tensor) -> Tensor:
    return torch._softmax_backward_data(gradient, shares, 2, shares.dtype)


def through_extract(db: Tensor, E: Tensor, i: Tensor, q: Tensor, dE: Tensor, di: Tensor) -> None:
    """Back through Eq. 6 and 5: adds to dE, and overwrites di."""
    dq = through_softmax(db.bmm(E.mT), q)
    dE.addcmul_(q.mT, db).addcmul_(dq.mT, i)
    torch.bmm(dq, E, out=di)
