"""Accuracy against the amount of training data."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from modelserver.analysis.intervals import difference, share


def data_curve(runs: Iterable[tuple[int, np.ndarray]], stories: np.ndarray) -> dict[str, Any]:
    """From each run's number of training expressions and its hits. Equal amounts are averaged."""
    by_amount = defaultdict(list)
    for examples, hits in runs:
        by_amount[examples].append(hits)
    means = {examples: np.mean(by_amount[examples], axis=0) for examples in sorted(by_amount)}
    points = [
        {"examples": examples, "runs": len(by_amount[examples]), "accuracy": share(hits, stories)}
        for examples, hits in means.items()
    ]
    if len(means) < 2:
        return {"points": points, "last_step": None}
    # Over about a doubling, since a small step would look flat on any curve.
    *smaller, more = means
    fewer = min(smaller, key=lambda examples: abs(np.log(2 * examples / more)))
    gain = difference(means[more], means[fewer], stories)
    return {"points": points, "last_step": {"fewer": fewer, "more": more, "gain": gain}}
