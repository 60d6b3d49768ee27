import json
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelserver.analysis.amounts import data_curve
from modelserver.analysis.exam import Exam
from modelserver.analysis.intervals import difference, share, wilson
from modelserver.analysis.mistakes import MAX_ERRORS_SHOWN, browse_errors
from modelserver.analysis.people import people_accuracy
from modelserver.analysis.probe import probe_slots, read_coreference
from modelserver.analysis.subsets import score_subsets
from modelserver.errors import BadInput
from tests.model.corpus_samples import write_book
from tests.model.samples import trade_stories, write_lines


def width(estimate):
    return estimate["high"] - estimate["low"]


def test_wilsons_interval():
    assert wilson(8, 10) == pytest.approx({"value": 0.8, "low": 0.4902, "high": 0.9433}, abs=1e-4)


def test_expressions_that_go_with_their_story_count_as_one():
    hits = np.repeat([True, False] * 50, 4)
    assert width(share(hits, np.arange(400) // 4)) == pytest.approx(2 * 1.96 * 0.05, abs=0.02)
    assert width(share(hits, np.arange(400))) == pytest.approx(2 * 1.96 * 0.025, abs=0.01)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 5)), min_size=1))
def test_an_interval_holds_its_value_and_never_claims_certainty(rows):
    one, other, stories = zip(*rows, strict=True)
    for estimate, value in [
        (share(one, stories), np.mean(one)),
        (difference(one, other, stories), np.mean(one) - np.mean(other)),
    ]:
        assert estimate["value"] == pytest.approx(value)
        assert -1 <= estimate["low"] <= estimate["value"] <= estimate["high"] <= 1
        assert width(estimate) > 0


def test_a_lead_is_paired():
    stories = np.arange(1000)
    better, worse = stories < 530, stories < 500
    assert share(better, stories)["low"] < share(worse, stories)["high"]
    assert difference(better, worse, stories)["low"] > 0


def test_the_curves_last_step_is_about_a_doubling():
    stories = np.arange(100)
    runs = [(1000, 90), (900, 90), (500, 60), (500, 80), (100, 30)]
    curve = data_curve([(examples, stories < right) for examples, right in runs], stories)
    assert [(one["examples"], one["runs"]) for one in curve["points"]] == [
        *[(100, 1), (500, 2), (900, 1), (1000, 1)]
    ]
    step = curve["last_step"]
    assert (step["fewer"], step["more"], step["gain"]["value"]) == (500, 1000, pytest.approx(0.2))


def test_subsets_go_by_the_text_and_by_a_lines_own_fields(tmp_path):
    expressions = [
        {"text": "the one who bakes bread", "target": "Ann", "mode": "live", "hard": True},
        {"text": "the one who sings", "target": "Bob", "mode": "live", "hard": None},
        {"text": "the cook", "target": "Ann", "mode": "replay", "kind": ["not", "a", "word"]},
    ]
    line = {"id": 1, "story": "Ann bakes bread. Bob sings.", "names": ["Ann", "Bob"]}
    exam = Exam(write_lines(tmp_path / "test.jsonl", [line | {"expressions": expressions}]))
    tables = score_subsets(exam, exam.mark([0, 0, 1]), exam.shortcuts["word_overlap"])
    assert {
        name: {row["label"]: (row["examples"], row["accuracy"]["value"]) for row in rows}
        for name, rows in tables.items()
    } == {
        "overlap": {"0": (1, 0), "1": (1, 0), "2": (1, 1)},
        "story_length": {"0 to 99": (3, 1 / 3)},
        "expression_length": {"0 to 3": (1, 0), "4 to 6": (2, 0.5)},
        "mode": {"live": (2, 0.5), "replay": (1, 0)},
        "hard": {"yes": (1, 1)},
    }


def test_errors_are_all_counted_but_not_all_shown(tmp_path):
    exam = Exam(write_lines(tmp_path / "test.jsonl", trade_stories(100)))
    errors = browse_errors(exam, exam.mark([0] * 400), [[0.85, 0.05, 0.05, 0.05]] * 400)
    assert (errors["count"], errors["tags"]["sure"]) == (300, 300)
    assert len(errors["shown"]) == MAX_ERRORS_SHOWN
    for error in errors["shown"]:
        marked = {role: text.strip() for text, role in error["story"] if role}
        assert marked == {"target": error["target"], "answer": error["answer"]}


def test_strangers_accuracy_comes_only_from_the_datas_own_release(tmp_path):
    test = write_lines(tmp_path / "data/test.jsonl", trade_stories(1))
    counts = {"sample": {"guesses": 10, "right": 8}, "check": {"guesses": 5, "right": 5}}
    (tmp_path / "release.json").write_text(json.dumps({"accuracy": counts}))
    expected = {"sample": {"guesses": 10, "accuracy": wilson(8, 10)}}
    assert people_accuracy(tmp_path) == people_accuracy(test) == expected
    assert people_accuracy(write_lines(tmp_path / "stray.jsonl", trade_stories(1))) == {}
    (tmp_path / "release.json").write_text('{"accuracy": {"live": {"guesses": 1, "right": 2}}}')
    with pytest.raises(BadInput, match="more guesses are right"):
        people_accuracy(tmp_path)


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    for name in ("1_north", "2_south", "3_east", "4_west"):
        write_book(folder, name)
    return read_coreference(folder)


def reader(slot_of, *, named):
    def read(passage):
        slots = [slot_of(passage, place) for place in range(len(passage.story.words))]
        return SimpleNamespace(writes=np.eye(200)[slots], slots_are_names=named)

    return read


def oracle(passage, place):
    return passage.links.get(place, max(passage.story.owners[place], 0))


def last_name(passage, place):
    return [owner for at, owner in passage.story.mentions() if at <= place][-1]


def values(rows, measure):
    return {kind: row[measure]["value"] for kind, row in rows.items()}


def test_the_probe_tells_an_oracle_from_its_control(books):
    perfect = probe_slots(reader(oracle, named=True), books, {"4_west", "unrelated"})
    assert (perfect["books"], perfect["books_left_out"]) == (3, 1)
    rows = perfect["referents"]
    assert values(rows, "model") == {"pronouns": 1, "phrases": 1, "not_last_name": 1}
    # Of he, his, You and she, the last name is right for the first two.
    assert [rows["pronouns"][key] for key in ("mentions", "last_name", "chance")] == [12, 0.5, 0.5]
    control = probe_slots(reader(last_name, named=True), books, set())
    assert values(control["referents"], "lead") == dict.fromkeys(rows, 0)
    assert control["pairs"]["model"] == control["pairs"]["last_name"]


@pytest.mark.parametrize(
    ("slot_of", "gap"),
    [
        (lambda passage, place: 7 - oracle(passage, place), 1),
        (lambda passage, place: 3, 0),
        (lambda passage, place: passage.story.words.index(passage.story.words[place]), 0),
    ],
    ids=["a slot for each person", "one slot for all", "a slot for each word"],
)
def test_anonymous_slots_score_only_for_holding_people(books, slot_of, gap):
    result = probe_slots(reader(slot_of, named=False), books, set())
    assert (result["referents"], result["pairs"]["model"]["gap"]["value"]) == ({}, gap)


def test_the_probe_needs_labels_and_unseen_books(books, tmp_path):
    result = probe_slots(reader(oracle, named=True), books, {"1_north", "2_south"})
    assert (result["books"], result["referents"], result["pairs"]) == (2, {}, None)
    with pytest.raises(BadInput, match="no coreference labels"):
        read_coreference(write_lines(tmp_path / "stories.jsonl", trade_stories(1)))
