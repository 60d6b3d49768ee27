import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stories.names import confusable, draw_names, name_pool, screen_name
from stories.names.pool import POOL_FILE
from stories.words import fold, read_word_groups


def test_pool_is_large_and_has_one_spelling_of_each_name():
    assert len({fold(name) for name in name_pool()}) == len(name_pool()) >= 3000


def test_every_pool_name_passes_the_screen():
    assert [name for name in name_pool() if screen_name(name)] == []


def test_no_region_dominates_the_pool():
    sizes = [len(names) for names in read_word_groups(POOL_FILE).values()]
    assert max(sizes) < 0.15 * len(name_pool())


@pytest.mark.parametrize(
    ("reason", "names"),
    [
        ("famous", ["Obama", "Beyoncé", "Madonna", "Elvis", "Adolf", "Jesús", "Zeus", "Nike"]),
        ("place", ["England", "Paris", "Kenya", "Georgia", "Sofía", "Dakota", "Irish"]),
        ("word", ["Will", "May", "Hope", "Mark", "Rose", "Bill", "Miles", "Liam", "Dennis"]),
        ("rude", ["Dick", "Fanny", "Pornthip"]),
        ("form", ["", "Al", "Mary Jane", "Anne-Marie", "Иван", "Błażej", "R2d2", "priya"]),
        (None, ["Priya", "Kwame", "Andrés", "Søren", "Mei"]),
    ],
)
def test_screen_gives_the_reason(reason, names):
    assert {name: screen_name(name) for name in names} == dict.fromkeys(names, reason)


@pytest.mark.parametrize(
    "pair",
    ["Maria Minh", "Émile Eva", "Carl Kwame", "Philip Fatima", "Ann Joanna", "Nora Aron",
     "Jenny Penny", "Tomoko Yoko", "Darius Marisa"],
)  # fmt: skip
def test_similar_names_are_confusable(pair):
    name, other = pair.split()
    assert confusable(name, other)
    assert confusable(other, name)


def test_unlike_names_are_not_confusable():
    assert not any(confusable(*pair) for pair in combinations(["Priya", "Kwame", "Olga", "Tom"], 2))


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.integers())
def test_a_draw_is_four_distinct_pool_names_fixed_by_the_seed(seed):
    names = draw_names(random.Random(seed))
    assert names == draw_names(random.Random(seed))
    assert set(names) <= set(name_pool())
    assert len({fold(name)[0] for name in names}) == 4
    assert not any(confusable(*pair) for pair in combinations(names, 2))
