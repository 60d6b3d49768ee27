import pytest

from modelserver.analysis.accuracy import accuracy, chance
from modelserver.analysis.baselines import most_mentioned, nearest_name, word_overlap
from modelserver.tasks.passages import NOBODY, to_passage
from tests.model.samples import record


@pytest.mark.parametrize(
    ("story", "names", "mentioned"),
    [
        ("ZOE met jose and Lukasz's dog.", ["José", "Łukasz", "Zoë"], ["Zoë", "José", "Łukasz"]),
        ("Zoe\u0308 met Zoe.", ["Zoe", "Zoë"], ["Zoë", "Zoe"]),
        ("Mary  Ann saw Ann, then Mary.", ["Ann", "Mary", "Mary Ann"], ["Mary Ann", "Ann", "Mary"]),
        ("O’Neil rang Dr. Li.", ["Dr. Li", "O'Neil"], ["O'Neil", "Dr. Li"]),
        ("Ann, the planner, left. ann ran.", ["Ann"], ["Ann", "Ann"]),
        ("Will will go.", ["Will"], ["Will"]),
        ("小明看见了李华。", ["李华", "小明"], ["小明", "李华"]),
    ],
)
def test_names_are_found(story, names, mentioned):
    passage = to_passage(record(story, names))
    assert [passage.candidates[owner] for _, owner in passage.story.mentions()] == mentioned


def test_a_passage_keeps_nothing_of_the_names_or_their_order():
    one = to_passage(record("Ann met Bob.", ["Ann", "Bob", "Cy"], [("Ann's friend", "Bob")]))
    two = to_passage(record("Zoë Li met Al.", ["Vi", "Al", "Zoë Li"], [("Zoë Li's friend", "Al")]))
    assert (one.story, one.questions) == (two.story, two.questions)


def test_names_that_cannot_be_told_apart_are_never_right():
    story = record("Ann left.", ["Ann", "Bob", "Cy"], [("the host", "Bob")])
    passage = to_passage(story)
    assert passage.candidates == ["Ann"]
    assert accuracy([passage], [NOBODY]) == 0
    assert chance([story]) == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("shortcut", "description", "answer"),
    [
        (most_mentioned, "the one", "Cy"),
        (most_mentioned, "the friend of Cy", "Ann"),
        (nearest_name, "the old sailor", "Bob"),
        (nearest_name, "the stranger", "Cy"),
        (word_overlap, "the old sailor", "Ann"),
        (word_overlap, "the one who slept", "Cy"),
    ],
)
def test_shortcuts(shortcut, description, answer):
    story = "Ann waved at Bob, the old sailor, all day long. Cy yawned. Then Cy slept."
    passage = to_passage(record(story, ["Cy", "Bob", "Ann"], [(description, answer)]))
    assert passage.candidates[shortcut(passage.story, passage.questions[0].description)] == answer
