"""The statistics behind the dashboard: plain numpy, with 90% intervals throughout.

Partners share their luck and their waits, and people who come together share the hour. So the
unit is a run of consecutive arrivals, and never one person (the method of batch means).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

FEWEST_PEOPLE = 16
SHORTEST_RUN, MOST_RUNS = 4, 20
STRAGGLERS = 0.05
DRAWS = 4000
TAILS, Z = (5, 95), 1.645


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


class Crowd(NamedTuple):
    """The people of one role, in order of arrival."""

    cost: Array
    output: Array
    at_work: Array
    awaits: Array  # the further people that their stored clues need; `cost` includes them

    def finished(self) -> "Crowd":
        """The first arrivals, as far as nearly all of them are through.

        Among later ones, those who fail or give up have ended and those who finish have not.
        """
        through = np.cumsum(self.at_work) <= STRAGGLERS * np.arange(1, len(self.cost) + 1)
        rows = np.flatnonzero(~self.at_work[: np.flatnonzero(through).max(initial=-1) + 1])
        return Crowd(*(column[rows] for column in self))

    def rate(self) -> float | None:
        cost, output, *_ = self.finished()
        return float(cost.sum() / output.sum()) if output.sum() else None


class Projection(NamedTuple):
    """In each array the best estimate comes first, and random draws follow."""

    cost: Array  # in all
    people: Array  # still to come


def project(
    crowd: Crowd, target: float, rng: np.random.Generator, drift: float = 0
) -> Projection | None:
    """None while too few have finished, or nothing has come of their work.

    `drift` is the standard deviation of a change in the rate that the sample cannot show.
    """
    spent, seen = crowd.cost.sum(), crowd.finished()
    if target <= crowd.output.sum():
        return Projection(np.full(DRAWS, spent), np.full(DRAWS, crowd.awaits.sum()))
    if len(seen.cost) < FEWEST_PEOPLE or not seen.output.sum():
        return None
    left, change = target - seen.output.sum(), np.r_[1, rng.lognormal(0, drift, DRAWS - 1)]
    cost = seen.cost.sum() + change * extrapolate(seen.cost, seen.output, left, rng)
    people = seen.awaits.sum() + change * extrapolate(1 + seen.awaits, seen.output, left, rng)
    already_here = len(crowd.cost) - len(seen.cost)
    return Projection(np.maximum(cost, spent), np.maximum(people - already_here, 0))


def days_for(people: Array, arrivals: Array, rng: np.random.Generator) -> Array | None:
    """At the pace of these arrivals, given in days before now and oldest first."""
    if not people.any():
        return people
    if len(arrivals) < FEWEST_PEOPLE:
        return None
    gaps, typical = -np.diff(arrivals, append=0), max(1, people[0])
    return people / typical * extrapolate(gaps, np.ones(len(gaps)), typical, rng)


def extrapolate(spent: Array, made: Array, more: float, rng: np.random.Generator) -> Array:
    """What making so much more will take. The rate is uncertain, and so is the luck to come."""
    return more * _rates(spent, made, rng, widen=np.sqrt(1 + made.sum() / more))


def ratio(part: Array, whole: Array) -> Estimate | None:
    """Of two sums over people in order of arrival."""
    if len(part) < FEWEST_PEOPLE or not whole.sum():
        return None
    return summarise(_rates(part, whole, seeded()))


def summarise(draws: Array) -> Estimate:
    low, high = np.percentile(draws[1:], TAILS)
    return Estimate(float(draws[0]), float(low), float(high))


def proportion(hits: int, tries: int) -> Estimate:
    """Wilson's interval."""
    middle = (hits + Z**2 / 2) / (tries + Z**2)
    half = Z * (hits * (tries - hits) / tries + Z**2 / 4) ** 0.5 / (tries + Z**2)
    return Estimate(hits / tries, max(0, middle - half), min(1, middle + half))


def seeded() -> np.random.Generator:
    """The same data must give the same interval."""
    return np.random.default_rng(0)


def _rates(spent: Array, made: Array, rng: np.random.Generator, widen: float = 1) -> Array:
    if not spent.sum():
        return np.zeros(DRAWS)
    runs = min(MOST_RUNS, len(spent) // SHORTEST_RUN)
    residuals = spent / spent.sum() - made / made.sum()
    by_run = np.array([run.sum() for run in np.array_split(residuals, runs)])
    relative_error = np.sqrt(runs / (runs - 1) * (by_run**2).sum())
    luck = rng.standard_t(runs - 1, DRAWS) * relative_error * widen
    luck[0] = 0
    return spent.sum() / made.sum() * np.exp(np.clip(luck, -20, 20))
