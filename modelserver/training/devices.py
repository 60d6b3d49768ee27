"""Chooses where a network runs, on how many threads, and in what precision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from modelserver.errors import BadInput
from modelserver.settings import Device

ALL_THREADS = torch.get_num_threads()


def prepare_device(choice: Device) -> torch.device:
    use_threads(many=False)
    if choice != Device.CPU and torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
        return device
    if choice == Device.CUDA:
        raise BadInput("PyTorch finds no CUDA GPU here; use --device cpu or --device auto.")
    return torch.device("cpu")


def use_threads(*, many: bool) -> None:
    """Only a pretrained encoder's matrices are large enough to gain from more than one."""
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(ALL_THREADS if many else 1)


def encoder_dtype(device: torch.device) -> torch.dtype:
    """Sixteen bits where the hardware computes with them, which is three times as fast."""
    if choice := os.environ.get("EPITHET_PRECISION"):
        if choice not in ("bfloat16", "float32"):
            raise BadInput(f"EPITHET_PRECISION is bfloat16 or float32, not {choice!r}.")
        return getattr(torch, choice)
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        is_native = features.get("avx512_bf16") or features.get("amx_bf16")
    return torch.bfloat16 if is_native else torch.float32


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # PyTorch has an exception for a GPU's memory, and only words for the host's.
        is_named = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not (is_named or "allocate memory" in str(error) or "out of memory" in str(error)):
            raise
        raise BadInput(
            "Out of memory. A smaller --batch or --encoder needs less, and so do shorter stories."
        ) from None
