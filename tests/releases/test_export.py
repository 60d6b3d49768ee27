import hashlib
import json

import pytest

from crowd.admission import enrol
from crowd.errors import Refused
from game.models import Round
from releases.importing import import_stories
from releases.models import Release
from releases.services import copy_release, make_release
from stories.services import set_story_status
from tests.support.world import (
    change,
    make_story,
    make_study,
    play_story,
    read_lines,
    record,
    seat_pair,
    write_lines,
)

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("files")]


@pytest.fixture
def export(tmp_path):
    def export(study):
        copy_release(release=make_release(study=study), folder=tmp_path / "out")
        return tmp_path / "out"

    return export


def test_only_verified_expressions_and_approved_fields_are_released(export):
    study = make_study(stories_per_game=1)
    writer = enrol(study=study)
    make_story(study, writer=writer)
    play_story(*seat_pair(study), right=False)
    play_story(*seat_pair(study))
    folder = export(study)
    [line] = read_lines(folder)
    verified = Round.objects.filter(right=1).order_by("pk")
    untested = ["solved_without_story", "hard", "judge", "judge_right", "judge_saw_story"]
    marks = {"mode": "live"} | dict.fromkeys(untested)
    expected = [{"text": r.clue, "target": r.target} | marks for r in verified]
    assert line["expressions"] == expected != []
    assert set(line) == {"id", "story", "names", "expressions", "group", "split", "origin"}
    everything = b"".join(file.read_bytes() for file in folder.rglob("*.*")).decode()
    assert not any(s in everything for s in (writer.token, writer.completion_code, study.link_key))


def test_the_card_labels_the_data_and_gives_true_checksums(export):
    folder = export(make_study(2, origin="bot"))
    digest = hashlib.sha256((folder / "data/train.jsonl").read_bytes()).hexdigest()
    card = (folder / "README.md").read_text()
    assert "**Synthetic data.**" in card
    assert f"| train | 2 | 0 | not judged | `data/train.jsonl` | `{digest}` |" in card
    assert json.loads((folder / "release.json").read_text())["splits"]["train"]["sha256"] == digest
    assert [file.name for file in (folder / "data").iterdir()] == ["train.jsonl"]


def test_a_release_is_frozen_and_the_next_has_a_new_version(tmp_path):
    study = make_study(1)
    first = make_release(study=study)
    assert make_release(study=study) == first
    make_story(study)
    assert make_release(study=study).version == 2
    copy_release(release=first, folder=tmp_path / "old")
    assert len(read_lines(tmp_path / "old")) == 1


def test_repeats_across_splits_and_reported_stories_are_left_out_and_counted(export):
    study = make_study()
    original = make_story(study, split="test")
    same_split = make_story(study, split="test", text=original.text)
    make_story(study, split="train", text=original.text.replace("Boris", "Keiko") + " The end.")
    set_story_status(story_id=make_story(study).pk, status="reported")
    ids = [line["id"] for line in read_lines(export(study))]
    assert ids == [original.public_id, same_split.public_id]
    assert Release.objects.get().contents["left_out"] == {"repeats": 1, "reported": 1}


def test_importing_a_release_gives_it_back(export, tmp_path):
    lines = [record(f"r{n}") for n in range(20)]
    import_stories(path=write_lines(tmp_path / "in.jsonl", lines), slug="one", origin="model")
    first = read_lines(export(Round.objects.first().study))
    assert len(first) == 20
    import_stories(path=write_lines(tmp_path / "again.jsonl", first), slug="two")
    assert read_lines(export(Round.objects.last().study)) == first


def test_an_earlier_release_in_the_folder_is_replaced_whole(export):
    study = make_study()
    make_story(study, split="test")
    export(study)
    assert [line["split"] for line in read_lines(export(make_study(1)))] == ["train"]


def test_nobody_s_own_files_are_overwritten(export, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/README.md").write_text("mine")
    with pytest.raises(Refused, match="would be overwritten"):
        export(make_study(1))
    assert (tmp_path / "out/README.md").read_text() == "mine"


@pytest.mark.parametrize("content", ['{"version": "2.1"}', "[]", "not JSON"])
def test_another_program_s_release_json_does_not_pass_for_a_release(export, tmp_path, content):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/release.json").write_text(content)
    with pytest.raises(Refused, match="would be overwritten"):
        export(make_study(1))
    assert (tmp_path / "out/release.json").read_text() == content


def test_an_empty_study_and_a_damaged_archive_are_refused(export, files):
    with pytest.raises(Refused, match="no stories"):
        export(make_study())
    release = make_release(study=make_study(1))
    (files / release.archive.name).write_bytes(b"cut short")
    with pytest.raises(Refused, match="checksum"):
        export(release.study)


def test_the_card_gives_the_word_limit_that_the_clues_met():
    study = make_study(1, max_story_words=5, stories_per_game=1)
    play_story(*seat_pair(study))
    change(study, max_story_words=0)
    assert "at most 5 of" in make_release(study=study).card


def test_a_lost_archive_does_not_block_a_new_release():
    lost = make_release(study=make_study(1))
    lost.archive.delete(save=False)
    assert make_release(study=lost.study).version == 2
