"""Decides which stories are trained on, which choose the best epoch, and which are scored."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from modelserver.errors import BadInput
from modelserver.records import StoryRecord
from modelserver.tasks.files import find_files, read_file, split_of_file

HOLDOUT_SHARE = 0.15
MAX_HOLDOUT_STORIES = 2_000


@dataclass(frozen=True)
class TrainingStories:
    pretrain: list[StoryRecord]
    train: list[StoryRecord]
    validation: list[StoryRecord]
    validation_source: str  # "validation", "holdout", or "train" when there is only one story


def read_for_training(
    data: Sequence[Path], pretrain: Sequence[Path], *, seed: int
) -> TrainingStories:
    train, validation = _read_without_test(data)
    source = "validation"
    if not validation:
        train, validation = hold_out(train, seed)
        source = "holdout"
    guarded = {record.story for record in validation}
    train = [record for record in train if record.story not in guarded]
    if not train and source == "validation":
        raise BadInput("Every training story is also a validation story.")
    if not train:
        train, source = validation, "train"
    earlier = [record for record in _read_without_test(pretrain)[0] if record.story not in guarded]
    return TrainingStories(earlier, train, validation, source)


def hold_out(records: list[StoryRecord], seed: int) -> tuple[list[StoryRecord], list[StoryRecord]]:
    """Set whole groups aside; stories stand alone if they have no group, or all have the same."""
    keys = [record.group or record.story for record in records]
    if len(set(keys)) == 1:
        keys = [record.story for record in records]
    sizes = Counter(keys)
    groups = sorted(sizes)
    random.Random(seed).shuffle(groups)
    room = min(HOLDOUT_SHARE * len(records), MAX_HOLDOUT_STORIES)
    held = set()
    for group in groups:
        if sizes[group] <= room:
            held.add(group)
            room -= sizes[group]
    held = held or {min(groups, key=sizes.__getitem__)}
    keyed = list(zip(keys, records, strict=True))
    return (
        [record for key, record in keyed if key not in held],
        [record for key, record in keyed if key in held],
    )


def read_for_scoring(path: Path) -> tuple[str, list[StoryRecord]]:
    """A whole file, or the most guarded split that a folder has; and the name of that choice."""
    records = _with_expressions(find_files(path))
    if not records:
        raise BadInput(f"{path} holds no expressions to score.")
    if path.is_dir():
        for split in ("test", "validation"):
            if chosen := [record for record in records if record.split == split]:
                return split, chosen
    splits = {record.split or "all" for record in records}
    return splits.pop() if len(splits) == 1 else "all", records


def _read_without_test(paths: Sequence[Path]) -> tuple[list[StoryRecord], list[StoryRecord]]:
    train: list[StoryRecord] = []
    validation: list[StoryRecord] = []
    for path in paths:
        files = find_files(path)
        if not path.is_dir() and (split := split_of_file(path)) in ("validation", "test"):
            raise BadInput(f"{path} is {split} data, going by its name, and is never trained on.")
        records = _with_expressions(file for file in files if split_of_file(file) != "test")
        trainable = [record for record in records if record.split in ("train", None)]
        if not trainable:
            raise BadInput(
                f"{path} holds no expressions to train on (validation and test data do not count)."
            )
        train += trainable
        validation += [record for record in records if record.split == "validation"]
    return train, validation


def _with_expressions(files: Iterable[Path]) -> list[StoryRecord]:
    return [record for file in files for record in read_file(file) if record.expressions]
