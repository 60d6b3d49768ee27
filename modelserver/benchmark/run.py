"""What the `benchmark` command measures."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import torch

from modelserver.benchmark.contenders import AUTOMATIC, contenders
from modelserver.benchmark.epoch import NAMES, make_trainer
from modelserver.benchmark.workload import Size, largest_error
from modelserver.commandline import say
from modelserver.errors import BadInput
from modelserver.network.recurrence import PATH_VARIABLE, PATHS
from modelserver.settings import Device
from modelserver.training.devices import prepare_device

TOLERANCE = 1e-3


class Plan(NamedTuple):
    gpu: bool
    rounds: int
    loops: dict[str, Size]
    batch: Size  # of the epoch
    epoch_stories: int


SMALL, LARGE, WIDE = Size(16, 60, 64, 16), Size(64, 150, 256, 16), Size(256, 150, 256, 16)
CPU_PLAN = Plan(False, 7, {"small": SMALL, "large": LARGE}, Size(32, 150, 256, 16), 256)
GPU_PLAN = Plan(True, 21, {"small": SMALL, "large": LARGE, "wide": WIDE}, WIDE, 40_000)


def run_benchmark(choice: Device) -> dict[str, Any]:
    device = prepare_device(choice)
    plan = GPU_PLAN if device.type == "cuda" else CPU_PLAN
    return {
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "threads": torch.get_num_threads(),
        "torch": torch.__version__,
        **{name: _time_loops(size, plan, device) for name, size in plan.loops.items()},
        "epoch": _time_epochs(plan, device),
    }


def _time_loops(size: Size, plan: Plan, device: torch.device) -> dict[str, Any]:
    say(f"Checking and timing {size.stories} stories of {size.words} words")
    passes = contenders(size, device, gpu=plan.gpu)
    expected = passes["reference"]()
    errors = {name: largest_error(run(), expected) for name, run in passes.items()}
    for name, error in errors.items():
        if not error <= TOLERANCE:
            raise BadInput(f"The {name} path differs from the reference by {error:.2g} at {size}.")
    # Taking turns spreads a busy moment of the machine over all the paths.
    rounds = [
        {name: _seconds(run, device) for name, run in passes.items()} for _ in range(plan.rounds)
    ]
    seconds = {name: median(one[name] for one in rounds) for name in passes}
    result: dict[str, Any] = {
        **size._asdict(),
        "largest_error": max(errors.values()),
        "milliseconds": {name: 1000 * seconds[name] for name in passes},
        "speedup": _speedups(seconds),
    }
    if plan.gpu:
        best = min(seconds[name] for name in AUTOMATIC)
        result["triton_over_best_automatic"] = best / seconds["triton"]
    return result


def _time_epochs(plan: Plan, device: torch.device) -> dict[str, Any]:
    train, seconds = make_trainer(plan.batch, device), {}
    steps = math.ceil(plan.epoch_stories / plan.batch.stories)
    stories = steps * plan.batch.stories
    for path in PATHS:
        if plan.gpu or path != "triton":
            say(f"Training on {stories} stories by the {path} path")
            with _using(path):
                train(1)
                seconds[path] = _seconds(partial(train, steps), device)
    return {
        **plan.batch._asdict(),
        "stories": stories,
        "expressions": stories * len(NAMES),
        "batch": plan.batch.stories,
        "seconds": seconds,
        "speedup": _speedups(seconds),
    }


def _speedups(seconds: Mapping[str, float]) -> dict[str, float]:
    return {name: seconds["reference"] / seconds[name] for name in seconds if name != "reference"}


def _seconds(work: Callable[[], object], device: torch.device) -> float:
    wait = torch.get_device_module(device).synchronize
    wait()
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start


@contextmanager
def _using(path: str) -> Iterator[None]:
    before = os.environ.get(PATH_VARIABLE, "")
    os.environ[PATH_VARIABLE] = path
    try:
        yield
    finally:
        os.environ[PATH_VARIABLE] = before
