"""Decides which stories are trained on, which choose the best epoch, and which are scored."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from modelserver.errors import BadInput
from modelserver.records import LinkedRecord, StoryRecord
from modelserver.tasks.files import find_files, read_file, split_of_file, with_companions
from modelserver.tasks.overlap import apart_from

HOLDOUT_SHARE = 0.15
MAX_HOLDOUT_STORIES = 2_000


@dataclass(frozen=True)
class TrainingStories:
    pretrain: list[StoryRecord]
    train: list[StoryRecord]
    validation: list[StoryRecord]
    validation_source: str  # "validation", "holdout", or "train" when there is only one story
    pretrain_left_out: int = 0  # for sharing a book or a passage with the validation stories
    files: list[Path] = field(default_factory=list)
    data_paths: Sequence[Path] = ()
    pretrain_paths: Sequence[Path] = ()

    @property
    def groups(self) -> list[str]:
        """The books and writers that are trained on."""
        return sorted({record.group for record in self.pretrain + self.train if record.group})


def read_for_training(
    data: Sequence[Path], pretrain: Sequence[Path], *, seed: int
) -> TrainingStories:
    records, files = _read_trainable(data, closed={"test"})
    train = [record for record in records if record.split != "validation"]
    validation = [one for one in records if one.split == "validation" and one.expressions]
    if not any(record.expressions for record in train):
        raise BadInput("--data holds pronouns but no expressions; give it as --pretrain.")
    source = "validation"
    if not validation:
        kept, validation = hold_out([record for record in train if record.expressions], seed)
        train, source = kept + [record for record in train if not record.expressions], "holdout"
    # A corpus's passages are cut here, so no file's author has kept them apart from the others.
    guarded = {record.story for record in validation}
    linked = [record for record in train if isinstance(record, LinkedRecord)]
    train = [one for one in train if not isinstance(one, LinkedRecord) and one.story not in guarded]
    train += apart_from(validation, linked)
    if not any(record.expressions for record in train):
        if source == "validation":
            raise BadInput("Every training story is also a validation story.")
        train, source = validation, "train"
    offered, more_files = _read_trainable(pretrain, closed={"test", "validation"})
    earlier = apart_from(validation, offered)
    files = list(dict.fromkeys(files + more_files))
    left_out = len(offered) - len(earlier)
    return TrainingStories(earlier, train, validation, source, left_out, files, data, pretrain)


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
    records = [one for file in find_files(path) for one in read_file(file) if one.expressions]
    if not records:
        raise BadInput(f"{path} holds no expressions to score.")
    if path.is_dir():
        for split in ("test", "validation"):
            if chosen := [record for record in records if record.split == split]:
                return split, chosen
    splits = {record.split or "all" for record in records}
    return splits.pop() if len(splits) == 1 else "all", records


def _read_trainable(
    paths: Sequence[Path], *, closed: set[str]
) -> tuple[list[StoryRecord], list[Path]]:
    """The stories that teach something, less the closed splits; and the files that were opened."""
    records: list[StoryRecord] = []
    opened: list[Path] = []
    for path in paths:
        files = [file for file in find_files(path) if split_of_file(file) not in closed]
        if not path.is_dir() and (split := split_of_file(path)) in ("validation", "test"):
            raise BadInput(f"{path} is {split} data, going by its name, and is never trained on.")
        found = [
            record
            for file in files
            for record in read_file(file)
            if record.split not in closed and _teaches(record)
        ]
        if all(record.split == "validation" for record in found):
            raise BadInput(
                f"{path} holds no expressions to train on (validation and test data do not count)."
            )
        records += found
        opened += [one for file in files for one in with_companions(file)]
    return records, opened


def _teaches(record: StoryRecord) -> bool:
    return bool(record.expressions or (isinstance(record, LinkedRecord) and record.mentions))
