import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.rules.reliability import CHANCE, Guesses, estimate

A, B = 0, 1


def guesses_of(rows):
    columns = np.array(rows, dtype=int).reshape(-1, 5).T
    return Guesses(*columns[:3], *columns[3:].astype(bool))


def pair_rechecked(*, live, by_strangers):
    """A and B play 20 rounds. Each argument says whether A's, and B's, clues are then hit."""
    rows = [(r, r % 2, 1 - r % 2, live[r % 2], True) for r in range(20)]
    if by_strangers:
        rows += [(r, r % 2, 2 + r // 4, by_strangers[r % 2], False) for r in range(16)]
    return estimate(guesses_of(rows), 6)


def test_a_partner_s_misses_alone_do_not_say_who_is_to_blame():
    found = pair_rechecked(live=(False, True), by_strangers=None)
    assert found.describing.bad[A] == pytest.approx(found.guessing.bad[B], abs=0.01)
    assert 0.3 < found.guessing.bad[B] < 0.6


@pytest.mark.parametrize(
    ("live", "by_strangers", "bad"),
    [
        ((False, True), (True, True), [False, True, False]),
        ((False, True), (False, True), [True, False, False]),
        ((True, True), (False, False), [False, False, True]),
        ((True, True), (True, True), [False, False, False]),
    ],
)
def test_strangers_tell_unclear_clues_from_random_guesses_and_a_code(live, by_strangers, bad):
    found = pair_rechecked(live=live, by_strangers=by_strangers)
    risks = [found.describing.bad[A], found.guessing.bad[B], found.code[0]]
    assert risks == pytest.approx(list(map(float, bad)), abs=0.15)


def simulated_study(low, high, *, pairs=1000, bad_share=0.04):
    """Pairs play 20 rounds, and somebody from the next pair rechecks four of them."""
    rng, players = np.random.default_rng(0), 2 * pairs
    skill = np.sqrt((rng.uniform(low, high, players) - CHANCE) / (1 - CHANCE))
    guessing, describing = (skill * (rng.random(players) > bad_share) for _ in range(2))
    rounds = np.arange(20 * pairs)
    describer = rounds // 20 * 2 + rounds % 2
    clear = rng.random(len(rounds)) < describing[describer]
    again = rounds[rounds % 20 < 4]
    round = np.append(rounds, again)
    guesser = np.append(describer ^ 1, (again // 20 * 2 + 2) % players)
    understood = clear[round] & (rng.random(len(round)) < guessing[guesser])
    correct = understood | (rng.random(len(round)) < CHANCE)
    live = np.arange(len(round)) < len(rounds)
    found = estimate(Guesses(round, describer[round], guesser, correct, live), players)
    return [(found.guessing, guessing), (found.describing, describing)]


@pytest.mark.parametrize("accuracy", [(0.92, 0.92), (0.7, 0.95), (0.55, 0.8)])
def test_intervals_and_risks_are_calibrated_however_good_the_honest_are(accuracy):
    for found, skill in simulated_study(*accuracy):
        truth = CHANCE + (1 - CHANCE) * skill
        assert np.mean((found.low <= truth) & (truth <= found.high)) >= 0.9
        assert np.mean((found.high - found.low)[skill > 0]) < 0.5
        assert found.bad.sum() == pytest.approx((skill == 0).sum(), rel=0.3)
        assert np.mean(skill[found.bad > 0.8] == 0) >= 0.8


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 4), st.booleans()), max_size=60))
def test_any_guesses_give_probabilities_and_ordered_intervals(draws):
    rows = [(r, r % 5, (r + step) % 5, hit, step == 1) for r, step, hit in draws]
    found = estimate(guesses_of(rows), 5)
    for skill in (found.guessing, found.describing):
        assert np.all((skill.low >= CHANCE) & (skill.low < skill.high) & (skill.high <= 1))
        assert np.all((skill.bad >= 0) & (skill.bad <= 1))
    assert np.all((found.code >= 0) & (found.code <= 1))
