import random
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.rules.scoring import story_points
from game.rules.targets import COVERED, THIN, UNEVEN, UNREAD, Result, draw_targets, story_priority

NAMES = list("ABCD")
results = st.builds(
    Result, st.sampled_from(NAMES), st.integers(0, 2), st.integers(0, 2), st.just("")
)


def pattern(targets):
    return tuple(targets.index(target) for target in targets)


@pytest.mark.parametrize("earlier", [[], [Result("A"), Result("A"), Result("B"), Result("C")]])
def test_patterns_are_those_of_independent_uniform_draws(earlier):
    rng, draws = random.Random(0), 20_000
    expected = Counter(pattern(targets) for targets in product(NAMES, repeat=4))
    seen = Counter(pattern(draw_targets(NAMES, earlier, rng)) for _ in range(draws))
    for shape, ways in expected.items():
        assert seen[shape] / draws == pytest.approx(ways / 4**4, abs=0.007)


@given(st.lists(results, max_size=12), st.randoms())
def test_the_least_described_characters_fill_the_pattern(earlier, rng):
    targets = draw_targets(NAMES, earlier, rng)
    assert len(targets) == min(4, 12 - len(earlier))
    counts = Counter(r.target for r in earlier if r.right >= r.wrong and not r.held)
    for chosen, passed_over in product(targets, set(NAMES) - set(targets)):
        assert counts[chosen] <= counts[passed_over]


@pytest.mark.parametrize(
    ("names", "earlier", "priority"),
    [
        (NAMES, [], UNREAD),
        (NAMES, [Result("A", 1, 0), Result("B", 0, 1), Result("C", 1, 2)], THIN),
        (NAMES, [Result("A", 1, 0), Result("B", 1, 0)], UNEVEN),
        (NAMES, [Result(name, 1, 0) for name in NAMES], COVERED),
        (NAMES, [Result("A", 0, 1)] * 12, None),
        (NAMES, [Result("A", lapse="skipped")] * 15, THIN),
        (NAMES, [Result("A", lapse="skipped")] * 16, None),
        (["A"], [], None),
    ],
)
def test_priority(names, earlier, priority):
    assert story_priority(names, earlier) == priority


@pytest.mark.parametrize(("right", "points"), [(0, 0), (1, 10), (3, 30), (4, 60)])
def test_points(right, points):
    assert story_points([True] * right + [False] * (4 - right)) == points
