"""Triton chooses between its compiler and its interpreter on import, so each gets a process."""

import os
import re
import subprocess
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from types import SimpleNamespace
from unittest import mock

import pytest
import torch

from modelserver.benchmark import run as benchmark
from modelserver.benchmark.workload import Size
from modelserver.errors import BadInput
from modelserver.network import recurrence
from modelserver.network.recurrence import reference
from modelserver.settings import Device
from tests.model.test_recurrence import RAGGED, results, story_inputs

triton = pytest.importorskip("triton")
GPU = torch.cuda.is_available()


@contextmanager
def process(**environment):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        with mock.patch.dict(os.environ, EPITHET_RECURRENCE="triton", **environment):
            pool.submit(int).result()
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


@pytest.fixture(scope="module")
def running():
    """Runs the kernels on a GPU if there is one, else in the interpreter."""
    with process(TRITON_INTERPRET=str(int(not GPU))) as call:
        yield call


@pytest.fixture(scope="module")
def compiling(tmp_path_factory):
    cache = tmp_path_factory.mktemp("triton")
    with process(TRITON_INTERPRET="0", TRITON_CACHE_DIR=str(cache)) as call:
        yield call


def compare(mask, S, D):
    with torch.device("cuda" if GPU else "cpu"):
        inputs = story_inputs(mask, S, D, torch.float32)
    expected = results(reference.read_stories, inputs)
    close = partial(torch.testing.assert_close, rtol=1e-3, atol=1e-4)
    close(results(recurrence.read_stories, inputs), expected)
    with torch.no_grad():
        close(recurrence.read_stories(*inputs), expected[0])


@pytest.mark.parametrize(
    ("mask", "S", "D"),
    [
        (RAGGED, 3, 7),
        (RAGGED, 4, 8),
        ([[1]], 1, 4),
        ([[0]], 2, 4),
        ([[1, 1, 1]], 5, 70),
        ([[1, 1]], 16, 256),
    ],
)
def test_the_kernels_equal_the_reference(running, mask, S, D):
    running(compare, mask, S, D)


def compile_for_h100(S, D, folder):
    """The resources of both kernels, compiled from the arguments that a launch gives them."""
    from modelserver.network.recurrence import fused, kernels

    h100 = triton.backends.compiler.GPUTarget("cuda", 90, 32)
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_target=lambda: h100, get_current_device=int, get_current_stream=int
        )
    )
    usage = []

    def compile_only(kernel, *arguments, warmup, **options):
        cubin = folder / "kernel.cubin"
        cubin.write_bytes(run(kernel, *arguments, warmup=True, **options).asm["cubin"])
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", cubin]
        report = subprocess.check_output(command, text=True)
        usage.append({key: int(count) for key, count in re.findall(r"(REG|STACK):(\d+)", report)})

    run = type(kernels.forward).run
    with (
        mock.patch.object(type(kernels.forward), "run", compile_only),
        mock.patch.object(fused, "_require_gpu"),
    ):
        results(recurrence.read_stories, story_inputs(RAGGED, S, D, torch.float32))
    return usage


@pytest.mark.parametrize(("S", "D"), [(16, 256), (3, 6)])
def test_the_kernels_compile_for_an_h100_and_spill_nothing(compiling, tmp_path, S, D):
    forward, backward = compiling(compile_for_h100, S, D, tmp_path)
    assert forward["STACK"] == backward["STACK"] == 0
    assert max(forward["REG"], backward["REG"]) <= 128


def read(S, D, dtype):
    with torch.no_grad():
        recurrence.read_stories(*story_inputs([[1]], S, D, dtype))


def test_what_the_kernels_cannot_take_is_refused(running, compiling):
    with pytest.raises(BadInput, match="float32"):
        running(read, 2, 4, torch.float64)
    with pytest.raises(BadInput, match="this library is 33 × 256"):
        running(read, 33, 256, torch.float32)
    with pytest.raises(BadInput, match="need a CUDA GPU"):
        compiling(read, 2, 4, torch.float32)


def benchmark_as_on_a_gpu():
    """Without one, CUDA's streams and graphs are stand-ins, which replay nothing."""
    size = Size(stories=2, words=5, dimensions=4, slots=2)
    plan = benchmark.Plan(gpu=True, rounds=1, loops={"tiny": size}, batch=size, epoch_stories=3)
    cuda = torch.cuda if GPU else mock.MagicMock(spec=torch.cuda)
    with (
        mock.patch.multiple(benchmark, CPU_PLAN=plan, GPU_PLAN=plan),
        mock.patch.object(torch, "compile", partial(torch.compile, backend="aot_eager")),
        mock.patch("modelserver.benchmark.contenders.cuda", cuda),
    ):
        return benchmark.run_benchmark(Device.AUTO)


def test_the_benchmark_sets_the_kernels_against_compile_and_graphs(running):
    report = running(benchmark_as_on_a_gpu)
    times = report["tiny"]["milliseconds"]
    assert list(times) == ["reference", "tuned", "compile", "graphs", "compile+graphs", "triton"]
    best = min(times["compile"], times["graphs"], times["compile+graphs"])
    assert report["tiny"]["triton_over_best_automatic"] == pytest.approx(best / times["triton"])
    assert list(report["epoch"]["seconds"]) == ["reference", "tuned", "triton"]
