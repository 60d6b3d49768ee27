import json
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crowd.errors import Refused
from crowd.models import Study
from game.models import Round
from modelserver.errors import BadInput
from modelserver.jsonl import read_jsonl
from modelserver.records import StoryRecord
from releases.importing import import_stories
from stories.models import Story
from tests.support.world import make_study, record, write_lines
from webapp.audit import find_problems

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    def load(*lines, slug="s", origin=None):
        file = write_lines(tmp_path / "in.jsonl", lines)
        return import_stories(path=file, slug=slug, origin=origin)

    return load


def test_only_what_is_new_is_added(load):
    a, b = record("a"), record("b")
    assert load(a) == {"stories": 1, "expressions": 1}
    assert load(a) == {"stories": 0, "expressions": 0}
    a["expressions"].append({"text": "the other", "target": "Keiko"})
    assert load(a, b, b) == {"stories": 1, "expressions": 2}
    assert find_problems() == []


def test_text_is_kept_as_it_is_and_no_rule_applies(load):
    text = "  =Ann\r\n\u2028met Bob. "
    expressions = [{"text": " Bob's friend", "target": "Ann"}]
    load({"id": 7, "story": text, "names": ["Ann", "Bob"], "expressions": expressions})
    assert Story.objects.values_list("public_id", "text").get() == ("7", text)
    assert Round.objects.get().clue == " Bob's friend"


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ({"story": " "}, "line 2: story: is empty"),
        ({"story": "a\0b"}, "line 2: story: holds a NUL"),
        ({"story": "a" * 100_001}, "line 2: story: .* at most 100000"),
        ({"names": "Ann"}, "line 2: names"),
        ({"names": ["Boris", "Boris"]}, "line 2: a name stands twice"),
        ({"names": ["Ann"]}, "line 2: target 'Boris' is not one of"),
        ({"split": "holdout"}, "line 2: split"),
        ({"id": "a"}, "'a' stands for another story"),
        ({"origin": "bot"}, "bot and human data, which never mix"),
    ],
)
def test_a_broken_line_names_its_cause_and_nothing_is_stored(load, broken, cause):
    with pytest.raises((BadInput, Refused), match=cause):
        load(record("a"), {**record("b"), **broken}, origin="human")
    assert not Study.objects.exists()


def test_a_clash_with_a_stored_story_undoes_the_whole_file(load):
    load(record("a"))
    with pytest.raises(Refused, match="another story"):
        load(record("b"), record("a"))
    assert (Story.objects.count(), Round.objects.count()) == (1, 1)


@pytest.mark.parametrize(("line", "origin"), [({}, "model"), ({"origin": "bot"}, None)])
def test_made_up_data_never_enters_a_real_study(load, line, origin):
    make_study(slug="real")
    with pytest.raises(Refused, match="never mixes"):
        load(record("a", **line), slug="real", origin=origin)


def test_splits_and_groups_are_honoured(load):
    load(record("a", group="book", split="Dev"), record("b", group="book"))
    load(record("c", group="book"), *(record(f"x{n}", group=n // 3) for n in range(90)))
    splits = Counter(Story.objects.values_list("group", "split"))
    assert splits["book", "validation"] == 3
    assert set(splits.values()) == {3}
    assert Counter(split for _, split in splits) == {"train": 25, "validation": 3, "test": 3}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    line = record("a")
    file = tmp_path / "in.jsonl"
    file.write_bytes(f"\r\n{json.dumps(line, ensure_ascii=False)}\r\n\r\n".encode(encoding))
    import_stories(path=file, slug="s")
    assert Story.objects.values_list("text", "names").get() == (line["story"], line["names"])


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(list(record("a"))), inner),
    max_leaves=8,
)


@given(st.binary() | json_values.map(lambda value: json.dumps(value).encode()))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_bytes_are_read_or_refused_with_a_line_number(tmp_path, content):
    (file := tmp_path / "in.jsonl").write_bytes(content)
    try:
        assert all(line.names for _, line in read_jsonl(file, StoryRecord))
    except BadInput as error:
        assert ", line " in str(error)


def test_a_dev_file_that_joins_a_study_stays_out_of_training(tmp_path):
    for name in ("train", "dev"):
        lines = [record(f"{name}{n}") for n in range(10)]
        import_stories(path=write_lines(tmp_path / f"{name}.jsonl", lines), slug="s")
    splits = Counter((story.public_id[:-1], story.split) for story in Story.objects.all())
    assert (splits["train", "train"], splits["dev", "validation"]) == (8, 10)
