"""The ways to run the story loop that the benchmark compares."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, cuda

from modelserver.benchmark.workload import Loop, Pass, Results, Size, make_pass
from modelserver.network.recurrence import reference, tuned

# What PyTorch itself can make of the reference.
AUTOMATIC = ("compile", "graphs", "compile+graphs")


def contenders(size: Size, device: torch.device, *, gpu: bool) -> dict[str, Pass]:
    """No story is padded, so no path gains by skipping words."""
    mask = torch.ones(size.stories, size.words, dtype=torch.bool, device=device)
    prepare = partial(make_pass, mask=mask, dimensions=size.dimensions, slots=size.slots)
    passes = {"reference": prepare(reference.read_stories), "tuned": prepare(tuned.read_stories)}
    if gpu:
        from modelserver.network.recurrence import fused

        compiled = _compiled()
        passes["compile"] = prepare(compiled)
        passes["graphs"] = _graphed(prepare(reference.read_stories))
        passes["compile+graphs"] = _graphed(prepare(compiled))
        passes["triton"] = prepare(fused.read_stories)
    return passes


def _compiled() -> Loop:
    """One word's step is compiled, since tracing would copy it out for every word of the loop."""

    def step(*inputs: Any) -> tuple[Tensor, ...]:
        return reference.read_word(*inputs)[:2]

    torch.compiler.reset()  # or the sizes together would pass the limit on recompiling
    return partial(reference.read_stories, step=torch.compile(step, fullgraph=True, dynamic=False))


def _graphed(run: Pass) -> Pass:
    """The whole pass, forward and backward, as one CUDA graph."""
    warm_up, graph = cuda.Stream(), cuda.CUDAGraph()
    warm_up.wait_stream(cuda.current_stream())
    with cuda.stream(warm_up):
        for _ in range(3):
            run()
    cuda.current_stream().wait_stream(warm_up)
    with cuda.graph(graph):
        results = run()

    def replay(inputs: Pass = run) -> Results:  # the graph reads run's tensors, so they must live
        graph.replay()
        return results

    return replay
