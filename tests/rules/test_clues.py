import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.rules.clues import MAX_CLUE_CHARACTERS, Verdict, check_clue
from stories.names import name_pool

STORY = "Ann ran after the mice. Bob carried a red umbrella while Tom and Mary slept."
NAMES = ["Ann", "Bob", "Tom", "Mary"]
REASONS = {None, "empty", "too_long", "name", "not_description", "overlap"}

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
pool_names = st.sampled_from(name_pool())


def check(clue, *, story=STORY, names=NAMES, limit=2):
    return check_clue(clue, story=story, names=names, max_story_words=limit)


def test_accepted_clue_reports_its_story_words_as_typed_once_each():
    assert check("the one RUNNING at a Mouse, who runs") == Verdict(shared=("RUNNING", "Mouse"))


def test_overlap_message_lists_the_words_and_the_limit():
    assert check("the one carrying red umbrellas").message == (
        "Keep at most 2 of these story words, and reword the rest: “carrying”, “red”, “umbrellas”."
    )


def test_each_way_of_giving_a_name_away_has_its_own_advice():
    verdicts = [check(clue) for clue in ("the Ann", "the one starting with A", "the first name")]
    assert [verdict.reason for verdict in verdicts] == ["name"] * 3
    assert len({verdict.message for verdict in verdicts}) == 3


@pytest.mark.parametrize(
    ("story", "clue", "shared"),
    [
        ("Ann saw a fox.", "the one who sees", ("sees",)),
        ("Ann held a saw.", "the one who sees", ()),
        ("Ann held a saw.", "the one who saw it", ("saw",)),
        ("Ann sat on the left.", "the one who is leaving", ()),
        ("Ann leaves at six.", "the one with a leaf", ()),
        ("Ann was building a shed.", "the one who built it", ("built",)),
        ("Ann entered the building.", "the one who built it", ()),
        ("Ann was cleaner than Bob.", "the clean one", ("clean",)),
        ("Ann was a cleaner.", "the clean one", ()),
        ("Ann opened a can.", "the one with cans", ("cans",)),
        ("Ann can swim.", "the one who can", ()),
        ("Ann vlogged.", "the one vlogging", ("vlogging",)),
    ],
)
def test_neighbours_decide_an_ambiguous_form(story, clue, shared):
    assert check(clue, story=story).shared == shared


@pytest.mark.parametrize(
    ("name", "clue", "ok"),
    [
        ("Don", "the one I don't like", True),
        ("Don", "the one Don's afraid of", False),
        ("Isa", "the one who is a nurse", True),
        ("Ina", "the jack-in-a-box maker", True),
        ("Al", "the AI researcher", True),
        ("Ali", "the All Blacks fan", True),
        ("Liam", "the Royal Mail driver", True),
        ("Sol", "the one on bus 501", True),
        ("Mary Rose", "the one who rose early", True),
        ("Mary Rose", "the friend of Rose", False),
        ("Ann", "the nurseAnn", False),
        ("Priya", "the nurse Pr*ya", False),
        ("Иван", "the nurse иван", False),
    ],
)
def test_chance_matches_are_told_from_names(name, clue, ok):
    assert check(clue, names=[name]).ok is ok


@pytest.mark.parametrize("names", [[], [""], ["?", " "], ["(a+)+$"]])
def test_odd_name_lists_refuse_nothing(names):
    assert check("the nurse", names=names).ok


@pytest.mark.parametrize(
    "clue",
    [
        "1" * 199 + "a",
        "the " + "ill-" * 49,
        "the " + "first " * 32,
        "a" + "|_" * 99,
        "a" + "\ufdfa" * 199,
        "?" * 5_000_000,
    ],
    ids=range(6),
)
def test_awkward_input_is_judged_quickly(clue):
    names = ["Lilli", "Ili", "Aaliyah", "Ann"]
    check("the nurse", names=names)
    start = time.process_time()
    check(clue, names=names)
    assert time.process_time() - start < 0.25


@quick
@given(st.text(max_size=MAX_CLUE_CHARACTERS + 20), st.text(), st.lists(st.text(), max_size=5))
def test_any_text_gets_a_verdict(clue, story, names):
    verdict = check("the " + clue, story=story, names=names)
    assert verdict.reason in REASONS
    assert bool(verdict.message) != verdict.ok


@quick
@given(
    pool_names,
    st.sampled_from(["", " ", ".", "-", "_", " / ", "\u200b", "·", "🙂"]),
    st.sampled_from([str.lower, str.upper, str.swapcase, str]),
    st.booleans(),
)
def test_a_pool_name_is_caught_in_any_disguise(name, separator, recase, reverse):
    letters = recase(name)[:: -1 if reverse else 1]
    assert check(f"the nurse {separator.join(letters)}", names=[name]).reason == "name"


@quick
@given(st.lists(pool_names, min_size=4, max_size=4))
def test_a_plain_description_passes_whatever_the_names(names):
    assert check("the one who is a nurse and has an old van in a shed", names=names).ok


@quick
@given(st.lists(st.sampled_from(["runs", "mouse", "red", "sleeping", "with", "nurse"]), min_size=1))
def test_the_limit_is_exactly_the_number_of_shared_words(words):
    clue = " ".join(["the", *words[:15]])
    count = len(set(words[:15]) - {"with", "nurse"})
    assert check(clue, limit=count).ok
    assert check(clue, limit=count - 1).reason == "overlap"
