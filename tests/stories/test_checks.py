import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stories.checks import Problem, check_story, count_words, missing_names
from stories.names import draw_names
from stories.words import NAME_PLACEHOLDER, masked_words

NAMES = ["Priya", "José", "Kwame", "Olga"]
WITHOUT_OLGA = (
    "The ferry was late, so Priya bought chips for everyone on the pier. José dropped his in the "
    "sea and blamed the wind, although we all saw a gull take them. Kwame, who used to be a "
    "sailor, said that the fog would not lift before dark and that we should find a hotel. Nobody "
    "listened to him until the rain came and the harbour office closed for the night."
)
STORY = WITHOUT_OLGA + " Olga had already booked the last room."
OPENING = "Priya cooked the rice, José laid the table, Kwame was late and Olga did the dishes. "

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def check(text, names=NAMES):
    return check_story(text, names, min_words=60, max_words=200)


def codes(text, names=NAMES):
    return [problem.code for problem in check(text, names)]


@pytest.mark.parametrize(
    "text",
    [
        STORY,
        STORY.upper(),
        re.sub(r"[^\w\s]", "", STORY.lower()),
        STORY.replace(". ", ".\n\n"),
        STORY + ' "No, no, no, no, no!" we chanted. Ha ha ha.',
        STORY + ' "Lo siento mucho, no hay nada," said the clerk.',
        "ok so priya n jose r like besties rite, but kwame kept textin her bout the gig n she was "
        "like nahhh im good lol. olga (the drumer) didnt evn show up cuz her car brok down agian "
        "smh. anyway jose endid up playin the drums hisself wich was sooo bad omg, ppl wer leavin "
        "b4 the secnd song n kwame just stood ther filmin it all for his tiktok",
        'Priya: "Who took my keys?"\nJosé: "Not me, I was asleep on the sofa all day."\n'
        'Kwame: "I saw them by the sink when I was washing up."\nPriya: "Well, they are gone."\n'
        'Olga: "Sorry! I borrowed the car to drive my aunt to the airport, and then I left them '
        'in my other coat."\nPriya: "You owe me a tank of petrol."',
    ],
    ids=["plain", "capitals", "bare", "paragraphs", "chant", "quote", "slang", "script"],
)
def test_honest_stories_pass(text):
    assert check(text) == []


def test_words_are_counted_as_a_writer_would():
    assert count_words("  Ann's mother-in-law — aged 90 —\nwouldn't go ... ") == 6


def test_length_limits_are_inclusive():
    count = count_words(STORY)
    assert check_story(STORY, NAMES, min_words=count, max_words=count) == []
    assert check_story(STORY, NAMES, min_words=count + 3, max_words=200) == [
        Problem("too_short", f"Your story has {count} words. Add at least 3 more to reach 80.")
    ]
    assert check_story(STORY, NAMES, min_words=1, max_words=count - 1) == [
        Problem("too_long", f"Your story has {count} words. Cut at least 1 to get down to 76.")
    ]


def test_empty_and_huge_texts():
    assert codes("") == ["too_short", "missing_name"]
    assert codes("x" * 1_000_000) == ["too_long"]


@pytest.mark.parametrize(
    ("text", "name", "found"),
    [
        ("then JOSE left", "José", True),
        ("José’s hat", "Jose", True),
        ("priyas hat", "Priya", True),
        ("soren ran", "Søren", True),
        ("anne marie ran", "Anne-Marie", True),
        ("Darcy ran", "D'Arcy", True),
        ("the planner", "Ann", False),
        ("don't go", "Don", False),
        ("Anne ran to Marie", "Anne-Marie", False),
    ],
)
def test_finding_a_name(text, name, found):
    assert missing_names(text, [name]) == ([] if found else [name])


def test_a_name_is_not_found_inside_a_longer_one():
    assert missing_names("Mary Jane met Andres.", ["Mary", "Mary Jane", "Andre", "Andres"]) == [
        "Mary",
        "Andre",
    ]


def test_missing_name_is_named():
    assert check(WITHOUT_OLGA) == [
        Problem("missing_name", "Put Olga in your story, spelled as shown.")
    ]


@pytest.mark.parametrize(
    "ending",
    ["Olga", "Oh, and Olga.", "Olga was there too.", "Priya, José, Kwame and Olga went home."],
)
def test_a_name_tacked_on_or_only_listed_is_undescribed(ending):
    [problem] = check(f"{WITHOUT_OLGA} {ending}")
    assert problem.code == "undescribed"
    assert problem.message.startswith("Tell us more about Olga.")


@pytest.mark.parametrize(
    "ending",
    [
        "Olga wept.",
        "Who had a tent? Olga.",
        "Then there was Olga. She swam across.",
        "Olga did not.",
        "Olga and Priya swam across.",
        "Olga, Priya and José swam across.",
    ],
)
def test_a_few_words_describe_a_character(ending):
    assert check(f"{WITHOUT_OLGA} {ending}") == []


def test_three_characters_with_one_deed_between_them_are_undescribed():
    text = re.sub("José|Kwame", "Priya", WITHOUT_OLGA) + " José, Kwame and Olga went home."
    [problem] = check(text)
    assert problem.message.startswith("Tell us more about José, Kwame and Olga.")


def keyboard_mash(count):
    rng = random.Random(0)
    return " ".join("".join(rng.choices("asdfghjkl", k=6)) for _ in range(count))


def shuffled(text):
    words = re.sub(r"[^\w\s]", "", text).split()
    return " ".join(random.Random(0).sample(words, len(words)))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (OPENING + keyboard_mash(50), "English"),
        (f"{STORY} {keyboard_mash(12)}", "English"),
        (OPENING + "Lorem ipsum dolor sit amet, consectetur adipiscing elit. " * 6, "English"),
        (OPENING + "Luego todos salieron juntos para ver las estrellas. " * 6, "English"),
        (OPENING + "It was " + "very " * 50 + "good.", "repeat"),
        (OPENING + "They all had a nice time. " * 8, "repeat"),
        (OPENING * 4, "repeat"),
        (shuffled(STORY), "sentences"),
        (" ".join(w for w in STORY.split() if len(w) > 3) + " " + "table lamp river", "sentences"),
    ],
    ids=["mash", "mashed end", "lorem", "spanish", "word", "sentence", "all", "shuffled", "nouns"],
)
def test_gibberish_is_refused_with_fitting_advice(text, advice):
    messages = {problem.code: problem.message for problem in check(text)}
    assert advice in messages["gibberish"]


def test_masking_hides_every_form_of_every_name():
    assert masked_words("JOSE's dog bit Anne-Marie!", ["José", "Anne-Marie"]) == [
        NAME_PLACEHOLDER,
        "dog",
        "bit",
        NAME_PLACEHOLDER,
    ]


@quick
@given(st.integers())
def test_a_story_is_the_same_story_under_any_names(seed):
    names = draw_names(random.Random(seed))
    swap = dict(zip(NAMES, names, strict=True))
    text = re.sub("|".join(NAMES), lambda match: swap[match[0]], STORY)
    assert check(text, names) == []
    assert masked_words(text, names) == masked_words(STORY, NAMES)


@quick
@given(st.text(), st.lists(st.text(), max_size=5))
def test_any_text_gets_each_code_at_most_once(text, names):
    found = codes(text, names)
    assert len(found) == len(set(found))
    assert ("too_short" in found) == (count_words(text) < 60)
