import pytest

from modelserver.errors import BadInput
from modelserver.tasks.splits import read_for_scoring, read_for_training
from tests.model.samples import trade_stories, write_lines


def seeds(records):
    return {record.id.split("-")[0] for record in records}


def test_training_opens_neither_the_test_file_nor_other_tables(tmp_path):
    write_lines(tmp_path / "data/train.jsonl", trade_stories(5, seed=1))
    write_lines(tmp_path / "data/validation.jsonl", trade_stories(2, seed=2))
    (tmp_path / "data/test.jsonl").write_text("broken")
    (tmp_path / "data/clues.jsonl").write_text("broken")
    stories = read_for_training([tmp_path], [tmp_path], seed=0)
    assert seeds(stories.train) == seeds(stories.pretrain) == {"1"}
    assert seeds(stories.validation) == {"2"}


def test_a_plain_folder_is_read_whole(tmp_path):
    for seed, name in enumerate(["train", "more", "dev"]):
        write_lines(tmp_path / f"{name}.jsonl", trade_stories(2, seed=seed))
    stories = read_for_training([tmp_path], [], seed=0)
    assert (seeds(stories.train), seeds(stories.validation)) == ({"0", "1"}, {"2"})


def test_lines_keep_their_own_split(tmp_path):
    lines = [
        line
        for seed, split in enumerate([None, "dev", "test"])
        for line in trade_stories(3, seed=seed, split=split)
    ]
    stories = read_for_training([write_lines(tmp_path / "train.jsonl", lines)], [], seed=0)
    assert (seeds(stories.train), seeds(stories.validation)) == ({"0"}, {"1"})


@pytest.mark.parametrize("name", ["test", "dev", "validation", "books-Test-2"])
def test_a_held_out_file_is_refused_by_name(tmp_path, name):
    held_out = write_lines(tmp_path / f"{name}.jsonl", trade_stories(3, split="train"))
    fair = write_lines(tmp_path / "latest.jsonl", trade_stories(3))
    for data, pretrain in [([held_out], []), ([fair], [held_out])]:
        with pytest.raises(BadInput, match="never trained on"):
            read_for_training(data, pretrain, seed=0)


@pytest.mark.parametrize("groups", [2, 20])
def test_the_holdout_takes_whole_groups_and_is_not_pretrained_on(tmp_path, groups):
    lines = [line for seed in range(groups) for line in trade_stories(3, seed=seed, group=seed)]
    file = write_lines(tmp_path / "stories.jsonl", lines)
    stories = read_for_training([file], [file], seed=0)
    assert len(stories.train) >= len(stories.validation) > 0
    assert len(stories.train) + len(stories.validation) == len(lines)
    assert not seeds(stories.validation) & seeds([*stories.train, *stories.pretrain])


@pytest.mark.parametrize(
    ("files", "split", "seed"),
    [
        (["train", "dev", "test"], "test", "2"),
        (["train", "dev"], "validation", "1"),
        (["train"], "train", "0"),
        (["stories"], "all", "0"),
    ],
)
def test_a_folder_is_scored_on_its_most_guarded_split(tmp_path, files, split, seed):
    for number, name in enumerate(files):
        write_lines(tmp_path / f"{name}.jsonl", trade_stories(2, seed=number))
    chosen, records = read_for_scoring(tmp_path)
    assert (chosen, seeds(records)) == (split, {seed})


def test_a_file_is_scored_whole(tmp_path):
    lines = trade_stories(2, split="train") + trade_stories(2, seed=1, split="test")
    split, records = read_for_scoring(write_lines(tmp_path / "stories.jsonl", lines))
    assert (split, len(records)) == ("all", 4)
