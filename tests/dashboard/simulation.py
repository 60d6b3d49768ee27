"""Simulated studies with a known truth. `python -m tests.dashboard.simulation` prints coverage.

Partners share their skill and their waits, a fifth of people drop out, and the pilot is read
while the last arrivals are at work and some stored clues have no guess.
"""

import numpy as np

from webapp.dashboard.estimates import Crowd, days_for, project, summarise

TARGET, PACE, AT_WORK = 40_000, 200, 6


def _stories_done(rng, people, stories):
    return np.where(rng.random(people) < 0.2, rng.integers(0, stories, people), stories)


def _with_top_up(rng, pay):
    return np.maximum(pay, pay * 0.86 * rng.lognormal(0, 0.3, len(pay)))


def writers(rng, people):
    done = _stories_done(rng, people, 3)
    return _with_top_up(rng, 35.0 + 88 * done), rng.binomial(done, 0.95).astype(float)


def players(rng, people, unguessed=0.0):
    done, pair = _stories_done(rng, people, 5), np.arange(people) // 2
    skill, wait = rng.beta(8, 2, people)[pair], rng.exponential(20, people)[pair]
    hits = np.array([rng.binomial(2, skill) for _ in range(5)])[:, pair * 2]
    share = sum(hits[story] * (done > story) for story in range(5)).astype(float)
    # A clue without a guess is worth what the others were.
    pending = rng.random(people) < unguessed
    share[pending] = done[pending] * share[~pending].sum() / done[~pending].sum()
    return _with_top_up(rng, 35 + 35 * done + wait + 4 * share), share


def _pilot(cost, output):
    """Of the last arrivals only the drop-outs have ended."""
    at_work = (np.arange(len(cost)) >= len(cost) - AT_WORK) & (cost >= np.median(cost) * 0.8)
    cost, output = np.where(at_work, cost / 2, cost), np.where(at_work, output / 3, output)
    return Crowd(cost, output, at_work, 0 * cost)


def coverage(stories, studies, future=200_000):
    """How often the intervals for the cost and for the days hold the truth."""
    rng = np.random.default_rng(stories)
    goals, sizes = (TARGET, 4 * TARGET), (round(stories / 2.5), round(stories / 1.75))
    futures = [writers(rng, future), players(rng, future)]
    covered = []
    for _ in range(studies):
        pilots = [writers(rng, sizes[0]), players(rng, sizes[1], unguessed=0.15)]
        cost = people = 0
        for (paid, made), (will_pay, will_make), goal in zip(pilots, futures, goals, strict=True):
            first = rng.integers(future - 40_000)
            more = np.searchsorted(will_make[first : first + 40_000].cumsum(), goal - made.sum())
            cost, people = cost + paid.sum() + will_pay[first : first + more].sum(), people + more
        parts = [project(_pilot(*p), goal, rng) for p, goal in zip(pilots, goals, strict=True)]
        arrivals = rng.exponential(1 / PACE, sum(sizes)).cumsum()[::-1]
        told = summarise(sum(part.cost for part in parts))
        days = summarise(days_for(sum(part.people for part in parts), arrivals, rng))
        took = rng.gamma(people, 1 / PACE)
        width = (told.high - told.low) / 2 / told.value
        covered.append([told.low <= cost <= told.high, days.low <= took <= days.high, width])
    return np.mean(covered, axis=0)


if __name__ == "__main__":
    for stories in (60, 100, 1000, 20_000):
        cost, days, width = coverage(stories, 2000, future=4_000_000)
        print(f"{stories} stories: cost {cost:.1%} (±{width:.1%}), date {days:.1%}")
