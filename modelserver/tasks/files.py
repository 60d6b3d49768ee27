"""Finds the stories under a path, and the split that each belongs to."""

import re
from pathlib import Path
from typing import get_args

from modelserver.errors import BadInput
from modelserver.jsonl import read_jsonl
from modelserver.records import SPLIT_SPELLINGS, Split, StoryRecord

# Most guarded first: where a file's name and one of its lines disagree, the earlier one holds.
SPLITS: tuple[Split, ...] = get_args(Split)[::-1]
_SPELLINGS = {**SPLIT_SPELLINGS, "development": "validation"}


def find_files(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    # A release keeps other tables beside its splits; they are not more stories.
    data = path if path.name == "data" else path / "data"
    release = [file for file in _jsonl_files(data) if split_of_file(file)]
    if files := release or _jsonl_files(path):
        return files
    raise BadInput(f"{path} holds no .jsonl file, and is not a release.")


def split_of_file(file: Path) -> Split | None:
    """The split that a word of the file's name gives, as in dev.jsonl or books-test-2.jsonl."""
    words = {_SPELLINGS.get(word, word) for word in re.findall("[a-z]+", file.stem.lower())}
    return next((split for split in SPLITS if split in words), None)


def read_file(file: Path) -> list[StoryRecord]:
    """The file's stories, each with the more guarded of its own split and the file's."""
    records = [record for _, record in read_jsonl(file, StoryRecord)]
    file_split = split_of_file(file)
    for record in records:
        claims = (record.split, file_split)
        record.split = next((split for split in SPLITS if split in claims), None)
    return records


def _jsonl_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.glob("[!.]*.jsonl")) if file.is_file()]
