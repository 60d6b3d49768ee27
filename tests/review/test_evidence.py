import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import webapp.demo
from tests.support.world import NAMES
from webapp.rehearsal.disguises import EDITS, disguised
from webapp.review.evidence.authorship import boilerplate, implausible_typing, pasting
from webapp.review.evidence.content import content_signs, offensive_words, personal_data
from webapp.review.evidence.copies import Library, fingerprint, shared_runs
from webapp.review.evidence.signs import marked

DEMO = Path(webapp.demo.__file__).with_name("stories.jsonl").read_text().splitlines()
STORIES = [(line["story"], line["names"]) for line in map(json.loads, DEMO)]
TYPED = {"typed": 520, "pasted": 25, "pastes": 4, "deleted": 45, "seconds": 200, "left": 1}


def quoted(signs, text):
    return [text[start:end] for sign in signs for start, end in sign.spans]


@pytest.mark.parametrize(
    "detail",
    [
        *("jo.b+x@example.co.uk", "jo [at] example [dot] com", "jo at example dot com"),
        *("+44 20 7946 0958", "(202) 555-0143", "202.555.0143", "555-0143", "07700900123"),
        *("https://example.com/jo", "www.example.org", "example.com/jo", "@jo_bloggs", "u/jo_b"),
        *("221B Baker Street", "12 West 42nd St", "14 elm street", "SW1A 2AA"),
        *("078-05-1120", "4111 1111 1111 1111", "QQ123456C", "5f3c9a1b2d4e6f7081920a3b"),
    ],
)
def test_personal_data_is_found_and_holds_the_story(detail):
    text = f"She said {detail} and left."
    [sign] = personal_data(text)
    assert sign.holds and detail in quoted([sign], text) and detail not in sign.summary


@pytest.mark.parametrize(
    "text",
    [
        *("the 1914-1918 war", "won $1,000,000,000", "on 12.03.2021 at 10:30", "meet @ noon"),
        *("counted 1 2 3 4 5 6 7 8 9 10", "the 100000th guest", "500-1000 sheep", "flight BA2490"),
        *("He left.Then she came.Now", "ran 5 miles down the road", "lives on Baker Street"),
        "At 5 Boris drove away",
    ],
)
def test_ordinary_numbers_and_places_are_not_personal(text):
    assert list(personal_data(text)) == []


def test_only_whole_offensive_words_count_and_only_slurs_hold():
    clean = "In Scunthorpe a classy assassin tied up the big black cockerel. Paki's hoe broke."
    assert list(offensive_words(clean, ["Paki"])) == []
    text = "Oh SHIT, a chink in the wall, said the Re\u200btards."
    signs = offensive_words(text, NAMES)
    assert {sign.holds: quoted([sign], text) for sign in signs} == {
        True: ["Re\u200btards"],
        False: ["SHIT", "chink"],
    }


def test_the_demo_stories_raise_no_alarm():
    library = Library({pk: fingerprint(*story) for pk, story in enumerate(STORIES)})
    for pk, (text, names) in enumerate(STORIES):
        assert [*content_signs(text, names), *boilerplate(text), *library.signs(pk)] == []


@pytest.mark.parametrize("edit", EDITS)
def test_a_disguised_copy_is_traced_to_its_original_and_not_the_reverse(edit):
    prints = {pk: fingerprint(*story) for pk, story in enumerate(STORIES)}
    copy = disguised(*STORIES[7], NAMES, edit, random.Random(1))
    library = Library(prints | {99: fingerprint(copy, NAMES)})
    assert [sign.source for sign in library.signs(99)] == [7]
    assert list(library.signs(7)) == []
    pieces = marked(copy, shared=shared_runs(copy, NAMES, prints[7]))
    assert 0.3 < sum(len(piece) for piece, mark in pieces if mark) / len(copy) < 1


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Sure! Here's a short story about them: Ann ran.", True),
        ("Ann ran. Let me know if you'd like any changes!", True),
        ("**The Race**\nAnn ran. (Word count: 98)", True),
        ("As an AI language model, I cannot run.", True),
        ("Ann worked as an AI researcher. “Let me know if you need tea,” she said.", False),
    ],
)
def test_boilerplate(text, found):
    assert [sign.holds for sign in boilerplate(text)] == [False] * found


@pytest.mark.parametrize(
    ("record", "seconds", "kinds"),
    [
        (TYPED, 240, []),
        (TYPED | {"seconds": 2}, 45, []),  # dictated
        (TYPED | {"pasted": 200}, 240, ["pasted"]),
        (TYPED | {"typed": 3, "pasted": 500}, 240, ["pasted", "machine_written"]),
        (TYPED | {"seconds": 9}, 10, ["machine_written"]),
        (TYPED | {"typed": 0}, 240, ["typing_record"]),
        (TYPED, 60, ["typing_record"]),
        ({}, 240, ["typing_record"]),
        ({"unreadable": 1}, 240, ["typing_record"]),
    ],
)
def test_the_typing_record_never_holds_a_story(record, seconds, kinds):
    signs = [
        *pasting(record, characters=500),
        *implausible_typing(record, characters=500, seconds=seconds),
    ]
    assert [(sign.kind, sign.holds) for sign in signs] == [(kind, False) for kind in kinds]


@given(st.text() | st.text("0123456789 .-@()aA", max_size=60))
def test_marking_any_text_loses_none_of_it(text):
    spans = [span for sign in content_signs(text, NAMES) for span in sign.spans]
    assert "".join(piece for piece, _ in marked(text, found=spans)) == text
    assert Library({1: fingerprint(text, NAMES)}).nearest(1) is None
