"""95% intervals that respect clusters: the expressions of one story stand or fall together."""

from collections.abc import Callable
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

DRAWS = 1_000
TAILS = (2.5, 97.5)
Z = 1.96


class Estimate(TypedDict):
    value: float
    low: float
    high: float


def wilson(hits: float, tries: float) -> Estimate:
    middle = (hits + Z**2 / 2) / (tries + Z**2)
    half = Z * (hits * (tries - hits) / tries + Z**2 / 4) ** 0.5 / (tries + Z**2)
    return Estimate(value=hits / tries, low=max(0, middle - half), high=min(1, middle + half))


def share(hits: ArrayLike, clusters: ArrayLike) -> Estimate:
    """The mean of `hits`. Resampling alone would claim certainty where all are alike."""
    counts = _by_cluster(clusters, hits, np.ones_like(hits))
    return _widest(resampled(counts, np.divide), wilson(*counts.sum(axis=0).tolist()))


def difference(hits: ArrayLike, other_hits: ArrayLike, clusters: ArrayLike) -> Estimate:
    """How much more often the first is right than the second, on the same questions."""
    gains = np.asarray(hits, dtype=float) - np.asarray(other_hits, dtype=float)
    # A disagreement as rare as this could have been missed altogether.
    unseen, mean = wilson(0, len(gains))["high"], float(gains.mean())
    floor = Estimate(value=mean, low=max(-1, mean - unseen), high=min(1, mean + unseen))
    return _widest(resampled(_by_cluster(clusters, gains, np.ones_like(gains)), np.divide), floor)


def resampled(counts: np.ndarray, statistic: Callable[..., np.ndarray]) -> Estimate:
    """`counts` has a row for each cluster; `statistic` gets each column's total."""
    rng = np.random.default_rng(0)  # the same data must give the same interval
    picks = (rng.integers(len(counts), size=len(counts)) for _ in range(DRAWS))
    totals = np.array([np.bincount(pick, minlength=len(counts)) @ counts for pick in picks])
    with np.errstate(invalid="ignore"):
        low, high = np.nanpercentile(statistic(*totals.T), TAILS)
    return Estimate(value=float(statistic(*counts.sum(axis=0))), low=float(low), high=float(high))


def _by_cluster(clusters: ArrayLike, *columns: ArrayLike) -> np.ndarray:
    numbers = np.unique(clusters, return_inverse=True)[1]
    return np.stack([np.bincount(numbers, np.asarray(one, float)) for one in columns], axis=1)


def _widest(one: Estimate, other: Estimate) -> Estimate:
    low, high = min(one["low"], other["low"]), max(one["high"], other["high"])
    return Estimate(value=one["value"], low=low, high=high)
