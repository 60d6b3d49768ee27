import random
import re
from collections import Counter, defaultdict
from statistics import fmean

import pytest

from game.rules.clues import check_clue
from modelserver.analysis.baselines import score_baselines
from modelserver.records import StoryRecord
from modelserver.tasks.passages import to_passage
from stories.checks import check_story
from stories.names import draw_names
from webapp.rehearsal.prose import describe, guess, write_story
from webapp.rehearsal.prose.reading import read_story
from webapp.rehearsal.prose.vocabulary import FACTS, GENERIC_CLUES

NAMES = ["Ann", "Zoë", "Mary Ann", "St. John"]


@pytest.fixture(scope="module")
def stories():
    rng = random.Random(0)
    casts = [list(draw_names(rng)) for _ in range(400)]
    return [(write_story(names, rng), names) for names in casts]


def is_fair(clue, story, names):
    return check_clue(clue, story=story, names=names, max_story_words=2).ok


def test_stories_pass_the_story_checks(stories):
    for story, names in stories:
        assert 60 <= len(story.split()) <= 110
        assert check_story(story, names, min_words=60, max_words=200) == [], story


def test_clues_pass_the_clue_rules_and_are_guessed(stories):
    rng = random.Random(1)
    for story, names in stories:
        for target in names:
            clue = describe(story, names, target, rng)
            assert is_fair(clue, story, names), (clue, story)
            assert guess(story, rng.sample(names, 4), clue, rng) == target


def test_every_clue_is_fair_and_belongs_to_one_fact():
    for fact in FACTS:
        story = f"Ann {' and '.join(fact.wordings)}."
        assert [clue for clue in fact.clues if not is_fair(clue, story, NAMES)] == []
    clues = [clue for fact in FACTS for clue in fact.clues]
    assert len(set(clues)) == len(clues)


@pytest.mark.parametrize(
    ("story", "beekeeper"),
    [
        ("Ann lent her kettle to Zoë. He kept bees, but she flew jets.", "Zoë"),
        ("Ann met Zoë, who held his kettle. She kept bees; he flew jets.", "Ann"),
        (
            "Ann met Mary Ann. The former flew jets, and the latter sang opera and kept bees.",
            "Mary Ann",
        ),
        ("Ann, St. John and Zoë waited. The second kept bees, the first flew jets.", "St. John"),
        ("“You kept bees, and I flew jets,” Ann told Zoë.", "Zoë"),
        ("“You kept bees, and I flew jets,” Ann heard from Zoë.", "Ann"),
    ],
)
def test_guess_resolves_each_device(story, beekeeper):
    rng = random.Random(0)
    assert {guess(story, NAMES, " The  beekeeper", rng) for _ in range(10)} == {beekeeper}


def test_each_character_has_three_facts_and_many_clues():
    rng = random.Random(2)
    for _ in range(20):
        story = write_story(NAMES, rng)
        owners = Counter(told.owner for told in read_story(story, frozenset(NAMES)))
        assert owners == dict.fromkeys(NAMES, 3)
        assert len({describe(story, NAMES, "Zoë", rng) for _ in range(100)}) > 40


@pytest.mark.parametrize("story", ["", "She kept bees <7>.", "Ann sat. The third kept bees. (Zoë"])
def test_other_peoples_stories_get_a_generic_clue_and_a_random_name(story):
    rng = random.Random(3)
    assert describe(story, NAMES, "Ann", rng) in GENERIC_CLUES
    assert {guess(story, NAMES, "the beekeeper", rng) for _ in range(60)} == set(NAMES)
    assert all(is_fair(clue, story, NAMES) for clue in GENERIC_CLUES)


def test_no_two_stories_are_alike():
    rng = random.Random(4)
    holders = defaultdict(list)
    for number in range(1000):
        masked = re.sub(r"X\d", "X", write_story(["X1", "X2", "X3", "X4"], rng))
        words = re.findall(r"\w+", masked.lower())
        shingles = set(zip(words, words[1:], words[2:], strict=False))
        shared = Counter(other for shingle in shingles for other in holders[shingle])
        assert max(shared.values(), default=0) < len(shingles) / 2
        for shingle in shingles:
            holders[shingle].append(number)


def test_shortcuts_stay_under_half(stories):
    rng = random.Random(5)
    passages = []
    for story, names in stories:
        clues = [{"text": describe(story, names, name, rng), "target": name} for name in names]
        passages.append(
            to_passage(StoryRecord(id="s", story=story, names=names, expressions=clues))
        )
    assert max(score_baselines(passages).values()) < 0.35


def oracle_accuracies(stories):
    """How often a rule of position finds the owner of a fact, when told where the fact is."""
    hits = defaultdict(list)
    for story, names in stories:
        words = re.findall(r"[\w'’-]+", story)
        places = [place for place, word in enumerate(words) if word in names]
        for told in read_story(story, frozenset(names)):
            fact = told.wording.split()
            start = next(at for at in range(len(words)) if words[at : at + len(fact)] == fact)
            before = [place for place in places if place < start]
            after = places[len(before) :]
            end = start + len(fact) - 1
            picks = {
                "nearest": min((max(start - place, place - end), place) for place in places)[1],
                "preceding": (before or after)[-1 if before else 0],
                "second preceding": (before[-2:] or after)[0],
                "following": (after or before)[0 if after else -1],
            }
            for rule, place in picks.items():
                hits[rule].append(words[place] == told.owner)
    return {rule: fmean(outcomes) for rule, outcomes in hits.items()}


def test_knowing_where_the_fact_stands_does_not_give_its_owner(stories):
    assert max(oracle_accuracies(stories).values()) < 0.5
