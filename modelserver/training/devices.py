"""Chooses where a network runs."""

import os

import torch

from modelserver.errors import BadInput
from modelserver.settings import Device


def prepare_device(choice: Device) -> torch.device:
    # These matrices are too small to gain from threads, which stall when a core is busy.
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(1)
    if choice != Device.CPU and torch.cuda.is_available():
        return torch.device("cuda")
    if choice == Device.CUDA:
        raise BadInput("PyTorch finds no CUDA GPU here; use --device cpu or --device auto.")
    return torch.device("cpu")
