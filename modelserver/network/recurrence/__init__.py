"""The word-by-word loop of the entity library, equations 1 to 6, by any of three equal paths."""

import os
from importlib.util import find_spec

import torch
from torch import Tensor

from modelserver.errors import BadInput
from modelserver.network.recurrence import descriptions, reference, tuned
from modelserver.network.recurrence.reference import Weights, extract, trace_writes

__all__ = ["Weights", "extract", "read_descriptions", "read_stories", "trace_writes"]

PATH_VARIABLE = "EPITHET_RECURRENCE"
PATHS = ("reference", "tuned", "triton")
DEFAULT_PATH = "tuned"  # on a GPU too, until the kernels have run on one


def chosen_path() -> str:
    path = os.environ.get(PATH_VARIABLE) or DEFAULT_PATH
    if path not in PATHS:
        raise BadInput(f"{PATH_VARIABLE} is {path!r}; choose from: {', '.join(PATHS)}.")
    if path == "triton" and not find_spec("triton"):
        raise BadInput(f"{PATH_VARIABLE}=triton needs Triton, which CUDA builds of PyTorch bring.")
    return path


def read_stories(
    language: Tensor, mask: Tensor, insertable: Tensor, weights: Weights, initial: Tensor
) -> Tensor:
    """The library (B, S, D) after the last word of each story, in the weights' precision.

    `language` (B, T, D) is what the words give the integration layer. Words where `mask` (B, T)
    is false are skipped. `insertable` (B, T), boolean or from 0 to 1, multiplies the INSERT gate.
    Every story starts from the library `initial` (S, D). All but the mask get gradients.
    """
    path, dtype = chosen_path(), weights.new.dtype
    inputs = language.to(dtype), mask, insertable.to(dtype), weights, initial.to(dtype)
    with torch.autocast(language.device.type, enabled=False):
        if path == "triton":
            from modelserver.network.recurrence import fused

            return fused.read_stories(*inputs)
        return (reference if path == "reference" else tuned).read_stories(*inputs)


def read_descriptions(language: Tensor, mask: Tensor, E: Tensor, background: Tensor) -> Tensor:
    """The integration layer (Q, D) after the last word of each description (Q, L, D).

    Each reads its own library in E (Q, S, D), and leaves it as it is.
    """
    loop = reference if chosen_path() == "reference" else descriptions
    with torch.autocast(language.device.type, enabled=False):
        return loop.read_descriptions(language.to(background.dtype), mask, E, background)
